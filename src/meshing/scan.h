/* The labelled voxels that are to be meshed. */
#ifndef TETMC_MESHING_SCAN_H
#define TETMC_MESHING_SCAN_H

#include "meshing/blocks.h"
#include "meshing/bounds.h"
#include "tetmc_meshing.h"

/* In the mesh of a scan, the longest edge of a region over its element size. Moves may add a fifth. */
#define SCAN_EDGE_SPREAD 1.5

/* A cell is a voxel, or with --coarsen a block of them. */
typedef struct {
    Volume cells;
    Vector extent; /* In cells; the last along an axis ends there. */
    double voxels_per_cell;
    Census census; /* Of the voxels. */
    Blocks blocks; /* Zeroed unless the cells are blocks. */
} Scan;

/* Reads the volume, then thresholds, crops, clears of islands and coarsens it as asked. The scan starts
 * zeroed; release it whatever the status. */
tetmc_status scan_load(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                       const tetmc_log *log, Scan *scan, tetmc_error *err);

/* What the voxels of a label hold, mm³. */
static inline double scan_volume(const Scan *scan, int32_t rank) {
    return scan->census.voxels[rank] / scan->voxels_per_cell *
           fabs(lattice_signed_volume(&scan->cells.lattice));
}

/* In mm. */
Bounds scan_bounds(const Scan *scan);

void scan_free(Scan *scan);

#endif
