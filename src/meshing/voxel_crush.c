#include "meshing/voxel_crush.h"

#include "meshing/polygon.h"

#include <string.h>

/* Of its volume, that a tet must keep. A block may have to shrink to the few voxels that it stands for. */
static const double least_share = 0.04, least_share_of_block = 0.01;

/* A tet is watched once it has less than this share, and is pushed open to so many times the least. */
static const double watched_share = 0.12, opening = 1.5;

enum { PUSHING_ROUNDS = 3, SWEEPS = 8, GENTLE_RETREATS = 6 };

tetmc_status crush_guard_begin(CrushGuard *guard, tetmc_error *err) {
    const VectorList *nodes = &guard->grid->nodes;
    TRY(ALLOCATE(guard->safe, nodes->count, err));
    TRY(ALLOCATE(guard->moved, nodes->count, err));
    TRY(ALLOCATE(guard->crushing, nodes->count, err));
    memcpy(guard->safe, nodes->items, nodes->count * sizeof(Vector));
    return TETMC_OK;
}

static bool any_of(const bool *flags, const int32_t *nodes, int count) {
    for (int k = 0; k < count; k++)
        if (flags[nodes[k]]) return true;
    return false;
}

static double least_kept(const VoxelGrid *grid) {
    return grid->scan->blocks.owners ? least_share_of_block : least_share;
}

static double share_kept(const VoxelGrid *grid, Tet tet) {
    return tet_measure(grid->nodes.items, tet) / tet_measure(grid->rest, tet);
}

/* Lists the tets with a node that has moved, and less than this share of their volume. */
static tetmc_status list_flat(CrushGuard *guard, const bool *moved, double share, tetmc_error *err) {
    const VoxelGrid *grid = guard->grid;
    guard->flat.count = 0;
    for (int32_t i = 0; i < grid->tets.count; i++)
        if (any_of(moved, grid->tets.items[i].corners, 4) && share_kept(grid, grid->tets.items[i]) < share)
            TRY(APPEND(guard->flat, i, err));
    return TETMC_OK;
}

/* By the shortest moves of its corners that would open it enough. Returns whether it needed them. */
static bool push_open(CrushGuard *guard, Tet tet) {
    VoxelGrid *grid = guard->grid;
    Vector *nodes = grid->nodes.items, slopes[4];
    const double least = least_kept(grid) * tet_measure(grid->rest, tet), measure = tet_measure(nodes, tet);
    if (measure >= least * (1 + opening) / 2) return false;
    double squares = 1e-3;
    for (int k = 0; k < 4; k++) {
        const Vector base = nodes[tet.corners[(k + 1) % 4]];
        slopes[k] = vector_scale(vector_cross(vector_sub(nodes[tet.corners[(k + 2) % 4]], base),
                                              vector_sub(nodes[tet.corners[(k + 3) % 4]], base)),
                                 k % 2 ? 1 : -1);
        squares += vector_dot(slopes[k], slopes[k]);
    }
    for (int k = 0; k < 4; k++) {
        const int32_t node = tet.corners[k];
        const Vector wanted = vector_step(nodes[node], slopes[k], (opening * least - measure) / squares);
        nodes[node] = grid_confined(grid, node, wanted, grid_reach(grid));
        guard->moved[node] = true;
    }
    return true;
}

static void carry_hubs(CrushGuard *guard) {
    VoxelGrid *grid = guard->grid;
    Vector *nodes = grid->nodes.items;
    for (const Hub *hub = grid->hubs.items; hub < grid->hubs.items + grid->hubs.count; hub++) {
        if (!(guard->moved[hub->node] = any_of(guard->moved, hub->corners, 8))) continue;
        const Vector move =
            vector_sub(mean_of(nodes, hub->corners, 8), mean_of(guard->safe, hub->corners, 8));
        nodes[hub->node] = vector_add(guard->safe[hub->node], move);
    }
}

/* Ends, since after the gentle rounds each round puts a node back for good. */
static tetmc_status retreat(CrushGuard *guard, tetmc_error *err) {
    VoxelGrid *grid = guard->grid;
    Vector *nodes = grid->nodes.items;
    TRY(list_flat(guard, guard->moved, least_kept(grid), err));
    for (int round = 0; guard->flat.count; round++) {
        memset(guard->crushing, 0, grid->nodes.count * sizeof *guard->crushing);
        for (int32_t i = 0; i < 4 * guard->flat.count; i++) {
            const int32_t node = grid->tets.items[guard->flat.items[i / 4]].corners[i % 4];
            if (guard->crushing[node]) continue;
            guard->crushing[node] = true;
            const Vector move = vector_sub(nodes[node], guard->safe[node]);
            nodes[node] = vector_step(guard->safe[node], move, round < GENTLE_RETREATS ? 0.75 : 0);
        }
        TRY(list_flat(guard, guard->crushing, least_kept(grid), err));
    }
    return TETMC_OK;
}

tetmc_status crush_guard_enforce(CrushGuard *guard, tetmc_error *err) {
    VoxelGrid *grid = guard->grid;
    for (int32_t i = 0; i < grid->nodes.count; i++)
        guard->moved[i] = point_distance(grid->nodes.items[i], guard->safe[i]) > 0;
    carry_hubs(guard);
    bool pushed = true;
    for (int round = 0; round < PUSHING_ROUNDS && pushed; round++) {
        TRY(list_flat(guard, guard->moved, watched_share, err));
        for (int sweep = 0; sweep < SWEEPS && pushed; sweep++) {
            pushed = false;
            for (int32_t i = 0; i < guard->flat.count; i++)
                pushed |= push_open(guard, grid->tets.items[guard->flat.items[i]]);
        }
    }
    TRY(retreat(guard, err));
    memcpy(guard->safe, grid->nodes.items, grid->nodes.count * sizeof(Vector));
    return TETMC_OK;
}

void crush_guard_free(CrushGuard *guard) {
    free(guard->safe);
    free(guard->moved);
    free(guard->flat.items);
    free(guard->crushing);
}
