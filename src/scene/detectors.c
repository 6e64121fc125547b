/* Places the detectors, and lists for each outer triangle those that watch it. */
#include "scene/parts.h"

#include "base/memory.h"
#include "config/instrument_settings.h"
#include "scene/cameras.h"

#include "transport/surface.h"

typedef struct {
    const DetectorSettings *given;
    DetectorPlace *place;
    const Detector *detector;
    Vector position;
    Vec3 normal; /* Of the nearest surface. */
} Watcher;

static bool contact_watches(const Watcher *watcher, const Triangle *t) {
    if (vec3_dot(t->normal, watcher->normal) <= 1e-6f) return false;
    const Vector corner = vector_sub(t->corner, watcher->position);
    const double farthest =
        fmax(vector_length(corner), fmax(vector_length(vector_step(corner, t->edge1, 1)),
                                         vector_length(vector_step(corner, t->edge2, 1))));
    const Vector gap = vector_sub(nearest_on_triangle(t, watcher->position), watcher->position);
    return farthest > watcher->given->inner_radius && vector_length(gap) < watcher->given->radius;
}

/* Whether the triangle reaches between two distances from the detector along a direction. */
static bool reaches_between(const Watcher *watcher, const Triangle *t, Vector direction, double low,
                            double high) {
    const Vector along = direction;
    const double first = vector_dot(vector_sub(t->corner, watcher->position), along);
    const double a = vector_dot(t->edge1, along), b = vector_dot(t->edge2, along);
    return first + fmax(0, fmax(a, b)) > low && first + fmin(0, fmin(a, b)) < high;
}

/* A camera watches the triangles that face it and reach into its field. Shadows are judged photon by photon.
 */
static bool camera_watches(const MeshView *mesh, const Watcher *watcher, const Triangle *t) {
    const DetectorPlace *place = watcher->place;
    const double slack = 1e-6 * mesh->diameter;
    const double half_width = watcher->given->size.x / 2, half_height = watcher->given->size.y / 2;
    const Vec3 axis = narrow(place->direction);
    return vec3_dot(t->normal, axis) < -1e-6f &&
           reaches_between(watcher, t, place->direction, -slack, INFINITY) &&
           reaches_between(watcher, t, place->across, -half_width, half_width) &&
           reaches_between(watcher, t, place->up, -half_height, half_height);
}

static bool watches(const MeshView *mesh, const Watcher *watcher, uint32_t triangle) {
    const Triangle *t = &mesh->triangles[triangle];
    if (detector_is_inner(watcher->given)) return false;
    if (watcher->given->type == DETECTOR_OCT) return false; /* It has a walk of its own. */
    if (watcher->given->type == DETECTOR_LENS) return lens_watches(watcher->detector, t);
    return watcher->given->type == DETECTOR_CAMERA ? camera_watches(mesh, watcher, t)
                                                   : contact_watches(watcher, t);
}

static tetmc_status place_detector(const Scene *scene, Watcher *watcher, tetmc_error *err) {
    const DetectorSettings *given = watcher->given;
    DetectorPlace *place = watcher->place;
    const Vector asked = geometry_local(scene->geometry, given->position);
    const Contact contact = search_nearest(&scene->view.mesh, asked, INFINITY);
    watcher->position = given->snap ? contact.point : asked;
    watcher->normal = narrow(surface_normal(&scene->view.mesh, contact));
    *(given->snap ? &place->moved : &place->distance) = contact.distance;
    place->position = geometry_world(scene->geometry, watcher->position);
    place->direction =
        vector_unit(section_has(&given->section, "direction") ? given->direction
                                                              : widen(vec3_scale(watcher->normal, -1)));
    TRY(upright_of(&given->section, given->up, place->direction, &place->up, err));
    place->across = vector_cross(place->direction, place->up);
    return TETMC_OK;
}

static Detector describe_detector(const Scene *scene, int index, const Watcher *watcher) {
    const DetectorSettings *given = watcher->given;
    Detector detector = {
        .position = narrow(watcher->position),
        .axis = narrow(watcher->place->direction),
        .is_camera = detector_has_pixels(given),
        .na = section_has(&given->section, "na") ? (float)given->na : INFINITY,
        .inner_radius = (float)given->inner_radius,
        .outer_radius = (float)given->radius,
        .rings = (uint32_t)given->rings,
        .columns = (uint32_t)given->pixels.x,
        .rows = (uint32_t)given->pixels.y,
        .time_bins = (uint32_t)given->time_bins,
        .bins_per_mm = (float)((double)given->time_bins / (given->time_stop * LIGHT_MM_PER_NS)),
        .frequency_start = (uint32_t)scene->lengths.frequencies,
        .frequency_count = (uint32_t)given->frequencies.count,
        .lag_start = (uint32_t)scene->lengths.lags,
        .lag_count = (uint32_t)detector_tally(&scene->table, index, DETECTED_CORRELATION)->length};
    for (DetectorTally id = 0; id < DETECTOR_TALLIES; id++)
        detector.first[id] = detector_tally(&scene->table, index, id)->first;
    if (detector.is_camera) {
        detector.column_gradient =
            narrow(vector_scale(watcher->place->across, detector.columns / given->size.x));
        detector.row_gradient = narrow(vector_scale(watcher->place->up, detector.rows / -given->size.y));
    }
    return detector;
}

