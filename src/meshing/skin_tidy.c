/* Where a surface cuts another just beside a node, it leaves edges far shorter than any facet, and TetGen
 * often fails on those. Such an edge is collapsed: one end is moved onto the other, and its triangles vanish.
 */
#include "meshing/skin.h"

/* Of the narrowest face at an edge. */
static const double longest_collapsed = 0.3;
/* The cosine of the angle by which a triangle may come to lean from its face. */
static const double least_alignment = 0.95;

enum { MOST_ROUNDS = 12 };

typedef struct {
    Segment ends;
    double length;
} Edge;

typedef struct {
    Skin *skin;
    const Plc *plc;
    double flatness; /* The distance within which a node lies in a plane. */
    BoundsTree tree;
    Sides sides;
    LIST(Edge) edges;        /* The short ones. */
    int32_t *starts, *stars; /* The triangles at node n are stars[starts[n]] up to stars[starts[n + 1]]. */
    bool *stale;             /* By node: its star has changed in this round. */
} Tidier;

static bool has_node(const SkinTriangle *triangle, int32_t node) {
    return triangle->nodes[0] == node || triangle->nodes[1] == node || triangle->nodes[2] == node;
}

static SkinTriangle *in_star(const Tidier *tidier, int32_t place) {
    return &tidier->skin->triangles.items[tidier->stars[place]];
}

/* How many triangles have the nodes `centre`, `second` and `third`, of which the last two may be the same. */
static int32_t count_with(const Tidier *tidier, int32_t centre, int32_t second, int32_t third) {
    int32_t count = 0;
    for (int32_t i = tidier->starts[centre]; i < tidier->starts[centre + 1]; i++)
        count += has_node(in_star(tidier, i), second) && has_node(in_star(tidier, i), third);
    return count;
}

/* Whether the same regions still meet in the same way. A seam is an edge of more than two triangles; a node
 * on one may only move along it, and a node where seams meet not at all. */
static bool keeps_connections(const Tidier *tidier, int32_t from, int32_t to) {
    const bool along_seam = count_with(tidier, from, to, to) != 2;
    int32_t other_seam = -1;
    for (int32_t i = tidier->starts[from]; i < tidier->starts[from + 1]; i++)
        for (int k = 0; k < 3; k++) {
            const int32_t node = in_star(tidier, i)->nodes[k];
            if (node == from || node == to) continue;
            const int32_t at_far_end = count_with(tidier, to, node, node);
            if (at_far_end && !count_with(tidier, from, to, node)) return false;
            if (count_with(tidier, from, node, node) == 2) continue;
            if (!along_seam || at_far_end > 2 || (other_seam >= 0 && other_seam != node)) return false;
            other_seam = node;
        }
    return true;
}

static SkinTriangle moved(SkinTriangle triangle, int32_t from, int32_t to) {
    for (int k = 0; k < 3; k++)
        if (triangle.nodes[k] == from) triangle.nodes[k] = to;
    return triangle;
}

static Polygon polygon_of(const Tidier *tidier, const SkinTriangle *triangle) {
    return (Polygon){tidier->skin->nodes.items, triangle->nodes, 3};
}

/* How far the move takes the surface from its facets; infinite if that is past their leeway. */
static double departure(const Tidier *tidier, int32_t from, int32_t to) {
    const Vector *nodes = tidier->skin->nodes.items;
    double most = 0;
    for (int32_t i = tidier->starts[from]; i < tidier->starts[from + 1]; i++) {
        const SkinTriangle *before = in_star(tidier, i), after = moved(*before, from, to);
        if (has_node(before, to)) continue;
        const Fit *fit = &tidier->plc->facets.items[before->facet].fit;
        const double height =
            fabs(vector_dot(fit->normal, vector_sub(nodes[to], plc_point(tidier->plc, before->facet, 0))));
        const Vector area = polygon_area(polygon_of(tidier, &after));
        const double was = vector_dot(polygon_area(polygon_of(tidier, before)), fit->normal),
                     is = vector_dot(area, fit->normal);
        if (height > fit->leeway + tidier->flatness || !(is / was > 0.2) ||
            fabs(is) < least_alignment * vector_length(area))
            return INFINITY;
        most = fmax(most, height);
    }
    return most;
}

/* Whether a moved triangle would run into another, or come much nearer to it. */
static bool is_blocked(const Tidier *tidier, int32_t from, int32_t to, double departs) {
    const SkinTriangle *triangles = tidier->skin->triangles.items;
    const double gap = departs / 4;
    for (int32_t i = tidier->starts[from]; i < tidier->starts[from + 1]; i++) {
        if (has_node(in_star(tidier, i), to)) continue;
        const SkinTriangle after = moved(*in_star(tidier, i), from, to);
        const Polygon polygon = polygon_of(tidier, &after);
        BoundsSearch search = bounds_search(&tidier->tree, bounds_widened(polygon_bounds(polygon), gap));
        for (int32_t found; (found = bounds_search_next(&search)) >= 0;) {
            if (found == tidier->stars[i] || triangles[found].patch == SKIN_DROPPED ||
                (has_node(&triangles[found], from) && has_node(&triangles[found], to)))
                continue;
            const SkinTriangle other = moved(triangles[found], from, to);
            if (triangles_clash(polygon, polygon_of(tidier, &other), 0)) return true;
            if (triangles_clash(polygon, polygon_of(tidier, &other), gap) &&
                !triangles_clash(polygon_of(tidier, in_star(tidier, i)), skin_polygon(tidier->skin, found),
                                 gap))
                return true;
        }
    }
    return false;
}

