/* A mesh as the arrays of tetmc's own HDF5 files. */
#ifndef TETMC_MESH_MESH_ARRAYS_H
#define TETMC_MESH_MESH_ARRAYS_H

#include "formats/array_set.h"
#include "mesh/mesh.h"

#define MESH_POINTS_PATH "/VTKHDF/Points"
#define MESH_CORNERS_PATH "/VTKHDF/Connectivity"
#define MESH_LABELS_PATH "/VTKHDF/CellData/region"
#define MESH_REGIONS_PATH "/regions/label"

/* Adds all that is needed to load the same mesh again, but for the tets' labels. The set borrows from the
 * mesh. */
void mesh_lend_arrays(const Mesh *mesh, bool has_steps, ArraySet *set);

/* The attribute of MESH_REGIONS_PATH that holds a region's name. */
static inline ArrayPath mesh_name_attribute(int32_t label) { return array_path("name.%d", label); }

/* The mesh of a set that no longer has a file. */
tetmc_status mesh_from_array_set(const ArraySet *set, Mesh **mesh, tetmc_error *err);

#endif
