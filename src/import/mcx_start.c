/* Where MCX starts light. A source in a voxel of tissue, or on its lower faces, starts there. Other light
 * flies to the tissue and, without DoSpecular, enters it unreflected and unrefracted. Only light that enters
 * is counted. */
#include "import/mcx.h"

#include "import/landing.h"

#define MM_PER_NS 299.792458

static bool is_in_tissue(const MmcSettings *settings, Vector position) {
    const int32_t *size = settings->voxels->lattice.size;
    size_t voxel = 0;
    for (int k = 2; k >= 0; k--) {
        const double index = floor(position.axis[k] / settings->mm_per_unit + 1e-9);
        if (!(index >= 0 && index < size[k])) return false;
        voxel = voxel * (size_t)size[k] + (size_t)index;
    }
    return settings->voxels->labels[voxel] != 0;
}

/* Whether a wide beam can go this far without any of it meeting the body. */
static bool is_clear_up_to(const Mesh *mesh, Vector position, Vector direction, double distance) {
    for (int32_t i = 0; i < mesh->node_count; i++)
        if (vector_dot(vector_sub(mesh->nodes[i], position), direction) < distance - landing_depth(mesh) / 4)
            return false;
    return true;
}

static Vector move_under(int32_t triangle, Vector point, Vector direction, ImportedJob *job) {
    fprintf(job->config,
            "; Moved to %g mm under the surface, as MCX neither reflects nor refracts it on entry.\n",
            landing_depth(job->mesh));
    return landing_under(job->mesh, triangle, point, direction);
}

static void note_outside(const MmcSettings *settings, ImportedJob *job) {
    job_note(
        job,
        "MCX scales its results to the light that enters, so divide those here by 1 - missed - specular");
    if (!settings->is_matched && settings->reflects_entry && !settings->asks_for_specular)
        job_note(job, "light from outside is reflected and refracted where it enters, which MCX does only "
                      "with DoSpecular");
    if (!settings->is_matched && !settings->reflects_entry && settings->asks_for_specular)
        job_note(
            job,
            "despite DoSpecular, light from outside is neither reflected nor refracted, as DoMismatch is 0");
    if (settings->n_outside != 1)
        job_note(job, "light from outside reaches the tissue in %g times MCX's time", settings->n_outside);
}

Vector mcx_starting_point(Vector position, Vector direction, bool is_point, bool is_parallel,
                          const MmcSettings *settings, ImportedJob *job) {
    const Mesh *mesh = job->mesh;
    const bool starts_inside = is_in_tissue(settings, position);
    const int32_t touched = landing_triangle(mesh, position);
    const bool enters_whole = !settings->asks_for_specular && vector_length(direction) > 0;
    if (touched >= 0 && (starts_inside || enters_whole)) return move_under(touched, position, direction, job);

    /* A smoothed surface may have left outside what the voxels hold. */
    double distance = 0;
    const int32_t met = landing_of_ray(mesh, position, direction, &distance);
    const bool enters = met >= 0 && vector_dot(surface_area(mesh, met), direction) < 0;
    if (!enters && (met >= 0 || starts_inside)) return position;
    const bool may_skip_ahead = starts_inside || (is_parallel && enters_whole);
    if (enters && may_skip_ahead && (is_point || is_clear_up_to(mesh, position, direction, distance))) {
        if (!starts_inside) job_put_number(job, "delay", distance / MM_PER_NS);
        if (!is_point)
            job_note(
                job,
                "MCX leaves out any light that misses the tissue, so divide the results here by 1 - missed");
        return move_under(met, vector_step(position, direction, distance), direction, job);
    }
    note_outside(settings, job);
    return position;
}
