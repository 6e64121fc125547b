#include "scene/horizon.h"

#include "transport/search.h"

/* A triangle, and a ball that holds it. */
typedef struct {
    Vector centre, normal;
    double radius, level; /* What is no higher than `level` above its plane lies in it. */
} Lookout;

static double height_of(const Lookout *from, Vector p) {
    return vector_dot(vector_sub(p, from->centre), from->normal);
}

/* For something at most so high, and at least so far from the centre. */
static double steepest(const Lookout *from, double height, double distance) {
    if (height <= from->level) return 0;
    return distance - from->radius > height ? height / (distance - from->radius) : 1;
}

static double box_elevation(const Lookout *from, const Box *box) {
    const Vector n = from->normal;
    const Vector top = vector(n.x > 0 ? box->upper.x : box->lower.x, n.y > 0 ? box->upper.y : box->lower.y,
                              n.z > 0 ? box->upper.z : box->lower.z);
    return steepest(from, height_of(from, top), box_distance(box, narrow(from->centre)));
}

/* A ray that meets a face from outside is also less steep than that face is tilted. */
static double raised_horizon(const Lookout *from, const Triangle *t, double horizon) {
    const double along = vector_dot(from->normal, widen(t->normal));
    const double tilt = along > 0 ? vector_length(vector_cross(from->normal, widen(t->normal))) : 1;
    const double rise = fmax(0, fmax(vector_dot(t->edge1, from->normal), vector_dot(t->edge2, from->normal)));
    const double height = height_of(from, t->corner) + rise;
    if (tilt <= horizon || height <= from->level) return horizon;
    const double distance = vector_length(vector_sub(nearest_on_triangle(t, from->centre), from->centre));
    return fmax(horizon, fmin(tilt, steepest(from, height, distance)));
}

float triangle_horizon(const MeshView *mesh, uint32_t triangle) {
    const Triangle *own = &mesh->triangles[triangle];
    const Vector to_centre = vector_scale(vector_add(own->edge1, own->edge2), 1.0 / 3);
    const Lookout from = {
        .centre = vector_add(own->corner, to_centre),
        .normal = vector_unit(vector_cross(own->edge1, own->edge2)),
        .radius = fmax(vector_length(to_centre), fmax(vector_length(vector_sub(own->edge1, to_centre)),
                                                      vector_length(vector_sub(own->edge2, to_centre)))),
        .level = 2e-7 * mesh->diameter};
    double horizon = LOWEST_HORIZON;
    for (uint32_t node = 1; node && horizon < 1;) {
        const bool wanted = box_elevation(&from, &mesh->triangle_tree.boxes[node]) > horizon;
        const Span items = tree_visit(&mesh->triangle_tree, &node, wanted);
        for (uint32_t i = items.begin; i < items.end; i++)
            horizon = raised_horizon(&from, &mesh->triangles[i], horizon);
    }
    return (float)(horizon * 1.0001);
}
