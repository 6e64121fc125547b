/* Tets that fill the voxels with a label other than 0. */
#ifndef TETMC_MESHING_VOXEL_MESH_H
#define TETMC_MESHING_VOXEL_MESH_H

#include "mesh/mesh.h"
#include "meshing/scan.h"

/* `passes` of smoothing round off the staircase; `path` names the volume in messages. */
tetmc_status voxel_mesh(const Scan *scan, int passes, const char *path, Mesh **mesh, tetmc_error *err);

#endif
