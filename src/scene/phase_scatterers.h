/* How the scatterers of a region, spheres or dipoles, scatter at each angle. */
#ifndef TETMC_SCENE_PHASE_SCATTERERS_H
#define TETMC_SCENE_PHASE_SCATTERERS_H

#include "config/mie.h"
#include "formats/array_set.h"
#include "scene/phase_table.h"

typedef struct {
    Sphere sphere; /* Of size 0 for Rayleigh's dipoles. */
    MieSeries series;
} Scatterer;

/* For a region without spheres, that is a dipole. */
void scatterer_of_region(const RegionSettings *region, double wavelength, Scatterer *scatterer);

/* As mie_amplitudes. */
MieAmplitudes scatterer_amplitudes(const Scatterer *scatterer, double cosine);

/* The number of steps from 0 to 180 degrees that follows the ripples of its pattern. */
uint32_t scatterer_steps(const Scatterer *scatterer);

/* Whether the regions of two points of a sweep can share their tables. */
bool scatterers_are_alike(const Settings *one, const Settings *other, int region);

/* The phase function of a region's scatterers. Unless `inputs` is null, their scattering matrix is put there.
 * The table must be freed after a failure too. */
tetmc_status phase_table_of_scatterers(const RegionSettings *region, double wavelength, PhaseTable *table,
                                       ArraySet *inputs, tetmc_error *err);

#endif
