/* Tets that fill the voxels with a label other than 0, and are small only where an interface needs it. */
#ifndef TETMC_MESHING_LEAN_MESH_H
#define TETMC_MESHING_LEAN_MESH_H

#include "mesh/mesh.h"
#include "meshing/model.h"
#include "meshing/scan.h"

/* The model gives the regions' element sizes. Interfaces stay within a voxel of the scan's. */
tetmc_status lean_mesh(const Scan *scan, const Model *model, const tetmc_log *log, Mesh **mesh,
                       tetmc_error *err);

#endif
