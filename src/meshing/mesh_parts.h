/* Collects some of a larger set of tets for a mesh, with only the nodes that they use. */
#ifndef TETMC_MESHING_MESH_PARTS_H
#define TETMC_MESHING_MESH_PARTS_H

#include "mesh/mesh.h"
#include "meshing/list.h"

/* Starts zeroed, and is then given `numbers`. */
typedef struct {
    int32_t *numbers; /* By node of the larger set: 1 + its number here, or 0. */
    VectorList nodes;
    IndexList corners, labels;
} MeshParts;

/* Each tet adds its label, and four of these. */
static inline tetmc_status mesh_parts_add_corner(MeshParts *parts, int32_t node, Vector place,
                                                 tetmc_error *err) {
    if (!parts->numbers[node]) {
        TRY(APPEND(parts->nodes, place, err));
        parts->numbers[node] = parts->nodes.count;
    }
    return APPEND(parts->corners, parts->numbers[node] - 1, err);
}

static inline tetmc_status mesh_parts_assemble(const MeshParts *parts, Mesh **mesh, tetmc_error *err) {
    return mesh_from_arrays((const double *)parts->nodes.items, parts->nodes.count, parts->corners.items,
                            parts->labels.items, parts->labels.count, mesh, err);
}

static inline void mesh_parts_free(MeshParts *parts) {
    free(parts->numbers);
    free(parts->nodes.items);
    free(parts->corners.items);
    free(parts->labels.items);
}

#endif