static tetmc_status list_watchers(Scene *scene, const Watcher *watchers, tetmc_error *err) {
    SceneView *view = &scene->view;
    uint32_t *starts = NULL;
    TRY(ALLOCATE(starts, view->mesh.triangle_count + 1, err));
    view->watch_starts = starts;
    uint16_t *list = NULL;
    size_t capacity = 0, length = 0;
    for (uint32_t triangle = 0; triangle < view->mesh.triangle_count; triangle++) {
        if (length + scene->lengths.detectors > capacity) {
            capacity = 2 * capacity + scene->lengths.detectors;
            TRY(capacity > UINT32_MAX ? OUT_OF_MEMORY(err) : RESIZE(list, capacity, err));
            view->watchers = list;
        }
        uint32_t recorders = 0;
        for (size_t i = 0; list && i < scene->lengths.detectors; i++) {
            if (!watches(&view->mesh, &watchers[i], triangle)) continue;
            list[length++] = (uint16_t)i;
            watchers[i].place->triangle_count++;
            recorders += view->detectors[i].keeps_records;
            if (view->detectors[i].is_camera &&
                !clears_horizon(view, (int32_t)triangle, vec3_scale(view->detectors[i].axis, -1)))
                view->features |= FEATURE_SHADOWS;
        }
        if (recorders > scene->records_per_photon) scene->records_per_photon = recorders;
        starts[triangle + 1] = (uint32_t)length;
    }
    scene->lengths.watchers = length;
    return TETMC_OK;
}

static tetmc_status add_lags(Scene *scene, const DetectorSettings *given, uint32_t count, tetmc_error *err) {
    float *lags = (float *)scene->view.lags;
    if (!count) return TETMC_OK;
    TRY(RESIZE(lags, scene->lengths.lags + count, err));
    scene->view.lags = lags;
    for (uint32_t i = 0; i < count; i++) lags[scene->lengths.lags++] = (float)given->lags.values[i];
    scene->view.features |= FEATURE_SCORES;
    return TETMC_OK;
}

static tetmc_status add_detectors(Scene *scene, Watcher *watchers, tetmc_error *err) {
    const int count = scene->settings->detector_count;
    Detector *detectors = NULL;
    float *frequencies = NULL;
    TRY(ALLOCATE(scene->detector_places, count, err));
    TRY(ALLOCATE(detectors, count, err));
    scene->view.detectors = detectors;
    TRY(ALLOCATE(frequencies, count * MAX_LIST_LENGTH, err));
    scene->view.frequencies = frequencies;
    for (int i = 0; i < count; i++) {
        const DetectorSettings *given = &scene->settings->detectors[i];
        watchers[i] =
            (Watcher){.given = given, .place = &scene->detector_places[i], .detector = &detectors[i]};
        TRY(place_detector(scene, &watchers[i], err));
        detectors[i] = describe_detector(scene, i, &watchers[i]);
        TRY(camera_set_up(scene, i, &detectors[i], err));
        if (detectors[i].is_camera) TRY(scene_add_horizons(scene, err));
        const bool replays = detector_has_jacobian(&detectors[i]),
                   saves = given->save_photons && scene_has_arrays(scene);
        detectors[i].keeps_records = replays || saves;
        scene->has_jacobians |= replays;
        scene->saves_photons |= saves;
        if (saves && settings_have_motion(scene->settings)) scene->view.features |= FEATURE_SCORES;
        TRY(add_lags(scene, given, detectors[i].lag_count, err));
        for (int k = 0; k < given->frequencies.count; k++)
            frequencies[scene->lengths.frequencies++] =
                (float)(given->frequencies.values[k] / LIGHT_MM_PER_NS);
    }
    TRY(list_watchers(scene, watchers, err));
    for (int i = 0; i < count; i++) {
        const DetectorSettings *given = watchers[i].given;
        if (watchers[i].place->triangle_count || detector_is_inner(given) || given->type == DETECTOR_OCT)
            continue;
        const bool camera = detector_has_pixels(given);
        return BAD_INPUT(err, section_place(&given->section, "position"),
                         camera ? "put it outside the body, with `direction` towards it"
                                : "move it, widen it, or set `snap = true`",
                         "detector `%s` %s no surface: it is %.4g mm from the mesh's", given->section.name,
                         camera ? "sees" : "touches", watchers[i].place->distance);
    }
    return TETMC_OK;
}

tetmc_status scene_add_detectors(Scene *scene, tetmc_error *err) {
    scene->lengths.detectors = (size_t)scene->settings->detector_count;
    if (!scene->lengths.detectors) return TETMC_OK;
    scene->view.features |= FEATURE_DETECTORS;
    Watcher *watchers = NULL;
    TRY(ALLOCATE(watchers, scene->lengths.detectors, err));
    const tetmc_status status = add_detectors(scene, watchers, err);
    free(watchers);
    return status;
}
