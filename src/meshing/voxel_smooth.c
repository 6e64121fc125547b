/* Taubin's filter on the nodes of the interfaces: a step towards the neighbours' mean and a slightly longer
 * one back remove the staircase. That keeps the size of a large body, and what a small or thin one loses is
 * repaid after each pass. */
#include "meshing/polygon.h"
#include "meshing/voxel_crush.h"
#include "meshing/voxel_debts.h"
#include "meshing/voxel_movers.h"

#include <string.h>

static const double step_in = 0.65, step_out = -0.66;
/* Labels are brought to within this share of their volumes, and a shorter move is not worth making. */
static const double volume_aim = 5e-4, least_move = 1e-4;

/* Of repaying after the last pass: first the debts where they arose, then what each label lacks in all, for
 * a while without roughening the outer surface. */
enum { LOCAL_ROUNDS = 12, SPARING_ROUNDS = 30, MOST_POOLED_ROUNDS = 100 };

typedef struct {
    MoverList movers;
    Vector *targets; /* One for each mover. */
    VoxelGrid *grid;
    Debts debts;
    CrushGuard guard;
} Smoother;

static void take_step(Smoother *smoother, double step, double reach) {
    Vector *nodes = smoother->grid->nodes.items;
    for (int32_t i = 0; i < smoother->movers.count; i++) {
        const Mover *mover = &smoother->movers.items[i];
        const Vector now = nodes[mover->node],
                     mean = mean_of(nodes, mover->neighbours, mover->neighbour_count);
        smoother->targets[i] = mover->slender
                                   ? now
                                   : grid_confined(smoother->grid, mover->node,
                                                   vector_step(now, vector_sub(mean, now), step), reach);
    }
    for (int32_t i = 0; i < smoother->movers.count; i++)
        nodes[smoother->movers.items[i].node] = smoother->targets[i];
}

static void repay(Smoother *smoother, bool spare_outer) {
    Vector *nodes = smoother->grid->nodes.items;
    for (int32_t i = 0; i < smoother->movers.count; i++) {
        const Mover *mover = &smoother->movers.items[i];
        const Vector move = debts_repayment(&smoother->debts, mover->node, spare_outer);
        if (vector_length(move) > least_move)
            nodes[mover->node] =
                grid_confined(smoother->grid, mover->node, vector_add(nodes[mover->node], move),
                              grid_reach(smoother->grid));
    }
}

/* Undoing the moves that crush tets changes volumes too, so from here on no move may crush one. */
static tetmc_status settle(Smoother *smoother, tetmc_error *err) {
    TRY(crush_guard_enforce(&smoother->guard, err));
    for (int round = 0; round < LOCAL_ROUNDS + MOST_POOLED_ROUNDS; round++) {
        debts_update(&smoother->debts);
        if (round >= LOCAL_ROUNDS) {
            const double worst = debts_pool(&smoother->debts);
            if (worst < volume_aim) break;
        }
        repay(smoother, round < LOCAL_ROUNDS + SPARING_ROUNDS);
        TRY(crush_guard_enforce(&smoother->guard, err));
    }
    return TETMC_OK;
}

static tetmc_status smooth(VoxelGrid *grid, Smoother *smoother, int passes, tetmc_error *err) {
    TRY(movers_find(grid, &smoother->movers, err));
    TRY(ALLOCATE(grid->rest, grid->nodes.count, err));
    TRY(ALLOCATE(smoother->targets, smoother->movers.count, err));
    memcpy(grid->rest, grid->nodes.items, grid->nodes.count * sizeof(Vector));
    TRY(debts_open(&smoother->debts, err));
    TRY(crush_guard_begin(&smoother->guard, err));
    for (int pass = 0; pass < passes; pass++) {
        take_step(smoother, step_in, INFINITY);
        take_step(smoother, step_out, grid_reach(smoother->grid));
        debts_update(&smoother->debts);
        repay(smoother, true);
    }
    return settle(smoother, err);
}

tetmc_status voxel_grid_smooth(VoxelGrid *grid, int passes, tetmc_error *err) {
    Smoother smoother = {.grid = grid, .debts = {.grid = grid}, .guard = {.grid = grid}};
    const tetmc_status status = smooth(grid, &smoother, passes, err);
    free(smoother.movers.items);
    free(smoother.targets);
    debts_free(&smoother.debts);
    crush_guard_free(&smoother.guard);
    return status;
}
