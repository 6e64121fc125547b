/* Removes the edges of flat tets, which would stand in the way of collapses. The tets around an edge become
 * two fans, from one node of their ring to the edge's ends. On an interface that turns the diagonal of two
 * triangles. */
#include "meshing/lean_place.h"

enum { MAX_RING = 7 };

/* Tet i has the edge, and nodes i and i + 1 of the ring. */
typedef struct {
    int32_t ends[2], count;
    int32_t tets[MAX_RING], nodes[MAX_RING];
    int32_t borders[2], border_count; /* Where in the ring the label changes. */
} Ring;

static bool find_ring(const Patch *patch, Ring *ring) {
    const IndexList *star = &patch->stars.items[ring->ends[0]];
    int32_t tets[MAX_RING], from[MAX_RING], to[MAX_RING];
    ring->count = ring->border_count = 0;
    for (int32_t i = 0; i < star->count; i++) {
        const LeanTet *tet = &patch->tets.items[star->items[i]];
        const int face = lean_corner_of(tet, ring->ends[1]);
        if (face < 0) continue;
        if (ring->count == MAX_RING) return false;
        from[ring->count] = lean_node_after(tet, face, ring->ends[0], 1);
        to[ring->count] = lean_node_after(tet, face, ring->ends[0], 2);
        tets[ring->count++] = star->items[i];
    }
    for (int32_t i = 0, at = 0; i < ring->count; i++) {
        const LeanTet *tet = &patch->tets.items[ring->tets[i] = tets[at]];
        const int32_t next = to[at];
        ring->nodes[i] = from[at];
        if (tet->beyond[lean_corner_of(tet, next)] != tet->rank) {
            if (ring->border_count == 2) return false;
            ring->borders[ring->border_count++] = i;
        }
        for (at = 0; at < ring->count - 1 && from[at] != next;) at++;
    }
    return ring->count >= 3;
}

static const LeanTet *ring_tet(const Patch *patch, const Ring *ring, int32_t index) {
    return &patch->tets.items[ring->tets[index % ring->count]];
}

/* Each tet that does not have the hub gives two, in which the hub replaces one end of the edge. */
static void plan_flip(const Patch *patch, const Ring *ring, int32_t hub, Edit *edit) {
    const int32_t count = edit->old_count = ring->count;
    edit->new_count = 0;
    for (int32_t i = 0; i < count; i++) edit->old[i] = ring->tets[i];
    for (int32_t i = 1; i < count - 1; i++)
        for (int end = 0; end < 2; end++) {
            LeanTet *made = &edit->made[edit->new_count++];
            *made = *ring_tet(patch, ring, hub + i);
            const int replaced = lean_corner_of(made, ring->ends[end]);
            const int32_t behind = ring->nodes[(hub + i) % count], ahead = ring->nodes[(hub + i + 1) % count];
            const LeanTet *first = ring_tet(patch, ring, hub), *last = ring_tet(patch, ring, hub + count - 1);
            made->corners[replaced] = ring->nodes[hub];
            made->beyond[lean_corner_of(made, ring->ends[1 - end])] = made->rank;
            if (i == 1)
                made->beyond[lean_corner_of(made, ahead)] =
                    first->beyond[lean_corner_of(first, ring->ends[end])];
            if (i == count - 2)
                made->beyond[lean_corner_of(made, behind)] =
                    last->beyond[lean_corner_of(last, ring->ends[end])];
        }
}

/* What turning an interface's diagonal does. */
typedef struct {
    uint16_t ranks[2]; /* From the first border on, and from the second. */
    double gain, cost; /* The first label's gain in volume. */
} Turn;

/* A new edge of the outer surface that is one already would cut the body there. */
static bool is_outer_edge(const Patch *patch, int32_t first, int32_t second) {
    const IndexList *star = &patch->stars.items[first];
    for (int32_t i = 0; i < star->count; i++) {
        const LeanTet *tet = &patch->tets.items[star->items[i]];
        if (!tet->rank || lean_corner_of(tet, second) < 0) continue;
        for (int face = 0; face < 4; face++)
            if (!tet->beyond[face] && tet->corners[face] != first && tet->corners[face] != second)
                return true;
    }
    return false;
}

