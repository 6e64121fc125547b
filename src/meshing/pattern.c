#include "meshing/pattern.h"

#include <string.h>

enum { FITTING_ROUNDS = 4 };

/* A circle of nodes on the unit sphere, at a polar angle from -z. A pole has one node. */
typedef struct {
    Span nodes;
    double phase; /* Longitude of the first node, in turns. */
} Ring;

static double ring_turns(Ring ring, int32_t node) { return ring.phase + (double)node / ring.nodes.count; }

/* Fills the band between two rings with triangles, always taking the shorter of the two next rungs. */
static tetmc_status join_rings(const Ring rings[2], Skin *skin, tetmc_error *err) {
    int32_t done[2] = {0, 0}, edges[2];
    for (int r = 0; r < 2; r++) edges[r] = rings[r].nodes.count > 1 ? rings[r].nodes.count : 0;
    while (done[0] < edges[0] || done[1] < edges[1]) {
        const bool lower_lags = ring_turns(rings[0], done[0]) + ring_turns(rings[0], done[0] + 1) <=
                                ring_turns(rings[1], done[1]) + ring_turns(rings[1], done[1] + 1) + 1e-9;
        const int next = done[0] < edges[0] && (done[1] == edges[1] || lower_lags) ? 0 : 1;
        SkinTriangle triangle = {0};
        for (int r = 0; r < 2; r++) triangle.nodes[r] = rings[r].nodes.first + done[r] % rings[r].nodes.count;
        triangle.nodes[2] = rings[next].nodes.first + ++done[next] % rings[next].nodes.count;
        TRY(APPEND(skin->triangles, triangle, err));
    }
    return TETMC_OK;
}

static Vector turned_about_x(Vector point, double angle) {
    return vector(point.x, point.y * cos(angle) - point.z * sin(angle),
                  point.y * sin(angle) + point.z * cos(angle));
}

static tetmc_status make_sphere(Pattern *pattern, double twist, tetmc_error *err) {
    /* An even number of bands puts a ring on the equator, where a face or a layer often cuts the shape. */
    const int bands = 2 * (int)round(pattern->segments / sqrt(3) / 2);
    Ring last = {0};
    for (int band = 0; band <= bands; band++) {
        const double polar = M_PI * band / bands, radius = band % bands ? sin(polar) : 0;
        const int32_t count = band % bands ? (int32_t)fmax(4, round(pattern->segments * radius)) : 1;
        const Ring ring = {{pattern->skin.nodes.count, count}, (twist + 0.5 * (band % 2)) / count};
        for (int32_t i = 0; i < count; i++) {
            const double longitude = 2 * M_PI * ring_turns(ring, i);
            const Vector point = vector(radius * cos(longitude), radius * sin(longitude), -cos(polar));
            TRY(APPEND(pattern->skin.nodes, turned_about_x(point, twist), err));
        }
        if (band) TRY(join_rings((Ring[]){last, ring}, &pattern->skin, err));
        last = ring;
    }
    return TETMC_OK;
}

static tetmc_status make_circle(Pattern *pattern, double twist, tetmc_error *err) {
    for (int i = 0; i < pattern->segments; i++) {
        const double angle = 2 * M_PI * (i + twist) / pattern->segments;
        TRY(APPEND(pattern->skin.nodes, turned_about_x(vector(0, 1, 0), angle), err));
    }
    return TETMC_OK;
}

int32_t pattern_cell_count(const Pattern *pattern) {
    return pattern->kind == FORM_CYLINDER ? pattern->skin.nodes.count : pattern->skin.triangles.count;
}

int pattern_cell_nodes(const Pattern *pattern, int32_t cell, int32_t nodes[3]) {
    if (pattern->kind == FORM_ELLIPSOID) {
        memcpy(nodes, pattern->skin.triangles.items[cell].nodes, 3 * sizeof *nodes);
        return 3;
    }
    nodes[0] = cell, nodes[1] = cell + 1 < pattern->skin.nodes.count ? cell + 1 : 0;
    return 2;
}

/* The mean over the cell, to second order in its size. The deepest point is 4/3 as deep in a regular
 * triangle, and 3/2 in a chord. */
static double mean_depth(const Pattern *pattern, int32_t cell) {
    int32_t nodes[3];
    const int count = pattern_cell_nodes(pattern, cell, nodes);
    const Vector *directions = pattern->skin.nodes.items;
    double squares = 0;
    for (int k = 0; k < count; k++)
        squares += pow(point_distance(directions[nodes[k]], directions[nodes[(k + 1) % count]]), 2);
    return squares / 24;
}

