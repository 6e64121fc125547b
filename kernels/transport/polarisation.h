/* The polarisation of a packet, and what a scatter does to it.
 *
 * WavePair vary as exp(-i omega t), and the axes (p, s, direction) are right-handed. A packet's light is two
 * waves that do not interfere, which can stand for any Stokes vector. Spheres and interfaces act on each wave
 * by the same Jones matrix. If the two set out along p and along s, they are therefore the Jones matrix of
 * the packet's whole history, and give its Mueller matrix.
 *
 * Every choice is made in proportion to the intensity that it leaves, and the waves are then scaled back to
 * an intensity of 1. Polarisation thus never changes a weight, and adds no variance with depth. */
#ifndef TETMC_TRANSPORT_POLARISATION_H
#define TETMC_TRANSPORT_POLARISATION_H

#include "transport/rng.h"
#include "transport/vec3.h"

/* The complex fields of both waves along one axis. */
typedef struct {
    float first_real, first_imaginary, second_real, second_imaginary;
} WavePair;

typedef struct {
    Vec3 s_axis;
    WavePair p, s;
} Polarisation;

/* What a scatter or an interface multiplies the fields by, with p in its plane. Only the difference of the
 * two phases counts, so that of p is 0. */
typedef struct __attribute__((aligned(16))) {
    float p, s_real, s_imaginary;
    uint32_t scrambles; /* The sign bit in a medium that depolarises; else 0. */
} Amplitudes;

/* A medium's Amplitudes at 2 half_steps angles and one to spare, in equal steps of tan(45° - angle / 2). That
 * is nearly even in the angle, and needs no inverse cosine. */
typedef struct {
    uint32_t first;
    float half_steps;
} AmplitudeTable;

/* Keeps a packet finite if rounding lets it take a way on which no light goes. */
#define LEAST_INTENSITY 1e-30f

TETMC_HOT uint32_t amplitude_index(AmplitudeTable table, float cosine, float sine) {
    const float tangent = cosine * reciprocal(1.0f + sine);
    return table.first + (uint32_t)(int32_t)mad(tangent, table.half_steps, table.half_steps);
}

TETMC_HOT WavePair wave_pair(float first_real, float first_imaginary, float second_real,
                             float second_imaginary) {
    const WavePair made = {first_real, first_imaginary, second_real, second_imaginary};
    return made;
}

/* x a + y b */
TETMC_HOT WavePair pair_mix(WavePair a, float x, WavePair b, float y) {
    return wave_pair(mad(x, a.first_real, y * b.first_real), mad(x, a.first_imaginary, y * b.first_imaginary),
                     mad(x, a.second_real, y * b.second_real),
                     mad(x, a.second_imaginary, y * b.second_imaginary));
}

TETMC_HOT WavePair pair_scale(WavePair a, float x) {
    return wave_pair(x * a.first_real, x * a.first_imaginary, x * a.second_real, x * a.second_imaginary);
}

TETMC_HOT WavePair pair_times_i(WavePair a) {
    return wave_pair(-a.first_imaginary, a.first_real, -a.second_imaginary, a.second_real);
}

TETMC_HOT WavePair pair_choose(bool condition, WavePair a, WavePair b) {
    return wave_pair(
        condition ? a.first_real : b.first_real, condition ? a.first_imaginary : b.first_imaginary,
        condition ? a.second_real : b.second_real, condition ? a.second_imaginary : b.second_imaginary);
}

/* Re(a* b), summed over the waves. */
TETMC_HOT float pair_dot(WavePair a, WavePair b) {
    return mad(a.first_real, b.first_real,
               mad(a.first_imaginary, b.first_imaginary,
                   mad(a.second_real, b.second_real, a.second_imaginary * b.second_imaginary)));
}

/* What is left of these intensities along p and s. */
TETMC_HOT float intensity_after(Amplitudes by, float along_p, float along_s) {
    const float s = mad(by.s_real, by.s_real, by.s_imaginary * by.s_imaginary);
    return mad(by.p * by.p, along_p, mad(s, along_s, LEAST_INTENSITY));
}

TETMC_HOT void polarisation_multiply(Polarisation *light, Amplitudes by, float p_gain, float s_gain) {
    light->p = pair_scale(light->p, by.p * p_gain);
    light->s = pair_mix(light->s, by.s_real * s_gain, pair_times_i(light->s), by.s_imaginary * s_gain);
}

