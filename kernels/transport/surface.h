/* The outer surface around a point that lies on it, perhaps on an edge or a corner. Nothing here depends on
 * how its flat parts are cut into triangles. */
#ifndef TETMC_TRANSPORT_SURFACE_H
#define TETMC_TRANSPORT_SURFACE_H

#include "transport/search.h"

/* A point nearer than this to the outer surface, in mm, is on it even if it lies inside. */
TETMC_FN double surface_thickness(const MeshView *mesh) { return 1e-9 * mesh->diameter; }

/* What rounding alone can part: a point this near to an edge or a corner is on it. The same all over a mesh.
 */
TETMC_FN double surface_blur(const MeshView *mesh) { return 2e-7 * mesh->diameter; }

/* The angle that a triangle fills around a point within `blur` of it: its own at a corner, pi on an edge. */
TETMC_FN double angle_around(const Triangle *t, Vector p, double blur) {
    const Vector corners[3] = {t->corner, vector_add(t->corner, t->edge1), vector_add(t->corner, t->edge2)};
    double angle = 2 * TETMC_PI;
    for (int k = 0; k < 3; k++) {
        const Vector next = vector_sub(corners[(k + 1) % 3], corners[k]),
                     last = vector_sub(corners[(k + 2) % 3], corners[k]);
        if (vector_length(vector_sub(p, corners[k])) <= blur)
            return atan2(vector_length(vector_cross(next, last)), vector_dot(next, last));
        if (vector_length(vector_sub(p, nearest_on_segment(corners[k], next, p))) <= blur) angle = TETMC_PI;
    }
    return angle;
}

typedef struct {
    /* The normals of the faces that meet there, weighted by their angles, which points out of the body
     * (Baerentzen and Aanaes 2005). A mirror's counts reversed. A unit vector. */
    Vector outward;
    bool only_mirrors;
    /* The face that a direction meets most squarely, if it leaves through none of the others; else -1. */
    int32_t entry;
} Vicinity;

typedef struct {
    Vicinity vicinity;
    float best_facing;
    bool leaves;
} VicinitySum;

TETMC_FN void vicinity_add(VicinitySum *sum, const MeshView *mesh, uint32_t triangle, double angle,
                           uint32_t mirror_sides, Vec3 direction) {
    const Vec3 normal = mesh->triangles[triangle].normal;
    const bool mirror = mirror_sides >> mesh->sides[triangle] & 1;
    const float facing = -vec3_dot(direction, normal);
    sum->vicinity.outward = vector_step(sum->vicinity.outward, widen(normal), mirror ? -angle : angle);
    sum->vicinity.only_mirrors &= mirror;
    sum->leaves |= facing < -1e-6f;
    if (mirror || facing <= sum->best_facing) return;
    sum->best_facing = facing;
    sum->vicinity.entry = (int32_t)triangle;
}

/* Around the point of a contact. `mirror_sides` has a bit for each side. */
TETMC_RARE Vicinity surface_vicinity(const MeshView *mesh, Contact contact, uint32_t mirror_sides,
                                     Vec3 direction) {
    const double blur = surface_blur(mesh);
    const Vec3 rough = narrow(contact.point);
    VicinitySum sum = {{vector(0, 0, 0), true, -1}, 0.0f, false};
    const bool on_one_face = angle_around(&mesh->triangles[contact.triangle], contact.point, blur) > TETMC_PI;
    if (on_one_face) vicinity_add(&sum, mesh, (uint32_t)contact.triangle, 1, mirror_sides, direction);
    for (uint32_t node = !on_one_face; node;) {
        const bool wanted = box_distance(&mesh->triangle_tree.boxes[node], rough) <=
                            (float)blur + rounding_reach(mesh, rough);
        const Span items = tree_visit(&mesh->triangle_tree, &node, wanted);
        for (uint32_t i = items.begin; i < items.end; i++) {
            const Triangle *t = &mesh->triangles[i];
            if (vector_length(vector_sub(nearest_on_triangle(t, contact.point), contact.point)) <= blur)
                vicinity_add(&sum, mesh, i, angle_around(t, contact.point, blur), mirror_sides, direction);
        }
    }
    /* The normals cancel where two parts of the body touch. */
    const bool cancels = vector_length(sum.vicinity.outward) < 1e-6;
    sum.vicinity.outward =
        vector_unit(cancels ? widen(mesh->triangles[contact.triangle].normal) : sum.vicinity.outward);
    if (sum.leaves) sum.vicinity.entry = -1;
    return sum.vicinity;
}

TETMC_FN Vector surface_normal(const MeshView *mesh, Contact contact) {
    return surface_vicinity(mesh, contact, 0, vec3(0, 0, 0)).outward;
}

/* Whether light that leaves a triangle in this direction is too steep to meet the body again. */
TETMC_FN bool clears_horizon(const SceneView *scene, int32_t triangle, Vec3 direction) {
    return vec3_dot(direction, scene->mesh.triangles[triangle].normal) > scene->horizons[triangle];
}

/* A ray that has only clipped a ridge, and leaves `triangle` at `place`, finds the face that it came in by
 * within rounding behind it. Going back there would repeat that passage for ever, so it must look again with
 * no slack. */
TETMC_FN bool has_clipped_ridge(const MeshView *mesh, int32_t triangle, Vec3 place, Contact contact) {
    if (contact.distance > 0.0) return false;
    const Triangle *met = &mesh->triangles[contact.triangle];
    const Vector middle = vector_step(met->corner, vector_add(met->edge1, met->edge2), 1.0 / 3);
    const Triangle *left = &mesh->triangles[triangle];
    return vec3_dot(narrow(vector_sub(middle, left->corner)), left->normal) < -rounding_reach(mesh, place);
}

/* How far light that leaves the surface at `place` flies until it meets the body again. */
TETMC_FN Contact surface_return(const MeshView *mesh, uint32_t root, Vec3 place, Vec3 direction) {
    return search_ray_under(mesh, root, widen(place), direction, rounding_reach(mesh, place));
}

#endif
