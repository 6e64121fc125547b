#include "import/landing.h"

#include "transport/search.h"

void surface_corners(const Mesh *mesh, int32_t triangle, Vector corners[3]) {
    int32_t nodes[3];
    mesh_face_nodes(mesh, mesh->surface[triangle] / 4, mesh->surface[triangle] % 4, nodes);
    for (int k = 0; k < 3; k++) corners[k] = mesh->nodes[nodes[k]];
}

static Triangle triangle_at(const Mesh *mesh, int32_t triangle) {
    Vector corners[3];
    surface_corners(mesh, triangle, corners);
    return (Triangle){.corner = corners[0],
                      .edge1 = vector_sub(corners[1], corners[0]),
                      .edge2 = vector_sub(corners[2], corners[0])};
}

double surface_distance(const Mesh *mesh, int32_t triangle, Vector point) {
    const Triangle face = triangle_at(mesh, triangle);
    return vector_length(vector_sub(nearest_on_triangle(&face, point), point));
}

double landing_depth(const Mesh *mesh) {
    return pow(10, round(log10(1e-5 * vector_length(vector_sub(mesh->upper, mesh->lower)))));
}

int32_t landing_triangle(const Mesh *mesh, Vector point) {
    const double reach = landing_depth(mesh) / 4;
    for (int32_t triangle = 0; triangle < mesh->surface_count; triangle++)
        if (surface_distance(mesh, triangle, point) <= reach) return triangle;
    return -1;
}

Vector landing_under(const Mesh *mesh, int32_t triangle, Vector point, Vector direction) {
    const Vector normal = vector_unit(surface_area(mesh, triangle));
    return vector_dot(direction, normal) < -0.5 ? vector_step(point, direction, landing_depth(mesh))
                                                : vector_step(point, normal, -landing_depth(mesh));
}

int32_t landing_of_ray(const Mesh *mesh, Vector from, Vector direction, double *distance) {
    const double reach = landing_depth(mesh) / 4;
    int32_t first = -1;
    *distance = INFINITY;
    for (int32_t triangle = 0; triangle < mesh->surface_count; triangle++) {
        const Vector area = surface_area(mesh, triangle);
        const double to_plane = vector_dot(vector_sub(triangle_at(mesh, triangle).corner, from), area) /
                                vector_dot(direction, area);
        if (to_plane >= -reach && to_plane < *distance &&
            surface_distance(mesh, triangle, vector_step(from, direction, to_plane)) <= 1e-3 * reach)
            *distance = to_plane, first = triangle;
    }
    return first;
}
