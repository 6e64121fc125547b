/* A checked tetrahedral mesh. */
#ifndef TETMC_MESH_H
#define TETMC_MESH_H

#include "tetmc_config.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tetmc_mesh tetmc_mesh;

/* Loads the mesh that `config` names, after checking all of the config that can be checked without it. */
tetmc_status tetmc_mesh_load(const tetmc_config *config, const tetmc_log *log, tetmc_mesh **mesh,
                             tetmc_error *err);

/* Copies a mesh held in memory: 3 coordinates a node in mm, 4 corners a tet counted from 0, and a region
 * label a tet (null for all 1). */
tetmc_status tetmc_mesh_create(const double *xyz, int64_t node_count, const int32_t *corners,
                               const int32_t *labels, int64_t tet_count, tetmc_mesh **mesh, tetmc_error *err);

/* The keys of a config's [mesh], for a mesh without a config. Start from TETMC_MESH_OPTIONS. */
typedef struct {
    size_t size;
    const char *unit;   /* Of the coordinates, such as "cm" or "0.5 mm"; null for mm. */
    const char *labels; /* Which of a file's arrays labels the regions; null for the usual one. */
    int weld;           /* Join nodes that coincide. */
} tetmc_mesh_options;

#define TETMC_MESH_OPTIONS                                                                                   \
    { sizeof(tetmc_mesh_options), NULL, NULL, 0 }

/* Loads a mesh in any format (docs/meshes.md). `options` may be null. */
tetmc_status tetmc_mesh_open(const char *path, const tetmc_mesh_options *options, const tetmc_log *log,
                             tetmc_mesh **mesh, tetmc_error *err);

/* All that a mesh is made of. Start from TETMC_MESH_ARRAYS. The first five are as in tetmc_mesh_create. */
typedef struct {
    size_t size;
    const double *xyz;
    int64_t node_count;
    const int32_t *corners, *labels;
    int64_t tet_count;
    const int32_t *named_labels; /* The regions that have names, */
    const char *const *names;    /* and those names. */
    size_t name_count;
    int had_air; /* Air around it was dropped, so by default light that leaves may enter again. */
} tetmc_mesh_arrays;

#define TETMC_MESH_ARRAYS                                                                                    \
    { sizeof(tetmc_mesh_arrays), NULL, 0, NULL, NULL, 0, NULL, NULL, 0, 0 }

/* tetmc_mesh_create, with names, options and warnings. It tells when the corners are counted from 1. */
tetmc_status tetmc_mesh_build(const tetmc_mesh_arrays *arrays, const tetmc_mesh_options *options,
                              const tetmc_log *log, tetmc_mesh **mesh, tetmc_error *err);

/* tetmc_mesh_load, which also describes the mesh in `json` (docs/meshes.md) and, unless `marked` is null,
 * writes it there for ParaView. It does both for a mesh that it refuses because of faulty tets, too; `json`
 * is null when the mesh could not be read, and otherwise goes to free(). */
tetmc_status tetmc_mesh_check(const tetmc_config *config, const char *marked, const tetmc_log *log,
                              tetmc_mesh **mesh, char **json, tetmc_error *err);

/* The mesh as it is traced: without air, and with every tet's corners in the order that gives it a positive
 * volume. */
int64_t tetmc_mesh_node_count(const tetmc_mesh *mesh);
int64_t tetmc_mesh_tet_count(const tetmc_mesh *mesh);

/* Fills those that are not null, as tetmc_mesh_create takes them. */
void tetmc_mesh_read(const tetmc_mesh *mesh, double *xyz, int32_t *corners, int32_t *labels);

/* Describes the regions by ascending label, for index 0, 1, ... until it returns false. `name` gets null, or
 * a text that lasts as long as the mesh; `volume` gets mm³. Each may be null. */
bool tetmc_mesh_region_at(const tetmc_mesh *mesh, size_t index, int32_t *label, const char **name,
                          double *volume);

bool tetmc_mesh_had_air(const tetmc_mesh *mesh);

/* Of its nodes, tets and labels; equal meshes have the same on every machine. */
uint64_t tetmc_mesh_digest(const tetmc_mesh *mesh);

void tetmc_mesh_free(tetmc_mesh *mesh);

#ifdef __cplusplus
}
#endif

#endif
