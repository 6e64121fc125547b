/* Queries on the spatial index: the tet at a point, the nearest outer triangle, and the first along a ray. */
#ifndef TETMC_TRANSPORT_SEARCH_H
#define TETMC_TRANSPORT_SEARCH_H

#include "transport/tet.h"

enum { WHOLE_TREE = 1 }; /* Its root. */

typedef struct {
    uint32_t begin, end;
} Span;

TETMC_FN Span tree_leaf_items(const BoxTree *tree, uint32_t node) {
    const uint64_t leaf = node - (1u << tree->depth);
    const Span items = {(uint32_t)(leaf * tree->item_count >> tree->depth),
                        (uint32_t)((leaf + 1) * tree->item_count >> tree->depth)};
    return items;
}

/* One step of a depth-first visit that needs no stack: moves `node` on, to 0 at the end, and returns the
 * items to test, which are none unless it was a wanted leaf. */
TETMC_FN Span tree_visit(const BoxTree *tree, uint32_t *node, bool wanted) {
    Span items = {0, 0};
    if (wanted && *node >> tree->depth == 0) {
        *node *= 2;
        return items;
    }
    if (wanted) items = tree_leaf_items(tree, *node);
    const uint32_t next = (*node + 1) >> trailing_zeros(*node + 1);
    *node = next == 1 ? 0 : next;
    return items;
}

/* How far rounding to float may misplace a point or a plane near it, in mm. */
TETMC_FN float rounding_reach(const MeshView *mesh, Vec3 p) {
    return mad(4e-7f, fabsf(p.x) + fabsf(p.y) + fabsf(p.z), 2e-9f * mesh->diameter);
}

TETMC_FN float box_distance(const Box *box, Vec3 p) {
    const Vec3 gap = vec3(greater(greater(box->lower.x - p.x, p.x - box->upper.x), 0.0f),
                          greater(greater(box->lower.y - p.y, p.y - box->upper.y), 0.0f),
                          greater(greater(box->lower.z - p.z, p.z - box->upper.z), 0.0f));
    return sqrtf(vec3_dot(gap, gap));
}

/* The tet that holds a point most deeply, or -1 if it is farther than `reach` outside them all. */
TETMC_FN int32_t search_tet(const MeshView *mesh, Vec3 p, float reach) {
    int32_t found = -1;
    float deepest = -reach;
    for (uint32_t node = 1; node && deepest <= reach;) {
        const bool wanted = box_distance(&mesh->tet_tree.boxes[node], p) <= reach;
        const Span items = tree_visit(&mesh->tet_tree, &node, wanted);
        for (uint32_t tet = items.begin; tet < items.end; tet++) {
            const float depth = tet_depth(&mesh->planes[tet], p);
            if (depth < deepest) continue;
            deepest = depth;
            found = (int32_t)tet;
        }
    }
    return found;
}

typedef struct {
    int32_t triangle; /* -1 for none. */
    double distance;
    Vector point;
} Contact;

TETMC_FN Vector nearest_on_segment(Vector from, Vector edge, Vector p) {
    return vector_step(from, edge,
                       fmin(1.0, fmax(0.0, vector_dot(vector_sub(p, from), edge) / vector_dot(edge, edge))));
}

TETMC_FN Vector nearer_point(Vector a, Vector b, Vector p) {
    const Vector to_a = vector_sub(a, p), to_b = vector_sub(b, p);
    return vector_dot(to_a, to_a) <= vector_dot(to_b, to_b) ? a : b;
}

TETMC_FN Vector nearest_on_triangle(const Triangle *t, Vector p) {
    const Vector normal = vector_cross(t->edge1, t->edge2), offset = vector_sub(p, t->corner);
    const double square = vector_dot(normal, normal);
    const double a = vector_dot(vector_cross(offset, t->edge2), normal) / square;
    const double b = vector_dot(vector_cross(t->edge1, offset), normal) / square;
    if (a >= 0 && b >= 0 && a + b <= 1) return vector_step(vector_step(t->corner, t->edge1, a), t->edge2, b);
    const Vector first = nearest_on_segment(t->corner, t->edge1, p);
    const Vector second = nearest_on_segment(t->corner, t->edge2, p);
    const Vector third =
        nearest_on_segment(vector_step(t->corner, t->edge1, 1), vector_sub(t->edge2, t->edge1), p);
    return nearer_point(nearer_point(first, second, p), third, p);
}

TETMC_FN Contact search_nearest(const MeshView *mesh, Vector p, double within) {
    Contact best = {-1, within, p};
    const Vec3 rough = narrow(p);
    const float reach = rounding_reach(mesh, rough);
    for (uint32_t node = 1; node;) {
        const bool wanted =
            box_distance(&mesh->triangle_tree.boxes[node], rough) <= (float)best.distance + reach;
        const Span items = tree_visit(&mesh->triangle_tree, &node, wanted);
        for (uint32_t i = items.begin; i < items.end; i++) {
            const Vector nearest = nearest_on_triangle(&mesh->triangles[i], p), gap = vector_sub(nearest, p);
            const Contact contact = {(int32_t)i, sqrt(vector_dot(gap, gap)), nearest};
            if (contact.distance < best.distance) best = contact;
        }
    }
    return best;
}

