/* The tissue in each tet or voxel, as the product of two light fields needs it. */
#ifndef TETMC_SCENE_TISSUE_CELLS_H
#define TETMC_SCENE_TISSUE_CELLS_H

#include "scene/scene.h"

typedef struct {
    float volume;    /* mm³; 0 for a voxel without tissue. */
    float n_squared; /* The mean. */
    float
        transport; /* mua + musp in 1/mm; the harmonic mean, as light spreads along the layers of a voxel. */
    float spread[6]; /* The covariance of position in mm²: xx, yy, zz, xy, yz, zx. */
    int32_t region;  /* One that fills most of it, if any does. */
} TissueCell;

/* The mesh's tets in their own order, or the voxels of the scene's grid. `cells` is for free(). */
tetmc_status tissue_cells_create(const Scene *scene, bool of_voxels, TissueCell **cells, size_t *count,
                                 tetmc_error *err);

#endif
