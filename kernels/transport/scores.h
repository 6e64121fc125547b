/* Derivatives of the summary's readings, from the same walk.
 *
 * A photon's score for a property is the derivative of the logarithm of its weight, and of the chance of its
 * path, by that property. What it adds to a reading, times its score so far, adds up to that reading's
 * derivative (Hayakawa et al. 2001). For a region, the score by mua is minus the path in it; that by the
 * logarithm of mus is the scatters less mus times the path; and that by g is the sum of the scatters'
 * hg_score. The first is kept in the region's units of track over UNITS_PER_PHOTON, and the others times
 * SCORE_SCALE. */
#ifndef TETMC_TRANSPORT_SCORES_H
#define TETMC_TRANSPORT_SCORES_H

#include "transport/tally.h"

TETMC_FN RegionScores *region_scores(Walk walk, uint32_t region) {
    return &walk.tally->scores[(size_t)region * walk.tally->slot_count + walk.slot];
}

TETMC_FN float path_score(const Medium *medium, float path) {
    return -path * medium->absorber.track_scale * (1 / UNITS_PER_PHOTON);
}

/* Adds what the photon has gathered in a stay of this path to its region's scores. */
TETMC_FN void scores_end_stay(Walk walk, const Photon *photon, const Medium *medium, float path) {
    RegionScores *kept = region_scores(walk, (uint32_t)medium->region), scores = *kept;
    const float expected = path * (float)TETMC_LN2 / medium->half_path;
    scores.mua += path_score(medium, path);
    scores.mus += ((float)photon->scatters - expected) * SCORE_SCALE;
    scores.g += photon->g_score * SCORE_SCALE;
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

TETMC_FN void tally_derivatives(Walk walk, const Photon *photon, uint64_t *row, Addition addition) {
    const TallyLayout *layout = &walk.tally->layout;
    const Medium *own = &walk.scene->media[photon->medium];
    const uint32_t properties = layout->properties, regions = walk.scene->region_count;
    const uint32_t per_region = (properties & 1) + (properties >> 1 & 1) + (properties >> 2);
    const float relief = path_score(own, addition.unfelt);
    uint64_t *cells = row + layout->first_derivative + addition.cell * layout->derivatives;
    TETMC_ROLLED
    for (uint32_t region = 0; region < regions; region++, cells += per_region) {
        const RegionScores scores = *region_scores(walk, region);
        if (scores.mua == 0.0f && scores.mus == 0.0f) continue;
        const float by_mua =
            mad(addition.amount, scores.mua, region == (uint32_t)own->region ? -relief : 0.0f);
        uint64_t *cell = cells;
        if (properties & 1 << BY_MUA) tally_add(walk, photon, STORE_SUMMARY, cell++, by_mua, addition.scale);
        if (properties & 1 << BY_MUS)
            tally_add(walk, photon, STORE_SUMMARY, cell++, addition.amount * scores.mus, addition.scale);
        if (properties & 1 << BY_G)
            tally_add(walk, photon, STORE_SUMMARY, cell, addition.amount * scores.g, addition.scale);
    }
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