double pattern_sag(const Pattern *pattern, int32_t cell) { return 1.5 * mean_depth(pattern, cell); }

/* The volume of the cone from the centre to a triangle, or the area of the wedge to a chord. */
static double cell_content(const Pattern *pattern, int32_t cell) {
    int32_t nodes[3];
    const int count = pattern_cell_nodes(pattern, cell, nodes);
    const Vector *directions = pattern->skin.nodes.items;
    const Vector base = vector_cross(directions[nodes[0]], directions[nodes[1]]);
    return count == 2 ? vector_length(base) / 2 : fabs(vector_dot(base, directions[nodes[2]])) / 6;
}

/* What the cells hold, with their nodes at their radii. */
static double content(const Pattern *pattern) {
    double total = 0;
    for (int32_t cell = 0, nodes[3]; cell < pattern_cell_count(pattern); cell++) {
        double own = cell_content(pattern, cell);
        for (int k = pattern_cell_nodes(pattern, cell, nodes) - 1; k >= 0; k--)
            own *= pattern->radii[nodes[k]];
        total += own;
    }
    return total;
}

/* Each node goes out by the mean depth of its cells. Scaling those steps, which leaves the finest cells
 * nearly where they are, then makes the volume exact. */
static void widen(Pattern *pattern, double *weights) {
    double inscribed = 0;
    int32_t nodes[3];
    for (int32_t cell = 0; cell < pattern_cell_count(pattern); cell++) {
        const double weight = cell_content(pattern, cell), depth = mean_depth(pattern, cell);
        inscribed += weight;
        for (int k = pattern_cell_nodes(pattern, cell, nodes) - 1; k >= 0; k--) {
            pattern->radii[nodes[k]] += weight * depth;
            weights[nodes[k]] += weight;
        }
    }
    for (int32_t i = 0; i < pattern->skin.nodes.count; i++)
        pattern->radii[i] = 1 + pattern->radii[i] / weights[i];
    const double wanted = pattern->kind == FORM_CYLINDER ? M_PI : 4 * M_PI / 3;
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        const double factor = (wanted - inscribed) / (content(pattern) - inscribed);
        for (int32_t i = 0; i < pattern->skin.nodes.count; i++)
            pattern->radii[i] = 1 + factor * (pattern->radii[i] - 1);
    }
}

static tetmc_status finish(Pattern *pattern, tetmc_error *err) {
    free(pattern->radii);
    free(pattern->chosen);
    pattern->chosen = NULL;
    TRY(ALLOCATE(pattern->radii, pattern->skin.nodes.count, err));
    TRY(ALLOCATE(pattern->chosen, pattern_cell_count(pattern), err));
    double *weights;
    TRY(ALLOCATE(weights, pattern->skin.nodes.count, err));
    widen(pattern, weights);
    free(weights);
    return TETMC_OK;
}

tetmc_status pattern_make(FormKind kind, int segments, double twist, Pattern *pattern, tetmc_error *err) {
    *pattern = (Pattern){.kind = kind, .segments = segments};
    TRY(kind == FORM_CYLINDER ? make_circle(pattern, twist, err) : make_sphere(pattern, twist, err));
    return finish(pattern, err);
}

static int by_angle(const void *left, const void *right) {
    const Vector *a = left, *b = right;
    const double first = atan2(a->z, a->y), second = atan2(b->z, b->y);
    return (first > second) - (first < second);
}

/* The middles are added at the end, and then all the nodes are put back in order around the circle. */
static tetmc_status split_chords(Pattern *pattern, tetmc_error *err) {
    VectorList *nodes = &pattern->skin.nodes;
    for (int32_t i = 0, count = nodes->count; i < count; i++) {
        const Vector middle = vector_unit(vector_add(nodes->items[i], nodes->items[(i + 1) % count]));
        if (pattern->chosen[i]) TRY(APPEND(*nodes, middle, err));
    }
    qsort(nodes->items, nodes->count, sizeof(Vector), by_angle);
    return TETMC_OK;
}

tetmc_status pattern_split(Pattern *pattern, bool *changed, tetmc_error *err) {
    *changed = memchr(pattern->chosen, true, pattern_cell_count(pattern)) != NULL;
    if (!*changed) return TETMC_OK;
    TRY(pattern->kind == FORM_CYLINDER ? split_chords(pattern, err)
                                       : skin_refine_on_sphere(&pattern->skin, pattern->chosen, err));
    return finish(pattern, err);
}

void pattern_free(Pattern *pattern) {
    skin_free(&pattern->skin);
    free(pattern->radii);
    free(pattern->chosen);
    *pattern = (Pattern){0};
}
