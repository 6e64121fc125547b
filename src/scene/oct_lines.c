/* Places each OCT probe, with the sources, at each line of its scan. */
#include "scene/oct_parts.h"

#include "base/memory.h"
#include "config/oct_settings.h"
#include "scene/parts.h"
#include "transport/oct_probe.h"

/* Of a source's axis with the probe's. */
#define LEAST_ALIGNMENT 0.5

/* The same, where the probe's axis is only the surface's normal: the cosine of 1 degree. */
#define LEAST_DEFAULT_ALIGNMENT 0.99985

/* A strand of this many scatters takes about as long as an ordinary photon. */
#define SCATTERS_LIKE_A_PHOTON 20

enum { MOST_MOVED_SOURCES = 1 << 20, SOURCE_SAMPLES = 8 };

Vector oct_line_shift(const DetectorSettings *given, uint32_t column) {
    if (!given->scan_lines) return vector(0, 0, 0);
    return vector_scale(vector_sub(given->scan_to, given->position),
                        column / (double)(given->scan_lines - 1));
}

static OctProbe describe_probe(const Scene *scene, uint32_t detector, uint32_t index) {
    const SceneView *view = &scene->view;
    const DetectorSettings *given = &scene->settings->detectors[detector];
    const DetectorPlace *place = &scene->detector_places[detector];
    OctProbe probe = {.axis = narrow(place->direction),
                      .across = narrow(place->across),
                      .up = narrow(place->up),
                      .radius = (float)given->radius,
                      .path_start = (float)given->path_start,
                      .path_stop = (float)given->path_stop,
                      .bins_per_mm =
                          (float)((double)given->path_bins / (given->path_stop - given->path_start)),
                      .coherence_length = (float)given->coherence_length,
                      .least_n = view->features & FEATURE_REENTRY ? 1 : INFINITY,
                      .detector = detector,
                      .bins = (uint32_t)given->path_bins,
                      .lines = (uint32_t)oct_lines(given),
                      .first_medium = index * view->region_count,
                      .is_aimed = given->sampling != SAMPLING_PLAIN};
    for (uint32_t region = 0; region < view->region_count; region++)
        probe.least_n = fminf(probe.least_n, view->media[region].absorber.n);
    return probe;
}

/* Returns whether the axis meets the body. */
static bool aim_line(const Scene *scene, const OctProbe *probe, Vector position, OctLine *line) {
    const SceneView *view = &scene->view;
    const DetectorSettings *given = &scene->settings->detectors[probe->detector];
    const Contact ahead = search_ray(&view->mesh, position, probe->axis, probe_slack(&view->mesh, probe));
    const Contact near = ahead.triangle >= 0 ? ahead : search_nearest(&view->mesh, position, INFINITY);
    const Medium *outside = medium_beyond(view, 0, near.triangle);
    const Medium *inside = &view->media[view->mesh.regions[view->mesh.triangles[near.triangle].tet]];
    line->focus = (float)(section_has(&given->section, "focus") ? given->focus : near.distance);
    line->aperture = narrow(vector_step(position, widen(probe->axis), line->focus));
    line->n_gap = outside->absorber.n;
    line->sine = fminf(1, view->detectors[probe->detector].na /
                              (outside->wall == WALL_MATCHED ? inside : outside)->absorber.n);
    return ahead.triangle >= 0;
}

static bool is_inside(const MeshView *mesh, const OctProbe *probe, Vector position) {
    return search_tet(mesh, narrow(position), 0) >= 0 &&
           search_nearest(mesh, position, 0.25 * probe_slack(mesh, probe)).triangle < 0;
}

