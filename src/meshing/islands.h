/* Gives the specks that a segmentation leaves to the labels around them. */
#ifndef TETMC_MESHING_ISLANDS_H
#define TETMC_MESHING_ISLANDS_H

#include "meshing/voxel_index.h"

/* An island is a set of voxels of one label that touch, if only at corners. Each of at most `largest` voxels
 * takes the label with which it shares most faces. Label 0 at the volume's edge is the outside, and stays. */
tetmc_status islands_merge(Volume *volume, int64_t largest, tetmc_error *err);

#endif
