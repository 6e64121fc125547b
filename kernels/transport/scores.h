/* Derivatives of the summary's readings, from the same walk.
 *
 * A photon's score for a property is the derivative of the logarithm of its weight, and of the chance of its
 * path, by that property. What it adds to a reading, times its score so far, adds up to that reading's
 * derivative (Hayakawa et al. 2001). For a region, the score by mua is minus the path in it; that by the
 * logarithm of mus is the scatters less mus times the path; and that by g follows from the scatters'
 * hg_score. The first is kept in the region's units of track over UNITS_PER_PHOTON, and the others times
 * SCORE_SCALE. */
#ifndef TETMC_TRANSPORT_SCORES_H
#define TETMC_TRANSPORT_SCORES_H

#include "transport/tally.h"

TETMC_FN RegionScores *region_scores(Walk walk, uint32_t region) {
    return &walk.tally->scores[(size_t)walk.slot * walk.scene->region_count + region];
}

TETMC_FN float path_score(const Medium *medium, float path) {
    return -path * medium->absorber.track_scale * (1 / UNITS_PER_PHOTON);
}

/* Adds what the photon has gathered in a stay of this path to its region's scores. */
TETMC_FN void scores_end_stay(Walk walk, const Photon *photon, const Medium *medium, float path) {
    RegionScores *kept = region_scores(walk, (uint32_t)medium->region), scores = *kept;
    const float expected = path * (float)TETMC_LN2 * reciprocal(photon->half_path);
    scores.mua += path_score(medium, path);
    scores.mus += ((float)photon->scatters - expected) * SCORE_SCALE;
    scores.g += mad(photon->g * (-1.0f / 3), (float)photon->scatters, photon->g_score) * (1.5f * SCORE_SCALE);
    scores.transfer += photon->transfer;
    *kept = scores;
}

/* Something that a photon adds to a cell of the summary. */
typedef struct {
    uint64_t cell; /* Within a row. */
    float amount, scale;
    /* A track is left along the stay that has just ended, so most of it knows nothing of that stay's last
     * millimetres. This is the sum of its parts, each times the path that came after it. */
    float unfelt;
} Addition;

/* Where a region's derivative by a property lies among those of a cell. */
TETMC_FN uint32_t derivative_place(uint32_t properties, uint32_t region, uint32_t property) {
    return region * count_ones(properties) + count_ones(properties & ((1u << property) - 1));
}

TETMC_FN uint32_t due_region(Due due) { return due.tags >> 5 & (MOST_DERIVED_REGIONS - 1); }
TETMC_FN uint32_t due_lane(Due due) { return due.tags & 31; }

/* Adds to the derivative at `place`. `region` is NO_RELIEF unless that is by mua. A product of two small
 * numbers often belongs to the second tier, so that takes no branch, and counts as lit from the start. */
#define NO_RELIEF UINT32_MAX
TETMC_FN void pay_one(const TallyView *tally, Due due, uint32_t place, uint32_t region, float score) {
    const float units = mad(due.units, score, region == due_region(due) ? due.relief : 0.0f);
    const float offset = float_from_bits(due.tags >> 12 << 3 | 0x3F800000u) - 1.0f;
    const uint32_t second_tier = tally->layout.second_summary_tier;
    const bool is_small = (fabsf(units) < TIER_LEAST_UNITS) & (second_tier != 0);
    const float scaled = is_small ? units * TIER_GAIN : units;
    uint64_t *cells = tally->stores[STORE_SUMMARY];
    if (fabsf(scaled) >= TIER_LEAST_UNITS)
        shared_add(cells + (due.first + place + (is_small ? second_tier : 0)),
                   (uint64_t)floor_to_integer(scaled + offset));
    else if (__builtin_expect(units != 0.0f, 0))
        tally_add_rounded(tally, STORE_SUMMARY, cells + (due.first + place), units, 1.0f, offset);
}

TETMC_RARE void pay_due(const TallyView *tally, Due due, const RegionScores *scores, uint32_t regions) {
    const uint32_t properties = tally->layout.properties;
    for (uint32_t region = 0; region < regions; region++) {
        if (scores[region].mua == 0.0f && scores[region].mus == 0.0f) continue;
        uint32_t place = derivative_place(properties, region, 0);
        if (properties & 1 << BY_MUA) pay_one(tally, due, place++, region, scores[region].mua);
        if (properties & 1 << BY_MUS) pay_one(tally, due, place++, NO_RELIEF, scores[region].mus);
        if (properties & 1 << BY_G) pay_one(tally, due, place, NO_RELIEF, scores[region].g);
    }
}

#ifdef __CUDACC__
enum { DUES_PER_WARP = 32 * DUES_PER_SLOT };

static __device__ __forceinline__ uint32_t *warp_due_count() {
    __shared__ uint32_t counts[WALK_BLOCK_THREADS / 32];
    return &counts[threadIdx.x / 32];
}

static __device__ __forceinline__ Due *warp_dues(Walk walk) {
    return walk.tally->dues + walk.slot / 32 * DUES_PER_WARP;
}
#endif

/* One lane of a GPU would take long over so many cells. It lists what it owes, for its whole warp to pay
 * before its scores change. */
TETMC_FN bool defer_due(Walk walk, Due due) {
#ifdef __CUDA_ARCH__
    const uint32_t index = atomicAdd(warp_due_count(), 1u);
    if (index < DUES_PER_WARP) warp_dues(walk)[index] = due;
    return index < DUES_PER_WARP;
#else
    return (void)walk, (void)due, false;
#endif
}

TETMC_FN void tally_derivatives(Walk walk, const Photon *photon, const uint64_t *row, Addition addition) {
    const TallyView *tally = walk.tally;
    const Medium *own = &walk.scene->media[photon->medium];
    const uint32_t first = (uint32_t)(row - tally->stores[STORE_SUMMARY]) +
                           (uint32_t)tally->layout.first_derivative +
                           (uint32_t)addition.cell * tally->layout.derivatives;
    const Due due = {
        first, addition.amount * addition.scale, -path_score(own, addition.unfelt) * addition.scale,
        rounding_turn(walk.scene, photon) >> 12 << 12 | (uint32_t)own->region << 5 | walk.slot % 32};
    if (!defer_due(walk, due)) pay_due(tally, due, region_scores(walk, 0), walk.scene->region_count);
}

TETMC_FN void tally_reading(Walk walk, const Photon *photon, uint64_t *row, Addition addition) {
    tally_add(walk, photon, STORE_SUMMARY, row + addition.cell, addition.amount, addition.scale);
    if (walk.features & FEATURE_SCORES && walk.tally->layout.derivatives)
        tally_derivatives(walk, photon, row, addition);
}

TETMC_FN void tally_weight(Walk walk, const Photon *photon, uint64_t *row, uint64_t cell, float weight) {
    const Addition addition = {cell, weight, UNITS_PER_PHOTON, 0.0f};
    tally_reading(walk, photon, row, addition);
}

/* Of a track along an optical depth x: the mean share of the path that comes after its parts. */
TETMC_FN float share_after_track(float x) {
    const float series = mad(mad(-1.0f / 720 * x, x, 1.0f / 12), x, 0.5f);
    return x < 0.5f ? series : reciprocal(1.0f - decay(x)) - reciprocal(x);
}

#endif