/* A ray, prepared for tests against boxes that are `pad` mm larger on all sides. */
typedef struct {
    Vec3 from, slope;
    float pad;
} Ray;

typedef struct {
    float near, far; /* In mm along a ray. */
} Stretch;

TETMC_FN float ray_slope(float component) { return 1.0f / (fabsf(component) > 1e-20f ? component : 1e-20f); }

TETMC_FN Ray ray_of(const MeshView *mesh, Vec3 p, Vec3 direction, float slack) {
    const Vec3 slope = vec3(ray_slope(direction.x), ray_slope(direction.y), ray_slope(direction.z));
    const float pad = mad(1e-6f, mesh->diameter, rounding_reach(mesh, p)) + slack;
    const Ray ray = {p, slope, pad};
    return ray;
}

/* The part of a stretch between two planes across one axis, which are given from the ray's start. */
TETMC_FN Stretch stretch_between(Stretch whole, float lower, float upper, float slope, float pad) {
    const float a = (lower - pad) * slope, b = (upper + pad) * slope;
    const Stretch part = {greater(whole.near, lesser(a, b)), lesser(whole.far, greater(a, b))};
    return part;
}

TETMC_FN Stretch ray_in_box(const Ray *ray, Box box, float farthest) {
    const Vec3 lower = vec3_step(box.lower, ray->from, -1.0f), upper = vec3_step(box.upper, ray->from, -1.0f);
    Stretch inside = {0.0f, farthest};
    inside = stretch_between(inside, lower.x, upper.x, ray->slope.x, ray->pad);
    inside = stretch_between(inside, lower.y, upper.y, ray->slope.y, ray->pad);
    return stretch_between(inside, lower.z, upper.z, ray->slope.z, ray->pad);
}

/* Orders two faces that a ray meets at once, by what does not depend on the mesh. */
TETMC_FN bool meets_first(Vec3 direction, Vec3 normal, Vec3 other) {
    const Vec3 difference = vec3_step(normal, other, -1.0f);
    const float squarer = -vec3_dot(direction, difference);
    return fabsf(squarer) > 1e-5f ? squarer > 0.0f : vec3_dot(difference, vec3(0.3f, 0.5f, 0.8f)) < 0.0f;
}

/* Where a ray first meets the outside of an outer triangle. One that starts up to `slack` mm behind a
 * triangle still meets it. Triangles are taken slightly large, so no ray slips between two; on an edge it
 * meets the face that it meets more squarely. Only the triangles under the tree's node `root` count. */
TETMC_RARE Contact search_ray_under(const MeshView *mesh, uint32_t root, Vector from, Vec3 direction,
                                    double slack) {
    const double overlap = 1e-9;
    Contact best = {-1, INFINITY, from};
    const Ray ray = ray_of(mesh, narrow(from), direction, (float)slack);
    const BoxTree tree = mesh->triangle_tree;
    float farthest = INFINITY;
    uint32_t node = root;
    do {
        const Stretch inside = ray_in_box(&ray, tree.boxes[node], farthest);
        const Span items = tree_visit(&tree, &node, inside.near <= inside.far);
        for (uint32_t i = items.begin; i < items.end; i++) {
            const Triangle *t = &mesh->triangles[i];
            const float facing = -vec3_dot(direction, t->normal);
            if (facing <= 0.0f) continue;
            /* Cramer's rule for the two edge coordinates and the distance. */
            const Vector offset = vector_sub(from, t->corner), u = widen(direction);
            const Vector swept = vector_cross(u, t->edge2), raised = vector_cross(offset, t->edge1);
            const double scale = 1.0 / vector_dot(t->edge1, swept);
            const double a = vector_dot(offset, swept) * scale, b = vector_dot(u, raised) * scale;
            const double distance = vector_dot(t->edge2, raised) * scale;
            const bool within = a >= -overlap && b >= -overlap && a + b <= 1 + overlap;
            const double tie = overlap * mesh->diameter, later = fmax(distance, 0.0) - best.distance;
            if (!within || distance * facing < -slack || later > tie) continue;
            if (later > -tie && !meets_first(direction, t->normal, mesh->triangles[best.triangle].normal))
                continue;
            const Contact contact = {(int32_t)i, fmax(distance, 0.0), vector_step(from, u, distance)};
            best = contact;
            farthest = (float)best.distance + ray.pad;
        }
    } while (node >= 2 * root);
    return best;
}

TETMC_FN Contact search_ray(const MeshView *mesh, Vector from, Vec3 direction, double slack) {
    return search_ray_under(mesh, WHOLE_TREE, from, direction, slack);
}

#endif
