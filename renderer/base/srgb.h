// sRGB for plain C. Kernels have their own, in shaders/tone.glsl.
#pragma once

#include <math.h>
#include <stdint.h>

enum { SRGB_ROOT_STEPS = 4096 };

struct srgb_tables {
    float linear_of_level[256];
    uint8_t level_of_root[SRGB_ROOT_STEPS + 1]; // by the square root of linear light
};

double srgb_to_linear(double encoded);
const struct srgb_tables *srgb_tables(void);

// An index of level_of_root.
static inline int srgb_step_of(float linear) {
    float above_zero = linear > 0 ? linear : 0;
    return (int)(sqrtf(above_zero < 1 ? above_zero : 1) * SRGB_ROOT_STEPS + 0.5F);
}

static inline uint8_t srgb_level_of(const struct srgb_tables *tables, float linear) {
    return tables->level_of_root[srgb_step_of(linear)];
}
