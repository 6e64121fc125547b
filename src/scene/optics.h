/* A region's optical properties as the walk uses them, whichever keys gave them. */
#ifndef TETMC_SCENE_OPTICS_H
#define TETMC_SCENE_OPTICS_H

#include "config/settings.h"

typedef struct {
    double mua, mus; /* 1/mm */
    double g;        /* The mean cosine: of both terms where there are two, or of the table. */
} RegionOptics;

/* This reads the region's phase function, if it has one. What follows from one that cannot be read is NaN. */
RegionOptics region_optics(const RegionSettings *region);

/* Reads it only if `mus` depends on it. */
double region_mus(const RegionSettings *region);

#endif
