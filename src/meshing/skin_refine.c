/* Rounds of halving long edges and flipping those within a plane to Delaunay's. Creases are cut to size
 * first, so that a narrow strip gets no nodes down its middle. */
#include "meshing/skin.h"

/* Edges longer than so many sizes are halved, which leaves them near one size on average. */
static const double longest_crease = 1.4, longest_inner = 1.6;

enum { MOST_FLIP_ROUNDS = 100, MOST_SPLIT_ROUNDS = 200 };

typedef struct {
    Skin *skin;
    Sides sides;
    int32_t (*middles)[3]; /* By triangle and corner: 1 + the node that halves the opposite edge, or 0. */
    bool *flipped;         /* By triangle, in this round. */
    double flatness;       /* The distance within which a node lies in a plane. */
} Refiner;

static void release(Refiner *refiner) {
    free(refiner->sides.items);
    free(refiner->middles);
    free(refiner->flipped);
    *refiner = (Refiner){.skin = refiner->skin, .flatness = refiner->flatness};
}

static tetmc_status begin_round(Refiner *refiner, tetmc_error *err) {
    release(refiner);
    TRY(ALLOCATE(refiner->middles, refiner->skin->triangles.count, err));
    TRY(ALLOCATE(refiner->flipped, refiner->skin->triangles.count, err));
    return skin_list_sides(refiner->skin, &refiner->sides, err);
}

static double distance(const Skin *skin, int32_t a, int32_t b) {
    return point_distance(skin->nodes.items[a], skin->nodes.items[b]);
}

/* From a triangle's apex to the ends of the opposite edge. */
static void arms_of(const Skin *skin, Side side, Vector arms[2]) {
    const Vector *nodes = skin->nodes.items, apex = nodes[skin_apex(skin, side)];
    arms[0] = vector_sub(nodes[side.ends.from], apex);
    arms[1] = vector_sub(nodes[side.ends.to], apex);
}

static bool is_inner(const Refiner *refiner, const Side *sides, int32_t count) {
    if (count != 2) return false;
    Vector a[2], b[2];
    arms_of(refiner->skin, sides[0], a);
    arms_of(refiner->skin, sides[1], b);
    const Vector first = vector_cross(a[0], a[1]), second = vector_cross(b[0], b[1]);
    return vector_dot(first, second) <= 0 &&
           fabs(vector_dot(first, b[0])) <=
               refiner->flatness * fmax(vector_length(first), vector_length(second));
}

/* Whether the angles opposite an inner edge sum to clearly more than 180 degrees. */
static bool wants_flip(const Skin *skin, const Side sides[2]) {
    double sum = 0;
    for (int i = 0; i < 2; i++) {
        Vector arms[2];
        arms_of(skin, sides[i], arms);
        sum += atan2(vector_length(vector_cross(arms[0], arms[1])), vector_dot(arms[0], arms[1]));
    }
    return sum > M_PI + 1e-6;
}

static SkinTriangle part_of(SkinTriangle whole, int32_t a, int32_t b, int32_t c) {
    return (SkinTriangle){{a, b, c}, whole.patch, whole.facet};
}

static bool flip_round(Refiner *refiner) {
    Skin *skin = refiner->skin;
    bool any = false;
    for (int32_t i = 0, count; i < refiner->sides.count; i += count) {
        const Side *sides = &refiner->sides.items[i];
        count = sides_at_edge(&refiner->sides, i);
        if (count != 2 || refiner->flipped[sides[0].triangle] || refiner->flipped[sides[1].triangle] ||
            !is_inner(refiner, sides, count) || !wants_flip(skin, sides))
            continue;
        const int32_t a = skin_apex(skin, sides[0]), b = skin_apex(skin, sides[1]);
        for (int k = 0; k < 2; k++) {
            SkinTriangle *triangle = &skin->triangles.items[sides[k].triangle];
            *triangle = part_of(*triangle, a, b, k ? sides->ends.to : sides->ends.from);
            refiner->flipped[sides[k].triangle] = any = true;
        }
    }
    return any;
}

static bool is_longest(const Skin *skin, Side side, double length) {
    const int32_t apex = skin_apex(skin, side);
    return length >= distance(skin, apex, side.ends.from) && length >= distance(skin, apex, side.ends.to);
}

static double size_of(const Skin *skin, int32_t triangle) {
    return skin->patches.items[skin->triangles.items[triangle].patch].size;
}

static tetmc_status add_middle(Refiner *refiner, const Side *sides, int32_t count, tetmc_error *err) {
    VectorList *nodes = &refiner->skin->nodes;
    const Vector middle =
        vector_scale(vector_add(nodes->items[sides->ends.from], nodes->items[sides->ends.to]), 0.5);
    TRY(APPEND(*nodes, middle, err));
    for (int32_t k = 0; k < count; k++) refiner->middles[sides[k].triangle][sides[k].corner] = nodes->count;
    return TETMC_OK;
}

