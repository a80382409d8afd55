// Runs the kernels of shaders/ over rows of pixels.
#pragma once

#include "renderer/vector/dialect.h"
#include "renderer/vector/vector.h"

// clang-format off
#include "shaders/common.glsl"
#include "shaders/gbuffer.glsl"
#include "shaders/linear_depth.glsl"
#include "shaders/tone.glsl"
#include "shaders/environment.glsl"
#include "shaders/prefilter.glsl"
#include "shaders/lighting.glsl"
#include "shaders/blur.glsl"
#include "shaders/ssao.glsl"
#include "shaders/shadow.glsl"
#include "shaders/shade.glsl"
#include "shaders/fxaa.glsl"
#include "shaders/sensors.glsl"
#include "shaders/bent.glsl"
// clang-format on

struct special_pixels {
    int32_t x[LANES], y[LANES];
    int count;
};

typedef vint special_kernel(vint x, vint y);

static void run_special(struct special_pixels *pixels, special_kernel *kernel, int32_t *out) {
    vmask filled = lane_numbers() < pixels->count;
    vint values = kernel(lanes_load(pixels->x) & filled, lanes_load(pixels->y) & filled);
    for (int i = 0; i < pixels->count; i++)
        out[(ptrdiff_t)pixels->y[i] * plane_stride + pixels->x[i]] = values[i];
    pixels->count = 0;
}

KERNEL void note_special(struct special_pixels *pixels, Pixel at, vmask special,
                         special_kernel *kernel, int32_t *out) {
    for (unsigned lanes = lanes_set(special & (pixel_x(at) < u.width)); lanes; lanes &= lanes - 1) {
        pixels->x[pixels->count] = at.x + __builtin_ctz(lanes);
        pixels->y[pixels->count] = at.y;
        if (++pixels->count == LANES)
            run_special(pixels, kernel, out);
    }
}

#define EACH_PIXEL(at)                                                                             \
    for (Pixel at = {0, first_row}; (at).y < end_row; (at).y++)                                    \
        for ((at).x = 0; (at).x < u.width; (at).x += LANES)

#define STORE(out, at, value)                                                                      \
    lanes_store((out) + (ptrdiff_t)(at).y * plane_stride + (at).x, (vint)(value))

#define DENSE(kernel, plane)                                                                       \
    static void kernel##_loop(int first_row, int end_row) {                                        \
        EACH_PIXEL (at)                                                                            \
            STORE(planes[plane], at, kernel(at));                                                  \
    }

#define PAIR(kernel, plane)                                                                        \
    static void kernel##_loop(int first_row, int end_row) {                                        \
        EACH_PIXEL (at) {                                                                          \
            Pair pair = kernel(at);                                                                \
            STORE(planes[plane], at, pair.first);                                                  \
            STORE(planes[(plane) + 1], at, pair.second);                                           \
        }                                                                                          \
    }

#define TRIPLE(kernel, plane)                                                                      \
    static void kernel##_loop(int first_row, int end_row) {                                        \
        EACH_PIXEL (at) {                                                                          \
            vvec3 triple = kernel(at);                                                             \
            STORE(planes[plane], at, triple.x);                                                    \
            STORE(planes[(plane) + 1], at, triple.y);                                              \
            STORE(planes[(plane) + 2], at, triple.z);                                              \
        }                                                                                          \
    }

