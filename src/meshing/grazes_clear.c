#include "meshing/grazes.h"

/* For a graze, a cell is halved until its sag is this share of the first, which takes three times, and is
 * fine beside the model's diagonal. */
static const double least_sag_share = 1.0 / 40, fine_sag = 5e-5;
/* Faces that cannot be made smaller are moved by steps of this share of their clearance, until they are one
 * step apart. */
static const double step_share = 0.25;

enum { MOST_SPLIT_ROUNDS = 8, MOST_SHIFT_ROUNDS = 16 };

/* Whether the graze's face number `side` is curved, and faces the other one, so that a change could help. */
static bool can_give_way(const Faceting *faceting, const Graze *graze, int side) {
    const Solid *solid = &faceting->solids->items[graze->solids[side]];
    if (solid->surface.facets.items[graze->faces[side]].fit.sag == 0) return false;
    const Vector *points = graze->approach.points;
    const Vector normal = form_tangent(&solid->form, points[side]).normal;
    return fabs(vector_dot(normal, vector_sub(points[0], points[1]))) >= 0.1 * graze->approach.distance;
}

static void choose_cell(const Faceting *faceting, const Graze *graze, int side) {
    const int32_t index = graze->solids[side], cell = faceting_cell(faceting, index, graze->faces[side]);
    const double sag = faceting->solids->items[index].surface.facets.items[graze->faces[side]].fit.sag;
    /* Beside a much coarser face, or in the narrowest gap that is meshed, this sag is not what is in the way.
     */
    if (sag * faceting_mismatch(faceting, index, graze->solids[!side]) < 0.1 * graze->clearance) return;
    Pattern *pattern = faceting_pattern(faceting, index);
    if (pattern_sag(pattern, cell) > least_sag_share * pattern_first_sag(pattern->segments) ||
        sag > fine_sag * bounds_diagonal(faceting->extent))
        pattern->chosen[cell] = true;
}

/* 1 if the other face truly lies inside the solid, which must then move outwards, else -1. Where the two
 * touch, only the corner farthest from the solid's surface can tell. */
static double way_to_move(const Faceting *faceting, const Graze *graze, int side) {
    const Solid *solid = &faceting->solids->items[graze->solids[side]],
                *other = &faceting->solids->items[graze->solids[!side]];
    const Polygon face = plc_polygon(&other->surface, graze->faces[!side]);
    double farthest = 0;
    for (int32_t k = 0; k < face.count; k++) {
        Vector corner = polygon_point(face, k);
        for (int step = 0; step < 3 && other->form.kind; step++) {
            const Tangent tangent = form_tangent(&other->form, corner);
            corner = vector_step(corner, tangent.normal, -tangent.height);
        }
        const double height = form_height(&solid->form, corner);
        if (fabs(height) > fabs(farthest)) farthest = height;
    }
    return farthest < 0 ? 1 : -1;
}

/* One step for a node of a solid's pattern. */
typedef struct {
    int32_t solid, node;
    double shift;
} Step;

typedef LIST(Step) StepList;

/* A whole family gives way together, unless the graze is between two of its members. */
static tetmc_status plan_steps(const Faceting *faceting, const Graze *graze, int side, StepList *steps,
                               tetmc_error *err) {
    const int32_t index = graze->solids[side], head = faceting->items[index].head;
    const Form *form = &faceting->solids->items[index].form;
    const Vector near = graze->approach.points[side];
    const double radius = vector_dot(form_tangent(form, near).normal, vector_sub(near, form->centre));
    const double shift = way_to_move(faceting, graze, side) * step_share * graze->clearance / radius;
    const bool alone = faceting->items[graze->solids[!side]].head == head;
    int32_t nodes[3];
    const int count = pattern_cell_nodes(faceting_pattern(faceting, index),
                                         faceting_cell(faceting, index, graze->faces[side]), nodes);
    for (int32_t member = head; member < faceting->solids->count; member++) {
        if (faceting->items[member].head != head) continue;
        if (alone && member != index && faceting_mismatch(faceting, index, member) > 0) continue;
        for (int k = 0; k < count; k++) TRY(APPEND(*steps, ((Step){member, nodes[k], shift}), err));
    }
    return TETMC_OK;
}

static int by_node_and_size(const void *left, const void *right) {
    const Step *a = left, *b = right;
    if (a->solid != b->solid) return a->solid - b->solid;
    if (a->node != b->node) return a->node - b->node;
    return (a->shift > b->shift) - (a->shift < b->shift);
}

/* A node takes the longest step inwards and the longest outwards that were planned for it. */
static void take_steps(Faceting *faceting, StepList *steps) {
    if (steps->count) qsort(steps->items, steps->count, sizeof(Step), by_node_and_size);
    for (int32_t first = 0, last; first < steps->count; first = last + 1) {
        const Step *all = steps->items;
        for (last = first; last + 1 < steps->count && all[last + 1].solid == all[first].solid &&
                           all[last + 1].node == all[first].node;)
            last++;
        Faceted *faceted = &faceting->items[all[first].solid];
        faceted->shifts[all[first].node] += fmin(all[first].shift, 0) + fmax(all[last].shift, 0);
        faceted->outdated = true;
    }
}

static tetmc_status shift_faces(Faceting *faceting, const GrazeList *grazes, tetmc_error *err) {
    StepList steps = {0};
    tetmc_status status = TETMC_OK;
    for (int32_t i = 0; i < 2 * grazes->count && status == TETMC_OK; i++) {
        const Graze *graze = &grazes->items[i / 2];
        if (graze->approach.distance < step_share * graze->clearance && can_give_way(faceting, graze, i % 2))
            status = plan_steps(faceting, graze, i % 2, &steps, err);
    }
    if (status == TETMC_OK) take_steps(faceting, &steps);
    free(steps.items);
    return status;
}

tetmc_status grazes_clear(Faceting *faceting, GrazeList *left, tetmc_error *err) {
    TRY(grazes_find(faceting, left, err));
    bool changed = true;
    for (int round = 0; round < MOST_SPLIT_ROUNDS && changed; round++) {
        for (int32_t i = 0; i < 2 * left->count; i++)
            if (can_give_way(faceting, &left->items[i / 2], i % 2))
                choose_cell(faceting, &left->items[i / 2], i % 2);
        TRY(faceting_update(faceting, &changed, err));
        if (changed) TRY(grazes_find(faceting, left, err));
    }
    changed = true;
    for (int round = 0; round < MOST_SHIFT_ROUNDS && changed; round++) {
        TRY(shift_faces(faceting, left, err));
        TRY(faceting_update(faceting, &changed, err));
        if (changed) TRY(grazes_find(faceting, left, err));
    }
    return TETMC_OK;
}