static tetmc_status add_middles(Refiner *refiner, bool inner, tetmc_error *err) {
    Skin *skin = refiner->skin;
    for (int32_t i = 0, count; i < refiner->sides.count; i += count) {
        const Side *sides = &refiner->sides.items[i];
        count = sides_at_edge(&refiner->sides, i);
        double size = INFINITY;
        for (int32_t k = 0; k < count; k++) size = fmin(size, size_of(skin, sides[k].triangle));
        const double length = distance(skin, sides->ends.from, sides->ends.to);
        const bool within_plane = is_inner(refiner, sides, count);
        if (length <= size * (within_plane ? longest_inner : longest_crease)) continue;
        if (within_plane &&
            !(inner && is_longest(skin, sides[0], length) && is_longest(skin, sides[1], length)))
            continue;
        TRY(add_middle(refiner, sides, count, err));
    }
    return TETMC_OK;
}

/* Cuts a triangle at the middles of its edges; one of the pieces takes its place in the list. */
static tetmc_status split(Skin *skin, int32_t index, const int32_t middles[3], tetmc_error *err) {
    const SkinTriangle whole = skin->triangles.items[index];
    for (int k = 0; k < 3; k++) {
        if (!middles[k]) continue;
        const int32_t apex = whole.nodes[k], middle = middles[k] - 1, other = skin->triangles.count;
        skin->triangles.items[index] = part_of(whole, middle, apex, whole.nodes[(k + 1) % 3]);
        TRY(APPEND(skin->triangles, part_of(whole, middle, apex, whole.nodes[(k + 2) % 3]), err));
        TRY(split(skin, index, (int32_t[]){middles[(k + 2) % 3], 0, 0}, err));
        return split(skin, other, (int32_t[]){middles[(k + 1) % 3], 0, 0}, err);
    }
    return TETMC_OK;
}

/* Leaves the sides listed. */
static tetmc_status flip_all(Refiner *refiner, tetmc_error *err) {
    TRY(begin_round(refiner, err));
    for (int flips = 0; flips < MOST_FLIP_ROUNDS && flip_round(refiner); flips++)
        TRY(begin_round(refiner, err));
    return TETMC_OK;
}

static tetmc_status split_all(Refiner *refiner, tetmc_error *err) {
    const int32_t count = refiner->skin->triangles.count;
    for (int32_t i = 0; i < count; i++) TRY(split(refiner->skin, i, refiner->middles[i], err));
    return TETMC_OK;
}

static tetmc_status refine(Refiner *refiner, bool inner, tetmc_error *err) {
    for (int round = 0; round < MOST_SPLIT_ROUNDS; round++) {
        TRY(flip_all(refiner, err));
        const int32_t nodes = refiner->skin->nodes.count;
        TRY(add_middles(refiner, inner, err));
        if (refiner->skin->nodes.count == nodes) break;
        TRY(split_all(refiner, err));
    }
    return TETMC_OK;
}

tetmc_status skin_refine(Skin *skin, tetmc_error *err) {
    Refiner refiner = {.skin = skin, .flatness = 1e-10 * skin_diagonal(skin)};
    tetmc_status status = refine(&refiner, false, err);
    if (status == TETMC_OK) status = refine(&refiner, true, err);
    release(&refiner);
    return status;
}

double skin_refined_count(const Skin *skin) {
    double count = skin->triangles.count;
    for (int32_t i = 0; i < skin->triangles.count; i++)
        count += 2 * vector_length(polygon_area(skin_polygon(skin, i))) / pow(size_of(skin, i), 2);
    return count;
}

static tetmc_status refine_on_sphere(Refiner *refiner, const bool *chosen, tetmc_error *err) {
    VectorList *nodes = &refiner->skin->nodes;
    TRY(begin_round(refiner, err));
    for (int32_t i = 0; i < refiner->sides.count; i += 2) {
        const Side *sides = &refiner->sides.items[i];
        if (!chosen[sides[0].triangle] && !chosen[sides[1].triangle]) continue;
        TRY(add_middle(refiner, sides, 2, err));
        nodes->items[nodes->count - 1] = vector_unit(nodes->items[nodes->count - 1]);
    }
    TRY(split_all(refiner, err));
    return flip_all(refiner, err);
}

tetmc_status skin_refine_on_sphere(Skin *skin, const bool *chosen, tetmc_error *err) {
    /* Every edge may flip, since all the triangles stand for one smooth surface. */
    Refiner refiner = {.skin = skin, .flatness = INFINITY};
    const tetmc_status status = refine_on_sphere(&refiner, chosen, err);
    release(&refiner);
    return status;
}
