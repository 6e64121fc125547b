/* A region's optical properties as the walk uses them, whichever keys gave them. */
#ifndef TETMC_SCENE_OPTICS_H
#define TETMC_SCENE_OPTICS_H

#include "config/settings.h"
#include "transport/scene_view.h"

typedef struct {
    double mua, mus; /* 1/mm */
    double g;        /* The mean cosine: of both terms where there are two, or of the table. */
} RegionOptics;

/* This reads the region's phase function, if it has one. What follows from one that cannot be read is NaN. */
RegionOptics region_optics(const RegionSettings *region);

/* Reads it only if `mus` depends on it. */
double region_mus(const RegionSettings *region);

/* Adds `factor` times the properties that derivatives are by to sums[property][region]. */
void regions_add_properties(const Settings *settings, double factor, double *sums);

static inline double medium_mean_cosine(const Medium *medium) {
    return medium->g + medium->g2_share * (medium->g2 - medium->g);
}

/* In 1/mm: the absorption with the scattering that turns a photon round. */
static inline double medium_transport(const Medium *medium) {
    return TETMC_LN2 / medium->half_path * (1 - medium_mean_cosine(medium)) + medium->absorber.mua;
}

/* In mm. A clear medium scatters once in 1e18 mm, which keeps flights finite. */
static inline double free_path_of(double mus) { return fmin(1 / fabs(mus), 1e18); }

/* An Absorber's pause keeps the float sum of a visit's flights accurate, and lets roulette end a walk in a
 * large tet. */
static inline float pause_of(double mua, double free_path) {
    return (float)fmin(1024 * free_path, fmax(4 / mua, 16 * free_path));
}

#endif
