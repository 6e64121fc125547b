#include "meshing/imprint.h"

#include "base/disjoint_sets.h"
#include "meshing/delaunay.h"

typedef struct {
    const Solid *solid;
    int32_t polygon, corner_count;
    Vector normal; /* Of unit length. */
    Bounds bounds;
    bool met; /* By a face of another solid. */
} Face;

/* A line drawn on a face. */
typedef struct {
    int32_t face;
    Segment segment;
} Mark;

typedef struct {
    LIST(Face) faces;
    BoundsTree tree; /* Of the faces. */
    LIST(Mark) marks;
    int32_t *planes; /* Sets of faces that overlap in one plane, and so become one facet. */
    PointSet nodes;
    SegmentList segments;
    IndexList corners;
} Imprint;

static Vector corner_of(const Face *face, int32_t corner) {
    return plc_point(&face->solid->surface, face->polygon, corner);
}

static double height_over(const Face *face, Vector point, double tolerance) {
    const double height = vector_dot(face->normal, vector_sub(point, corner_of(face, 0)));
    return fabs(height) <= tolerance ? 0 : height;
}

static bool lies_in_plane(const Face *face, const Face *plane, double tolerance) {
    for (int32_t k = 0; k < face->corner_count; k++)
        if (height_over(plane, corner_of(face, k), tolerance) != 0) return false;
    return true;
}

/* The part of a line that a convex face covers. It is empty while `from` exceeds `to`. */
typedef struct {
    double from, to;
    Vector start, end;
} Stretch;

static Stretch section(const Face *face, const Face *plane, Vector line, double tolerance) {
    Stretch stretch = {.from = INFINITY, .to = -INFINITY};
    for (int32_t k = 0; k < face->corner_count; k++) {
        const Vector a = corner_of(face, k), b = corner_of(face, k + 1);
        const double over_a = height_over(plane, a, tolerance), over_b = height_over(plane, b, tolerance);
        if (over_a != 0 && over_a * over_b >= 0) continue;
        const double share = over_a == 0 ? 0 : over_a / (over_a - over_b);
        const Vector point = vector_add(a, vector_scale(vector_sub(b, a), share));
        const double at = vector_dot(point, line);
        if (at < stretch.from) stretch.from = at, stretch.start = point;
        if (at > stretch.to) stretch.to = at, stretch.end = point;
    }
    return stretch;
}

static tetmc_status meet(Imprint *imprint, int32_t first, int32_t second, tetmc_error *err) {
    Face *a = &imprint->faces.items[first], *b = &imprint->faces.items[second];
    const double tolerance = imprint->nodes.tolerance;
    if (lies_in_plane(a, b, tolerance) || lies_in_plane(b, a, tolerance)) {
        a->met = b->met = true;
        sets_join(imprint->planes, first, second);
        return TETMC_OK;
    }
    const Vector line = vector_unit(vector_cross(a->normal, b->normal));
    const Stretch on_a = section(a, b, line, tolerance), on_b = section(b, a, line, tolerance);
    const Stretch *later = on_a.from > on_b.from ? &on_a : &on_b,
                  *earlier = on_a.to < on_b.to ? &on_a : &on_b;
    if (later->from > earlier->to + tolerance) return TETMC_OK;

    Segment segment;
    TRY(point_set_add(&imprint->nodes, later->start, &segment.from, err));
    TRY(point_set_add(&imprint->nodes, earlier->end, &segment.to, err));
    a->met = b->met = true;
    TRY(APPEND(imprint->marks, ((Mark){first, segment}), err));
    return APPEND(imprint->marks, ((Mark){second, segment}), err);
}

static tetmc_status collect_faces(Imprint *imprint, const Solid *solid, tetmc_error *err) {
    const Plc *surface = &solid->surface;
    for (int32_t polygon = 0; polygon < surface->polygons.count; polygon++) {
        Face face = {.solid = solid,
                     .polygon = polygon,
                     .corner_count = surface->polygons.items[polygon].count,
                     .normal = vector_unit(plc_polygon_area(surface, polygon)),
                     .bounds = bounds_empty()};
        for (int32_t k = 0; k < face.corner_count; k++) {
            /* Numbered before any crossing, so that a crossing close by takes the corner's exact place. */
            int32_t node;
            TRY(point_set_add(&imprint->nodes, corner_of(&face, k), &node, err));
            bounds_include(&face.bounds, corner_of(&face, k));
        }
        TRY(APPEND(imprint->faces, face, err));
    }
    return TETMC_OK;
}

static Bounds face_bounds(const void *faces, int32_t index) { return ((const Face *)faces)[index].bounds; }

