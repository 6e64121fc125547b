#include "meshing/lean_place.h"

/* Beside the cost of sweeping: that of a label's volume, and the pull to the middle of the neighbours, which
 * decides where the interface is flat. A stronger pull would draw in the crests of folds. */
static const double volume_weight = 4, centring_weight = 0.0002;

/* A label of so few voxels holds its volume more firmly, since it could not get back what it lost. */
static const double speck_voxels = 30;

/* In a scan of so few slices, the two flat cuts have most of the area, and no node can leave them. At their
 * full area they would draw the rim inwards and take up the debts, so they count for this share of it. */
enum { FEW_SLICES = 3 };
static const double cut_share = 0.01;

enum { MOST_PUSHES = 12 };

/* Of a step y from the guess: y · rows y + 2 slope · y. */
typedef struct {
    Vector rows[3], slope;
} Quadric;

/* Adds weight (normal · y + offset)². */
static inline void add_plane(Quadric *quadric, Vector normal, double offset, double weight) {
    const Vector weighted = vector_scale(normal, weight);
    for (int k = 0; k < 3; k++) quadric->rows[k] = vector_step(quadric->rows[k], weighted, normal.axis[k]);
    quadric->slope = vector_step(quadric->slope, weighted, offset);
}

/* Adds weight |y + offset|². */
static inline void add_point(Quadric *quadric, Vector offset, double weight) {
    for (int k = 0; k < 3; k++) quadric->rows[k].axis[k] += weight;
    quadric->slope = vector_step(quadric->slope, offset, weight);
}

static bool lies_in_cut_of_slab(const Patch *patch, const Pane *pane) {
    const LeanNode *nodes = patch->nodes.items;
    const int walls = nodes[pane->nodes[0]].walls & nodes[pane->nodes[1]].walls & nodes[pane->nodes[2]].walls;
    for (int k = 0; k < 3 && walls; k++)
        if (walls >> 2 * k & 3 && patch->draft->scan->cells.lattice.size[k] <= FEW_SLICES) return true;
    return false;
}

bool placing_add_panes(const Patch *patch, int32_t node, int32_t other, Placing *placing) {
    const IndexList *star = &patch->stars.items[node];
    for (int32_t i = 0; i < star->count; i++) {
        const LeanTet *tet = &patch->tets.items[star->items[i]];
        if (!lean_has_interface(tet)) continue;
        for (int face = 0; face < 4; face++) {
            if (tet->rank <= tet->beyond[face] || tet->corners[face] == node) continue;
            const int32_t left = lean_node_after(tet, face, node, 1),
                          right = lean_node_after(tet, face, node, 2);
            if (left == other || right == other) continue;
            if (placing->pane_count == MAX_PANES) return false;
            const Vector normal = lean_face_area(patch->nodes.items, tet, face);
            Pane *pane = &placing->panes[placing->pane_count++];
            *pane = (Pane){{node, left, right},
                           {tet->rank, tet->beyond[face]},
                           normal,
                           vector_length(normal),
                           interface_weight(patch->draft, tet->rank, tet->beyond[face]),
                           interface_tension(patch, tet->rank, tet->beyond[face])};
            if (lies_in_cut_of_slab(patch, pane)) pane->area *= cut_share, pane->tension = 0;
        }
    }
    return true;
}

static Stake *stake_of(Placing *placing, uint16_t rank) {
    for (int32_t i = 0; i < placing->stake_count; i++)
        if (placing->stakes[i].rank == rank) return &placing->stakes[i];
    if (placing->stake_count == MAX_STAKES) return NULL;
    placing->stakes[placing->stake_count] = (Stake){.rank = rank};
    return &placing->stakes[placing->stake_count++];
}

static bool pane_vanishes(const Placing *placing, const Pane *pane) {
    return pane->nodes[1] == placing->ends[1] || pane->nodes[2] == placing->ends[1];
}

/* The area is at most a quadric of the distance from the far edge, which equals it at the guess. */
static void add_tension(Quadric *quadric, Vector left, Vector right, Vector guess, double tension) {
    const Vector edge = vector_sub(right, left), offset = vector_sub(guess, left);
    const double length_squared = square_of(edge);
    const double weight =
        tension / (4 * sqrt(square_of(vector_cross(edge, offset)) + 0.01 * length_squared * length_squared));
    add_point(quadric, offset, weight * length_squared);
    add_plane(quadric, edge, vector_dot(edge, offset), -weight);
}

static bool add_pane(const Patch *patch, const Pane *pane, Placing *placing, Quadric *quadric) {
    const LeanNode *nodes = patch->nodes.items;
    const Vector guess = placing->guess, left = nodes[pane->nodes[1]].at, right = nodes[pane->nodes[2]].at;
    const double swept = vector_dot(pane->normal, vector_sub(guess, left));
    add_plane(quadric, pane->normal, swept, pane->weight / (6 * pane->area));
    const Vector middle = patch->round->settles ? guess : vector_scale(vector_add(left, right), 0.5);
    add_point(quadric, vector_sub(guess, middle), centring_weight * pane->weight * pane->area);
    if (!pane_vanishes(placing, pane)) add_tension(quadric, left, right, guess, pane->tension * pane->weight);
    for (int side = 0; side < 2; side++) {
        Stake *stake = stake_of(placing, pane->ranks[side]);
        if (!stake) return false;
        const double third = side ? -1.0 / 3 : 1.0 / 3;
        stake->area += pane->area;
        stake->weighted_area += pane->weight * pane->area;
        stake->gain += third * swept;
        stake->growth = vector_step(stake->growth, pane->normal, third);
    }
    return true;
}