static bool plan_turn(const Patch *patch, const Ring *ring, Turn *turn) {
    const LeanNode *nodes = patch->nodes.items, *a = &nodes[ring->ends[0]], *b = &nodes[ring->ends[1]],
                   *c = &nodes[ring->nodes[ring->borders[0]]], *d = &nodes[ring->nodes[ring->borders[1]]];
    if (a->walls & b->walls & ~(c->walls & d->walls)) return false;
    for (int side = 0; side < 2; side++) turn->ranks[side] = ring_tet(patch, ring, ring->borders[side])->rank;
    for (int side = 0; side < 2; side++) {
        /* A label's only tet here goes to the other label, which must not meet a third through that. */
        const LeanTet *tet = ring_tet(patch, ring, ring->borders[side]);
        if ((ring->borders[side] + 1) % ring->count != ring->borders[1 - side]) continue;
        for (int face = 0; face < 4; face++)
            if (tet->beyond[face] != turn->ranks[0] && tet->beyond[face] != turn->ranks[1]) return false;
    }
    if (!(turn->ranks[0] && turn->ranks[1]) &&
        is_outer_edge(patch, ring->nodes[ring->borders[0]], ring->nodes[ring->borders[1]]))
        return false;
    const double before =
        vector_length(triangle_area(a->at, b->at, c->at)) + vector_length(triangle_area(a->at, b->at, d->at));
    const double after =
        vector_length(triangle_area(c->at, d->at, a->at)) + vector_length(triangle_area(c->at, d->at, b->at));
    turn->gain = vector_dot(triangle_area(a->at, c->at, d->at), vector_sub(b->at, a->at)) / 3;
    turn->cost = interface_weight(patch->draft, turn->ranks[0], turn->ranks[1]) *
                 (3 * turn->gain * turn->gain / before +
                  interface_tension(patch, turn->ranks[0], turn->ranks[1]) * (after - before));
    return turn->cost <= 0.1 * patch->round->most_cost;
}

static void finish_turn(Patch *patch, const Ring *ring, const Turn *turn) {
    const int32_t corners[4] = {ring->ends[0], ring->ends[1], ring->nodes[ring->borders[0]],
                                ring->nodes[ring->borders[1]]};
    for (int k = 0; k < 4; k++)
        for (int side = 0; side < 2; side++)
            node_owe(&patch->nodes.items[corners[k]], turn->ranks[side], turn->gain / (side ? 4 : -4));
    /* The tets on the new triangles may lie outside the edit. */
    for (int end = 0; end < 2; end++) {
        const int32_t face[3] = {corners[end], corners[2], corners[3]};
        const int32_t one = patch_tet_across(patch, -1, face), other = patch_tet_across(patch, one, face);
        for (int side = 0; side < 2 && other >= 0; side++) {
            LeanTet *tet = &patch->tets.items[side ? one : other];
            tet->beyond[6 - lean_corner_of(tet, face[0]) - lean_corner_of(tet, face[1]) -
                        lean_corner_of(tet, face[2])] = patch->tets.items[side ? other : one].rank;
        }
    }
}

static bool flip(Patch *patch, int32_t first, int32_t second, double shape) {
    Ring ring = {.ends = {first, second}};
    Turn turn = {0};
    if (patch->nodes.items[first].is_frozen || patch->nodes.items[second].is_frozen ||
        !find_ring(patch, &ring) || (ring.border_count && !plan_turn(patch, &ring, &turn)))
        return false;
    Edit edit;
    int32_t best = -1;
    shape *= 1.05;
    /* With three nodes every hub gives the same tets, and with four the opposite ones do. */
    const int32_t choices = ring.border_count ? 2 : ring.count > 4 ? ring.count : ring.count - 2;
    for (int32_t i = 0; i < choices; i++) {
        const int32_t hub = ring.border_count ? ring.borders[i] : i;
        plan_flip(patch, &ring, hub, &edit);
        const double made = edit_shape(patch, &edit, shape);
        if (made > shape) shape = made, best = hub;
    }
    if (best < 0) return false;
    plan_flip(patch, &ring, best, &edit);
    if (!patch_try(patch, &edit, ring.nodes[best], ring.border_count)) return false;
    if (ring.border_count) finish_turn(patch, &ring, &turn);
    return true;
}

void patch_flip(Patch *patch) {
    static const int edges[6][2] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {0, 3}, {1, 2}};
    const double poor = 2 * patch->round->least_shape + 0.08;
    for (int32_t i = 0, count = patch->tets.count; i < count && !patch->is_starved; i++) {
        const LeanTet tet = patch->tets.items[i];
        if (tet.corners[0] < 0) continue;
        const double shape = lean_shape(patch->nodes.items, &tet);
        for (int k = 0; k < 6 && shape < poor; k++)
            if (flip(patch, tet.corners[edges[k][0]], tet.corners[edges[k][1]], shape)) break;
    }
}
