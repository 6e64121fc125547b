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

/* Each scatter multiplies the correlation of the photon's field after a lag by exp(-2 k² D lag (1 - cos))
 * (Boas and Yodh 1997). This is the sum of those rates, in 1/s. */
TETMC_FN float decorrelation_rate(Walk walk, const Photon *photon) {
    const Medium *media = &walk.scene->media[photon_row_start(walk.scene, photon)];
    float rate = 0.0f;
    TETMC_ROLLED
    for (uint32_t region = 0; region < walk.scene->region_count; region++)
        rate = mad(media[region].decorrelation, region_scores(walk, region)->transfer, rate);
    return rate;
}

/* A photon as one detector takes it. */
typedef struct {
    const Detector *detector;
    const Medium *media; /* Of the weight's point. */
    float weight, decorrelation;
    int32_t element;
} Detection;

/* Its power, delay, time bin and ring come first, and then its paths, its waves' two parts, and its lags. */
enum { SINGLE_ADDITIONS = 4 };

/* Of amount 0 where the detector has no such cell. */
TETMC_FN Addition detected_addition(Walk walk, const Photon *photon, Detection seen, uint32_t i) {
    const SceneView *scene = walk.scene;
    const Detector *detector = seen.detector;
    const uint32_t region = i - SINGLE_ADDITIONS, part = region - scene->region_count,
                   lag = part - 2 * detector->frequency_count;
    DetectorTally id = DETECTED_POWER;
    uint32_t cell = 0;
    float factor = 1.0f, scale = UNITS_PER_PHOTON;
    if (i == 1) {
        id = DETECTED_DELAY;
        factor = photon->clock / (scene->gate_length * (float)scene->gate_count);
    } else if (i == 2) {
        id = DETECTED_TIME_OF_FLIGHT;
        cell = (uint32_t)lesser(photon->clock * detector->bins_per_mm, (float)detector->time_bins);
        factor = (float)(cell < detector->time_bins);
    } else if (i == 3) {
        id = DETECTED_REFLECTANCE;
        cell = (uint32_t)seen.element;
    } else if (i && region < scene->region_count) {
        id = DETECTED_PATH;
        cell = region;
        factor = (float)region_total(walk, region)->path;
        scale = seen.media[region].absorber.track_scale;
    } else if (i && part < 2 * detector->frequency_count) {
        const Phasor wave =
            phasor_at(photon->clock * scene->frequencies[detector->frequency_start + part / 2], 1.0f);
        id = DETECTED_MODULATION;
        cell = part;
        factor = part % 2 ? wave.sine : wave.cosine;
    } else if (i && walk.features & FEATURE_SCORES) {
        id = DETECTED_CORRELATION;
        cell = lag;
        factor = decay(seen.decorrelation * scene->lags[detector->lag_start + lag]);
    }
    const uint64_t first = detector->first[id];
    const Addition addition = {first + cell, first == NO_CELLS ? 0.0f : seen.weight * factor, scale, 0.0f};
    return addition;
}

/* One loop for all its cells keeps the code short. A GPU's walk is near the size of its instruction cache. */
TETMC_FN void tally_detection(Walk walk, const Detector *detector, const Photon *photon, int32_t companion,
                              int32_t element) {
    const SceneView *scene = walk.scene;
    const uint32_t lags = walk.features & FEATURE_SCORES ? detector->lag_count : 0;
    const uint32_t count = SINGLE_ADDITIONS + scene->region_count + 2 * detector->frequency_count + lags;
    const Detection seen = {
        detector, &scene->media[media_row(scene, (uint32_t)(scene->media[photon->medium].point + companion))],
        carried_weight(walk, photon, companion), lags ? decorrelation_rate(walk, photon) : 0.0f, element};
    uint64_t *row = summary_row(walk, photon, companion);
    shared_add(row + detector->first[DETECTED_PACKETS], 1);
    TETMC_ROLLED
    for (uint32_t i = 0; i < count; i++) {
        const Addition addition = detected_addition(walk, photon, seen, i);
        if (addition.amount != 0.0f) tally_reading(walk, photon, row, addition);
    }
    if (detector->first[DETECTED_IMAGE] != NO_CELLS)
        tally_map(walk, photon, map_row(walk, photon) + detector->first[DETECTED_IMAGE] + element,
                  seen.weight, UNITS_PER_PHOTON, seen.weight);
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
        TETMC_ROLLED
        for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
            tally_detection(walk, detector, photon, k, element);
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
