#include "meshing/faceting.h"

#include "base/disjoint_sets.h"

/* Solids are a family if they differ by less than so many sags of their facets, and by a small share. */
static const double family_sags = 20, most_family_mismatch = 0.3;
/* Below this share, two forms differ by rounding alone. */
static const double least_mismatch = 1e-9;

enum { MOST_RINGS = 4096 };

/* The most by which the curved surface of `other` departs from that of `form`, as a share of the radius. */
static double mismatch_of(const Form *form, const Form *other) {
    double most = 0;
    for (int k = form->kind == FORM_CYLINDER; k < 3; k++)
        most = fmax(most, fabs(other->half.axis[k] / form->half.axis[k] - 1));
    if (form->kind == FORM_ELLIPSOID) return most + vector_length(form_own(form, other->centre));
    if (fabs(vector_dot(form->axes[0], other->axes[0])) < 0.9) return INFINITY;
    const Vector start = form_own(form, form_place(other, vector(-1, 0, 0))),
                 end = form_own(form, form_place(other, vector(1, 0, 0)));
    return most + fmax(hypot(start.y, start.z), hypot(end.y, end.z));
}

static double solids_mismatch(const Solid *a, const Solid *b) {
    if (!a->form.kind || a->form.kind != b->form.kind || !bounds_meet(&a->bounds, &b->bounds, 0))
        return INFINITY;
    const double mismatch = fmin(mismatch_of(&a->form, &b->form), mismatch_of(&b->form, &a->form));
    return mismatch < least_mismatch ? 0 : mismatch;
}

double faceting_mismatch(const Faceting *faceting, int32_t first, int32_t second) {
    const Solid *solids = faceting->solids->items;
    if (faceting->items[first].head != faceting->items[second].head) return 1;
    return fmin(1, solids_mismatch(&solids[first], &solids[second]));
}

/* Turns a cylinder about its axis, and perhaps end over end, so that its own coordinates match the head's. */
static void align(const Form *head, Form *form) {
    if (vector_dot(head->axes[0], form->axes[0]) < 0) form->axes[0] = vector_scale(form->axes[0], -1);
    form->axes[2] = vector_unit(vector_cross(form->axes[0], head->axes[1]));
    form->axes[1] = vector_cross(form->axes[2], form->axes[0]);
}

/* The head of a family takes on the finest facets and tets that any member asks for. */
static void find_families(Faceting *faceting, int32_t *families) {
    Solid *solids = faceting->solids->items;
    const int32_t count = faceting->solids->count;
    for (int32_t a = 0; a < count; a++) faceting->items[a].thinnest = 1;
    for (int32_t a = 0; a < count; a++)
        for (int32_t b = 0; b < a && solids[a].form.kind; b++) {
            const double mismatch = solids_mismatch(&solids[a], &solids[b]);
            if (mismatch > most_family_mismatch ||
                mismatch > family_sags * pattern_first_sag((int)fmin(solids[a].segments, solids[b].segments)))
                continue;
            sets_join(families, a, b);
            for (int k = 0; k < 2 && mismatch > 0; k++)
                faceting->items[k ? b : a].thinnest = fmin(faceting->items[k ? b : a].thinnest, mismatch);
        }
    for (int32_t a = 0; a < count; a++) {
        Solid *head = &solids[faceting->items[a].head = sets_find(families, a)];
        if (head == &solids[a]) continue;
        head->segments = (int)fmax(head->segments, solids[a].segments);
        head->tet_size = fmin(head->tet_size, solids[a].tet_size);
        if (head->form.kind == FORM_CYLINDER) align(&head->form, &solids[a].form);
    }
}

/* Adds the pattern's nodes. On a cylinder's own axis they are at `along`, give or take half the `stagger`. */
static tetmc_status add_nodes(const Faceting *faceting, int32_t index, double along, double stagger,
                              tetmc_error *err) {
    Solid *solid = &faceting->solids->items[index];
    const Pattern *pattern = faceting_pattern(faceting, index);
    for (int32_t i = 0; i < pattern->skin.nodes.count; i++) {
        const double radius = pattern->radii[i] + faceting->items[index].shifts[i];
        const double slide = stagger * (fmod(0.618034 * i * i, 1) - 0.5);
        const Vector own = vector_step(vector(along + slide, 0, 0), pattern->skin.nodes.items[i], radius);
        TRY(APPEND(solid->surface.nodes, form_place(&solid->form, own), err));
    }
    return TETMC_OK;
}

static tetmc_status add_curved_face(const Faceting *faceting, int32_t index, const int32_t *corners,
                                    int32_t count, tetmc_error *err) {
    Solid *solid = &faceting->solids->items[index];
    const int32_t face = solid->surface.facets.count;
    TRY(plc_add_face(&solid->surface, corners, count, solid->origin, err));
    const Polygon polygon = plc_polygon(&solid->surface, face);
    const double radius = fabs(vector_dot(vector_unit(polygon_area(polygon)),
                                          vector_sub(polygon_point(polygon, 0), solid->form.centre)));
    const double sag = pattern_sag(faceting_pattern(faceting, index), faceting_cell(faceting, index, face));
    solid->surface.facets.items[face].fit =
        (Fit){.sag = sag * radius, .leeway = fmin(sag, 0.2 * faceting->items[index].thinnest) * radius};
    return TETMC_OK;
}

static tetmc_status make_ellipsoid(const Faceting *faceting, int32_t index, tetmc_error *err) {
    const Skin *skin = &faceting_pattern(faceting, index)->skin;
    TRY(add_nodes(faceting, index, 0, 0, err));
    for (int32_t i = 0; i < skin->triangles.count; i++)
        TRY(add_curved_face(faceting, index, skin->triangles.items[i].nodes, 3, err));
    return TETMC_OK;
}

