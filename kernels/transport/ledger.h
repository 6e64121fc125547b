/* The weights that a photon carries, and the summary's account of what becomes of them. */
#ifndef TETMC_TRANSPORT_LEDGER_H
#define TETMC_TRANSPORT_LEDGER_H

#include "transport/visit.h"

/* A walk carries one weight, or with companions one for each of their points. The photon's own weight then
 * has the least absorption of them all and serves only the roulette, so that no companion meets roulette
 * early. */
TETMC_FN int32_t carried_count(Walk walk, const Photon *photon) {
    return walk.features & FEATURE_COMPANIONS ? walk.scene->media[photon->medium].companions : 1;
}

TETMC_FN float *companion_weight(Walk walk, int32_t k) {
    return &walk.tally->companion_weights[(size_t)k * walk.tally->slot_count + walk.slot];
}

TETMC_FN float carried_weight(Walk walk, const Photon *photon, int32_t k) {
    return walk.features & FEATURE_COMPANIONS ? *companion_weight(walk, k) : photon->weight - photon->debt;
}

TETMC_FN RegionTotal *region_total(Walk walk, uint32_t region) {
    return &walk.tally->totals[(size_t)region * walk.tally->slot_count + walk.slot];
}

TETMC_FN void region_totals_clear(Walk walk) {
    const RegionTotal none = {0.0, 0};
    for (uint32_t region = 0; region < walk.scene->region_count; region++) *region_total(walk, region) = none;
}

TETMC_FN RegionVisit region_visit(Walk walk, uint32_t region) {
    const RegionVisit visit = {(float)region_total(walk, region)->path, region_total(walk, region)->scatters,
                               walk.features & FEATURE_SCORES ? region_scores(walk, region)->transfer : 0.0f};
    return visit;
}

TETMC_FN void tally_count(Walk walk, const Photon *photon, JobTally tally) {
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
        shared_add(summary_cells(walk, photon, k, tally), 1);
}

/* Adds a multiple of each carried weight to its ledger. */
TETMC_FN void tally_ledger(Walk walk, const Photon *photon, int32_t fate, float multiple) {
    if (walk.features & FEATURE_REPLAY) return;
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
        tally_weight(walk, photon, summary_row(walk, photon, k),
                     walk.tally->layout.first[TALLY_LEDGER] + (uint64_t)fate,
                     multiple * carried_weight(walk, photon, k));
}

/* Keeps the lowest number of a lost photon, so that it can be traced alone. The place is that photon's if no
 * other was lost. */
TETMC_FN void tally_loss(Walk walk, const Photon *photon) {
    tally_count(walk, photon, TALLY_LOST_PHOTONS);
    if (shared_max(&walk.tally->loss->inverted_number, ~joined(photon->number)) == 0)
        walk.tally->loss->place = photon_place(walk.features, photon);
}

/* Only between two stays. */
TETMC_FN void scale_weights(Walk walk, Photon *photon, float factor) {
    photon->weight *= factor;
    photon->debt *= factor;
    /* The comb is scaled too, since it may be what ended the visit. Any other would be biased. */
    if (walk.features & FEATURE_DYE) photon->quantum *= factor;
    if (walk.features & FEATURE_DYE) photon->to_site *= factor;
    if (!(walk.features & FEATURE_COMPANIONS)) return;
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
        *companion_weight(walk, k) *= factor;
}

/* A GPU's walk has no registers to spare, so during a launch it keeps its photons' stays in shared memory.
 * With more than 8 bytes each, they would take twice as much from the L1 cache. */
TETMC_FN Stay *stay_of(Photon *photon) {
#ifdef __CUDA_ARCH__
    __shared__ Stay stays[WALK_BLOCK_THREADS];
    return &stays[threadIdx.x];
#else
    return &photon->stay;
#endif
}

/* A stay is a photon's time in one region with no change of weight but absorption. Its path and its track
 * follow from the clock and the weight at its two ends, so the visits within it add up nothing, unless their
 * mua differ. */
