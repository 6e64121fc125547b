/* Keeps the moves of nodes from crushing a tet. */
#ifndef TETMC_MESHING_VOXEL_CRUSH_H
#define TETMC_MESHING_VOXEL_CRUSH_H

#include "meshing/voxel_grid.h"

/* Starts zeroed but for the grid. */
typedef struct {
    VoxelGrid *grid;
    Vector *safe;           /* By node: places at which no tet is crushed. */
    bool *moved, *crushing; /* By node. */
    IndexList flat;         /* Tets that are on the way to being crushed. */
} CrushGuard;

/* While the nodes are at rest. Release the guard whatever the status. */
tetmc_status crush_guard_begin(CrushGuard *guard, tetmc_error *err);

/* Moves the hubs with their corners, and pushes open the tets that are too flat. Where that fails, it takes
 * nodes back towards where they were after the last call. */
tetmc_status crush_guard_enforce(CrushGuard *guard, tetmc_error *err);

void crush_guard_free(CrushGuard *guard);

#endif
