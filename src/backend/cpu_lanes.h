/* Operations on all lanes of a packet, for which compilers make slow code of the plain loop. Each has
 * that loop for any processor, and the same in x86 vectors. */
#ifndef TETMC_BACKEND_CPU_LANES_H
#define TETMC_BACKEND_CPU_LANES_H

#include "backend/cpu_round.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined __AVX512F__
typedef __m512i Words;
typedef __m512 Floats;
#define VECTOR(operation) _mm512_##operation
#define MERGE_HALVES(even, odd) _mm512_mask_blend_epi32(0xAAAA, even, odd)
#define LANES_ABOVE(words, bound) _mm512_cmpgt_epi32_mask(words, _mm512_set1_epi32(bound))
#elif defined __AVX2__
typedef __m256i Words;
typedef __m256 Floats;
#define VECTOR(operation) _mm256_##operation
#define MERGE_HALVES(even, odd) _mm256_blend_epi32(even, odd, 0xAA)
#define LANES_ABOVE(words, bound)                                                                            \
    _mm256_movemask_ps((Floats)_mm256_cmpgt_epi32(words, _mm256_set1_epi32(bound)))
#endif

#ifdef VECTOR
enum { VECTOR_LANES = sizeof(Words) / sizeof(uint32_t) };
#endif

/* Bit i is set where lane i's value is greater than `bound`. */
TETMC_HOT uint32_t lanes_above(const int32_t *values, int32_t bound) {
    uint32_t mask = 0;
#ifdef VECTOR
    for (int lane = 0; lane < CPU_LANES; lane += VECTOR_LANES)
        mask |= (uint32_t)LANES_ABOVE(*(const Words *)(values + lane), bound) << lane;
#else
    for (int lane = 0; lane < CPU_LANES; lane++) mask |= (uint32_t)(values[lane] > bound) << lane;
#endif
    return mask;
}

/* Lane i has a row of 16 bytes at `table` + `stride` `rows[i]`. Writes their four columns, one after another.
 */
TETMC_HOT void lanes_transpose(const void *table, size_t stride, const int32_t *rows, void *columns) {
    float(*column)[CPU_LANES] = columns;
#define ROW(lane) ((const float *)((const char *)table + stride * (uint32_t)rows[lane]))
#ifdef VECTOR
    for (int lane = 0; lane < CPU_LANES; lane += VECTOR_LANES) {
        Floats r[4];
        for (int k = 0; k < 4; k++) {
            const __m256 low = _mm256_loadu2_m128(ROW(lane + k + 4), ROW(lane + k));
#ifdef __AVX512F__
            r[k] = _mm512_insertf32x4(_mm512_castps256_ps512(low), _mm_load_ps(ROW(lane + k + 8)), 2);
            r[k] = _mm512_insertf32x4(r[k], _mm_load_ps(ROW(lane + k + 12)), 3);
#else
            r[k] = low;
#endif
        }
        const Floats ab01 = VECTOR(unpacklo_ps)(r[0], r[1]), cd01 = VECTOR(unpackhi_ps)(r[0], r[1]);
        const Floats ab23 = VECTOR(unpacklo_ps)(r[2], r[3]), cd23 = VECTOR(unpackhi_ps)(r[2], r[3]);
        VECTOR(store_ps)(column[0] + lane, VECTOR(shuffle_ps)(ab01, ab23, 0x44));
        VECTOR(store_ps)(column[1] + lane, VECTOR(shuffle_ps)(ab01, ab23, 0xEE));
        VECTOR(store_ps)(column[2] + lane, VECTOR(shuffle_ps)(cd01, cd23, 0x44));
        VECTOR(store_ps)(column[3] + lane, VECTOR(shuffle_ps)(cd01, cd23, 0xEE));
    }
#else
    for (int lane = 0; lane < CPU_LANES; lane++)
        for (int k = 0; k < 4; k++) memcpy(&column[k][lane], ROW(lane) + k, sizeof(float));
#endif
#undef ROW
}

/* Likewise for rows of two floats, by single loads, since the gather instruction is slow on many processors.
 */
TETMC_HOT void lanes_gather_pairs(const void *table, const int32_t *rows, float *firsts, float *seconds) {
#define ROW(lane) ((const float *)table + 2 * (size_t)(uint32_t)rows[lane])
#ifdef VECTOR
    for (int lane = 0; lane < CPU_LANES; lane += 8) {
        __m128 two[4];
        for (int k = 0; k < 4; k++)
            two[k] =
                _mm_loadh_pi((__m128)_mm_loadu_si64(ROW(lane + 2 * k)), (const __m64 *)ROW(lane + 2 * k + 1));
        const __m256 a = _mm256_set_m128(two[2], two[0]), b = _mm256_set_m128(two[3], two[1]);
        _mm256_store_ps(firsts + lane, _mm256_shuffle_ps(a, b, 0x88));
        _mm256_store_ps(seconds + lane, _mm256_shuffle_ps(a, b, 0xDD));
    }
#else
    for (int lane = 0; lane < CPU_LANES; lane++) {
        memcpy(&firsts[lane], ROW(lane), sizeof(float));
        memcpy(&seconds[lane], ROW(lane) + 1, sizeof(float));
    }
#endif
#undef ROW
}

/* rng_draw for each lane. In vectors, the even lanes and the odd ones each run in the low halves of
 * 64-bit elements, which is where the widening multiply reads them. */
TETMC_HOT void lanes_draw(const RngKey *keys, const uint32_t *number_low, const uint32_t *number_high,
                          const uint32_t *stream, const uint32_t *draw, uint32_t words[4][CPU_LANES]) {
#ifdef VECTOR
    const Words first_factor = VECTOR(set1_epi32)((int)PHILOX_FIRST_FACTOR);
    const Words second_factor = VECTOR(set1_epi32)((int)PHILOX_SECOND_FACTOR);
    for (int lane = 0; lane < CPU_LANES; lane += VECTOR_LANES) {
        Words r[2][4] = {{*(const Words *)(draw + lane), *(const Words *)(stream + lane),
                          *(const Words *)(number_low + lane), *(const Words *)(number_high + lane)}};
        for (int k = 0; k < 4; k++) r[1][k] = VECTOR(srli_epi64)(r[0][k], 32);
#pragma GCC unroll 10
        for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
            const Halves key = keys->rounds[round];
            for (int odd = 0; odd < 2; odd++) {
                const Words first = VECTOR(mul_epu32)(r[odd][0], first_factor);
                const Words second = VECTOR(mul_epu32)(r[odd][2], second_factor);
                r[odd][0] = VECTOR(srli_epi64)(second, 32) ^ r[odd][1] ^ VECTOR(set1_epi32)((int)key.low);
                r[odd][1] = second;
                r[odd][2] = VECTOR(srli_epi64)(first, 32) ^ r[odd][3] ^ VECTOR(set1_epi32)((int)key.high);
                r[odd][3] = first;
            }
        }
        for (int k = 0; k < 4; k++)
            *(Words *)(words[k] + lane) = MERGE_HALVES(r[0][k], VECTOR(slli_epi64)(r[1][k], 32));
    }
#else
    for (int lane = 0; lane < CPU_LANES; lane++) {
        const Random r =
            rng_draw(keys, (Halves){number_low[lane], number_high[lane]}, stream[lane], draw[lane]);
        words[0][lane] = r.a, words[1][lane] = r.b, words[2][lane] = r.c, words[3][lane] = r.d;
    }
#endif
}

#endif
