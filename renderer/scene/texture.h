// Decoded images for materials.
#pragma once

#include "renderer/base/cache.h"
#include "renderer/gl/device_copy.h"

#include <stdbool.h>

struct texture {
    struct resource resource;
    int width, height;
    bool has_alpha;               // some texel is not opaque
    struct device_copy copies[2]; // read as stored, and read as sRGB
    uint8_t rgba[];               // the top row first
};

// NULL when out of memory.
struct texture *texture_allocate(int width, int height);
// Call once the texels are filled in.
void texture_finish(struct texture *texture);

// Writes the next mipmap of sRGB texels, whose sides are halved and rounded down to at least 1.
void texels_halve_srgb(const uint8_t *rgba, int width, int height, uint8_t *halved);
