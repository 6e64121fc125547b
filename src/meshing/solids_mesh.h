/* From a model's solids to its mesh. Both set the volumes that its regions should have. */
#ifndef TETMC_MESHING_SOLIDS_MESH_H
#define TETMC_MESHING_SOLIDS_MESH_H

#include "mesh/mesh.h"
#include "meshing/model.h"
#include "meshing/tetgen.h"

/* For solids that may be curved, and may cross. Makes the model's complex. */
tetmc_status solids_mesh_shapes(Model *model, const tetmc_log *log, Mesh **mesh, TetgenInput *input,
                                tetmc_error *err);

/* For surfaces that must not cross, and are the model's complex already. */
tetmc_status solids_mesh_shells(Model *model, const tetmc_log *log, Mesh **mesh, TetgenInput *input,
                                tetmc_error *err);

#endif
