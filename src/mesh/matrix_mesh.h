/* A mesh as iso2mesh and its kin keep it: a matrix with a row for each node, and one with a row for each tet.
 */
#ifndef TETMC_MESH_MATRIX_MESH_H
#define TETMC_MESH_MATRIX_MESH_H

#include "formats/number_stream.h"
#include "mesh/label_arrays.h"

/* Rows of x, y, z and perhaps more. Messages call the table `name`. */
tetmc_status matrix_nodes(MeshDraft *draft, const char *name, NumberTable table, tetmc_error *err);

/* How many columns of a row are nodes: 4 or 10. Refuses rows of another kind of element. */
tetmc_status matrix_tet_width(const MeshDraft *draft, const char *name, NumberTable table, size_t *width,
                              tetmc_error *err);

/* Fills the tets from `first` on, which are reserved. Nodes count from 1. */
tetmc_status matrix_tets(MeshDraft *draft, const char *name, NumberTable table, int32_t first,
                         tetmc_error *err);

/* In a mesh for MMC, labels of 0 and below are air. Elsewhere 0 is a region like any other, which iso2mesh
 * gives to what has no seed. Negative labels show that the mesh is for MMC. */
tetmc_status matrix_drop_air(MeshDraft *draft, bool is_for_mmc, const tetmc_log *log, tetmc_error *err);

#endif