TETMC_FN void stay_begin(Photon *photon) {
    const Stay stay = {photon->weight - photon->debt, photon->clock};
    photon->stay_carry = photon->clock_carry;
    photon->stay_rest = (photon->weight - stay.weight) - photon->debt;
    photon->stay_track = photon->stay_glow = photon->g_score = photon->transfer = 0.0f;
    *stay_of(photon) = stay;
}

TETMC_FN float stay_track(const Photon *photon, float first_weight, float path) {
    const float x = photon->absorber.mua * path;
    if (x <= SHORT_OPTICAL_PATH) return first_weight * path * mean_transmission(x);
    return ((first_weight - photon->weight) + photon->debt) * reciprocal(photon->absorber.mua);
}

/* Enters a stay in the summary for one of the carried weights, and brings a companion up to date. */
TETMC_FN void tally_stay(Walk walk, const Photon *photon, int32_t k, Stay stay, float path) {
    const SceneView *scene = walk.scene;
    const Medium *medium = &scene->media[photon->medium];
    const uint32_t region = (uint32_t)medium->region;
    const uint64_t *first = walk.tally->layout.first;
    uint64_t *row = summary_row(walk, photon, k);
    Passage passage = {stay.weight, stay.clock, path, photon->absorber.mua, photon->absorber.n};
    Addition track = {first[TALLY_TRACK] + region, stay_track(photon, stay.weight, path),
                      medium->absorber.track_scale, 0.0f};
    if (walk.features & FEATURE_COMPANIONS) {
        const Absorber own = scene->media[media_row(scene, (uint32_t)(medium->point + k)) + region].absorber;
        float debt = 0.0f;
        passage.weight = *companion_weight(walk, k);
        passage.mua = own.mua;
        track.amount = attenuate(own.mua, path, companion_weight(walk, k), &debt);
        track.scale = own.track_scale;
    }
    if (walk.features & FEATURE_PER_TET) {
        const float absorbed = (stay.weight - photon->weight) + (photon->debt + photon->stay_rest);
        tally_add(walk, photon, STORE_SUMMARY, row + first[TALLY_ABSORBED] + region, absorbed,
                  UNITS_PER_PHOTON);
        track.amount = photon->stay_track;
    } else if (walk.features & FEATURE_WAVES) {
        tally_region_waves(walk, photon, row, passage, track.scale);
    }
    if (walk.features & FEATURE_SCORES)
        track.unfelt = track.amount * path * share_after_track(passage.mua * path);
    tally_reading(walk, photon, row, track);
}

/* See fluorescence.h. */
TETMC_FN void tally_generated(Walk walk, const Photon *photon, uint32_t region) {
    const uint64_t *first = walk.tally->layout.first;
    uint64_t *row = summary_row(walk, photon, walk.scene->dye.row_shift);
    TETMC_ROLLED
    for (int i = 0; i < 2; i++)
        tally_add(walk, photon, STORE_SUMMARY,
                  row + (i ? first[TALLY_LEDGER] + FATE_KILLED : first[TALLY_GENERATED] + region),
                  photon->stay_glow, UNITS_PER_PHOTON);
}

TETMC_FN void stay_end(Walk walk, Photon *photon) {
    if (walk.features & FEATURE_REPLAY) return;
    const Medium *medium = &walk.scene->media[photon->medium];
    const Stay stay = *stay_of(photon);
    const float time = (photon->clock - stay.clock) + (photon->clock_carry - photon->stay_carry);
    const float path = greater(time, 0.0f) * reciprocal(photon->absorber.n);
    if (walk.features & FEATURE_SCORES) scores_end_stay(walk, photon, medium, path);
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
        tally_stay(walk, photon, k, stay, path);
    if (walk.features & FEATURE_DYE && photon->stay_glow > 0.0f)
        tally_generated(walk, photon, (uint32_t)medium->region);
    if (walk.features & FEATURE_DETECTORS) {
        RegionTotal *total = region_total(walk, (uint32_t)medium->region);
        total->path += path;
        total->scatters += photon->scatters;
    }
    if (walk.features & (FEATURE_DETECTORS | FEATURE_SCORES)) photon->scatters = 0;
}

#endif
