/* What an HDF5 file needs, beside the cells and their labels, to load again as the same mesh. */
#ifndef TETMC_MESH_RESULT_LABELS_H
#define TETMC_MESH_RESULT_LABELS_H

#include "formats/h5.h"
#include "mesh/mesh.h"

/* Writes /regions/label with the mesh's own names, and whether it had air. /VTKHDF must exist. */
void mesh_write_labels(H5File *file, const Mesh *mesh);

#endif