static void collapse(Tidier *tidier, int32_t from, int32_t to) {
    for (int32_t i = tidier->starts[from]; i < tidier->starts[from + 1]; i++) {
        SkinTriangle *triangle = in_star(tidier, i);
        for (int k = 0; k < 3; k++) tidier->stale[triangle->nodes[k]] = true;
        if (has_node(triangle, to)) triangle->patch = SKIN_DROPPED;
        *triangle = moved(*triangle, from, to);
        bounds_tree_include(&tidier->tree, tidier->stars[i], tidier->skin->nodes.items[to]);
    }
}

/* Tries first the direction that changes the surface least. */
static bool try_collapse(Tidier *tidier, Segment edge) {
    if (tidier->stale[edge.from] || tidier->stale[edge.to]) return false;
    const int32_t ends[2] = {edge.from, edge.to};
    const double departs[2] = {departure(tidier, edge.from, edge.to), departure(tidier, edge.to, edge.from)};
    for (int turn = 0; turn < 2; turn++) {
        const int which = turn ^ (departs[1] < departs[0]);
        const int32_t from = ends[which], to = ends[!which];
        if (isinf(departs[which]) || !keeps_connections(tidier, from, to) ||
            is_blocked(tidier, from, to, departs[which]))
            continue;
        collapse(tidier, from, to);
        return true;
    }
    return false;
}

static int by_length(const void *left, const void *right) {
    const Edge *a = left, *b = right;
    return a->length != b->length ? (a->length > b->length) - (a->length < b->length)
                                  : segment_compare(&a->ends, &b->ends);
}

static tetmc_status list_short_edges(Tidier *tidier, tetmc_error *err) {
    const Skin *skin = tidier->skin;
    TRY(skin_list_sides(skin, &tidier->sides, err));
    tidier->edges.count = 0;
    for (int32_t first = 0, count; first < tidier->sides.count; first += count) {
        const Side *sides = &tidier->sides.items[first];
        count = sides_at_edge(&tidier->sides, first);
        double width = INFINITY;
        for (int32_t k = 0; k < count; k++)
            width = fmin(width,
                         tidier->plc->facets.items[skin->triangles.items[sides[k].triangle].facet].fit.width);
        const Edge edge = {sides->ends, point_distance(skin->nodes.items[sides->ends.from],
                                                       skin->nodes.items[sides->ends.to])};
        if (edge.length < longest_collapsed * width) TRY(APPEND(tidier->edges, edge, err));
    }
    if (tidier->edges.count) qsort(tidier->edges.items, tidier->edges.count, sizeof(Edge), by_length);
    return TETMC_OK;
}

static void list_stars(Tidier *tidier) {
    const Skin *skin = tidier->skin;
    for (int32_t node = 0; node <= skin->nodes.count; node++) tidier->starts[node] = tidier->stale[node] = 0;
    for (int32_t i = 0; i < skin->triangles.count; i++)
        for (int k = 0; k < 3; k++) tidier->starts[skin->triangles.items[i].nodes[k]]++;
    for (int32_t node = 0; node < skin->nodes.count; node++) tidier->starts[node + 1] += tidier->starts[node];
    for (int32_t i = 0; i < skin->triangles.count; i++)
        for (int k = 0; k < 3; k++) tidier->stars[--tidier->starts[skin->triangles.items[i].nodes[k]]] = i;
}

static tetmc_status tidy(Tidier *tidier, tetmc_error *err) {
    Skin *skin = tidier->skin;
    TRY(ALLOCATE(tidier->starts, skin->nodes.count + 1, err));
    TRY(ALLOCATE(tidier->stale, skin->nodes.count + 1, err));
    TRY(ALLOCATE(tidier->stars, 3 * (size_t)skin->triangles.count, err));
    bool changed = true;
    for (int round = 0; round < MOST_ROUNDS && changed; round++) {
        TRY(list_short_edges(tidier, err));
        if (!tidier->edges.count) break;
        TRY(skin_index(skin, &tidier->tree, err));
        list_stars(tidier);
        changed = false;
        for (int32_t i = 0; i < tidier->edges.count; i++)
            changed |= try_collapse(tidier, tidier->edges.items[i].ends);
        skin_compact(skin);
    }
    return TETMC_OK;
}

tetmc_status skin_tidy(Skin *skin, const Plc *plc, tetmc_error *err) {
    Tidier tidier = {.skin = skin, .plc = plc, .flatness = 1e-12 * skin_diagonal(skin)};
    const tetmc_status status = tidy(&tidier, err);
    bounds_tree_free(&tidier.tree);
    free(tidier.sides.items);
    free(tidier.edges.items);
    free(tidier.starts);
    free(tidier.stars);
    free(tidier.stale);
    return status;
}
