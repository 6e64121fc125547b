/* Removes nodes by shrinking edges to points. If all the tets that remain have positive volumes, they fill
 * the same space as before, so nothing else need be checked to keep the mesh valid. */
#include "meshing/lean_place.h"

#include <string.h>

enum { MOST_TRIES = 4, MOST_INNER_TRIES = 6 };

/* The cheapest few neighbours to join. */
typedef struct {
    int count, most;
    int32_t nodes[MOST_INNER_TRIES];
    double costs[MOST_INNER_TRIES];
} Shortlist;

static bool shortlist_has(const Shortlist *list, int32_t node) {
    for (int i = 0; i < list->count; i++)
        if (list->nodes[i] == node) return true;
    return false;
}

static void shortlist_offer(Shortlist *list, int32_t node, double cost) {
    if ((list->count == list->most && cost >= list->costs[list->most - 1]) || shortlist_has(list, node))
        return;
    int at = list->count < list->most ? list->count++ : list->most - 1;
    for (; at > 0 && list->costs[at - 1] > cost; at--)
        list->nodes[at] = list->nodes[at - 1], list->costs[at] = list->costs[at - 1];
    list->nodes[at] = node, list->costs[at] = cost;
}

/* The tets of `kept` are part of the edit only if it moves. Those that vanish come last. */
static void plan_collapse(const Patch *patch, int32_t gone, int32_t kept, bool moves, Edit *edit) {
    int32_t vanishing[MAX_EDIT], vanishing_count = 0;
    edit->new_count = 0;
    for (int end = 0; end <= moves; end++) {
        const IndexList *star = &patch->stars.items[end ? kept : gone];
        for (int32_t i = 0; i < star->count; i++) {
            const LeanTet *tet = &patch->tets.items[star->items[i]];
            if (lean_corner_of(tet, end ? gone : kept) >= 0) {
                if (!end) vanishing[vanishing_count++] = star->items[i];
                continue;
            }
            edit->old[edit->new_count] = star->items[i];
            edit->made[edit->new_count] = *tet;
            if (!end) edit->made[edit->new_count].corners[lean_corner_of(tet, gone)] = kept;
            edit->new_count++;
        }
    }
    memcpy(edit->old + edit->new_count, vanishing, vanishing_count * sizeof *vanishing);
    edit->old_count = edit->new_count + vanishing_count;
}

static bool labels_meet(const Placing *placing, uint16_t first, uint16_t second) {
    for (const Pane *pane = placing->panes; pane < placing->panes + placing->pane_count; pane++)
        if ((pane->ranks[0] == first && pane->ranks[1] == second) ||
            (pane->ranks[0] == second && pane->ranks[1] == first))
            return true;
    return first == second;
}

/* The tets on two sides of one that vanishes become neighbours. Returns false if that would bring together
 * labels that do not meet here, and so make a hole in a thin layer. */
static bool close_gaps(const Patch *patch, int32_t gone, int32_t kept, const Placing *placing, Edit *edit) {
    for (int32_t i = edit->new_count; i < edit->old_count; i++) {
        const LeanTet *tet = &patch->tets.items[edit->old[i]];
        const int first = lean_corner_of(tet, gone), second = lean_corner_of(tet, kept);
        const uint16_t one = tet->beyond[first], other = tet->beyond[second];
        if (one == tet->rank && other == tet->rank) continue;
        if (one != tet->rank && other != tet->rank && !labels_meet(placing, one, other)) return false;
        int32_t rim[2] = {0}, found = 0;
        for (int k = 0; k < 4; k++)
            if (k != first && k != second) rim[found++ % 2] = tet->corners[k];
        for (LeanTet *made = edit->made; made < edit->made + edit->new_count; made++) {
            const int left = lean_corner_of(made, rim[0]),
                      right = left < 0 ? -1 : lean_corner_of(made, rim[1]);
            if (right < 0) continue;
            made->beyond[6 - left - right - lean_corner_of(made, kept)] = made->rank == one ? other : one;
        }
    }
    return true;
}

/* Whether a pane of the outer surface at `own` has the other nodes. A `third` of -1 stands for any. */
static bool outer_pane_has(const Placing *placing, int32_t own, int32_t other, int32_t third) {
    for (const Pane *pane = placing->panes; pane < placing->panes + placing->pane_count; pane++)
        for (int k = 1; k < 3 && !pane->ranks[1] && pane->nodes[0] == own; k++)
            if (pane->nodes[k] == other && (third < 0 || pane->nodes[3 - k] == third)) return true;
    return false;
}

/* Closing a loop of three edges on the outer surface would cut a piece off the body. */
static bool strangles(const Placing *placing) {
    const int32_t gone = placing->ends[0], kept = placing->ends[1];
    for (const Pane *pane = placing->panes; pane < placing->panes + placing->pane_count; pane++)
        if (!pane->ranks[1] && pane->nodes[0] == kept && outer_pane_has(placing, gone, pane->nodes[1], -1) &&
            !outer_pane_has(placing, gone, pane->nodes[1], kept))
            return true;
    return false;
}

