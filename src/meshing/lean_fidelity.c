#include "meshing/lean_fidelity.h"

/* How far the mesh may stray, in voxels. */
static const double reach = 1;

static double segment_distance_squared(Vector start, Vector end) {
    const Vector along = vector_sub(end, start);
    const double share = -vector_dot(start, along) / square_of(along);
    return square_of(share <= 0 ? start : share >= 1 ? end : vector_step(start, along, share));
}

/* Whether a triangle comes near the origin, given that its plane does. */
static bool triangle_is_near(const Vector corners[3], Vector normal) {
    bool is_over = true;
    for (int k = 0; k < 3; k++) {
        const Vector start = corners[k], end = corners[(k + 1) % 3];
        if (vector_dot(vector_cross(start, end), normal) >= 0) continue;
        if (segment_distance_squared(start, end) <= reach * reach) return true;
        is_over = false;
    }
    return is_over;
}

static bool tet_is_near(const LeanNode *nodes, const LeanTet *tet, Vector point) {
    static const LeanTet own = {.corners = {0, 1, 2, 3}};
    Vector corners[4];
    for (int k = 0; k < 4; k++) {
        corners[k] = vector_sub(nodes[tet->corners[k]].at, point);
        if (square_of(corners[k]) <= reach * reach) return true;
    }
    bool is_inside = true;
    for (int face = 0; face < 4; face++) {
        const Vector triangle[3] = {corners[lean_face_node(&own, face, 0)],
                                    corners[lean_face_node(&own, face, 1)],
                                    corners[lean_face_node(&own, face, 2)]};
        const Vector normal = triangle_area(triangle[0], triangle[1], triangle[2]);
        const double height = -vector_dot(normal, triangle[0]);
        if (height <= 0) continue;
        if (height * height > reach * reach * square_of(normal)) return false;
        if (triangle_is_near(triangle, normal)) return true;
        is_inside = false;
    }
    return is_inside;
}

static bool edit_replaces(const Edit *edit, int32_t tet) {
    for (int32_t i = 0; i < edit->old_count; i++)
        if (edit->old[i] == tet) return true;
    return false;
}

/* For a witness of old tet `own`: its successor, another new tet, or one beside the edit; or -1. */
static int32_t find_keeper(const Patch *patch, const Edit *edit, int32_t own, Vector point) {
    const LeanNode *nodes = patch->nodes.items;
    const LeanTet *old = &patch->tets.items[edit->old[own]];
    for (int32_t tried = 0, i = own < edit->new_count ? own : 0; tried < edit->new_count; tried++) {
        if (edit->made[i].rank == old->rank && tet_is_near(nodes, &edit->made[i], point))
            return i < edit->old_count ? edit->old[i] : patch->tets.count + i - edit->old_count;
        if (++i == edit->new_count) i = 0;
    }
    int32_t nearest = old->corners[0];
    for (int k = 1; k < 4; k++)
        if (square_of(vector_sub(nodes[old->corners[k]].at, point)) <
            square_of(vector_sub(nodes[nearest].at, point)))
            nearest = old->corners[k];
    const IndexList *star = &patch->stars.items[nearest];
    for (int32_t i = 0; i < star->count; i++) {
        const LeanTet *tet = &patch->tets.items[star->items[i]];
        if (tet->rank == old->rank && !edit_replaces(edit, star->items[i]) && tet_is_near(nodes, tet, point))
            return star->items[i];
    }
    return -1;
}

bool fidelity_hand_over(Patch *patch, const Edit *edit) {
    const Witness *witnesses = patch->draft->witnesses.items;
    tetmc_error err;
    patch->handovers.count = 0;
    /* The last tets are those that vanish, whose witnesses are the likeliest to object. */
    for (int32_t i = edit->old_count - 1; i >= 0; i--)
        for (int32_t at = patch->tets.items[edit->old[i]].witness; at != NO_WITNESS;
             at = witnesses[at].next) {
            const uint16_t *voxel = witnesses[at].voxel;
            const Handover handover = {
                at, find_keeper(patch, edit, i, vector(voxel[0] + 0.5, voxel[1] + 0.5, voxel[2] + 0.5))};
            if (handover.tet < 0) return false;
            patch->is_starved |= APPEND(patch->handovers, handover, &err) != TETMC_OK;
        }
    return !patch->is_starved;
}

