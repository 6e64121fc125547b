/* A source on the tissue's surface. MMC starts its light inside whichever element it finds there, with no
 * reflection or refraction if that is tissue. Here such a source would be outside. */
#include "import/mmc.h"

#include "mesh/checks.h"
#include "transport/search.h"

double mmc_surface_distance(const Mesh *mesh, int32_t triangle, Vector point) {
    int32_t nodes[3];
    mesh_face_nodes(mesh, mesh->surface[triangle] / 4, mesh->surface[triangle] % 4, nodes);
    const Vector corner = mesh->nodes[nodes[0]];
    const Triangle face = {.corner = corner,
                           .edge1 = vector_sub(mesh->nodes[nodes[1]], corner),
                           .edge2 = vector_sub(mesh->nodes[nodes[2]], corner)};
    return vector_length(vector_sub(nearest_on_triangle(&face, point), point));
}

/* The element may be wound either way, so each face is judged against the corner opposite. */
static bool encloses(const Mesh *mesh, const MmcElement *element, Vector point) {
    const double rounding = 1e-6;
    for (int k = 0; k < 4; k++) {
        Vector corners[4];
        for (int j = 0; j < 4; j++) corners[j] = mesh->nodes[element->corners[(k + j) % 4]];
        const Vector normal =
            vector_cross(vector_sub(corners[2], corners[1]), vector_sub(corners[3], corners[1]));
        const double share = vector_dot(vector_sub(point, corners[1]), normal) /
                             vector_dot(vector_sub(corners[0], corners[1]), normal);
        if (!(share >= -rounding)) return false;
    }
    return true;
}

/* MMC tries InitElem, and then every element for a point, or those labelled -1 for a wide source. */
static bool starts_in_air(const Mesh *mesh, const MmcSettings *settings, Vector point, bool is_point) {
    const MmcElement *elements = settings->elements;
    if (settings->first_element >= 1 && settings->first_element <= settings->element_count) {
        const MmcElement *first = &elements[(int32_t)settings->first_element - 1];
        if (encloses(mesh, first, point)) return first->label <= 0;
    }
    for (int32_t i = 0; i < settings->element_count; i++)
        if ((is_point || elements[i].label == MMC_SOURCE_LABEL) && encloses(mesh, &elements[i], point))
            return elements[i].label <= 0;
    return false;
}

Vector mmc_starting_point(Vector position, Vector direction, bool is_point, const MmcSettings *settings,
                          ImportedJob *job) {
    const Mesh *mesh = job->mesh;
    const double step = pow(10, round(log10(1e-5 * vector_length(vector_sub(mesh->upper, mesh->lower)))));
    int32_t triangle = 0;
    while (triangle < mesh->surface_count && !(mmc_surface_distance(mesh, triangle, position) <= step / 4))
        triangle++;
    if (triangle == mesh->surface_count || starts_in_air(mesh, settings, position, is_point)) return position;

    if (settings->asks_for_specular)
        job_note(job,
                 "MMC ignores Session.DoSpecular, so the source starts under the surface, unreflected and "
                 "unrefracted; "
                 "move it out by %g mm to have it enter from outside",
                 step);
    fprintf(job->config,
            "; Moved %g mm under the surface, as MMC neither reflects nor refracts it on entry.\n", step);
    const Vector normal = vector_unit(surface_area(mesh, triangle));
    return vector_dot(direction, normal) < -0.5 ? vector_step(position, direction, step)
                                                : vector_step(position, normal, -step);
}