/* Rings a tet apart cut the sides into rectangles. Long strips, with nodes staggered along their edges, would
 * be far from the Delaunay tets that TetGen begins with. A family has its rings in the same planes. */
static tetmc_status add_rings(const Faceting *faceting, int32_t index, tetmc_error *err) {
    const Form *form = &faceting->solids->items[index].form;
    const Solid *head = &faceting->solids->items[faceting->items[index].head];
    /* In mm along the axis, from the form's centre. */
    double from = INFINITY, to = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        const double at = form_own(form, bounds_corner(faceting->extent, corner)).x * form->half.x;
        from = fmin(from, at), to = fmax(to, at);
    }
    const double spacing = fmax(head->tet_size, (to - from) / MOST_RINGS);
    from = fmax(from, -form->half.x) + spacing / 4;
    to = fmin(to, form->half.x) - spacing / 4;
    /* Off the head's centre by an odd share, so that a ring seldom lies in the plane of a layer. */
    const double anchor = form_own(form, head->form.centre).x * form->half.x + 0.381966 * spacing;
    const double first = from + remainder(anchor - from - spacing / 2, spacing) + spacing / 2;
    /* Two true rings would lie on one sphere, which takes TetGen twice the time. */
    const double stagger = 1e-4 * fmin(head->form.half.y, spacing) / form->half.x;
    TRY(add_nodes(faceting, index, -1, 0, err));
    for (int ring = 0; first + ring * spacing < to; ring++)
        TRY(add_nodes(faceting, index, (first + ring * spacing) / form->half.x, stagger, err));
    return add_nodes(faceting, index, 1, 0, err);
}

static tetmc_status make_cylinder(const Faceting *faceting, int32_t index, tetmc_error *err) {
    Solid *solid = &faceting->solids->items[index];
    TRY(add_rings(faceting, index, err));
    const int32_t sides = pattern_cell_count(faceting_pattern(faceting, index)),
                  last_ring = solid->surface.nodes.count - sides;
    for (int32_t node = 0; node < last_ring; node++) {
        const int32_t next = node - node % sides + (node + 1) % sides;
        TRY(add_curved_face(faceting, index, (int32_t[]){node, next, next + sides, node + sides}, 4, err));
    }
    int32_t *rims;
    TRY(ALLOCATE(rims, 2 * sides, err));
    for (int32_t i = 0; i < sides; i++) rims[i] = i, rims[sides + i] = last_ring + i;
    tetmc_status status = plc_add_face(&solid->surface, rims, sides, solid->origin, err);
    if (status == TETMC_OK) status = plc_add_face(&solid->surface, rims + sides, sides, solid->origin, err);
    free(rims);
    return status;
}

static tetmc_status reset_family(Faceting *faceting, int32_t head, tetmc_error *err) {
    for (int32_t i = head; i < faceting->solids->count; i++) {
        Faceted *member = &faceting->items[i];
        if (member->head != head) continue;
        member->outdated = true;
        free(member->shifts);
        TRY(ALLOCATE(member->shifts, faceting->items[head].pattern.skin.nodes.count, err));
    }
    return TETMC_OK;
}

tetmc_status faceting_update(Faceting *faceting, bool *changed, tetmc_error *err) {
    *changed = false;
    for (int32_t i = 0, facets = 0; i < faceting->solids->count; i++) {
        Solid *solid = &faceting->solids->items[i];
        bool was_split = false;
        if (faceting->items[i].pattern.kind) TRY(pattern_split(&faceting->items[i].pattern, &was_split, err));
        if (was_split) TRY(reset_family(faceting, i, err));
        if (faceting->items[i].outdated) {
            faceting->items[i].outdated = false;
            *changed = true;
            plc_free(&solid->surface);
            TRY((solid->form.kind == FORM_CYLINDER ? make_cylinder : make_ellipsoid)(faceting, i, err));
            TRY(solid_index(solid, err));
        }
        if ((facets += solid->surface.facets.count) > MAX_FACETS)
            return BAD_INPUT(err, solid->origin, "lower `segments`, or ask for larger elements",
                             "the shapes have more than %d facets", MAX_FACETS);
    }
    return TETMC_OK;
}

tetmc_status faceting_begin(Faceting *faceting, SolidList *solids, double twist, tetmc_error *err) {
    *faceting = (Faceting){.solids = solids, .extent = solids_extent(solids)};
    TRY(ALLOCATE(faceting->items, solids->count, err));
    int32_t *families;
    TRY(sets_create(&families, solids->count, err));
    find_families(faceting, families);
    free(families);
    for (int32_t i = 0; i < solids->count; i++) {
        const Solid *solid = &solids->items[i];
        if (!solid->form.kind || faceting->items[i].head != i) continue;
        /* Two families that were turned alike might still have facets in nearly one plane. */
        const double own_twist = fmod(twist * sqrt(1 + i), 1);
        TRY(pattern_make(solid->form.kind, solid->segments, own_twist, &faceting->items[i].pattern, err));
        TRY(reset_family(faceting, i, err));
    }
    bool changed;
    return faceting_update(faceting, &changed, err);
}

void faceting_free(Faceting *faceting) {
    for (int32_t i = 0; faceting->items && i < faceting->solids->count; i++) {
        pattern_free(&faceting->items[i].pattern);
        free(faceting->items[i].shifts);
    }
    free(faceting->items);
    *faceting = (Faceting){0};
}
