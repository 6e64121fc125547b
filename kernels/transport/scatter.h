/* Phase functions, and the turn that they give a direction. */
#ifndef TETMC_TRANSPORT_SCATTER_H
#define TETMC_TRANSPORT_SCATTER_H

#include "transport/scene_view.h"

/* The Henyey-Greenstein deflection cosine for t uniform in (-1, 1). The inverse CDF is arranged without 1/g,
 * so g = 0 needs no branch. */
TETMC_HOT float hg_cosine(float g, float t) {
    const float s = (t + g) * reciprocal(mad(g, t, 1.0f));
    return mad(0.5f * g, mad(-s, s, 1.0f), s);
}

/* The derivative by g of the logarithm of the density at that cosine is this, less its mean g / 3, times
 * 1.5 / (1 - g²). */
TETMC_HOT float hg_score(float g, float t) { return t * mad(g, t, 2.0f); }

/* Of two such terms, the same t picks one and, stretched, the angle within it. With a `share` of 0 that is
 * exactly the first. */
typedef struct {
    bool is_second;
    float t;
} Term;

TETMC_HOT Term pick_term(float share, float t) {
    const bool second = t < mad(2.0f, share, -1.0f);
    const float within = (t - (second ? share - 1.0f : share)) * reciprocal(second ? share : 1.0f - share);
    const Term term = {second, greater(lesser(within, 0x1.fffffcp-1f), -0x1.fffffcp-1f)};
    return term;
}

TETMC_HOT float two_term_cosine(float g, float g2, float share, float t) {
    const Term term = pick_term(share, t);
    return hg_cosine(term.is_second ? g2 : g, term.t);
}

/* The word's high bits pick a strip of a Medium's table, and its others the cosine within it. */
TETMC_HOT uint32_t strip_index(uint32_t table, uint32_t word) {
    return table + (word >> (32 - PHASE_STRIP_BITS));
}

TETMC_HOT float strip_cosine(PhaseStrip strip, uint32_t word) {
    static_assert(PHASE_STRIP_BITS == 10, "the other bits make a number from 1 to 1.5");
    return mad(strip.slope, float_from_bits((word & 0x003FFFFFu) | 0x3F800000u), strip.base);
}

/* For a strip that stands for the rest. Those other bits pick a cell, its triangle and the cosine. */
TETMC_FN float rest_cosine(const SceneView *scene, PhaseStrip strip, uint32_t word) {
    const uint32_t bits = float_to_bits(strip.base) & 31,
                   turned = word << PHASE_STRIP_BITS | word >> (32 - PHASE_STRIP_BITS);
    const uint32_t index = (float_to_bits(strip.base) >> 5) + (turned >> (32 - bits));
    const PhaseCell cell = scene->phase_cells[index];
    const float u = uniform(turned << bits), cut = scene->phase_cuts[index];
    const bool own = u < cut;
    const float within = root_of_fraction((own ? u : 1.0f - u) * reciprocal(own ? cut : 1.0f - cut));
    return mad(own ? cell.span : cell.other_span, within, own ? cell.from : cell.other_from);
}

/* The unit vector at a polar angle and an azimuth about `axis`. The frame is the shortest rotation from the
 * nearer pole to the axis, so it has no singular direction. */
TETMC_HOT Vec3 deflect(Vec3 axis, float cosine, float sine, float azimuth) {
    float x, y;
    sine_cosine(azimuth, &y, &x);
    x *= sine;
    y *= sine;
    const float lean = mad(x, axis.x, y * axis.y);
    const float along = mad(-lean, reciprocal(1.0f + fabsf(axis.z)), cosine);
    const float drop = float_from_bits(float_to_bits(lean) ^ (float_to_bits(axis.z) & 0x80000000u));
    return vec3(mad(along, axis.x, x), mad(along, axis.y, y), mad(cosine, axis.z, -drop));
}

#endif
