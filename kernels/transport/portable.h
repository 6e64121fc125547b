/* The few operations that differ between C11 on a CPU and CUDA C++ on a GPU. The CPU's are free of calls and
 * branches, so that a loop over photons vectorises, and give the same bits with AVX2 and AVX-512. */
#ifndef TETMC_TRANSPORT_PORTABLE_H
#define TETMC_TRANSPORT_PORTABLE_H

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* TETMC_HOT marks what the CPU runs in vector lanes, which must be inlined whole. TETMC_RARE marks what is
 * long and seldom run, and is kept out of the walk so that it takes none of its registers. */
#ifdef __CUDACC__
#define TETMC_FN static __forceinline__ __host__ __device__
#define TETMC_HOT TETMC_FN
#define TETMC_RARE static __noinline__ __host__ __device__ __attribute__((unused))
#else
#define TETMC_FN static inline
#define TETMC_HOT static inline __attribute__((always_inline))
#define TETMC_RARE static __attribute__((noinline, unused))
#endif

/* Before a loop with a long body, which unrolling would only make longer. */
#ifdef __CUDA_ARCH__
#define TETMC_ROLLED _Pragma("unroll 1")
#else
#define TETMC_ROLLED
#endif

#define TETMC_PI 3.14159265358979323846
#define TETMC_LN2 0.69314718055994530942

typedef union {
    float real;
    uint32_t bits;
} FloatBits;

TETMC_HOT float float_from_bits(uint32_t bits) {
    FloatBits value;
    value.bits = bits;
    return value.real;
}

TETMC_HOT uint32_t float_to_bits(float real) {
    FloatBits value;
    value.real = real;
    return value.bits;
}

/* a b + c with one rounding. The compilers fuse nothing by themselves, so a replay retraces its photon. */
#if defined __x86_64__ && !defined __FMA__ && !defined __CUDACC__
/* Here fmaf would be a slow call. Rounding twice differs from it about once in 2^29 times. */
TETMC_HOT float mad(float a, float b, float c) { return (float)((double)a * b + c); }
#else
TETMC_HOT float mad(float a, float b, float c) { return fmaf(a, b, c); }
#endif

#ifdef __CUDA_ARCH__

TETMC_HOT float lesser(float a, float b) { return fminf(a, b); }
TETMC_HOT float greater(float a, float b) { return fmaxf(a, b); }
TETMC_HOT float unsigned_to_float(uint32_t word) { return (float)word; }
TETMC_HOT float reciprocal(float x) { return __fdividef(1.0f, x); }
TETMC_HOT float inverse_root(float x) { return rsqrtf(x); }
TETMC_HOT float binary_log(float x) { return __log2f(x); }
TETMC_HOT float decay(float x) { return __expf(-x); }
TETMC_HOT void sine_cosine(float radians, float *sine, float *cosine) { __sincosf(radians, sine, cosine); }
TETMC_HOT float root_of_fraction(float x) {
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(__saturatef(x)));
    return root;
}
TETMC_HOT float sine_of_cosine(float cosine) {
    float sine;
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, 1.0; sqrt.approx.ftz.f32 %0, %0;"
        : "=f"(sine)
        : "f"(-cosine), "f"(cosine));
    return sine;
}
/* The compiler would join the two tests in an instruction of its own. */
TETMC_HOT void keep_least(float *least, int32_t *its_tag, float value, int32_t tag, float guard) {
    asm("{ .reg .pred p; setp.gt.ftz.f32 p, %4, 0.0; setp.lt.and.ftz.f32 p, %2, %0, p;"
        "selp.f32 %0, %2, %0, p; selp.b32 %1, %3, %1, p; }"
        : "+f"(*least), "+r"(*its_tag)
        : "f"(value), "r"(tag), "f"(guard));
}
TETMC_FN int64_t floor_to_integer(float x) { return __float2ll_rd(x); }
TETMC_FN uint32_t count_ones(uint32_t word) { return __popc(word); }
TETMC_FN int trailing_zeros(uint32_t word) { return __ffs((int)word) - 1; }
TETMC_FN uint64_t shared_add(uint64_t *cell, uint64_t amount) {
    __builtin_assume(__isGlobal(cell));
    return atomicAdd((unsigned long long *)cell, (unsigned long long)amount);
}
TETMC_FN uint64_t shared_max(uint64_t *cell, uint64_t value) {
    return atomicMax((unsigned long long *)cell, (unsigned long long)value);
}
TETMC_FN bool shared_flag(const uint32_t *flag) { return *flag; }
TETMC_FN void shared_raise(uint32_t *flag) { *flag = 1; }

#else

