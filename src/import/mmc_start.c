/* A source on the tissue's surface. MMC starts its light inside whichever element it finds there, with no
 * reflection or refraction if that is tissue. Here such a source would be outside. */
#include "import/mmc.h"

#include "import/landing.h"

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
    const double step = landing_depth(mesh);
    const int32_t triangle = landing_triangle(mesh, position);
    if (triangle < 0 || starts_in_air(mesh, settings, position, is_point)) return position;

    if (settings->asks_for_specular)
        job_note(job,
                 "MMC ignores Session.DoSpecular, so the source starts under the surface, unreflected and "
                 "unrefracted; "
                 "move it out by %g mm to have it enter from outside",
                 step);
    fprintf(job->config,
            "; Moved %g mm under the surface, as MMC neither reflects nor refracts it on entry.\n", step);
    return landing_under(mesh, triangle, position, direction);
}
