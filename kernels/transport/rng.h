/* Philox4x32-10 (Salmon et al. 2011), keyed by the seed and counted by (draw, stream, photon number). */
#ifndef TETMC_TRANSPORT_RNG_H
#define TETMC_TRANSPORT_RNG_H

#include "transport/portable.h"

#ifdef __CUDACC__
#include <curand_kernel.h>
#endif

enum { STREAM_WALK, STREAM_SOURCE };
#define STREAM_OF_COPY 0x80000000u /* The other bits tell the copies of one photon apart. */

typedef struct {
    uint32_t a, b, c, d;
} Random;

/* A 64-bit number in halves, which keeps the CPU's vector lanes 32 bits wide. */
typedef struct {
    uint32_t low, high;
} Halves;

TETMC_FN Halves halves(uint64_t number) {
    const Halves split = {(uint32_t)number, (uint32_t)(number >> 32)};
    return split;
}
TETMC_FN uint64_t joined(Halves split) { return (uint64_t)split.high << 32 | split.low; }

enum { PHILOX_ROUNDS = 10 };
#define PHILOX_FIRST_FACTOR 0xD2511F53u
#define PHILOX_SECOND_FACTOR 0xCD9E8D57u

/* Each round's key. Deriving them once, not in every draw, spares a tenth of a GPU's work on a scatter. */
typedef struct __attribute__((aligned(16))) {
    Halves rounds[PHILOX_ROUNDS];
} RngKey;

TETMC_FN RngKey rng_key(uint64_t seed) {
    RngKey key;
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        key.rounds[round].low = halves(seed).low + round * 0x9E3779B9u;
        key.rounds[round].high = halves(seed).high + round * 0xBB67AE85u;
    }
    return key;
}

TETMC_HOT Random philox_round(Random r, Halves key) {
#ifdef __CUDA_ARCH__
    const uint4 words = _philox4x32round(make_uint4(r.a, r.b, r.c, r.d), make_uint2(key.low, key.high));
    const Random next = {words.x, words.y, words.z, words.w};
#else
    const uint64_t first = (uint64_t)r.a * PHILOX_FIRST_FACTOR, second = (uint64_t)r.c * PHILOX_SECOND_FACTOR;
    const Random next = {(uint32_t)(second >> 32) ^ r.b ^ key.low, (uint32_t)second,
                         (uint32_t)(first >> 32) ^ r.d ^ key.high, (uint32_t)first};
#endif
    return next;
}

TETMC_HOT Random rng_draw(const RngKey *key, Halves photon, uint32_t stream, uint32_t draw) {
    Random r = {draw, stream, photon.low, photon.high};
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
    for (int round = 0; round < PHILOX_ROUNDS; round++) r = philox_round(r, key->rounds[round]);
    return r;
}

/* Uniform, and strictly between 0 and 1. */
TETMC_HOT float uniform(uint32_t word) { return mad(unsigned_to_float(word), 0x1.fffffcp-33f, 0x1p-33f); }

/* Uniform, and strictly between -1 and 1. */
TETMC_HOT float uniform_signed(uint32_t word) { return (float)(int32_t)word * 0x1.fffffcp-32f; }

TETMC_HOT float uniform_angle(uint32_t word) { return (float)(int32_t)word * (float)(TETMC_PI * 0x1p-31); }

/* An exponential variate over ln 2. The magnitude is taken because the GPU's logarithm errs either way at 1.
 */
TETMC_HOT float halvings_until_event(uint32_t word) { return fabsf(binary_log(uniform(word))); }

/* Picks i with probability (thresholds[i] - thresholds[i - 1]) / 2^32. The last threshold is 2^32 - 1. */
TETMC_FN uint32_t pick_weighted(const uint32_t *thresholds, uint32_t count, uint32_t word) {
    const uint32_t target = word - (word == UINT32_MAX);
    uint32_t low = 0, high = count - 1;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (thresholds[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

#endif
