/* The nodes that smoothing moves, and the neighbours that each of them follows. */
#ifndef TETMC_MESHING_VOXEL_MOVERS_H
#define TETMC_MESHING_VOXEL_MOVERS_H

#include "meshing/voxel_grid.h"

/* A node on an interface. */
typedef struct {
    int32_t node, neighbours[6];
    uint8_t neighbour_count;
    bool slender; /* It moves only to repay debts. */
} Mover;

typedef LIST(Mover) MoverList;

tetmc_status movers_find(const VoxelGrid *grid, MoverList *movers, tetmc_error *err);

#endif
