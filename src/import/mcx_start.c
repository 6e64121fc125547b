/* Where MCX starts light. A source in a voxel of tissue, or on its lower faces, starts there. Other light
 * flies to the tissue and, without DoSpecular, enters it unreflected and unrefracted. Only light that enters
 * is counted. */
#include "import/mmc_beams.h"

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

/* Judged by a grid of points that stops just short of the rim. */
static bool is_all_in_tissue(const Beam *beam, Vector centre) {
    enum { STEPS = 16 };
    for (int i = -STEPS; i <= STEPS; i++)
        for (int j = -STEPS; j <= STEPS; j++) {
            const Vector point = vector_step(vector_step(centre, beam->half_edges[0], 0.999 * i / STEPS),
                                             beam->half_edges[1], 0.999 * j / STEPS);
            if (!(beam->is_round && hypot(i, j) > STEPS) && !is_in_tissue(beam->settings, point))
                return false;
        }
    return true;
}

/* Whether all of a beam reaches this triangle's plane at once, with none of the body before it. */
static bool lands_flat(const Beam *beam, const Mesh *mesh, int32_t triangle, Vector point) {
    const Vector normal = vector_unit(surface_area(mesh, triangle));
    const double tolerance = landing_depth(mesh) / 4;
    if (fabs(vector_dot(beam->half_edges[0], normal)) + fabs(vector_dot(beam->half_edges[1], normal)) >
        tolerance)
        return false;
    for (int32_t i = 0; i < mesh->node_count; i++)
        if (vector_dot(vector_sub(mesh->nodes[i], point), normal) > tolerance) return false;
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

/* Where the centre goes, and whether that is inside. */
static bool place_centre(const Beam *beam, ImportedJob *job, Vector *centre) {
    const Mesh *mesh = job->mesh;
    const Vector position = *centre = beam->position, direction = beam->direction;
    const bool starts_inside = is_in_tissue(beam->settings, position);
    const bool enters_whole = !beam->settings->asks_for_specular && vector_length(direction) > 0;
    const int32_t touched = landing_triangle(mesh, position);
    if (touched >= 0) {
        if (starts_inside || enters_whole) *centre = move_under(touched, position, direction, job);
        return starts_inside || enters_whole;
    }

    double distance = 0;
    const int32_t met = landing_of_ray(mesh, position, direction, &distance);
    if (met < 0) return starts_inside;
    if (vector_dot(surface_area(mesh, met), direction) > 0) return true;
    /* A smoothed surface may have left outside what the voxels hold. */
    const Vector entry = vector_step(position, direction, distance);
    if (!starts_inside && !(beam->is_parallel && enters_whole)) return false;
    if (!beam->is_point && !lands_flat(beam, mesh, met, entry)) return false;
    if (!starts_inside) job_put_number(job, "delay", distance / MM_PER_NS);
    *centre = move_under(met, entry, direction, job);
    return true;
}

Vector mcx_starting_point(const Beam *beam, ImportedJob *job) {
    Vector centre;
    if (!place_centre(beam, job, &centre) || (!beam->is_point && !is_all_in_tissue(beam, centre)))
        note_outside(beam->settings, job);
    return centre;
}
