#include "meshing/voxel_debts.h"

#include "meshing/polygon.h"

#include <string.h>

static const double longest_repayment = 0.2;

enum { SPREADING_ROUNDS = 3 };

/* -1 if there is none. */
static int32_t find_account(const Debts *debts, int32_t node, int32_t rank) {
    int32_t account = debts->first[node] - 1;
    while (account >= 0 && debts->accounts.items[account].rank != rank)
        account = debts->accounts.items[account].next - 1;
    return account;
}

static tetmc_status open_accounts(Debts *debts, tetmc_error *err) {
    const VoxelGrid *grid = debts->grid;
    for (int32_t face = 0; face < grid->faces.count; face++)
        for (int i = 0; i < 8; i++) {
            const int32_t node = grid->faces.items[face].nodes[i % 4],
                          rank = grid->faces.items[face].ranks[i / 4];
            if (find_account(debts, node, rank) < 0) {
                TRY(APPEND(debts->accounts,
                           ((Account){.node = node, .rank = rank, .next = debts->first[node]}), err));
                debts->first[node] = debts->accounts.count;
            }
            debts->at_face[face][i] = find_account(debts, node, rank);
        }
    return TETMC_OK;
}

/* Books a block's debt at the label's nodes around it, or around its neighbours. */
static void book_near(Debts *debts, Index block, int32_t rank, double debt) {
    const VoxelGrid *grid = debts->grid;
    debts->owed[rank] += debt;
    int32_t found[4 * 4 * 4], count = 0;
    for (int32_t side = 2; side <= 4 && !count; side += 2)
        for (int32_t i = 0; i < side * side * side; i++) {
            const Index at =
                index_sum(index_moved(block, 7, 1 - side / 2), index_at((int32_t[]){side, side, side}, i));
            const int32_t node = index_is_within(grid->size, at) ? grid_node(grid, at) : -1;
            if (node >= 0 && (found[count] = find_account(debts, node, rank)) >= 0) count++;
        }
    for (int32_t i = 0; i < count; i++) debts->accounts.items[found[i]].debt += debt / count;
}

/* The owner of a block owes the other labels their shares of it. */
static void book_blocks(Debts *debts, const Blocks *blocks) {
    for (int32_t block = 0; block < blocks_count(blocks); block++)
        for (int32_t i = blocks->starts[block]; i < blocks->starts[block + 1]; i++) {
            const Share share = blocks->shares.items[i];
            if (share.rank == blocks->owners[block]) continue;
            book_near(debts, index_at(blocks->size, block), share.rank, share.volume);
            book_near(debts, index_at(blocks->size, block), blocks->owners[block], -share.volume);
        }
}

tetmc_status debts_open(Debts *debts, tetmc_error *err) {
    const VoxelGrid *grid = debts->grid;
    TRY(ALLOCATE(debts->first, grid->nodes.count, err));
    TRY(ALLOCATE(debts->at_face, grid->faces.count, err));
    TRY(ALLOCATE(debts->swept, grid->faces.count, err));
    TRY(ALLOCATE(debts->areas, grid->faces.count, err));
    TRY(ALLOCATE(debts->owed, grid->scan->census.count, err));
    TRY(ALLOCATE(debts->surface, grid->scan->census.count, err));
    TRY(open_accounts(debts, err));
    if (grid->scan->blocks.owners) book_blocks(debts, &grid->scan->blocks);
    return ALLOCATE(debts->spread, debts->accounts.count, err);
}

/* The volume that a triangle passes over, along its normal, as its corners go straight from rest to where
 * they are. Its area is quadratic in time, so the mean is exact. */
static double swept_by(const VoxelGrid *grid, int32_t a, int32_t b, int32_t c) {
    const Vector *rest = grid->rest, *now = grid->nodes.items;
    const Vector u0 = vector_sub(rest[b], rest[a]), v0 = vector_sub(rest[c], rest[a]);
    const Vector u1 = vector_sub(now[b], now[a]), v1 = vector_sub(now[c], now[a]);
    const Vector areas =
        vector_add(vector_cross(u0, vector_step(v1, v0, 2)), vector_cross(u1, vector_step(v0, v1, 2)));
    const Vector moves = vector_add(vector_add(vector_sub(now[a], rest[a]), vector_sub(now[b], rest[b])),
                                    vector_sub(now[c], rest[c]));
    return vector_dot(areas, moves) / 36;
}

