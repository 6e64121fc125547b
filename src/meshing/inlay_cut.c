/* The tets at a solid's surface are halved until they are as small as its facets should be. Then every edge
 * that crosses the surface is split there. A box or a cylinder is cut by one side after another, which keeps
 * its edges sharp. */
#include "meshing/inlay.h"
#include "meshing/polygon.h"

/* A cylinder's facets may be so many times longer than they are wide. */
static const double cylinder_stretch = 12;

/* A curved side's facets lie within it by about this times the square of an edge that they cross, both in
 * radii. It is widened by as much, but by no more than the limit. */
static const double sag_per_square = 0.04, widest = 1.05;

/* A cut nearer to a node would leave needles: for curved sides as a share of the edge, and for flat ones of
 * the solid's least width. */
static const double least_share = 0.02, least_height = 1e-3;

enum { HALVINGS = 40 };

/* A flat one has the solid where normal · point < offset. */
typedef struct {
    bool is_flat;
    Vector normal;
    double offset;
} Side;

typedef struct {
    Carving *carving;
    const Model *model;
    const Solid *solid;
    Form form; /* Widened. */
    Side sides[6];
    int side_count;
    double width;       /* The solid's least, mm. */
    double facet_edge;  /* The longest edge that may cross a side that is not flat, as `edge_for_facets` has
                           it. */
    double tet_edge;    /* The longest within the solid, mm. */
    LIST(int8_t) signs; /* By node, for the side in hand: -1 within it, 0 on it, 1 beyond it, or UNKNOWN. */
} Cutter;

enum { UNKNOWN = 2 };

static void add_flat_sides(Cutter *cutter, Vector centre, Vector axis, double half) {
    for (int sign = -1; sign <= 1; sign += 2)
        cutter->sides[cutter->side_count++] =
            (Side){true, vector_scale(axis, sign), sign * vector_dot(axis, centre) + half};
}

static double area_of(const Solid *solid) {
    double area = 0;
    for (int32_t i = 0; i < solid->surface.polygons.count; i++)
        area += vector_length(polygon_area(plc_polygon(&solid->surface, i)));
    return area;
}

/* The factors are about half of what was measured on a sphere, a vessel and a plate. */
double inlay_tets_at_surface(const Solid *solid, double volume) {
    const double at_sphere = 30 * pow(solid->segments, 2);
    if (solid->is_box) return 0;
    if (solid->form.kind == FORM_CYLINDER) return 0.1 * at_sphere * solid->form.half.x / solid->form.half.y;
    return solid->form.kind ? at_sphere : at_sphere * pow(area_of(solid), 3) / (36 * M_PI * volume * volume);
}

static void describe_solid(Cutter *cutter, double volume) {
    const Solid *solid = cutter->solid;
    const Vector size = solid->form.kind ? vector_scale(solid->form.half, 2) : bounds_size(solid->bounds);
    cutter->width = fmin(size.x, fmin(size.y, size.z));
    cutter->form = solid->form;
    cutter->facet_edge = solid->is_box ? INFINITY : 2 * M_PI / solid->segments;
    if (!solid->is_box) cutter->sides[cutter->side_count++] = (Side){.is_flat = false};
    for (int k = 0; k < 3 && solid->is_box; k++)
        add_flat_sides(cutter, bounds_centre(solid->bounds), vector(k == 0, k == 1, k == 2),
                       size.axis[k] / 2);
    if (solid->form.kind == FORM_CYLINDER)
        add_flat_sides(cutter, solid->form.centre, solid->form.axes[0], solid->form.half.x);
    /* The radius of a ball that is as thick. */
    if (!solid->form.kind && !solid->is_box) cutter->facet_edge *= 3 * volume / area_of(solid);
    const double tet_size = solid->label ? model_element_size(cutter->model, solid->label) : 0;
    cutter->tet_edge = tet_size > 0 ? SCAN_EDGE_SPREAD * tet_size : INFINITY;
}

/* The part of a point, in the form's own coordinates, that its curved side depends on. */
static Vector curved_place(const Form *form, Vector point) {
    Vector own = form_own(form, point);
    if (form->kind == FORM_CYLINDER) own.x = 0;
    return own;
}

static bool is_within(const Cutter *cutter, const Side *side, Vector point) {
    if (side->is_flat) return vector_dot(side->normal, point) < side->offset;
    if (!cutter->form.kind) return solid_contains(cutter->solid, point);
    return vector_length(curved_place(&cutter->form, point)) < 1;
}

