// A picture of 32-bit words that kernels read at any place: an environment or a shadow map.
#pragma once

#include "renderer/base/cache.h"
#include "renderer/gl/device_copy.h"

struct sheet {
    struct resource resource;
    int width, height;
    struct device_copy copy;
    int32_t words[];
};

// NULL when out of memory.
struct sheet *sheet_allocate(int width, int height);
// Copies a square from a plane.
void sheet_paste(struct sheet *sheet, int left, int top, const void *plane, int stride, int side);