#define SPARSE(kernel, plane)                                                                      \
    static vint kernel##_special_bits(vint x, vint y) {                                            \
        return (vint)kernel##_special(x, y);                                                       \
    }                                                                                              \
    static void kernel##_loop(int first_row, int end_row) {                                        \
        struct special_pixels pixels = {0};                                                        \
        EACH_PIXEL (at) {                                                                          \
            vmask special = kernel##_is_special(at);                                               \
            STORE(planes[plane], at, kernel(at));                                                  \
            note_special(&pixels, at, special, kernel##_special_bits, planes[plane]);              \
        }                                                                                          \
        if (pixels.count > 0)                                                                      \
            run_special(&pixels, kernel##_special_bits, planes[plane]);                            \
    }

#define DEFINE_LOOP(kernel, plane, kind) kind(kernel, PLANE_##plane)
SCREEN_PASSES(DEFINE_LOOP)

// Whether a pixel's light depends on nothing but its normal, its colour and its AO.
static bool is_lit_alike_everywhere(void) {
    bool is_alike = u.model == MODEL_DRAKE_PHONG && u.has_one_finish && !u.has_emission &&
                    !u.has_shading_normal;
    for (int row = 0; row < u.light_count * LIGHT_FLOATS; row += LIGHT_FLOATS)
        is_alike &= table[row + LIGHT_IS_LOCAL] == 0 && table[row + LIGHT_SHADOW] == NO_SHADOW;
    return is_alike;
}

KERNEL vmask differs_from_left(Pixel at) {
    Pixel left = {at.x - LANES, at.y};
    vmask differs = ((load_float(depth, at) < NOTHING) ^ (load_float(depth, left) < NOTHING)) |
                    (load_int(normal, at) != load_int(normal, left)) |
                    (load_int(base_color, at) != load_int(base_color, left));
    return u.has_ao ? differs | (load_int(ao, at) != load_int(ao, left)) : differs;
}

// The common looks get loops of their own: X(name, model, mix mode, whether it has ambient light).
// Storing the values that the uniforms have already lets the compiler drop every other case.
#define COMMON_LOOKS(X)                                                                            \
    X(pbr, MODEL_PBR, MIX_PHYSICAL, 1)                                                             \
    X(phong, MODEL_DRAKE_PHONG, MIX_MULTIPLY, 0)                                                   \
    X(drake_pbr, MODEL_DRAKE_PBR, MIX_MULTIPLY, 0)

#define DEFINE_LOOK(name, its_model, its_mix_mode, its_ambient)                                    \
    static void shade_##name##_loop(int first_row, int end_row) {                                  \
        u.model = (its_model), u.mix_mode = (its_mix_mode), u.has_ambient = (its_ambient);         \
        u.background_kind = BACKGROUND_COLOR, u.ambient_lookup = ALONG_NORMAL, u.has_ground = 0;   \
        bool repeats = is_lit_alike_everywhere(); /* along floors and walls */                     \
        vint pixels = {0};                                                                         \
        EACH_PIXEL (at) {                                                                          \
            if (!repeats || at.x == 0 || any_lane(differs_from_left(at)))                          \
                pixels = shade(at);                                                                \
            STORE(planes[PLANE_shaded], at, pixels);                                               \
        }                                                                                          \
    }
COMMON_LOOKS(DEFINE_LOOK)

typedef void pass_loop(int first_row, int end_row);

static pass_loop *loop_of(enum screen_pass pass) {
#define LOOP_ROW(kernel, plane, kind) kernel##_loop,
    static pass_loop *const loops[] = {SCREEN_PASSES(LOOP_ROW)};
#define TRY_LOOK(name, its_model, its_mix_mode, its_ambient)                                       \
    if (u.model == (its_model) && u.mix_mode == (its_mix_mode) && u.has_ambient == (its_ambient))  \
        return shade_##name##_loop;
    if (pass == PASS_shade && u.background_kind == BACKGROUND_COLOR &&
        u.ambient_lookup == ALONG_NORMAL && !u.has_ground) {
        COMMON_LOOKS(TRY_LOOK)
    }
    return loops[pass];
}

static void run_screen_pass(enum screen_pass pass, const struct screen_rows *rows) {
    u = *rows->uniforms;
    table = rows->table;
    plane_stride = rows->stride;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        planes[plane] = rows->planes[plane];
    for (int sheet = 0; sheet < SHEET_COUNT; sheet++)
        sheets[sheet] = rows->sheets[sheet];
    loop_of(pass)(rows->first_row, rows->end_row);
}
