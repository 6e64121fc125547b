/* What detectors make of a photon that leaves through a triangle they watch. */
#ifndef TETMC_TRANSPORT_DETECTOR_H
#define TETMC_TRANSPORT_DETECTOR_H

#include "transport/family.h"
#include "transport/surface.h"

/* The ring or pixel that takes light which leaves at `place`, or -1. `n` is the index of the medium that it
 * has left into. */
TETMC_FN int32_t detector_element(const Detector *detector, Vec3 place, Vec3 direction, float n) {
    if (detector->na < INFINITY) {
        const float along = vec3_dot(direction, detector->axis);
        const Vec3 sideways = vec3_step(direction, detector->axis, -along);
        if (along >= 0.0f || n * n * vec3_dot(sideways, sideways) > detector->na * detector->na) return -1;
    }
    const Vec3 offset = vec3_step(place, detector->position, -1.0f);
    if (detector->is_camera) {
        const float columns = (float)detector->columns, rows = (float)detector->rows;
        const float column = mad(0.5f, columns, vec3_dot(offset, detector->column_gradient));
        const float row = mad(0.5f, rows, vec3_dot(offset, detector->row_gradient));
        if (column < 0.0f || column >= columns || row < 0.0f || row >= rows) return -1;
        return (int32_t)row * (int32_t)detector->columns + (int32_t)column;
    }
    const float radius = sqrtf(vec3_dot(offset, offset)), rings = (float)detector->rings;
    if (radius < detector->inner_radius || radius > detector->outer_radius) return -1;
    const float ring =
        rings * (radius - detector->inner_radius) / (detector->outer_radius - detector->inner_radius);
    return (int32_t)greater(lesser(ring, rings - 1.0f), 0.0f);
}

/* Whether a point of a triangle that faces a camera is in front of it, with none of the body in between. */
TETMC_FN bool camera_sees(const SceneView *scene, int32_t features, const Detector *camera, int32_t triangle,
                          Vec3 place) {
    const Vec3 back = vec3_scale(camera->axis, -1.0f);
    const float depth = vec3_dot(vec3_step(place, camera->position, -1.0f), camera->axis),
                slack = 1e-6f * scene->mesh.diameter;
    if (depth < -slack) return false;
    if (!(features & FEATURE_SHADOWS) || clears_horizon(scene, triangle, back)) return true;
    return surface_return(&scene->mesh, WHOLE_TREE, place, back).distance >= depth - slack;
}

TETMC_FN void detector_tally_summary(Walk walk, const Detector *detector, const Photon *photon,
                                     int32_t companion) {
    const SceneView *scene = walk.scene;
    const uint64_t *first = detector->first;
    const float weight = carried_weight(walk, photon, companion);
    uint64_t *row = summary_row(walk, photon, companion);
    tally_weight(walk, photon, row, first[DETECTED_POWER], weight);
    shared_add(row + first[DETECTED_PACKETS], 1);
    tally_weight(walk, photon, row, first[DETECTED_DELAY],
                 weight * (photon->clock / (scene->gate_length * (float)scene->gate_count)));
    const Medium *media =
        &scene->media[media_row(scene, (uint32_t)(scene->media[photon->medium].point + companion))];
    for (uint32_t region = 0; region < scene->region_count; region++) {
        const Addition path = {first[DETECTED_PATH] + region,
                               weight * (float)region_total(walk, region)->path,
                               media[region].absorber.track_scale, 0.0f};
        if (path.amount != 0.0f) tally_reading(walk, photon, row, path);
    }
    for (uint32_t i = 0; i < detector->frequency_count; i++) {
        const Phasor wave =
            phasor_at(photon->clock * scene->frequencies[detector->frequency_start + i], weight);
        tally_weight(walk, photon, row, first[DETECTED_MODULATION] + 2 * i, wave.cosine);
        tally_weight(walk, photon, row, first[DETECTED_MODULATION] + 2 * i + 1, wave.sine);
    }
}

/* Each scatter multiplies the correlation of the photon's field after a lag by exp(-2 k² D lag (1 - cos))
 * (Boas and Yodh 1997). */
