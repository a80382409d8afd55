// The C half of the kernel dialect, which shaders/dialect.glsl describes.
#pragma once

#include "renderer/vector/lanes.h"
#include "renderer/vector/vector.h"

// The pass that this thread is running, under the names that shaders know.
static _Thread_local struct Uniforms u;
static _Thread_local const float *table;
static _Thread_local int32_t *planes[PLANE_COUNT];
static _Thread_local int plane_stride;
static _Thread_local struct sheet_words sheets[SHEET_COUNT];

#define STRUCT(name)                                                                               \
    typedef struct name name;                                                                      \
    struct name

STRUCT(vvec3) {
    vfloat x, y, z;
};

// LANES pixels of one row, from a column that is a multiple of LANES. Lanes past the end of the row
// read padding, and their results are never used.
STRUCT(Pixel) {
    int x, y;
};

#define make3(x, y, z) ((vvec3){splat(x), splat(y), splat(z)})
#define uniform_int(x) ((int)(x))
#define wrapping_add(a, b) ((vint)((vuint)(a) + (uint32_t)(b)))
#define wrapping_multiply(a, b) ((vint)((vuint)(a) * (uint32_t)(b)))

#define pixel_x(at) ((at).x + lane_numbers())
#define pixel_y(at) splat_int((at).y)

KERNEL const int32_t *plane_row(enum plane plane, int y) {
    return planes[plane] + (ptrdiff_t)y * plane_stride;
}

KERNEL vint load_near(enum plane plane, Pixel at, int dx, int dy) {
    int x = at.x + dx, y = at.y + dy;
    if ((dy < 0 && y < 0) || (dy > 0 && y >= u.height))
        y = dy < 0 ? 0 : u.height - 1;
    if ((dx < 0 && x < 0) || (dx > 0 && x + LANES > u.width))
        return lanes_gather(plane_row(plane, y), clamp(x + lane_numbers(), 0, u.width - 1));
    return lanes_load(plane_row(plane, y) + x);
}

#define near_int(plane, at, dx, dy) load_near(PLANE_##plane, at, dx, dy)
#define near_float(plane, at, dx, dy) bits_float(load_near(PLANE_##plane, at, dx, dy))
#define load_int(plane, at) load_near(PLANE_##plane, at, 0, 0)
#define load_float(plane, at) bits_float(load_near(PLANE_##plane, at, 0, 0))
#define Texel vint
#define texel_at(x, y) ((y)*plane_stride + (x))
#define texel_float(plane, texel) bits_float(lanes_gather_at(planes[PLANE_##plane], &(texel)))
#define fetch_int(plane, x, y) lanes_gather(planes[PLANE_##plane], texel_at(x, y))
#define fetch_float(plane, x, y) bits_float(fetch_int(plane, x, y))
#define load_shadow(index, at) bits_float(load_near(PLANE_FIRST_SHADOW + (index), at, 0, 0))
#define sheet_texel_at(sheet, x, y) ((y)*sheets[SHEET_##sheet].width + (x))
#define sheet_texel(sheet, texel) lanes_gather_at(sheets[SHEET_##sheet].words, &(texel))
#define fetch_sheet(sheet, x, y)                                                                   \
    lanes_gather(sheets[SHEET_##sheet].words, sheet_texel_at(sheet, x, y))

// Placing, fetching and testing one sample is too long a chain for a CPU to overlap with the next.
#define BATCH 16

// Special pixels come from any column, so their table has four equal columns.
#define table_by_column(index, x) ((void)(x), lanes_load_four(table + (index)))
