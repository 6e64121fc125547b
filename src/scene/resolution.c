#include "scene/resolution.h"

#include "base/memory.h"
#include "transport/start.h"

#include <float.h>

/* The spacing of floats at the mesh's far ends, in mm. */
static double grain_of(const Mesh *mesh) {
    const Vector size = vector_sub(mesh->upper, mesh->lower);
    return ldexp(FLT_EPSILON, ilogb(0.5 * fmax(size.x, fmax(size.y, size.z))));
}

/* Reflectance errs by about a tenth of the grain over the transport length, so these keep it within about
 * 2e-5. */
bool resolution_is_dense(const Mesh *mesh, RegionOptics optics) {
    const double grain = grain_of(mesh), mus = optics.mus, musp = mus * (1 - optics.g);
    return mus > 0 && (grain * (musp + fmin(optics.mua, mus)) > 2e-4 || grain * mus > 1e-2);
}

bool resolution_needs_fine_walk(const Mesh *mesh, const Settings *settings) {
    for (int i = 0; i < settings->region_count; i++)
        if (resolution_is_dense(mesh, region_optics(&settings->regions[i])) ||
            (settings_have_fluorescence(settings) &&
             resolution_is_dense(mesh, region_optics(&settings->other_colour.regions[i]))))
            return true;
    return false;
}

/* Something of this many grains is off by up to about 1%. */
#define LEAST_GRAINS 100

/* The smallest of one kind of thing, so that many give one warning. */
typedef struct {
    double size;
    const char *name;
} Smallest;

static void offer(Smallest *smallest, double size, const char *name) {
    if (size > 0 && (!smallest->name || size < smallest->size)) *smallest = (Smallest){size, name};
}

static void warn_if_small(const Scene *scene, Smallest smallest, const char *kind, const char *what,
                          const tetmc_log *log) {
    const double grain = grain_of(scene->geometry->mesh);
    if (smallest.name && smallest.size < LEAST_GRAINS * grain)
        log_warn(
            log,
            "%s `%s` %s %.3g mm, and single precision places things only to %.2g mm in a mesh of this size; "
            "cut the mesh down to the part that light reaches",
            kind, smallest.name, what, smallest.size, grain);
}

/* Twice its volume over its area: the thickness of a layer, and two thirds of a ball's radius. */
static Smallest thinnest_region(const Scene *scene) {
    const Mesh *mesh = scene->geometry->mesh;
    const Vector size = vector_sub(mesh->upper, mesh->lower);
    Smallest thinnest = {0};
    /* Measuring costs a pass over the mesh, so it is done only where a few sheets across it could be that
     * thin. */
    bool may_be_thin = false;
    for (int i = 0; i < mesh->region_count; i++)
        may_be_thin |= mesh->regions[i].volume < 10 * vector_dot(size, size) * LEAST_GRAINS * grain_of(mesh);
    double *areas = may_be_thin ? memory_zeroed((size_t)mesh->region_count, sizeof *areas) : NULL;
    for (int32_t tet = 0; areas && tet < mesh->tet_count; tet++)
        for (int face = 0; face < 4; face++) {
            const int32_t beyond = mesh->neighbours[tet][face];
            if (beyond < 0 || mesh->tet_region[beyond] != mesh->tet_region[tet])
                areas[mesh->tet_region[tet]] += vector_length(mesh_face_area(mesh, tet, face));
        }
    for (int i = 0; areas && i < mesh->region_count; i++)
        offer(&thinnest, 2 * mesh->regions[i].volume / areas[i], scene->settings->regions[i].section.name);
    free(areas);
    return thinnest;
}

/* A fine walk keeps the photon's own precision, but the faces are still floats. */
static Smallest shallowest_source(const Scene *scene) {
    const SceneView *view = &scene->view;
    Smallest shallowest = {0};
    for (uint32_t i = 0; i < view->source_count && view->features & FEATURE_FINE; i++) {
        const Start start = start_from_source(view, 0, i, halves(0));
        if (start.fate != FATE_ALIVE || start.entry != LINK_NONE || view->sources[i].shape == SHAPE_VOLUME ||
            view->media[start.medium].half_path > LEAST_GRAINS * grain_of(scene->geometry->mesh))
            continue;
        const Planes *planes = &view->mesh.planes[start.tet];
        const Links links = view->mesh.links[start.tet];
        const int32_t beyond[] = {links.a, links.b, links.c, links.d};
        for (int face = 0; face < 4; face++)
            if ((uint32_t)beyond[face] >= LINK_BORDER)
                offer(&shallowest,
                      fmaxf(FLT_MIN, face_value(tet_gaps(planes, planes->offset, start.position), face)),
                      scene->settings->sources[i].section.name);
    }
    return shallowest;
}

static void warn_of_range(const Scene *scene, const tetmc_log *log) {
    const double diameter = scene->view.mesh.diameter,
                 typical = settings_power(scene->settings) / (diameter * diameter);
    if (scene_has_arrays(scene) && (typical < 1e-25 || typical / fmin(diameter, 1) > 1e25))
        log_warn(log,
                 "the maps are single precision, and cannot hold all values around %.1g W/mm²; launch 1 W "
                 "and scale the result",
                 typical);
}

void resolution_warn(const Scene *scene, const tetmc_log *log) {
    const Settings *settings = scene->settings;
    Smallest detector = {0}, voxel = {0};
    if (!log) return;
    for (int i = 0; i < settings->detector_count; i++) {
        const DetectorSettings *given = &settings->detectors[i];
        const double element =
            detector_has_pixels(given)
                ? fmin(given->size.x / (double)given->pixels.x, given->size.y / (double)given->pixels.y)
                : (given->radius - given->inner_radius) / fmax(1, (double)given->rings);
        offer(&detector, element, given->section.name);
    }
    for (int k = 0; k < 3; k++) offer(&voxel, vector_length(scene->lattice.step[k]), "spacing");
    warn_if_small(scene, thinnest_region(scene), "region", "has a thickness of about", log);
    warn_if_small(scene, detector, "detector", "resolves", log);
    warn_if_small(scene, voxel, "the grid's", "is", log);
    warn_if_small(scene, shallowest_source(scene), "source", "lies in a dense region at a depth of", log);
    warn_of_range(scene, log);
}