static bool collapse_on_interface(Patch *patch, Placing *placing) {
    const Round *round = patch->round;
    const int32_t gone = placing->ends[0], kept = placing->ends[1];
    if (!placing_add_panes(patch, kept, gone, placing) || !placing_solve(patch, placing) ||
        !(placing_cost(patch, placing) <= round->most_cost) || strangles(placing))
        return false;
    Edit edit;
    plan_collapse(patch, gone, kept, true, &edit);
    if (edit.new_count > MAX_EDIT / 2 - 8) return false;
    const Vector unhindered = placing->best;
    if (!placing_make_room(patch, &edit, kept, round->least_shape, placing)) return false;
    const bool was_pushed = square_of(vector_sub(placing->best, unhindered)) > 0;
    if (was_pushed && !(placing_cost(patch, placing) <= round->most_cost)) return false;
    LeanNode *node = &patch->nodes.items[kept];
    const Vector before = node->at;
    node->at = placing->best;
    if ((was_pushed && !(edit_shape(patch, &edit, 0) >= 0.8 * round->least_shape)) ||
        !close_gaps(patch, gone, kept, placing, &edit) || !patch_try(patch, &edit, kept, true)) {
        node->at = before;
        return false;
    }
    *node = (LeanNode){.at = placing->best, .walls = placing->walls, .has_grown = true};
    for (const Stake *stake = placing->stakes; stake < placing->stakes + placing->stake_count; stake++)
        node_owe(node, stake->rank, placing_debt(placing, stake));
    return true;
}

/* Only along an interface: an edge across a layer would pinch it. The neighbours are ranked by what the panes
 * would sweep if the node went all the way to them. */
static void remove_from_interface(Patch *patch, int32_t node, Placing *placing) {
    const LeanNode *nodes = patch->nodes.items;
    const int32_t own_panes = placing->pane_count;
    Shortlist list = {.most = MOST_TRIES};
    for (int32_t i = 0; i < 2 * own_panes; i++) {
        const int32_t other = placing->panes[i / 2].nodes[1 + i % 2];
        if (nodes[other].has_grown || !patch_may_change(patch, other) || shortlist_has(&list, other))
            continue;
        const Vector edge = vector_sub(nodes[other].at, nodes[node].at);
        double cost = 0;
        for (const Pane *pane = placing->panes; pane < placing->panes + own_panes; pane++) {
            const double swept = vector_dot(pane->normal, edge);
            cost += swept * swept / pane->area + 0.02 * pane->area * square_of(edge);
        }
        shortlist_offer(&list, other, cost);
    }
    for (int i = 0; i < list.count; i++) {
        placing->ends[0] = node, placing->ends[1] = list.nodes[i];
        placing->pane_count = own_panes;
        if (collapse_on_interface(patch, placing)) return;
    }
}

/* A node within a label goes to a neighbour, which stays where it is. */
static void remove_from_within(Patch *patch, int32_t node, const Placing *placing) {
    const LeanNode *nodes = patch->nodes.items;
    const IndexList *star = &patch->stars.items[node];
    Shortlist list = {.most = MOST_INNER_TRIES};
    for (int32_t i = 0; i < star->count; i++)
        for (int k = 0; k < 4; k++) {
            const int32_t other = patch->tets.items[star->items[i]].corners[k];
            if (other != node)
                shortlist_offer(&list, other, square_of(vector_sub(nodes[other].at, nodes[node].at)));
        }
    const double least = fmax(patch->round->least_shape, 0.1);
    for (int i = 0; i < list.count; i++) {
        /* A frozen node has more tets than the patch knows of. */
        const int32_t kept = list.nodes[i], room = nodes[kept].is_frozen ? MAX_EDIT / 4 : MAX_EDIT / 2 - 16;
        if (patch->stars.items[kept].count + star->count - 10 > room) continue;
        Edit edit;
        plan_collapse(patch, node, kept, false, &edit);
        if (edit_shape(patch, &edit, least) >= least && close_gaps(patch, node, kept, placing, &edit) &&
            patch_try(patch, &edit, kept, false))
            return;
    }
}

void patch_collapse(Patch *patch) {
    for (int32_t node = 0; node < patch->nodes.count; node++) patch->nodes.items[node].has_grown = false;
    Placing placing;
    for (int32_t node = 0; node < patch->nodes.count && !patch->is_starved; node++) {
        if (patch->nodes.items[node].has_grown || !patch_may_change(patch, node)) continue;
        placing.pane_count = 0;
        if (!placing_add_panes(patch, node, -1, &placing)) continue;
        if (placing.pane_count)
            remove_from_interface(patch, node, &placing);
        else
            remove_from_within(patch, node, &placing);
    }
}
