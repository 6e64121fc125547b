/* Moves nodes one at a time. On an interface that smooths it, and repays debts; within a label it gives the
 * tets better shapes. */
#include "meshing/lean_place.h"

/* A slacker interface is left for the collapses to smooth. */
static const double taut_tension = 0.1;

enum { SMOOTHING_PASSES = 3 };

static void move_within(Patch *patch, int32_t node) {
    LeanNode *nodes = patch->nodes.items;
    Edit edit;
    edit_of_star(patch, node, &edit);
    const double shape = edit_shape(patch, &edit, 0);
    if (shape > 0.3) return;
    Vector sum = vector(0, 0, 0);
    for (int32_t i = 0; i < edit.new_count; i++)
        for (int k = 0; k < 4; k++) sum = vector_add(sum, nodes[edit.made[i].corners[k]].at);
    const Vector before = nodes[node].at;
    nodes[node].at = vector_scale(sum, 0.25 / edit.new_count);
    if (!(edit_shape(patch, &edit, shape) > shape) || !patch_try(patch, &edit, node, false))
        nodes[node].at = before;
}

/* The node keeps a third of each debt. Its neighbours take the rest, so that those of a bump and of the
 * hollow beside it cancel. */
static void share_debts(Patch *patch, const Placing *placing) {
    LeanNode *nodes = patch->nodes.items, *node = &nodes[placing->ends[0]];
    for (int i = 0; i < DEBTS_AT_A_NODE; i++) node->debts[i] = 0;
    for (const Stake *stake = placing->stakes; stake < placing->stakes + placing->stake_count; stake++) {
        const double third = placing_debt(placing, stake) / 3;
        node_owe(node, stake->rank, third);
        for (const Pane *pane = placing->panes; pane < placing->panes + placing->pane_count; pane++)
            for (int k = 1; k < 3 && (pane->ranks[0] == stake->rank || pane->ranks[1] == stake->rank); k++)
                node_owe(&nodes[pane->nodes[k]], stake->rank, third * pane->area / stake->area);
    }
}

static bool move_on_interface(Patch *patch, int32_t node, Placing *placing) {
    LeanNode *moved = &patch->nodes.items[node];
    const double least = patch->round->least_shape;
    Edit edit;
    edit_of_star(patch, node, &edit);
    if (!placing_make_room(patch, &edit, node, least, placing)) return false;
    if (!(placing_cost(patch, placing) <= 0.05 * patch->round->most_cost)) return false;
    /* Where the whole move would stray from the scan, a part of it may not. */
    for (int tries = patch->round->settles ? 3 : 1; tries > 0; tries--) {
        moved->at = placing->best;
        if (edit_shape(patch, &edit, 0) >= 0.8 * least && patch_try(patch, &edit, node, true)) return true;
        placing->best = vector_scale(vector_add(placing->best, placing->guess), 0.5);
    }
    moved->at = placing->guess;
    return false;
}

static bool is_taut(const Placing *placing) {
    for (int32_t i = 0; i < placing->pane_count; i++)
        if (placing->panes[i].tension >= taut_tension) return true;
    return false;
}

/* Returns whether the node is on an interface that is being smoothed. */
static bool relax(Patch *patch, int32_t node) {
    const Round *round = patch->round;
    Placing placing;
    placing.ends[0] = placing.ends[1] = node;
    placing.pane_count = 0;
    if (!patch_may_change(patch, node) || !placing_add_panes(patch, node, -1, &placing)) return false;
    if (!placing.pane_count && !round->settles) move_within(patch, node);
    if (!placing.pane_count || (round->smooths && !is_taut(&placing)) || !placing_solve(patch, &placing))
        return false;
    const bool is_worth_it = square_of(vector_sub(placing.best, placing.guess)) > 1e-6;
    if (!is_worth_it || !move_on_interface(patch, node, &placing)) placing.best = placing.guess;
    if (!round->settles) share_debts(patch, &placing);
    return round->smooths;
}

void patch_relax(Patch *patch) {
    LeanNode *nodes = patch->nodes.items;
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++)
        for (int32_t node = 0; node < patch->nodes.count && !patch->is_starved; node++)
            if (pass == 0 || nodes[node].is_taut) nodes[node].is_taut = relax(patch, node);
}