typedef enum { LIES_OUTSIDE, MAY_CROSS, LIES_WITHIN } Lie;

/* A convex side is missed if one tangent plane parts it from the tet. */
static Lie lie_to_form(const Form *form, const Vector corners[4]) {
    Vector own[4], sum = vector(0, 0, 0);
    for (int k = 0; k < 4; k++) sum = vector_add(sum, own[k] = curved_place(form, corners[k]));
    int beyond = 0, within = 0;
    for (int k = 0; k < 4; k++) {
        beyond += vector_dot(own[k], sum) > widest * vector_length(sum);
        within += vector_length(own[k]) < 1;
    }
    return beyond == 4 ? LIES_OUTSIDE : within == 4 ? LIES_WITHIN : MAY_CROSS;
}

/* As to the side that is not flat, unless the tet is beyond a flat one. */
static Lie lie_of(const Cutter *cutter, const CarvedTet *tet) {
    const Solid *solid = cutter->solid;
    Vector corners[4];
    for (int k = 0; k < 4; k++) corners[k] = cutter->carving->nodes.items[tet->corners[k]];
    for (const Side *side = cutter->sides; side < cutter->sides + cutter->side_count; side++) {
        int beyond = 0;
        for (int k = 0; k < 4 && side->is_flat; k++) beyond += !is_within(cutter, side, corners[k]);
        if (beyond == 4) return LIES_OUTSIDE;
    }
    if (solid->is_box) return LIES_WITHIN;
    if (solid->form.kind) return lie_to_form(&solid->form, corners);
    BoundsSearch search = bounds_search(&solid->faces, bounds_of(corners, 4));
    if (bounds_search_next(&search) >= 0) return MAY_CROSS;
    return solid_contains(solid, corners[0]) ? LIES_WITHIN : LIES_OUTSIDE;
}

/* In a form's radii, or in mm for a surface. */
static double edge_for_facets(const Form *form, Vector from, Vector to) {
    if (!form->kind) return point_distance(from, to);
    Vector edge = vector_sub(form_own(form, to), form_own(form, from));
    if (form->kind == FORM_CYLINDER) edge.x *= form->half.x / form->half.y / cylinder_stretch;
    return vector_length(edge);
}

static tetmc_status ask_to_halve(Cutter *cutter, CarvedTet *tet, tetmc_error *err) {
    const Lie lie = lie_of(cutter, tet);
    if (!(tet->is_chosen = lie != LIES_OUTSIDE)) return TETMC_OK;
    const Vector *nodes = cutter->carving->nodes.items;
    int32_t ends[2] = {0};
    double most = 1;
    for (int k = 1; k < 4; k++)
        for (int other = 0; other < k; other++) {
            const Vector from = nodes[tet->corners[k]], to = nodes[tet->corners[other]];
            double excess = point_distance(from, to) / cutter->tet_edge;
            if (lie == MAY_CROSS)
                excess = fmax(excess, edge_for_facets(&cutter->form, from, to) / cutter->facet_edge);
            if (excess > most) most = excess, ends[0] = tet->corners[k], ends[1] = tet->corners[other];
        }
    return most > 1 ? carving_ask(cutter->carving, ends[0], ends[1], most, err) : TETMC_OK;
}

static tetmc_status refine(Cutter *cutter, tetmc_error *err) {
    Carving *carving = cutter->carving;
    for (;;) {
        for (int32_t i = 0; i < carving->near.count; i++) {
            CarvedTet *tet = &carving->tets.items[carving->near.items[i]];
            if (tet->is_chosen) TRY(ask_to_halve(cutter, tet, err));
        }
        if (!carving->splits.count) return TETMC_OK;
        carving_review(carving);
        TRY(model_check_room(cutter->model, carving->tets.count + 6.0 * carving->splits.count, err));
        TRY(carving_split(carving, err));
    }
}

static int sign_of(Cutter *cutter, const Side *side, int32_t node) {
    int8_t *sign = &cutter->signs.items[node];
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every node has a sign.
    if (*sign != UNKNOWN) return *sign;
    const Vector at = cutter->carving->nodes.items[node];
    if (side->is_flat && fabs(vector_dot(side->normal, at) - side->offset) < least_height * cutter->width)
        return *sign = 0;
    return *sign = is_within(cutter, side, at) ? -1 : 1;
}

