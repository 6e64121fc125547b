#include "scene/standoff.h"

#include "transport/surface.h"

/* A round source is taken as the polygon around it. */
enum { ROUND_SIDES = 32, MOST_CORNERS = 3 + ROUND_SIDES, MOST_CLIMBS = 1000 };

/* The random numbers put no photon farther out, in waists. */
#define GAUSSIAN_REACH 3.4

/* In the source's frame: across, up, and the height behind its plane. */
typedef struct {
    Vector corners[MOST_CORNERS];
    int count;
} Polygon;

static Polygon clipped(const Polygon *polygon, double angle, double limit) {
    const Vector outward = vector(cos(angle), sin(angle), 0);
    Polygon kept = {.count = 0};
    for (int i = 0; i < polygon->count && kept.count + 2 <= MOST_CORNERS; i++) {
        const Vector from = polygon->corners[i], to = polygon->corners[(i + 1) % polygon->count];
        const double a = vector_dot(from, outward) - limit, b = vector_dot(to, outward) - limit;
        if (a <= 0) kept.corners[kept.count++] = from;
        if ((a <= 0) != (b <= 0))
            kept.corners[kept.count++] = vector_step(from, vector_sub(to, from), a / (a - b));
    }
    return kept;
}

static double reach_of(const Source *source) {
    if (source->width > 0) return 0.5 * hypot((double)source->width, (double)source->height);
    return source->radius * (source->shape == SHAPE_GAUSSIAN ? GAUSSIAN_REACH : 1);
}

/* The part of a triangle that lies straight before or behind the source. */
static Polygon in_footprint(const Source *source, const Triangle *t) {
    const Vector first = vector_sub(t->corner, source->position);
    const Vector offsets[3] = {first, vector_add(first, t->edge1), vector_add(first, t->edge2)};
    Polygon polygon = {.count = 3};
    for (int k = 0; k < 3; k++)
        polygon.corners[k] =
            vector(vector_dot(offsets[k], widen(source->across)), vector_dot(offsets[k], widen(source->up)),
                   -vector_dot(offsets[k], widen(source->axis)));
    const int sides = source->width > 0 ? 4 : ROUND_SIDES;
    for (int side = 0; side < sides && polygon.count; side++)
        polygon = clipped(&polygon, 2 * TETMC_PI * side / sides,
                          sides == 4 ? 0.5 * (side % 2 ? source->height : source->width) : reach_of(source));
    return polygon;
}

/* The top of all lit faces that reach down to `height`. */
static double climb(const MeshView *mesh, const Source *source, double height) {
    const Vec3 centre = narrow(vector_step(source->position, widen(source->axis), -height));
    double top = height;
    for (uint32_t node = 1; node;) {
        const bool wanted = box_distance(&mesh->triangle_tree.boxes[node], centre) <=
                            1.01 * reach_of(source) + 8 * surface_blur(mesh);
        const Span items = tree_visit(&mesh->triangle_tree, &node, wanted);
        for (uint32_t i = items.begin; i < items.end; i++) {
            if (vec3_dot(mesh->triangles[i].normal, source->axis) > -1e-6f) continue;
            const Polygon part = in_footprint(source, &mesh->triangles[i]);
            double lowest = INFINITY, highest = -INFINITY;
            for (int k = 0; k < part.count; k++) {
                lowest = fmin(lowest, part.corners[k].z);
                highest = fmax(highest, part.corners[k].z);
            }
            if (lowest <= height + surface_blur(mesh)) top = fmax(top, highest);
        }
    }
    return top;
}

/* The source's plane backs off until no surface crosses it, so another part of the body, farther behind, does
 * not count. */
double source_standoff(const MeshView *mesh, const Source *source) {
    double height = 0;
    for (int i = 0; i < MOST_CLIMBS && reach_of(source) > 0; i++) {
        const double top = climb(mesh, source, height);
        if (top <= height + 0.5 * surface_thickness(mesh)) break;
        height = top;
    }
    return height > 0 ? height + surface_blur(mesh) : 0;
}
