/* Modulated light. A field is the sum of weight times the cosine and the sine of 2 pi f t, so its angle is a
 * delay. The time changes along a track, and the integral over it is taken exactly. */
#ifndef TETMC_TRANSPORT_WAVES_H
#define TETMC_TRANSPORT_WAVES_H

#include "transport/scores.h"

/* A complex number. */
typedef struct {
    float cosine, sine;
} Phasor;

TETMC_FN Phasor phasor(float cosine, float sine) {
    const Phasor made = {cosine, sine};
    return made;
}

/* a b + c */
TETMC_FN Phasor phasor_mad(Phasor a, Phasor b, float c) {
    return phasor(mad(a.cosine, b.cosine, mad(-a.sine, b.sine, c)), mad(a.cosine, b.sine, a.sine * b.cosine));
}

TETMC_FN Phasor phasor_over(Phasor a, Phasor b) {
    const float scale = reciprocal(mad(b.cosine, b.cosine, b.sine * b.sine));
    return phasor_mad(a, phasor(b.cosine * scale, -b.sine * scale), 0.0f);
}

TETMC_FN Phasor phasor_at(float cycles, float size) {
    float sine, cosine;
    sine_cosine((float)(2 * TETMC_PI) * (cycles - floorf(cycles + 0.5f)), &sine, &cosine);
    return phasor(size * cosine, size * sine);
}

/* A path through one medium, with the weight and the clock at its start. */
typedef struct {
    float weight, clock, path, mua, n;
} Passage;

/* Along a passage a field goes as exp(z u), for u from 0 to 1. These are the integrals of that, and of that
 * times 1 - u. */
typedef struct {
    Phasor whole, early;
} WaveMeans;

TETMC_FN WaveMeans wave_means(Passage passage, float frequency) {
    const float cycles = frequency * passage.n * passage.path;
    const Phasor z = phasor(-passage.mua * passage.path, (float)(2 * TETMC_PI) * cycles);
    WaveMeans means;
    if (fabsf(z.cosine) + z.sine < 0.25f) {
        const Phasor tail = phasor_mad(z, phasor_mad(z, phasor(1.0f / 720, 0.0f), 1.0f / 120), 1.0f / 24);
        means.early = phasor_mad(z, phasor_mad(z, tail, 1.0f / 6), 0.5f);
        means.whole = phasor_mad(z, means.early, 1.0f);
    } else {
        const Phasor end = phasor_at(cycles, decay(-z.cosine));
        means.whole = phasor_over(phasor(end.cosine - 1.0f, end.sine), z);
        means.early = phasor_over(phasor(means.whole.cosine - 1.0f, means.whole.sine), z);
    }
    return means;
}

TETMC_FN Phasor passage_start(Passage passage, float frequency) {
    return phasor_at(frequency * passage.clock, passage.weight * passage.path);
}

/* mm */
TETMC_FN Phasor passage_track(Passage passage, float frequency) {
    return phasor_mad(passage_start(passage, frequency), wave_means(passage, frequency).whole, 0.0f);
}

/* Of the visit that has just ended. */
TETMC_FN Passage passage_of_visit(const Photon *photon, Deposit deposit) {
    const Absorber *absorber = &photon->absorber;
    const Passage passage = {mad(absorber->mua, deposit.track, photon->weight - photon->debt),
                             mad(-absorber->n, deposit.path, photon->clock), deposit.path, absorber->mua,
                             absorber->n};
    return passage;
}

/* Adds a stay, or a visit, to its region's waves in a row of the summary. */
TETMC_FN void tally_region_waves(Walk walk, const Photon *photon, uint64_t *row, Passage passage,
                                 float scale) {
    const SceneView *scene = walk.scene;
    const uint32_t region = (uint32_t)scene->media[photon->medium].region;
    TETMC_ROLLED
    for (uint32_t i = 0; i < 2 * scene->wave_count; i++) {
        const Phasor start = passage_start(passage, scene->waves[i / 2]);
        const WaveMeans means = wave_means(passage, scene->waves[i / 2]);
        const Phasor track = phasor_mad(start, means.whole, 0.0f),
                     early = phasor_mad(start, means.early, 0.0f);
        const Addition addition = {
            walk.tally->layout.first[TALLY_TRACK_WAVES] + 2 * (i / 2 * scene->region_count + region) + i % 2,
            i % 2 ? track.sine : track.cosine, scale, passage.path * (i % 2 ? early.sine : early.cosine)};
        tally_reading(walk, photon, row, addition);
    }
}

/* `place` counts through the places of each wave in turn. */
TETMC_FN void tally_wave_map(Walk walk, const Photon *photon, JobTally tally, uint64_t place, Phasor amount,
                             float scale) {
    uint64_t *cells = map_row(walk, photon) + walk.tally->layout.first[tally] + 2 * place;
    tally_signed_map(walk, photon, cells, amount.cosine, scale);
    tally_signed_map(walk, photon, cells + 1, amount.sine, scale);
}

TETMC_FN void tally_visit_waves(Walk walk, const Photon *photon, Deposit deposit) {
    const SceneView *scene = walk.scene;
    const Passage passage = passage_of_visit(photon, deposit);
    const float scale = scene->media[photon->medium].absorber.track_scale;
    /* Otherwise a stay has one mua, and is tallied whole. */
    if (walk.features & FEATURE_PER_TET)
        tally_region_waves(walk, photon, summary_row(walk, photon, 0), passage, scale);
    for (uint64_t i = 0; tally_has_maps(walk.tally) && i < scene->wave_count; i++) {
        const Phasor track = passage_track(passage, scene->waves[i]);
        tally_wave_map(walk, photon, TALLY_FLUENCE_WAVES, i * scene->mesh.tet_count + (uint64_t)deposit.tet,
                       track, scale);
        if (walk.features & FEATURE_GRID && deposit.voxel >= 0)
            tally_wave_map(walk, photon, TALLY_GRID_WAVES,
                           i * scene->grid.voxel_count + (uint64_t)deposit.voxel, track,
                           scene->grid.track_scale);
    }
}

TETMC_FN void tally_exit_waves(Walk walk, const Photon *photon, float weight) {
    const SceneView *scene = walk.scene;
    for (uint64_t i = 0; i < scene->wave_count; i++)
        tally_wave_map(walk, photon, TALLY_EXITANCE_WAVES,
                       i * scene->mesh.triangle_count + (uint64_t)~photon->link,
                       phasor_at(scene->waves[i] * photon->clock, weight), UNITS_PER_PHOTON);
}

#endif
