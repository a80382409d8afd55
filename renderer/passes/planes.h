// The planes and screen passes, as C sees them.
#pragma once

#include "shaders/interface.glsl"

#include <stdbool.h>
#include <stddef.h>

#define PLANE_ENUM(name, unit, type) PLANE_##name = (unit),
enum plane {
    PLANES(PLANE_ENUM) PLANE_FIRST_SHADOW = FIRST_SHADOW_UNIT,
    PLANE_COUNT = FIRST_SHADOW_UNIT + MOST_SHADOWS
};

#define SHEET_ENUM(name, index) SHEET_##name = (index),
enum { SHEETS(SHEET_ENUM) };

static inline bool plane_is_float(enum plane plane) {
#define PLANE_IS_FLOAT(name, unit, type) _Generic((type)0, float : true, int : false),
    static const bool is_float[] = {PLANES(PLANE_IS_FLOAT)};
    return plane >= PLANE_FIRST_SHADOW || is_float[plane];
}

// X(kernel, plane written, kind). A DENSE pass gives each pixel kernel(at). A SPARSE one does too,
// except that the few pixels where kernel_is_special(at) get kernel_special(x, y); vector code
// packs those into full vectors.
// A PAIR pass writes the next plane too, and a TRIPLE the next two.
#define SCREEN_PASSES(X)                                                                           \
    X(linear_depth, depth, DENSE)                                                                  \
    X(surface_joins, joins, DENSE)                                                                 \
    X(ssao, noisy, DENSE)                                                                          \
    X(shadow, noisy, DENSE)                                                                        \
    X(blur_rows, noisy_rows, DENSE)                                                                \
    X(ssao_resolve, ao, SPARSE)                                                                    \
    X(shadow_resolve, shadow, SPARSE)                                                              \
    X(shade, shaded, DENSE)                                                                        \
    X(shade_under, under_color, PAIR)                                                              \
    X(shade_layer, next_layer_color, PAIR)                                                         \
    X(composite, shaded, DENSE)                                                                    \
    X(environment_unfold, radiance, DENSE)                                                         \
    X(environment_halve, radiance, DENSE)                                                          \
    X(environment_blur, radiance, DENSE)                                                           \
    X(fxaa, smoothed, SPARSE)                                                                      \
    X(sensor_depth, sensor_depth, DENSE)                                                           \
    X(sensor_label, sensor_label, DENSE)                                                           \
    X(world_normal, channel_x, TRIPLE)                                                             \
    X(camera_normal, channel_x, TRIPLE)                                                            \
    X(mean_to_noisy, noisy, DENSE)                                                                 \
    X(noisy_to_mean, mean, DENSE)                                                                  \
    X(raytraced_resolve, ao, DENSE)                                                                \
    X(ssao_bent, mean_x, TRIPLE)                                                                   \
    X(bent_normal, bent_normal, DENSE)                                                             \
    X(world_bent_normal, channel_x, TRIPLE)                                                        \
    X(diffuse_alone, channel_x, TRIPLE)                                                            \
    X(ambient_alone, channel_x, TRIPLE)                                                            \
    X(shadow_alone, channel_x, TRIPLE)

#define SCREEN_PASS_ENUM(kernel, plane, kind) PASS_##kernel,
enum screen_pass { SCREEN_PASSES(SCREEN_PASS_ENUM) SCREEN_PASS_COUNT };

// What a pass reads as `table`.
struct table {
    const float *values;
    size_t count;
};

#define NO_TABLE ((struct table){0})