static void book_face(Debts *debts, int32_t index) {
    const VoxelGrid *grid = debts->grid;
    const GridFace *face = &grid->faces.items[index];
    const int32_t *corners = face->nodes;
    const Vector *nodes = grid->nodes.items;
    const double swept = swept_by(grid, corners[0], corners[1], corners[2]) +
                         swept_by(grid, corners[0], corners[2], corners[3]);
    const double gained = swept - debts->swept[index];
    const Vector quarter = vector_scale(vector_cross(vector_sub(nodes[corners[2]], nodes[corners[0]]),
                                                     vector_sub(nodes[corners[3]], nodes[corners[1]])),
                                        1.0 / 8);
    debts->swept[index] = swept;
    debts->areas[index] = 4 * vector_length(quarter) + 1e-9;
    for (int i = 0; i < 8; i++) {
        Account *account = &debts->accounts.items[debts->at_face[index][i]];
        const double sign = i < 4 ? 1 : -1;
        account->debt -= sign * gained / 4;
        account->area += debts->areas[index] / 4;
        account->growth = vector_step(account->growth, quarter, sign);
    }
    for (int side = 0; side < 2; side++) {
        debts->owed[face->ranks[side]] += side ? gained : -gained;
        debts->surface[face->ranks[side]] += debts->areas[index];
    }
}

/* Each face collects its corners' debts by its area, and hands them back evenly. */
static void spread(Debts *debts) {
    Account *accounts = debts->accounts.items;
    for (int32_t i = 0; i < debts->accounts.count; i++) {
        debts->spread[i] = accounts[i].debt / accounts[i].area;
        accounts[i].debt = 0;
    }
    for (int32_t face = 0; face < debts->grid->faces.count; face++)
        for (int side = 0; side < 2; side++) {
            const int32_t *corners = debts->at_face[face] + 4 * side;
            double depths = 0;
            for (int k = 0; k < 4; k++) depths += debts->spread[corners[k]];
            for (int k = 0; k < 4; k++) accounts[corners[k]].debt += depths * debts->areas[face] / 16;
        }
}

void debts_update(Debts *debts) {
    for (int32_t i = 0; i < debts->accounts.count; i++) {
        debts->accounts.items[i].area = 0;
        debts->accounts.items[i].growth = vector(0, 0, 0);
    }
    memset(debts->surface, 0, debts->grid->scan->census.count * sizeof *debts->surface);
    for (int32_t face = 0; face < debts->grid->faces.count; face++) book_face(debts, face);
    for (int round = 0; round < SPREADING_ROUNDS; round++) spread(debts);
}

double debts_pool(Debts *debts) {
    const Scan *scan = debts->grid->scan;
    for (int32_t i = 0; i < debts->accounts.count; i++) {
        Account *account = &debts->accounts.items[i];
        account->debt = debts->owed[account->rank] * account->area / debts->surface[account->rank];
    }
    double worst = 0;
    for (int32_t rank = 1; rank < scan->census.count; rank++)
        if (debts->surface[rank] > 0)
            worst = fmax(worst, fabs(debts->owed[rank]) * scan->voxels_per_cell / scan->census.voxels[rank]);
    return worst;
}

static Vector repayment(const Account *account) {
    return vector_scale(account->growth, account->debt / (account->area * account->area));
}

/* The mean of the moves that would repay each label. */
Vector debts_repayment(const Debts *debts, int32_t node, bool spare_outer) {
    Vector move = vector(0, 0, 0);
    int count = 0;
    for (int32_t i = debts->first[node]; i; i = debts->accounts.items[i - 1].next, count++)
        move = vector_add(move, repayment(&debts->accounts.items[i - 1]));
    move = vector_scale(move, 1 / fmax(1, count));
    const int32_t outside = spare_outer ? find_account(debts, node, 0) : -1;
    if (outside >= 0) {
        const Account *account = &debts->accounts.items[outside];
        const Vector normal = account->growth;
        move = vector_step(vector_add(move, repayment(account)), normal,
                           -vector_dot(move, normal) / (vector_dot(normal, normal) + 1e-12));
    }
    return vector_scale(move, 1 / fmax(1, vector_length(move) / longest_repayment));
}

void debts_free(Debts *debts) {
    free(debts->accounts.items);
    free(debts->first);
    free(debts->at_face);
    free(debts->swept);
    free(debts->areas);
    free(debts->spread);
    free(debts->owed);
    free(debts->surface);
}
