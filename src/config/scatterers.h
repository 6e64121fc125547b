/* A region that is given by what scatters in it: spheres, or Rayleigh's point dipoles. docs/polarisation.md
 * has the formulas. */
#ifndef TETMC_CONFIG_SCATTERERS_H
#define TETMC_CONFIG_SCATTERERS_H

#include "config/settings.h"

#define SPHERE_KEYS "sphere_diameter sphere_n sphere_k sphere_density"

static inline bool region_has_spheres(const RegionSettings *region) { return region->sphere_diameter > 0; }

/* Whether its whole scattering matrix follows from its scatterers. Its `g` is then their mean cosine. */
static inline bool region_has_scatterers(const RegionSettings *region) {
    return region_has_spheres(region) || section_has(&region->section, "scatterer");
}

/* Whether the walk takes its angles from a table, given or computed. */
static inline bool region_has_table(const RegionSettings *region) {
    return region_has_scatterers(region) || section_has(&region->section, "phase_function");
}

bool settings_have_spheres(const Settings *settings);

/* Of a region that has spheres. */
typedef struct {
    double size; /* The circumference in wavelengths of the medium. */
    double n, k; /* The parts of the index, over the medium's. */
} Sphere;

Sphere region_sphere(const RegionSettings *region, double wavelength);

/* After tissue_resolve: checks the keys of spheres, if the region has any, and computes its `g`, `mus` and
 * `mua` from them. */
tetmc_status scatterers_resolve(const Settings *settings, RegionSettings *region, tetmc_error *err);

/* If its spheres are too crowded for Mie's theory. */
void scatterers_warn(const RegionSettings *region, const tetmc_log *log);

#endif
