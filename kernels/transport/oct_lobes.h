/* The densities of directions, per steradian, and the draws from them. Angles are given as the square of the
 * chord between two unit vectors, from 0 to 4. */
#ifndef TETMC_TRANSPORT_OCT_LOBES_H
#define TETMC_TRANSPORT_OCT_LOBES_H

#include "transport/oct_view.h"
#include "transport/scatter.h"

TETMC_FN float chord_square_between(Vec3 a, Vec3 b) {
    const Vec3 chord = vec3_step(a, b, -1.0f);
    return lesser(vec3_dot(chord, chord), 4.0f);
}

TETMC_FN Vec3 deflect_by_chord(Vec3 axis, float chord_square, uint32_t word) {
    const float sine = root_of_fraction(chord_square * mad(-0.25f, chord_square, 1.0f));
    return vec3_renormalise(deflect(axis, mad(-0.5f, chord_square, 1.0f), sine, uniform_angle(word)));
}

TETMC_FN float hg_density(float g, float chord_square) {
    const float size = fabsf(g), rest = 1.0f - size;
    const float base = mad(size, g < 0.0f ? 4.0f - chord_square : chord_square, rest * rest);
    return rest * (1.0f + size) * (float)(0.25 / TETMC_PI) * reciprocal(base * sqrtf(base));
}

TETMC_FN float knots_density(const OctKnot *knots, uint32_t count, float chord_square) {
    for (uint32_t spans = count - 1; spans > 1;) {
        const uint32_t half = spans / 2;
        knots += knots[half].chord_square <= chord_square ? half : 0;
        spans -= half;
    }
    const float span = knots[1].chord_square - knots[0].chord_square;
    const float share = span > 0.0f ? lesser((chord_square - knots[0].chord_square) / span, 1.0f) : 0.0f;
    return mad(share, knots[1].density - knots[0].density, knots[0].density);
}

TETMC_FN float oct_phase_density(const OctView *oct, const OctMedium *medium, float chord_square) {
    if (medium->table)
        return knots_density(oct->knots + medium->first_knot, medium->knot_count, chord_square);
    const float first = hg_density(medium->g, chord_square);
    if (medium->g2_share == 0.0f) return first;
    return mad(medium->g2_share, hg_density(medium->g2, chord_square) - first, first);
}

TETMC_FN float oct_phase_draw(const SceneView *scene, const OctMedium *medium, uint32_t word) {
    float cosine;
    if (medium->table) {
        const PhaseStrip strip = scene->phase_strips[strip_index(medium->table, word)];
        cosine = strip.slope < 0.0f ? rest_cosine(scene, strip, word) : strip_cosine(strip, word);
    } else {
        cosine = two_term_cosine(medium->g, medium->g2, medium->g2_share, uniform_signed(word));
    }
    return greater(lesser(mad(-2.0f, cosine, 2.0f), 4.0f), 0.0f);
}

/* The lobe in which light is sent back. It is flat out to the chord whose square is `width_square`, at most
 * 4, and then falls as the chord's fourth power. About half of it is in that tail. */
TETMC_FN float lobe_density(float width_square, float chord_square) {
    const float fall = width_square * reciprocal(greater(chord_square, width_square));
    return fall * fall * reciprocal((float)TETMC_PI * width_square * mad(-0.25f, width_square, 2.0f));
}

TETMC_FN float lobe_draw(float width_square, uint32_t word) {
    const float least = 0.25f * width_square, beyond = mad(uniform(word), 2.0f - least, least);
    return lesser(width_square * (beyond > 1.0f ? 2.0f - beyond : reciprocal(beyond)), 4.0f);
}

#endif
