/* What detectors make of a photon that leaves through a triangle they watch. */
#ifndef TETMC_TRANSPORT_DETECTOR_H
#define TETMC_TRANSPORT_DETECTOR_H

#include "transport/family.h"
#include "transport/glimpse.h"
#include "transport/polarimeter.h"

/* The ring or pixel that takes light which leaves at `place`, or -1. `n` is the index of the medium that it
 * has left into. */
TETMC_FN int32_t detector_element(const Detector *detector, Vec3 place, Vec3 direction, float n) {
    if (detector->na < INFINITY) {
        const float along = vec3_dot(direction, detector->axis);
        const Vec3 sideways = vec3_step(direction, detector->axis, -along);
        if (along >= 0.0f || n * n * vec3_dot(sideways, sideways) > detector->na * detector->na) return -1;
    }
    const Vec3 offset = vec3_step(place, detector->position, -1.0f);
    if (detector->is_camera) return camera_pixel(detector, offset);
    const float radius = sqrtf(vec3_dot(offset, offset)), rings = (float)detector->rings;
    if (radius < detector->inner_radius || radius > detector->outer_radius) return -1;
    const float ring =
        rings * (radius - detector->inner_radius) / (detector->outer_radius - detector->inner_radius);
    return (int32_t)greater(lesser(ring, rings - 1.0f), 0.0f);
}

/* The detector gets this share of the photon's weight, which is 1 unless it has an estimate. */
TETMC_FN void detector_tally_summary(Walk walk, const Detector *detector, const Photon *photon,
                                     int32_t companion, float share) {
    const SceneView *scene = walk.scene;
    const uint64_t *first = detector->first;
    const float weight = share * carried_weight(walk, photon, companion);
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
                                    int32_t element, float share) {
    const float weight = share * carried_weight(walk, photon, 0), bin = photon->clock * detector->bins_per_mm;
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
                           (uint16_t)detector,
                           photon_is_emission(walk.scene, walk.features, photon),
                           carried_weight(walk, photon, 0),
                           photon->clock,
                           photon_place(walk.features, photon),
                           photon->direction,
                           walk.features & FEATURE_AIMED ? photon->stream : 0,
                           walk.features & FEATURE_POLARISED
                               ? detected_stokes(&walk.scene->detectors[detector], photon)
                               : vec3(0, 0, 0)};
    walk.tally->records[index] = record;
    if (walk.features & FEATURE_AIMED) {
        Family *family = family_of_slot(walk.tally, walk.slot);
        for (uint32_t i = 0; i < family->splits; i++)
            walk.tally->record_lineages[index * MAX_LINEAGE + i] = family_lineage(family)[i];
    }
    for (uint32_t region = 0; region < walk.scene->region_count; region++)
        walk.tally->record_visits[index * walk.scene->region_count + region] = region_visit(walk, region);
}

TETMC_FN void detector_tally_all(Walk walk, const Detector *detector, const Photon *photon, int32_t element,
                                 float share) {
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
        detector_tally_summary(walk, detector, photon, k, share);
    if (detector->first[DETECTED_TIME_OF_FLIGHT] != NO_CELLS)
        detector_tally_arrays(walk, detector, photon, element, share);
    if (walk.features & FEATURE_POLARISED) detector_tally_polarisation(walk, detector, photon, element);
}

/* Cameras with an estimate read each photon as it crosses the surface, whether or not it comes back. */
TETMC_FN void detectors_estimate(Walk walk, const Photon *photon, int32_t triangle, float n) {
    const SceneView *scene = walk.scene;
    const Departure light = {photon_place(walk.features, photon), photon->direction, triangle,
                             photon->absorber.n, n};
    const uint32_t stream = (walk.features & FEATURE_AIMED ? photon->stream : 0) ^ STREAM_OF_GLIMPSE;
    for (uint32_t i = scene->watch_starts[triangle]; i < scene->watch_starts[triangle + 1]; i++) {
        const Detector *detector = &scene->detectors[scene->watchers[i]];
        if (!has_estimate(walk.features, detector)) continue;
        const Glimpse glimpse = camera_glimpse(scene, detector, light,
                                               rng_draw(&scene->key, photon->number, stream, photon->draw));
        if (glimpse.pixel >= 0) detector_tally_all(walk, detector, photon, glimpse.pixel, glimpse.share);
    }
}

/* Every detector that accepts the photon gets all of its weight: detectors cast no shadows on each other. An
 * estimate has had its share, unless the photon `was_mirrored` by the outside of the body since. */
TETMC_FN void detectors_read(Walk walk, const Photon *photon, int32_t triangle, float n, bool was_mirrored) {
    const SceneView *scene = walk.scene;
    for (uint32_t i = scene->watch_starts[triangle]; i < scene->watch_starts[triangle + 1]; i++) {
        const Detector *detector = &scene->detectors[scene->watchers[i]];
        const Vec3 place = photon_place(walk.features, photon);
        const bool has_lens = is_lens(walk.features, detector);
        const int32_t element = has_lens ? lens_pixel(scene, detector, triangle, place, photon->direction)
                                         : detector_element(detector, place, photon->direction, n);
        if (element < 0 || (detector->is_camera && !has_lens &&
                            !camera_sees(scene, walk.features, detector, triangle, place)))
            continue;
        if (has_estimate(walk.features, detector)) {
            for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
                tally_weight(walk, photon, summary_row(walk, photon, k),
                             detector->first[DETECTED_EXACT_POWER], carried_weight(walk, photon, k));
            if (!was_mirrored && estimates_at(detector, place, n)) continue;
        }
        if (!analyser_passes(walk, detector, photon)) continue;
        detector_tally_all(walk, detector, photon, element, 1.0f);
        if (detector->keeps_records) detector_record(walk, scene->watchers[i], photon);
    }
}

/* Whether a lens, or a detector that lies on the surface, takes the photon, which then cannot enter again. */
TETMC_FN bool detectors_catch(Walk walk, const Photon *photon, int32_t triangle, float n) {
    const SceneView *scene = walk.scene;
    for (uint32_t i = scene->watch_starts[triangle]; i < scene->watch_starts[triangle + 1]; i++) {
        const Detector *detector = &scene->detectors[scene->watchers[i]];
        if (!detector->is_camera &&
            detector_element(detector, photon_place(walk.features, photon), photon->direction, n) >= 0)
            return true;
        if (is_lens(walk.features, detector) &&
            lens_pixel(scene, detector, triangle, photon_place(walk.features, photon), photon->direction) >=
                0)
            return true;
    }
    return false;
}

#endif