/* While settling, a label that lacks nothing gives way to those that do. */
static double stake_weight(const Patch *patch, const Stake *stake) {
    if (patch->round->settles && stake->debt == 0) return 0;
    const double firmness = 1 + speck_voxels / patch->draft->scan->census.voxels[stake->rank];
    return volume_weight * (stake->rank ? firmness : 1) * stake->weighted_area / (stake->area * stake->area);
}

/* Inverts the quadric along the axes on which the node is free. */
static void find_yield(Quadric quadric, Placing *placing) {
    Vector *rows = quadric.rows;
    for (int k = 0; k < 3; k++)
        for (int other = 0; other < 3 && placing->walls >> 2 * k & 3; other++)
            rows[k].axis[other] = rows[other].axis[k] = other == k;
    const double determinant = vector_dot(rows[0], vector_cross(rows[1], rows[2]));
    for (int k = 0; k < 3; k++)
        placing->yield[k] = vector_scale(vector_cross(rows[(k + 1) % 3], rows[(k + 2) % 3]),
                                         placing->walls >> 2 * k & 3 ? 0 : 1 / determinant);
}

static Vector yield_to(const Placing *placing, Vector push) {
    return vector(vector_dot(placing->yield[0], push), vector_dot(placing->yield[1], push),
                  vector_dot(placing->yield[2], push));
}

bool placing_solve(const Patch *patch, Placing *placing) {
    const LeanNode *first = &patch->nodes.items[placing->ends[0]],
                   *second = &patch->nodes.items[placing->ends[1]];
    placing->walls = first->walls | second->walls;
    placing->guess = vector_scale(vector_add(first->at, second->at), 0.5);
    for (int k = 0; k < 3; k++) {
        const int walls = placing->walls >> 2 * k & 3;
        if (walls == 3) return false;
        if (walls) placing->guess.axis[k] = walls == 1 ? 0 : patch->draft->scan->extent.axis[k];
    }
    Quadric quadric = {0};
    placing->stake_count = 0;
    for (int32_t i = 0; i < placing->pane_count; i++)
        if (!add_pane(patch, &placing->panes[i], placing, &quadric)) return false;
    for (Stake *stake = placing->stakes; stake < placing->stakes + placing->stake_count; stake++) {
        stake->debt = node_debt(first, stake->rank) + (first == second ? 0 : node_debt(second, stake->rank)) +
                      patch->draft->labels[stake->rank].lack * stake->area / 3;
        add_plane(&quadric, stake->growth, stake->gain - stake->debt, stake_weight(patch, stake));
    }
    find_yield(quadric, placing);
    placing->best = vector_sub(placing->guess, yield_to(placing, quadric.slope));
    return true;
}

/* The node must be where normal · place is at least `least`. */
typedef struct {
    Vector normal;
    double least;
} Fence;

static Fence fence_of(const LeanNode *nodes, const LeanTet *tet, int face, Vector apex, double shape) {
    const Vector a = nodes[lean_face_node(tet, face, 0)].at, b = nodes[lean_face_node(tet, face, 1)].at,
                 c = nodes[lean_face_node(tet, face, 2)].at;
    const double squares = triangle_edge_squares(a, b, c) + square_of(vector_sub(a, apex)) +
                           square_of(vector_sub(b, apex)) + square_of(vector_sub(c, apex));
    const Vector normal = vector_scale(triangle_area(a, b, c), -1 / (3 * regular_volume(squares)));
    return (Fence){normal, vector_dot(normal, a) + shape};
}

bool placing_make_room(const Patch *patch, const Edit *edit, int32_t node, double shape, Placing *placing) {
    Fence fences[MAX_EDIT];
    for (int32_t i = 0; i < edit->new_count; i++)
        fences[i] = fence_of(patch->nodes.items, &edit->made[i], lean_corner_of(&edit->made[i], node),
                             placing->best, shape);
    for (int push = 0; push < MOST_PUSHES; push++) {
        for (int k = 0; k < 3 && placing->pane_count; k++)
            placing->best.axis[k] = fmin(fmax(placing->best.axis[k], 0), patch->draft->scan->extent.axis[k]);
        const Fence *worst = NULL;
        double most = 0;
        for (const Fence *fence = fences; fence < fences + edit->new_count; fence++) {
            const double short_by = fence->least - vector_dot(fence->normal, placing->best);
            if (short_by > most) most = short_by, worst = fence;
        }
        if (!worst) return true;
        const Vector way = yield_to(placing, worst->normal);
        const double effect = vector_dot(way, worst->normal);
        if (!(effect > 1e-12)) return false;
        /* A little too far, or it would creep along a corner between two fences. */
        placing->best = vector_step(placing->best, way, (1.2 * most + 0.1 * shape) / effect);
    }
    return false;
}

double placing_cost(const Patch *patch, const Placing *placing) {
    const LeanNode *nodes = patch->nodes.items;
    double cost = 0;
    for (const Pane *pane = placing->panes; pane < placing->panes + placing->pane_count; pane++) {
        const Vector left = nodes[pane->nodes[1]].at, right = nodes[pane->nodes[2]].at;
        const double swept = vector_dot(pane->normal, vector_sub(placing->best, left));
        const double area =
            pane_vanishes(placing, pane) ? 0 : vector_length(triangle_area(placing->best, left, right));
        cost += pane->weight * (swept * swept / (6 * pane->area) + pane->tension * (area - pane->area));
    }
    for (const Stake *stake = placing->stakes; stake < placing->stakes + placing->stake_count; stake++) {
        const double debt = placing_debt(placing, stake);
        cost += stake_weight(patch, stake) * (debt * debt - stake->debt * stake->debt);
    }
    return cost;
}