static tetmc_status find_meetings(Imprint *imprint, tetmc_error *err) {
    const Face *faces = imprint->faces.items;
    TRY(bounds_tree_build(&imprint->tree, imprint->faces.count, face_bounds, faces, err));
    for (int32_t a = 0; a < imprint->faces.count; a++) {
        BoundsSearch search =
            bounds_search(&imprint->tree, bounds_widened(faces[a].bounds, imprint->nodes.tolerance));
        for (int32_t b; (b = bounds_search_next(&search)) >= 0;)
            if (faces[a].solid < faces[b].solid) TRY(meet(imprint, a, b, err));
    }
    return TETMC_OK;
}

/* Gives the face's fit to the facets from `first` on. A face square to an axis also puts their nodes exactly
 * in its plane, so that rounding leaves no dents in a box. */
static void inherit(const Face *face, Plc *plc, int32_t first) {
    Fit fit = face->solid->surface.facets.items[face->polygon].fit;
    fit.width = polygon_shortest_edge(plc_polygon(&face->solid->surface, face->polygon));
    fit.normal = face->normal;
    for (int32_t facet = first; facet < plc->facets.count; facet++) {
        plc->facets.items[facet].fit = fit;
        for (int k = 0; k < 3; k++) {
            if (face->bounds.lower.axis[k] != face->bounds.upper.axis[k] || face->solid->form.kind) continue;
            for (int corner = 0; corner < 3; corner++)
                plc->nodes.items[plc_node(plc, facet, corner)].axis[k] = face->bounds.lower.axis[k];
        }
    }
}

/* A triangle that nothing meets is a facet as it is. The outline of any other joins its marks. */
static tetmc_status add_outline(Imprint *imprint, int32_t index, Plc *plc, tetmc_error *err) {
    const Face *face = &imprint->faces.items[index];
    IndexList *corners = &imprint->corners;
    corners->count = 0;
    for (int32_t k = 0; k < face->corner_count; k++) {
        int32_t node;
        TRY(point_set_add(&imprint->nodes, corner_of(face, k), &node, err));
        TRY(APPEND(*corners, node, err));
    }
    if (!face->met && corners->count == 3) {
        TRY(plc_add_face(plc, corners->items, corners->count, face->solid->origin, err));
        inherit(face, plc, plc->facets.count - 1);
        return TETMC_OK;
    }
    for (int32_t k = 0; k < corners->count; k++) {
        const Mark edge = {index, {corners->items[k], corners->items[(k + 1) % corners->count]}};
        TRY(APPEND(imprint->marks, edge, err));
    }
    return TETMC_OK;
}

static int by_face(const void *left, const void *right) {
    const Mark *a = left, *b = right;
    return a->face != b->face ? a->face - b->face : segment_compare(&a->segment, &b->segment);
}

static tetmc_status add_marked_facets(Imprint *imprint, Plc *plc, tetmc_error *err) {
    Mark *marks = imprint->marks.items;
    const int32_t count = imprint->marks.count;
    if (!count) return TETMC_OK;
    for (int32_t i = 0; i < count; i++) marks[i].face = sets_find(imprint->planes, marks[i].face);
    qsort(marks, count, sizeof *marks, by_face);
    for (int32_t i = 0; i < count; i++) {
        TRY(APPEND(imprint->segments, marks[i].segment, err));
        if (i + 1 < count && marks[i + 1].face == marks[i].face) continue;
        TRY(segments_split(&imprint->segments, &imprint->nodes, err));
        const Face *face = &imprint->faces.items[marks[i].face];
        const int32_t first = plc->facets.count;
        TRY(delaunay_fill(&imprint->segments, face->normal, face->solid->origin, plc, err));
        inherit(face, plc, first);
        imprint->segments.count = 0;
    }
    return TETMC_OK;
}

static tetmc_status build(Imprint *imprint, const SolidList *solids, Plc *plc, tetmc_error *err) {
    for (int32_t i = 0; i < solids->count; i++) TRY(collect_faces(imprint, &solids->items[i], err));
    if (!imprint->faces.count) return TETMC_OK;
    TRY(sets_create(&imprint->planes, imprint->faces.count, err));
    if (solids->count > 1) TRY(find_meetings(imprint, err));
    for (int32_t i = 0; i < imprint->faces.count; i++) TRY(add_outline(imprint, i, plc, err));
    return add_marked_facets(imprint, plc, err);
}

tetmc_status imprint_solids(const SolidList *solids, Plc *plc, tetmc_error *err) {
    Bounds bounds = bounds_empty();
    for (int32_t i = 0; i < solids->count; i++) bounds = bounds_union(bounds, solids->items[i].bounds);
    Imprint imprint = {.nodes = point_set_begin(&plc->nodes, bounds)};
    const tetmc_status status = build(&imprint, solids, plc, err);
    point_set_end(&imprint.nodes);
    free(imprint.faces.items);
    bounds_tree_free(&imprint.tree);
    free(imprint.marks.items);
    free(imprint.planes);
    free(imprint.segments.items);
    free(imprint.corners.items);
    return status;
}
