/* A mesh of voxels while it is built, in voxel units: node (i, j, k) is the lowest corner of that voxel. */
#ifndef TETMC_MESHING_VOXEL_GRID_H
#define TETMC_MESHING_VOXEL_GRID_H

#include "meshing/list.h"
#include "meshing/scan.h"

typedef struct {
    int32_t corners[4];
} Tet;

/* A node inside a voxel, which follows the voxel's corners. */
typedef struct {
    int32_t node, corners[8];
} Hub;

/* A face between two labels. Its triangles share the diagonal from its first node to its third. */
typedef struct {
    int32_t nodes[4];
    int32_t ranks[2]; /* In the census: of the label behind it, and of that which its normal points to. */
} GridFace;

typedef struct {
    const Scan *scan;
    const Volume *volume; /* The scan's cells. */
    int32_t size[3];      /* Of the lattice of nodes. */
    int32_t *node_at;     /* By place in that lattice: 1 + the node's number, or 0. */
    VectorList nodes;
    Vector *rest; /* Where each node was before smoothing. */
    LIST(Tet) tets;
    IndexList labels; /* One for each tet. */
    LIST(Hub) hubs;
    LIST(GridFace) faces; /* Only for smoothing. */
} VoxelGrid;

static inline int32_t grid_node(const VoxelGrid *grid, Index at) {
    return grid->node_at[index_offset(grid->size, at)] - 1;
}

/* How far a node may move along each axis. It stays between the centres of its eight voxels, but the true
 * border that a block stands for may be anywhere within it. */
static inline double grid_reach(const VoxelGrid *grid) { return grid->scan->blocks.owners ? 0.85 : 0.5; }

/* The nearest place to `wanted` within `reach` of the node's rest. Where the volume's edge cuts the body, the
 * cut stays flat. */
static inline Vector grid_confined(const VoxelGrid *grid, int32_t node, Vector wanted, double reach) {
    for (int k = 0; k < 3; k++) {
        const double rest = grid->rest[node].axis[k], shift = wanted.axis[k] - rest;
        const double limit = rest == 0 || rest == grid->scan->extent.axis[k] ? 0 : reach;
        if (fabs(shift) > limit) wanted.axis[k] = rest + copysign(limit, shift);
    }
    return wanted;
}

static inline Vector mean_of(const Vector *nodes, const int32_t *chosen, int count) {
    Vector sum = vector(0, 0, 0);
    for (int i = 0; i < count; i++) sum = vector_add(sum, nodes[chosen[i]]);
    return vector(sum.x / count, sum.y / count, sum.z / count);
}

/* Six times the signed volume. */
static inline double tet_measure(const Vector *nodes, Tet tet) {
    const Vector apex = nodes[tet.corners[0]];
    const Vector a = vector_sub(nodes[tet.corners[1]], apex), b = vector_sub(nodes[tet.corners[2]], apex);
    return vector_dot(vector_cross(a, b), vector_sub(nodes[tet.corners[3]], apex));
}

/* Smooths the outer surface and the interfaces, and brings each label to the volume of its voxels as far as
 * that leaves every tet with a positive volume. */
tetmc_status voxel_grid_smooth(VoxelGrid *grid, int passes, tetmc_error *err);

#endif