static tetmc_status check_source(const Scene *scene, const OctProbe *probe, const Source *source,
                                 uint32_t index, bool *lights_body, tetmc_error *err) {
    const SceneView *view = &scene->view;
    const Section *section = &scene->settings->sources[index].section;
    const Section *detector = &scene->settings->detectors[probe->detector].section;
    const char *name = detector->name;
    const bool has_axis = section_has(section, "direction") || scene->settings->sources[index].snap;
    if (!has_axis || vec3_dot(source->axis, probe->axis) < LEAST_ALIGNMENT)
        return BAD_INPUT(err, section_place(section, "direction"),
                         "use a beam, such as a `pencil` or a `gaussian`, with the detector's `direction`",
                         "source `%s` does not shine along the axis of the `oct` detector `%s`",
                         section->name, name);
    if (!section_has(detector, "direction") && vec3_dot(source->axis, probe->axis) < LEAST_DEFAULT_ALIGNMENT)
        return BAD_INPUT(err, detector->at, "give it one, such as the source's",
                         "the `oct` detector `%s` has no `direction`, and the nearest surface's normal is "
                         "%.3g degrees off the beam of source `%s`",
                         name, acosf(vec3_dot(source->axis, probe->axis)) * 180 / TETMC_PI, section->name);
    int inside = 0;
    for (uint32_t number = 0; number < SOURCE_SAMPLES; number++) {
        const Outset outset = outset_of(view, 0, source_emit(view, source, halves(number)));
        inside += outset.tet >= 0;
        *lights_body |= outset.contact.triangle >= 0;
    }
    if (inside < SOURCE_SAMPLES) return TETMC_OK;
    const Vector at = geometry_world(scene->geometry, source->position);
    return BAD_INPUT(
        err, section_place(section, "position"), "move it back, above the highest part of the body",
        "source `%s` is inside the body at %g %g %g mm, and the `oct` detector `%s` needs its light "
        "from outside",
        section->name, at.x, at.y, at.z, name);
}

static tetmc_status add_lines(Scene *scene, uint32_t probe_index, uint32_t first_line, tetmc_error *err) {
    const OctProbe *probe = &scene->oct.probes[probe_index];
    const DetectorSettings *given = &scene->settings->detectors[probe->detector];
    const SceneView moved = oct_scene(&scene->view, &scene->oct);
    const Vector first = geometry_local(scene->geometry, scene->detector_places[probe->detector].position);
    bool sees_body = false, lights_body = false;
    double least_path = INFINITY; /* To the surface and back. */
    for (uint32_t column = 0; column < probe->lines; column++) {
        const uint32_t index = first_line + column;
        OctLine *line = (OctLine *)&scene->oct.lines[index];
        Source *sources = (Source *)&scene->oct.sources[(size_t)index * moved.source_count];
        const Vector shift = oct_line_shift(given, column), position = vector_add(first, shift);
        const Vector at = geometry_world(scene->geometry, position);
        if (is_inside(&moved.mesh, probe, position))
            return BAD_INPUT(err, section_place(&given->section, column ? "scan_to" : "position"),
                             "move it back, onto the surface or above the highest part of the body",
                             "the `oct` detector `%s` is inside the body at %g %g %g mm", given->section.name,
                             at.x, at.y, at.z);
        *line = (OctLine){.probe = probe_index, .column = column};
        sees_body |= aim_line(scene, probe, position, line);
        const double gap = search_nearest(&moved.mesh, position, INFINITY).distance - probe->radius;
        least_path = fmin(least_path, 2 * line->n_gap * gap);
        for (uint32_t i = 0; i < moved.source_count; i++) {
            sources[i] = scene->view.sources[i];
            sources[i].position = vector_add(sources[i].position, shift);
            TRY(check_source(scene, probe, &sources[i], i, &lights_body, err));
        }
        if (moved.starts_alike) line->entry = oct_entry(&moved, probe, line, index, halves(0));
    }
    if (!sees_body)
        return BAD_INPUT(err, section_place(&given->section, "position"),
                         "put it on the surface or above it, with `direction` towards the body",
                         "the axis of the `oct` detector `%s` misses the mesh", given->section.name);
    if (given->scan_lines && !lights_body)
        return BAD_INPUT(err, section_place(&scene->settings->sources[0].section, "position"),
                         "put the source on the detector's axis, at the first line",
                         "the light misses the mesh at every line of the `oct` detector `%s`",
                         given->section.name);
    if (least_path < given->path_stop) return TETMC_OK;
    return BAD_INPUT(err, section_place(&given->section, "path_stop"),
                     "paths count from `position`, so raise it or move the probe nearer",
                     "`path_stop` of `%s` is less than the round trip to the surface, about %.3g mm",
                     given->section.name, least_path);
}