TETMC_FN void detector_tally_correlation(Walk walk, const Detector *detector, const Photon *photon,
                                         float weight) {
    const SceneView *scene = walk.scene;
    const Medium *media = &scene->media[photon_row_start(scene, photon)];
    float rate = 0.0f;
    for (uint32_t region = 0; region < scene->region_count; region++)
        rate = mad(media[region].decorrelation, region_scores(walk, region)->transfer, rate);
    for (uint32_t i = 0; i < detector->lag_count; i++)
        tally_weight(walk, photon, summary_row(walk, photon, 0), detector->first[DETECTED_CORRELATION] + i,
                     weight * decay(rate * scene->lags[detector->lag_start + i]));
}

TETMC_FN void detector_tally_arrays(Walk walk, const Detector *detector, const Photon *photon,
                                    int32_t element) {
    const float weight = carried_weight(walk, photon, 0), bin = photon->clock * detector->bins_per_mm;
    const uint64_t *first = detector->first;
    uint64_t *row = summary_row(walk, photon, 0);
    if (bin < (float)detector->time_bins)
        tally_weight(walk, photon, row, first[DETECTED_TIME_OF_FLIGHT] + (uint32_t)bin, weight);
    if (detector->rings)
        tally_weight(walk, photon, row, first[DETECTED_REFLECTANCE] + (uint32_t)element, weight);
    if (walk.features & FEATURE_SCORES && detector->lag_count)
        detector_tally_correlation(walk, detector, photon, weight);
    if (first[DETECTED_IMAGE] != NO_CELLS)
        tally_map(walk, photon, map_row(walk, photon) + first[DETECTED_IMAGE] + element, weight,
                  UNITS_PER_PHOTON, weight);
}

TETMC_FN void detector_record(Walk walk, uint32_t detector, const Photon *photon) {
    const uint64_t index = shared_add(walk.tally->record_count, 1);
    const Record record = {joined(photon->number),
                           detector,
                           carried_weight(walk, photon, 0),
                           photon->clock,
                           photon_place(walk.features, photon),
                           photon->direction,
                           walk.features & FEATURE_AIMED ? photon->stream : 0};
    walk.tally->records[index] = record;
    if (walk.features & FEATURE_AIMED) {
        Family *family = family_of_slot(walk.tally, walk.slot);
        for (uint32_t i = 0; i < family->splits; i++)
            walk.tally->record_lineages[index * MAX_LINEAGE + i] = family_lineage(family)[i];
    }
    for (uint32_t region = 0; region < walk.scene->region_count; region++)
        walk.tally->record_visits[index * walk.scene->region_count + region] = region_visit(walk, region);
}

/* Every detector that accepts the photon gets all of its weight: detectors cast no shadows on each other. */
TETMC_FN void detectors_read(Walk walk, const Photon *photon, int32_t triangle, float n) {
    const SceneView *scene = walk.scene;
    for (uint32_t i = scene->watch_starts[triangle]; i < scene->watch_starts[triangle + 1]; i++) {
        const Detector *detector = &scene->detectors[scene->watchers[i]];
        const Vec3 place = photon_place(walk.features, photon);
        const int32_t element = detector_element(detector, place, photon->direction, n);
        if (element < 0 ||
            (detector->is_camera && !camera_sees(scene, walk.features, detector, triangle, place)))
            continue;
        for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
            detector_tally_summary(walk, detector, photon, k);
        if (detector->first[DETECTED_TIME_OF_FLIGHT] != NO_CELLS)
            detector_tally_arrays(walk, detector, photon, element);
        if (detector->keeps_records) detector_record(walk, scene->watchers[i], photon);
    }
}

/* Whether a detector that lies on the surface takes the photon, which then cannot enter again. */
TETMC_FN bool detectors_catch(Walk walk, const Photon *photon, int32_t triangle, float n) {
    const SceneView *scene = walk.scene;
    for (uint32_t i = scene->watch_starts[triangle]; i < scene->watch_starts[triangle + 1]; i++) {
        const Detector *detector = &scene->detectors[scene->watchers[i]];
        if (!detector->is_camera &&
            detector_element(detector, photon_place(walk.features, photon), photon->direction, n) >= 0)
            return true;
    }
    return false;
}

#endif