static tetmc_status extend_signs(Cutter *cutter, int8_t sign, tetmc_error *err) {
    while (cutter->signs.count < cutter->carving->nodes.count) TRY(APPEND(cutter->signs, sign, err));
    return TETMC_OK;
}

/* The longest are split first, which gives the better tets. */
static tetmc_status list_crossings(Cutter *cutter, const Side *side, tetmc_error *err) {
    Carving *carving = cutter->carving;
    cutter->signs.count = carving->splits.count = 0;
    TRY(extend_signs(cutter, UNKNOWN, err));
    for (int32_t i = 0; i < carving->near.count; i++) {
        const CarvedTet *tet = &carving->tets.items[carving->near.items[i]];
        for (int k = 1; k < 4 && tet->is_chosen; k++)
            for (int other = 0; other < k; other++) {
                const int32_t first = tet->corners[k], second = tet->corners[other];
                if (sign_of(cutter, side, first) * sign_of(cutter, side, second) >= 0) continue;
                const double length =
                    point_distance(carving->nodes.items[first], carving->nodes.items[second]);
                TRY(carving_ask(carving, first, second, length, err));
            }
    }
    carving_review(carving);
    return TETMC_OK;
}

static tetmc_status widen(Cutter *cutter, tetmc_error *err) {
    TRY(list_crossings(cutter, cutter->sides, err));
    const Carving *carving = cutter->carving;
    Form *form = &cutter->form;
    /* A long edge crosses a large facet, so it counts for more. */
    double squares = 0, weights = 0;
    for (int32_t i = 0; i < carving->splits.count; i++) {
        const int32_t *ends = carving->splits.items[i].ends;
        const Vector from = carving->nodes.items[ends[0]], to = carving->nodes.items[ends[1]];
        const double weight = pow(edge_for_facets(form, from, to), 2);
        squares += weight * pow(point_distance(curved_place(form, from), curved_place(form, to)), 2);
        weights += weight;
    }
    for (int k = form->kind == FORM_CYLINDER; k < 3 && weights > 0; k++)
        form->half.axis[k] *= fmin(1 + sag_per_square * squares / weights, widest);
    return TETMC_OK;
}

static double crossing_share(const Cutter *cutter, const Side *side, const int32_t ends[2]) {
    const Vector *nodes = cutter->carving->nodes.items, step = vector_sub(nodes[ends[1]], nodes[ends[0]]);
    const bool starts_within = is_within(cutter, side, nodes[ends[0]]);
    double share = 0.5;
    for (int i = 2; i < HALVINGS; i++)
        share += ldexp(
            is_within(cutter, side, vector_step(nodes[ends[0]], step, share)) == starts_within ? 1 : -1, -i);
    return side->is_flat ? share : fmin(fmax(share, least_share), 1 - least_share);
}

static tetmc_status cut_by(Cutter *cutter, const Side *side, tetmc_error *err) {
    Carving *carving = cutter->carving;
    TRY(list_crossings(cutter, side, err));
    for (int32_t i = 0; i < carving->splits.count; i++)
        carving->splits.items[i].share = crossing_share(cutter, side, carving->splits.items[i].ends);
    TRY(carving_split(carving, err));
    TRY(extend_signs(cutter, 0, err));
    for (int32_t i = 0; i < carving->near.count; i++) {
        CarvedTet *tet = &carving->tets.items[carving->near.items[i]];
        for (int k = 0; k < 4 && tet->is_chosen; k++)
            tet->is_chosen = sign_of(cutter, side, tet->corners[k]) <= 0;
    }
    return TETMC_OK;
}

static tetmc_status cut(Cutter *cutter, double volume, tetmc_error *err) {
    Carving *carving = cutter->carving;
    describe_solid(cutter, volume);
    for (int32_t i = 0; i < carving->tets.count; i++)
        carving->tets.items[i].is_chosen = lie_of(cutter, &carving->tets.items[i]) != LIES_OUTSIDE;
    TRY(carving_focus(carving, err));
    TRY(refine(cutter, err));
    if (cutter->form.kind) TRY(widen(cutter, err));
    for (int i = 0; i < cutter->side_count; i++) TRY(cut_by(cutter, &cutter->sides[i], err));
    return TETMC_OK;
}

tetmc_status inlay_cut(Carving *carving, const Model *model, const Solid *solid, double volume,
                       tetmc_error *err) {
    Cutter cutter = {.carving = carving, .model = model, .solid = solid};
    const tetmc_status status = cut(&cutter, volume, err);
    free(cutter.signs.items);
    return status;
}
