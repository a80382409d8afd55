// SIMD vectors. The files of this folder are compiled once for each instruction set, and every
// operation here gives the same bits in each.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

// FOR_THIS_SET names what a file exports after the instruction set that it is being compiled for.
#if defined __AVX512F__
#define LANES 16
#define X86(operation) _mm512_##operation
#define FOR_THIS_SET(name) name##_avx512
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#elif defined __AVX2__
#define LANES 8
#define X86(operation) _mm256_##operation
#define FOR_THIS_SET(name) name##_avx2
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
#else
#define LANES 4
#define X86(operation) _mm_##operation
#define FOR_THIS_SET(name) name##_portable
#define LANE_NUMBERS 0, 1, 2, 3
#endif

#define KERNEL static inline __attribute__((always_inline, unused))

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));
typedef vint vmask;

// These take a scalar or a vector.
#define splat(x) ((x) - (vfloat){0})
#define splat_int(x) ((x) | (vint){0})

#define to_float(x) __builtin_convertvector(x, vfloat)
#define to_int(x) __builtin_convertvector(x, vint)
#define float_bits(x) ((vint)(x))
#define bits_float(x) ((vfloat)(x))

#define negate(mask) (~(mask))
#define both(a, b) ((a) & (b))
#define either(a, b) ((a) | (b))
#define pick_int(mask, yes, no) lanes_pick(mask, splat_int(yes), splat_int(no))
#define pick(mask, yes, no) ((vfloat)lanes_pick(mask, (vint)splat(yes), (vint)splat(no)))
#define any_lane(mask) (lanes_set(mask) != 0)

KERNEL vint lanes_pick(vmask mask, vint yes, vint no) {
#if LANES == 8
    return (vint)_mm256_blendv_ps((vfloat)no, (vfloat)yes, (vfloat)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

KERNEL vint lane_numbers(void) {
    return (vint){LANE_NUMBERS};
}

#ifdef __SSE2__
// One bit for each lane.
KERNEL unsigned lanes_set(vmask mask) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#else
    return (unsigned)X86(movemask_ps)((vfloat)mask);
#endif
}

// As on x86, a NaN in `a` gives `b`.
KERNEL vfloat lanes_min(vfloat a, vfloat b) {
    return X86(min_ps)(a, b);
}

KERNEL vfloat lanes_max(vfloat a, vfloat b) {
    return X86(max_ps)(a, b);
}

KERNEL vfloat lanes_sqrt(vfloat a) {
    return X86(sqrt_ps)(a);
}
#else
KERNEL unsigned lanes_set(vmask mask) {
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

KERNEL vfloat lanes_min(vfloat a, vfloat b) {
    return pick(a < b, a, b);
}

KERNEL vfloat lanes_max(vfloat a, vfloat b) {
    return pick(a > b, a, b);
}

KERNEL vfloat lanes_sqrt(vfloat a) {
    for (int i = 0; i < LANES; i++)
        a[i] = __builtin_sqrtf(a[i]);
    return a;
}
#endif

KERNEL vfloat lanes_abs(vfloat a) {
    return (vfloat)((vint)a & INT32_MAX);
}

KERNEL vint lanes_clamp(vint a, int32_t low, int32_t high) {
    return pick_int(a < low, low, pick_int(a > high, high, a));
}

typedef vint unaligned_vint __attribute__((aligned(4), may_alias));

KERNEL vint lanes_load(const void *from) {
    return *(const unaligned_vint *)from;
}

KERNEL void lanes_store(void *to, vint value) {
    *(unaligned_vint *)to = value;
}

// Four floats, repeated across the lanes.
KERNEL vfloat lanes_load_four(const float *from) {
#if LANES == 16
    return _mm512_broadcast_f32x4(_mm_loadu_ps(from));
#elif LANES == 8
    return _mm256_broadcast_ps((const __m128 *)from);
#else
    return (vfloat)lanes_load(from);
#endif
}

// Separate loads beat the gather instruction on AMD, and on Intel since its Downfall microcode.
KERNEL vint lanes_gather_at(const void *words, const vint *index) {
    typedef float __attribute__((may_alias)) word;
    const word *w = words;
    // Not _mm256_broadcast_ss, which gcc takes to write memory, forgetting every uniform.
    // Volatile, or the compiler extracts each lane from a register, which is slower.
    const volatile uint32_t *at = (const volatile uint32_t *)index;
#define TWO_LANES(i) _mm256_blend_ps(_mm256_set1_ps(w[at[i]]), _mm256_set1_ps(w[at[(i) + 1]]), 0xaa)
#define FOUR_LANES(i) _mm256_blend_ps(TWO_LANES(i), TWO_LANES((i) + 2), 0xcc)
#define EIGHT_LANES(i) _mm256_blend_ps(FOUR_LANES(i), FOUR_LANES((i) + 4), 0xf0)
#if LANES == 16
    return (vint)_mm512_insertf32x8(_mm512_castps256_ps512(EIGHT_LANES(0)), EIGHT_LANES(8), 1);
#elif LANES == 8
    return (vint)EIGHT_LANES(0);
#else
    return (vint)(vfloat){w[at[0]], w[at[1]], w[at[2]], w[at[3]]};
#endif
}

KERNEL vint lanes_gather(const void *words, vint index) {
    volatile vint stored = index;
    return lanes_gather_at(words, (const vint *)&stored);
}

// Each lane's word of 64, by the low six bits of its index.
KERNEL vint lanes_look_up(const int32_t *words, vint index) {
#if LANES == 16
    __m512i halves[2];
    for (int i = 0; i < 2; i++, words += 32)
        halves[i] = _mm512_permutex2var_epi32((__m512i)lanes_load(words), (__m512i)index,
                                              (__m512i)lanes_load(words + LANES));
    return pick_int((index & 32) != 0, (vint)halves[1], (vint)halves[0]);
#else
    return lanes_gather(words, index & 63);
#endif
}

// Appends the lanes of a mask to a list that has room for all lanes, and returns its new end.
KERNEL int32_t *lanes_append(int32_t *end, vmask mask, vint values) {
    unsigned set = lanes_set(mask);
#if LANES == 16
    lanes_store(end, (vint)_mm512_maskz_compress_epi32((__mmask16)set, (__m512i)values));
    return end + __builtin_popcount(set);
#else
    for (int i = 0; i < LANES; i++) {
        *end = values[i];
        end += set >> i & 1;
    }
    return end;
#endif
}

#undef abs
#define min(a, b) lanes_min(splat(a), splat(b))
#define max(a, b) lanes_max(splat(a), splat(b))
#define abs(a) lanes_abs(a)
#define sqrt(a) lanes_sqrt(a)
#define clamp(a, low, high) lanes_clamp(a, low, high)