TETMC_HOT float lesser(float a, float b) { return a < b ? a : b; }
TETMC_HOT float greater(float a, float b) { return a > b ? a : b; }
TETMC_HOT float reciprocal(float x) { return 1.0f / x; }
TETMC_HOT float inverse_root(float x) { return 1.0f / sqrtf(x); }

/* Drops the lowest bit, as AVX2 converts only signed integers. */
TETMC_HOT float unsigned_to_float(uint32_t word) { return 2.0f * (float)(int32_t)(word >> 1); }

/* For normal x > 0, by the series of 2 atanh((m - 1) / (m + 1)) on a mantissa m within sqrt(2) of 1. */
TETMC_HOT float binary_log(float x) {
    const int32_t exponent = (int32_t)(float_to_bits(x) - 0x3F3504F3u) >> 23;
    const float m = float_from_bits(float_to_bits(x) - ((uint32_t)exponent << 23));
    const float s = (m - 1.0f) / (m + 1.0f), s2 = s * s;
    const float series = mad(mad(mad(1.0f / 7, s2, 1.0f / 5), s2, 1.0f / 3), s2, 1.0f);
    return mad(s * series, (float)(2 / TETMC_LN2), (float)exponent);
}

/* exp(-x) for x >= 0, as a power of two times Taylor's series of the rest; 0 past the range of a float. */
TETMC_HOT float decay(float x) {
    const float bounded = lesser(x, 88.0f);
    /* Adding 2^23 rounds to a whole number and leaves it in the low bits. */
    const float shifted = mad(bounded, (float)(1 / TETMC_LN2), 0x1p23f);
    const uint32_t halvings = float_to_bits(shifted);
    const float r = mad(shifted - 0x1p23f, (float)TETMC_LN2, -bounded);
    const float tail = mad(mad(mad(1.0f / 720, r, 1.0f / 120), r, 1.0f / 24), r, 1.0f / 6);
    return mad(mad(mad(tail, r, 0.5f), r, 1.0f), r, 1.0f) * float_from_bits((127 - halvings) << 23);
}

/* For angles from -pi to pi, by Taylor's series at half the angle. */
TETMC_HOT void sine_cosine(float radians, float *sine, float *cosine) {
    const float x = 0.5f * radians, q = x * x;
    const float odd = mad(mad(mad(-1.0f / 39916800, q, 1.0f / 362880), q, -1.0f / 5040), q, 1.0f / 120);
    const float even = mad(mad(mad(1.0f / 479001600, q, -1.0f / 3628800), q, 1.0f / 40320), q, -1.0f / 720);
    const float s = x * mad(mad(odd, q, -1.0f / 6), q, 1.0f);
    const float c = mad(mad(mad(even, q, 1.0f / 24), q, -0.5f), q, 1.0f);
    *sine = 2.0f * s * c;
    *cosine = mad(-2.0f * s, s, 1.0f);
}

/* The square root of x <= 1; 0 where rounding has made x negative. */
TETMC_HOT float root_of_fraction(float x) { return sqrtf(greater(x, 0.0f)); }
TETMC_HOT float sine_of_cosine(float cosine) { return root_of_fraction(mad(-cosine, cosine, 1.0f)); }

/* Takes the value and its tag if it is less and `guard` is above 0. */
TETMC_HOT void keep_least(float *least, int32_t *its_tag, float value, int32_t tag, float guard) {
    const bool taken = (guard > 0.0f) & (value < *least);
    *least = taken ? value : *least;
    *its_tag = taken ? tag : *its_tag;
}

TETMC_FN int64_t floor_to_integer(float x) { return (int64_t)floorf(x); }
TETMC_FN uint32_t count_ones(uint32_t word) { return (uint32_t)__builtin_popcount(word); }
TETMC_FN int trailing_zeros(uint32_t word) { return __builtin_ctz(word); }

/* Adds to a cell that other threads add to, and returns what it held. */
TETMC_FN uint64_t shared_add(uint64_t *cell, uint64_t amount) {
    return __atomic_fetch_add(cell, amount, __ATOMIC_RELAXED);
}

/* Raises a cell to at least `value`, and returns what it held. */
TETMC_FN uint64_t shared_max(uint64_t *cell, uint64_t value) {
    uint64_t held = __atomic_load_n(cell, __ATOMIC_RELAXED);
    while (held < value &&
           !__atomic_compare_exchange_n(cell, &held, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return held;
}

TETMC_FN bool shared_flag(const uint32_t *flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }
TETMC_FN void shared_raise(uint32_t *flag) { __atomic_store_n(flag, 1, __ATOMIC_RELAXED); }

#endif
#endif
