/* A checked tetrahedral mesh. */
#ifndef TETMC_MESH_H
#define TETMC_MESH_H

#include "tetmc_config.h"

#include <stdint.h>

typedef struct tetmc_mesh tetmc_mesh;

/* Loads the mesh that `config` names, after checking all of the config that can be checked without it. */
tetmc_status tetmc_mesh_load(const tetmc_config *config, const tetmc_log *log, tetmc_mesh **mesh,
                             tetmc_error *err);

/* Copies a mesh held in memory: 3 coordinates a node in mm, 4 corners a tet counted from 0, and a region
 * label a tet (null for all 1). */
tetmc_status tetmc_mesh_create(const double *xyz, int64_t node_count, const int32_t *corners,
                               const int32_t *labels, int64_t tet_count, tetmc_mesh **mesh, tetmc_error *err);

/* tetmc_mesh_load, which also describes the mesh in `json` (docs/meshes.md) and, unless `marked` is null,
 * writes it there for ParaView. It does both for a mesh that it refuses because of faulty tets, too; `json`
 * is null when the mesh could not be read, and otherwise goes to free(). */
tetmc_status tetmc_mesh_check(const tetmc_config *config, const char *marked, const tetmc_log *log,
                              tetmc_mesh **mesh, char **json, tetmc_error *err);

void tetmc_mesh_free(tetmc_mesh *mesh);

#endif