/* A gap or a window before the scatterers is left out of the depth that the sampling is suited to. */
static void follow_axes(Scene *scene, const OctProbe *probe, OctLine *lines, const tetmc_log *log) {
    double clear_path = INFINITY;
    bool ends_at_gap = false;
    for (uint32_t column = 0; column < probe->lines; column++) {
        const AxisSurvey survey = oct_follow_axis(scene, &lines[column]);
        clear_path = fmin(clear_path, survey.clear_path);
        ends_at_gap |= survey.ends_at_gap;
    }
    const double span = probe->path_stop - 2 * clear_path;
    oct_choose_sampling(scene, probe, span > 0 ? span : probe->path_stop);
    if (ends_at_gap && !section_has(&scene->settings->ambient.section, "reentry"))
        log_warn(log,
                 "the axis of the `oct` detector `%s` leaves the body and meets it again, but light is not "
                 "followed across that gap; set ambient.reentry = true",
                 scene->settings->detectors[probe->detector].section.name);
}

static tetmc_status allocate_lines(Scene *scene, tetmc_error *err) {
    const Settings *settings = scene->settings;
    OctView *oct = &scene->oct;
    for (int i = 0; i < settings->detector_count; i++) {
        oct->probe_count += settings->detectors[i].type == DETECTOR_OCT;
        oct->line_count += (uint32_t)oct_lines(&settings->detectors[i]);
    }
    if ((double)oct->line_count * settings->source_count > MOST_MOVED_SOURCES)
        return BAD_INPUT(err, settings_first_oct(settings)->section.at, "use fewer `scan_lines` or sources",
                         "the `oct` detectors' lines times the sources are over %d", MOST_MOVED_SOURCES);
    OctProbe *probes = NULL;
    OctLine *lines = NULL;
    Source *sources = NULL;
    TRY(ALLOCATE(probes, oct->probe_count, err));
    oct->probes = probes;
    TRY(ALLOCATE(lines, oct->line_count, err));
    oct->lines = lines;
    TRY(ALLOCATE(sources, (size_t)oct->line_count * scene->view.source_count, err));
    oct->sources = sources;
    return TETMC_OK;
}

tetmc_status scene_add_oct(Scene *scene, const tetmc_log *log, tetmc_error *err) {
    const Settings *settings = scene->settings;
    const DetectorSettings *first = settings_first_oct(settings);
    if (!first) return TETMC_OK;
    if (scene->view.features & FEATURE_FINE)
        return BAD_INPUT(
            err, first->section.at, "cut the mesh down to the part that the probe sees",
            "a region's free path is too short beside the mesh's size for the `oct` detector `%s`",
            first->section.name);
    if (scene->view.features & FEATURE_WALLS)
        return BAD_INPUT(err, first->section.at, "remove that fibre's `n`, or run them apart",
                         "the `oct` detector `%s` cannot be used with a fibre's tip on the surface",
                         first->section.name);
    TRY(scene_add_horizons(scene, err));
    TRY(allocate_lines(scene, err));
    for (uint32_t detector = 0, index = 0, line = 0; index < scene->oct.probe_count; detector++) {
        if (settings->detectors[detector].type != DETECTOR_OCT) continue;
        ((OctProbe *)scene->oct.probes)[index] = describe_probe(scene, detector, index);
        TRY(add_lines(scene, index, line, err));
        line += scene->oct.probes[index++].lines;
    }
    TRY(oct_add_media(scene, err));
    for (uint32_t index = 0, line = 0; index < scene->oct.probe_count;
         line += scene->oct.probes[index++].lines)
        follow_axes(scene, &scene->oct.probes[index], (OctLine *)&scene->oct.lines[line], log);
    scene->oct_load = scene->oct.line_count * (1 + scene->oct_load / SCATTERS_LIKE_A_PHOTON);
    return TETMC_OK;
}

void scene_free_oct(Scene *scene) {
    const OctView *oct = &scene->oct;
    const void *const arrays[] = {oct->probes, oct->lines, oct->media, oct->knots, oct->sources};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free((void *)arrays[i]);
}
