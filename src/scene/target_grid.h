/* The grid of an aimed run's targets: around the part of the body that matters, as fine as is useful. */
#ifndef TETMC_SCENE_TARGET_GRID_H
#define TETMC_SCENE_TARGET_GRID_H

#include "scene/aim_points.h"

enum { SOURCE_SAMPLES = 1024 };

typedef struct {
    TargetView view; /* Without weights. */
    int32_t size[3];
    /* Where a dye glows there are two colours, and all of the cells, aims and points come again for the
     * second. */
    int colours;
    float emitted_weight; /* That is usual for a packet. */
    size_t cells;
    float *tissue; /* The share of each cell that the body fills. */

    /* Where a sample of the sources' photons first look for their targets. */
    Vec3 sources[SOURCE_SAMPLES];
    size_t source_count;

    /* Aim i has the points from ends[i - 1] to before ends[i]. `map` has no aims. */
    Emission *points;
    size_t *ends;
    int aim_count;
} TargetGrid;

/* For the scene's run.importance. It must be freed after a failure too. */
tetmc_status target_grid_create(const Scene *scene, size_t most_cells, TargetGrid *grid, tetmc_error *err);
void target_grid_free(TargetGrid *grid);

static inline size_t target_grid_first_point(const TargetGrid *grid, int aim) {
    return aim ? grid->ends[aim - 1] : 0;
}

/* The cell of a point, in the colour of its aim. */
int32_t target_grid_point_cell(const TargetGrid *grid, size_t point);

/* Makes the scene an aimed one with these targets, which it borrows; or with null a plain one again. */
void scene_aim(Scene *scene, const TargetGrid *grid, const TargetView *targets);

#endif