/* Rounds down what is no lower than the box around the scan. */
static int32_t voxel_of(double coordinate) { return (int32_t)(coordinate + 64) - 64; }

static uint16_t rank_at(const LeanDraft *draft, Vector point) {
    return draft_rank_at(draft, (Index){{voxel_of(point.x), voxel_of(point.y), voxel_of(point.z)}});
}

static double gap_squared(double coordinate, int32_t voxel) {
    const double gap = fabs(coordinate - voxel - 0.5) - 0.5;
    return gap > 0 ? gap * gap : 0;
}

static bool labels_are_within(const LeanDraft *draft, Vector point, uint16_t first, uint16_t second) {
    int found = 0;
    for (int32_t k = voxel_of(point.z - reach); k <= voxel_of(point.z + reach); k++)
        for (int32_t j = voxel_of(point.y - reach); j <= voxel_of(point.y + reach); j++) {
            const double room = reach * reach - gap_squared(point.z, k) - gap_squared(point.y, j);
            for (int32_t i = voxel_of(point.x - reach); room >= 0 && i <= voxel_of(point.x + reach); i++) {
                if (gap_squared(point.x, i) > room) continue;
                const uint16_t rank = draft_rank_at(draft, (Index){{i, j, k}});
                found |= (rank == first) | (rank == second) << 1;
                if (found == 3) return true;
            }
        }
    return false;
}

/* Most points have both labels just to their sides. */
static bool point_follows_scan(const LeanDraft *draft, Vector point, Vector outwards, uint16_t inner,
                               uint16_t outer) {
    return (rank_at(draft, vector_add(point, outwards)) == outer &&
            rank_at(draft, vector_sub(point, outwards)) == inner) ||
           labels_are_within(draft, point, inner, outer);
}

static bool face_follows_scan(const Patch *patch, const LeanTet *tet, int face, int32_t node) {
    const LeanNode *nodes = patch->nodes.items;
    const Vector apex = nodes[node].at,
                 left = vector_sub(nodes[lean_node_after(tet, face, node, 1)].at, apex),
                 right = vector_sub(nodes[lean_node_after(tet, face, node, 2)].at, apex);
    const Vector outwards = vector_scale(vector_unit(vector_cross(left, right)), 0.7 * reach);
    /* In rows from the node towards the far edge, which has not moved. */
    const int rows = 1 + (int)(sqrt(fmax(square_of(left), square_of(right))) * 0.8);
    const double width = vector_length(vector_sub(right, left)) * 0.8;
    for (int row = 0; row < rows; row++) {
        const double depth = (double)row / rows;
        const int steps = 1 + (int)(width * depth);
        for (int step = 0; step < steps + (row > 0); step++) {
            const Vector point =
                vector_add(apex, vector_add(vector_scale(left, depth * (steps - step) / steps),
                                            vector_scale(right, depth * step / steps)));
            if (!point_follows_scan(patch->draft, point, outwards, tet->rank, tet->beyond[face]))
                return false;
        }
    }
    return true;
}

bool fidelity_follows_scan(const Patch *patch, const Edit *edit, int32_t node) {
    /* A face is tested from the side of its higher rank, unless that side may lie outside the edit. */
    const bool has_both_sides = edit->old_count >= patch->stars.items[node].count;
    for (const LeanTet *tet = edit->made; tet < edit->made + edit->new_count; tet++) {
        if (!lean_has_interface(tet)) continue;
        const int corner = lean_corner_of(tet, node);
        for (int face = 0; face < 4 && corner >= 0; face++)
            if (face != corner &&
                (has_both_sides ? tet->rank > tet->beyond[face] : tet->rank != tet->beyond[face]) &&
                !face_follows_scan(patch, tet, face, node))
                return false;
    }
    return true;
}
