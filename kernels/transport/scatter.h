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

/* Two such terms. The same t picks the term and, stretched, the angle within it. Exactly the first if `share`
 * is 0. */
TETMC_HOT float two_term_cosine(float g, float g2, float share, float t) {
    const bool second = t < mad(2.0f, share, -1.0f);
    const float within = (t - (second ? share - 1.0f : share)) * reciprocal(second ? share : 1.0f - share);
    return hg_cosine(second ? g2 : g, greater(lesser(within, 0x1.fffffcp-1f), -0x1.fffffcp-1f));
}

/* The word's high bits pick a cell of a Medium's table. For no table it is cell 0. */
TETMC_HOT uint32_t table_cell(uint32_t table, uint32_t word) {
    return (table >> 5) + (word >> 1 >> (31 - (table & 31)));
}

/* Its other bits pick the triangle and, stretched, the cosine within it. */
TETMC_HOT float table_cosine(uint32_t table, PhaseCell cell, float cut, uint32_t word) {
    const float u = uniform(word << (table & 31));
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