/* This and the next describe the same light on axes that are turned about the ray, so that the new p is the
 * unit vector x p + y s. */
TETMC_HOT void turn_fields(Polarisation *light, float x, float y) {
    const WavePair p = light->p;
    light->p = pair_mix(p, x, light->s, y);
    light->s = pair_mix(light->s, x, p, -y);
}

/* Rounding would grow with each turn if the axis were not brought back to its length. */
TETMC_HOT void turn_axis(Polarisation *light, Vec3 p_axis, float x, float y) {
    light->s_axis = vec3_renormalise(vec3_step(vec3_scale(light->s_axis, x), p_axis, -y));
}

/* Scatters by a polar angle from the unpolarised phase function, which is right for any polarisation, and
 * returns the new direction.
 *
 * The azimuth's density is 1 + c cos 2(azimuth - a) for some c and a, so its values a quarter turn apart add
 * up to 2. A uniform azimuth therefore gets that density exactly if `word` picks between it and the one a
 * quarter turn on, by their intensities. There p and s change places. To depolarise, they do so without the
 * turn, and p changes its sign at random too: the mean of those four Jones matrices leaves nothing of Q, U
 * and V. */
TETMC_HOT Vec3 polarised_deflect(Polarisation *light, Vec3 direction, Amplitudes by, float cosine, float sine,
                                 float azimuth, uint32_t word) {
    float x, y;
    sine_cosine(azimuth, &y, &x);
    turn_fields(light, x, y);
    const WavePair p = light->p, s = light->s;
    const float along_p = pair_dot(p, p), along_s = pair_dot(s, s);
    const float kept = intensity_after(by, along_p, along_s), swapped = intensity_after(by, along_s, along_p);
    const bool swaps = uniform(word) * (kept + swapped) >= kept, turns = swaps & (by.scrambles == 0);
    const float gain = inverse_root(swaps ? swapped : kept);
    light->p = pair_choose(swaps, s, p);
    light->s = pair_choose(swaps, p, s);
    polarisation_multiply(light, by, float_from_bits(float_to_bits(gain) ^ (word << 8 & by.scrambles)),
                          swaps ? -gain : gain);

    const float final_x = turns ? -y : x, final_y = turns ? x : y;
    const Vec3 p_axis = vec3_cross(light->s_axis, direction);
    const Vec3 scattered = vec3_step(vec3_step(vec3_scale(direction, cosine), p_axis, sine * final_x),
                                     light->s_axis, sine * final_y);
    turn_axis(light, p_axis, final_x, final_y);
    return scattered;
}

/* A unit vector across the unit vector `from`, carried by the shortest rotation to lie across `to`. */
TETMC_FN Vec3 carry_axis(Vec3 axis, Vec3 from, Vec3 to) {
    const Vec3 between = vec3_step(from, to, 1.0f);
    const float square = vec3_dot(between, between);
    if (square > 1e-8f) axis = vec3_step(axis, between, -2.0f * vec3_dot(axis, between) * reciprocal(square));
    axis = vec3_step(axis, to, -vec3_dot(axis, to));
    return vec3_scale(axis, inverse_root(vec3_dot(axis, axis)));
}

/* Light of the Stokes vector (1, x, y, z). Its waves are the columns of the square root of its coherency
 * matrix, which for unpolarised light lie along p and along s. */
TETMC_FN Polarisation polarisation_of_stokes(Vec3 stokes, Vec3 s_axis) {
    const float rest = root_of_fraction(1.0f - vec3_dot(stokes, stokes)),
                gain = 0.5f * inverse_root(1.0f + rest);
    const Polarisation light = {
        s_axis, pair_scale(wave_pair(1.0f + rest + stokes.x, 0.0f, stokes.y, -stokes.z), gain),
        pair_scale(wave_pair(stokes.y, stokes.z, 1.0f + rest - stokes.x, 0.0f), gain)};
    return light;
}

TETMC_FN Polarisation unpolarised_along(Vec3 direction) {
    return polarisation_of_stokes(vec3(0, 0, 0), carry_axis(vec3(0, 1, 0), vec3(0, 0, 1), direction));
}

/* Q, U and V. */
TETMC_FN Vec3 stokes_of_fields(WavePair p, WavePair s) {
    return vec3(pair_dot(p, p) - pair_dot(s, s), 2.0f * pair_dot(p, s), 2.0f * pair_dot(pair_times_i(p), s));
}

#endif
