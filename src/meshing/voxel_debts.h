/* Keeps the volume of each label while the nodes of its surface move. What a label loses at a node is a debt.
 * Debts spread a little along the surface, so that those of a staircase's steps cancel, and the rest is
 * repaid by moving the surface outwards. So a lesion or a vessel keeps its own volume, and not only its
 * label's. */
#ifndef TETMC_MESHING_VOXEL_DEBTS_H
#define TETMC_MESHING_VOXEL_DEBTS_H

#include "meshing/voxel_grid.h"

/* A label at a node. Lengths are in cells of the grid. */
typedef struct {
    int32_t node, rank;
    int32_t next; /* 1 + the node's next account, or 0. */
    double debt;
    double area;   /* The node's part of the label's surface. */
    Vector growth; /* Of the label's volume, as the node moves. */
} Account;

/* Starts zeroed but for the grid. */
typedef struct {
    const VoxelGrid *grid;
    LIST(Account) accounts;
    int32_t *first;         /* By node: 1 + its first account, or 0. */
    int32_t (*at_face)[8];  /* The accounts of each face's corners: behind it, then ahead. */
    double *swept, *areas;  /* By face: the volume that it has passed over, and its area. */
    double *spread;         /* By account. */
    double *owed, *surface; /* By rank: all that the label lacks, and its area. */
} Debts;

/* While the nodes are at rest. Release the debts whatever the status. */
tetmc_status debts_open(Debts *debts, tetmc_error *err);

/* Books the moves since the last call, and spreads the debts. */
void debts_update(Debts *debts);

/* Replaces the debts by an even share of what each label lacks in all. Returns the largest that one lacks or
 * has too much, as a share of its volume. */
double debts_pool(Debts *debts);

/* The move by which a node would repay its debts. With `spare_outer`, a node of the outer surface leaves that
 * surface only for the sake of the whole body's volume. */
Vector debts_repayment(const Debts *debts, int32_t node, bool spare_outer);

void debts_free(Debts *debts);

#endif
