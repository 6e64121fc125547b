/* Fills the facets of a .poly or .smesh with tets, and checks what came out against what was asked. */
#ifndef TETMC_MESHING_POLY_MESH_H
#define TETMC_MESHING_POLY_MESH_H

#include "mesh/mesh.h"
#include "meshing/model.h"
#include "meshing/tetgen.h"

/* Sets the volumes that the model's regions should have. `input` gets what TetGen made the mesh from. */
tetmc_status poly_mesh(Model *model, const tetmc_log *log, Mesh **mesh, TetgenInput *input, tetmc_error *err);

#endif
