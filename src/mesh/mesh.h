/* A checked tetrahedral mesh in mm, with its adjacency and outer surface. Tets keep the input's order. */
#ifndef TETMC_MESH_MESH_H
#define TETMC_MESH_MESH_H

#include "base/file_list.h"
#include "tetmc_mesh.h"
#include "transport/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* 4 * tet + face fits an int32_t, and a region's index a uint16_t. */
enum { MESH_MAX_TETS = 500000000, MESH_MAX_REGIONS = 65535 };

typedef struct {
    int32_t label; /* The file's region attribute; 1 where it has none. */
    char *name;    /* Null unless the file names its regions. */
    double volume; /* mm³ */
    int32_t tet_count;
} MeshRegion;

typedef struct tetmc_mesh {
    int32_t node_count, tet_count, surface_count, region_count;
    Vector *nodes;
    /* Corners, from 0. Two neighbours always wind their shared face in opposite senses, and the signed volume
     * is positive except in a sliver that rounding has turned over: its taller neighbours orient it. */
    int32_t (*tets)[4];
    /* Beyond the face opposite corner k: a tet, or ~i for triangle i of the outer surface. */
    int32_t (*neighbours)[4];
    int32_t *surface;     /* 4 * tet + face of each outer triangle, ascending. */
    uint16_t *tet_region; /* An index into `regions`. */
    MeshRegion *regions;  /* By ascending label. */
    Vector lower, upper;  /* Bounds of the nodes that tets use. */
    bool had_air;         /* Elements labelled as air were dropped, so light must be able to re-enter. */
    uint64_t digest;      /* Of nodes, tets and labels: equal meshes have equal digests on every machine. */
    double load_seconds;
    FileList files; /* That it was read from, if it outlives the public call that read it. */
} Mesh;

/* The nodes of the face opposite corner `face`, anticlockwise as seen from outside the tet. */
static inline void mesh_face_nodes(const Mesh *mesh, int32_t tet, int face, int32_t nodes[3]) {
    static const int corners[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    for (int k = 0; k < 3; k++) nodes[k] = mesh->tets[tet][corners[face][k]];
}

/* The normal, as long as the area. */
static inline Vector triangle_area(Vector a, Vector b, Vector c) {
    return vector_scale(vector_cross(vector_sub(b, a), vector_sub(c, a)), 0.5);
}

/* The outward normal of a face, as long as its area in mm². */
static inline Vector mesh_face_area(const Mesh *mesh, int32_t tet, int face) {
    int32_t nodes[3];
    mesh_face_nodes(mesh, tet, face, nodes);
    return triangle_area(mesh->nodes[nodes[0]], mesh->nodes[nodes[1]], mesh->nodes[nodes[2]]);
}

static inline Vector mesh_tet_centre(const Mesh *mesh, int32_t tet) {
    Vector centre = vector(0, 0, 0);
    for (int k = 0; k < 4; k++) centre = vector_step(centre, mesh->nodes[mesh->tets[tet][k]], 0.25);
    return centre;
}

/* mm³ */
static inline double mesh_tet_volume(const Mesh *mesh, int32_t tet) {
    const Vector height = vector_sub(mesh->nodes[mesh->tets[tet][0]], mesh->nodes[mesh->tets[tet][3]]);
    return fabs(vector_dot(mesh_face_area(mesh, tet, 3), height)) / 3.0;
}

typedef struct {
    double mm_per_unit;
    bool weld;
    const char *labels; /* Which of the file's arrays labels the regions; null for its format's usual one. */
} MeshOptions;

/* Reads any supported format and checks the mesh. */
tetmc_status mesh_load(const char *path, MeshOptions options, const tetmc_log *log, Mesh **mesh,
                       tetmc_error *err);

/* Copies and checks a mesh held in memory: xyz in mm, corners from 0, and one label a tet (or null). */
tetmc_status mesh_from_arrays(const double *xyz, int64_t node_count, const int32_t *corners,
                              const int32_t *labels, int64_t tet_count, Mesh **mesh, tetmc_error *err);

/* The same, as tetmc_mesh_build. `arrays` has this release's size. */
tetmc_status mesh_build(const tetmc_mesh_arrays *arrays, MeshOptions options, const tetmc_log *log,
                        Mesh **mesh, tetmc_error *err);

/* Writes STEM.node and STEM.ele. */
tetmc_status mesh_write_tetgen(const Mesh *mesh, const char *stem, tetmc_error *err);

void mesh_free(Mesh *mesh);

#endif
