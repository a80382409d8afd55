// Compiled once for each instruction set. Every filter is separable, so it runs along the rows of
// the tile and its margin, and then down the columns.

#include "api/compare/flip_tile.h"

#include <stdlib.h>
#include <sys/param.h>

// clang-format off
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable" // the state of the screen passes
#include "renderer/vector/dialect.h"
#pragma GCC diagnostic pop
#include "shaders/common.glsl"
// clang-format on

enum { SPAN = FLIP_TILE + 2 * FLIP_REACH, PADDED_SPAN = SPAN + MOST_LANES };
enum { ACHROMATIC, RED_GREEN, BLUE_WIDE, BLUE_NARROW, SMOOTH, EDGE, POINT, FILTERED_COUNT };

typedef float filtered_rows[FILTERED_COUNT][SPAN][FLIP_TILE];

KERNEL vfloat load(const float *from) {
    return bits_float(lanes_load(from));
}

KERNEL vfloat convolve(const float *centre, ptrdiff_t step, const struct flip_filter *filter,
                       int reach, bool is_odd) {
    vfloat sum = load(centre) * filter->weights[0];
#pragma GCC unroll 10
    for (int i = 1; i <= reach; i++) {
        vfloat after = load(centre + i * step), before = load(centre - i * step);
        sum += (is_odd ? after - before : after + before) * filter->weights[i];
    }
    return sum;
}

// YCxCz without its constant factors, which a linear filter does not mind. Beyond the picture, its
// last pixels repeat.
static void read_opponents(const struct flip_tile *tile, const struct texture *picture, int y,
                           float opponents[3][PADDED_SPAN]) {
    const struct flip_model *model = tile->model;
    const uint8_t *row =
        picture->rgba + 4 * (size_t)picture->width * (size_t)MIN(MAX(y, 0), picture->height - 1);
    for (int i = 0; i < PADDED_SPAN; i++) {
        const uint8_t *pixel =
            row + 4 * (size_t)MIN(MAX(tile->area.x - FLIP_REACH + i, 0), picture->width - 1);
        int behind = tile->backdrop & (255 - pixel[3]);
        for (int c = 0; c < 3; c++)
            opponents[c][i] = model->linear_of_level[pixel[c] + behind];
    }
    for (int i = 0; i < SPAN; i += LANES) {
        vvec3 rgb = make3(load(opponents[0] + i), load(opponents[1] + i), load(opponents[2] + i));
        vvec3 xyz = transform3(model->to_xyz, 0, rgb);
        lanes_store(opponents[0] + i, float_bits(xyz.y));
        lanes_store(opponents[1] + i, float_bits(xyz.x - xyz.y));
        lanes_store(opponents[2] + i, float_bits(xyz.y - xyz.z));
    }
}

static void filter_rows(const struct flip_tile *tile, const struct texture *picture,
                        filtered_rows rows) {
    const struct flip_model *m = tile->model;
    for (int y = 0; y < tile->area.height + 2 * FLIP_REACH; y++) {
        float opponents[3][PADDED_SPAN];
        read_opponents(tile, picture, tile->area.y - FLIP_REACH + y, opponents);
        for (int x = 0; x < tile->area.width; x += LANES) {
            const float *light = opponents[0] + FLIP_REACH + x,
                        *red = opponents[1] + FLIP_REACH + x, *blue = opponents[2] + FLIP_REACH + x;
            vfloat filtered[FILTERED_COUNT] = {
                [ACHROMATIC] = convolve(light, 1, &m->achromatic, FLIP_SHARP_REACH, false),
                [RED_GREEN] = convolve(red, 1, &m->red_green, FLIP_SHARP_REACH, false),
                [BLUE_WIDE] = convolve(blue, 1, &m->blue_yellow[0], FLIP_REACH, false),
                [BLUE_NARROW] = convolve(blue, 1, &m->blue_yellow[1], FLIP_REACH, false),
                [SMOOTH] = convolve(light, 1, &m->smooth, FLIP_FEATURE_REACH, false),
                [EDGE] = convolve(light, 1, &m->edge, FLIP_FEATURE_REACH, true),
                [POINT] = convolve(light, 1, &m->point, FLIP_FEATURE_REACH, false)};
            for (int i = 0; i < FILTERED_COUNT; i++)
                lanes_store(&rows[i][y][x], float_bits(filtered[i]));
        }
    }
}

KERNEL vfloat lab_curve(vfloat t) {
    const float knee = 6.0F / 29;
    return pick(t > knee * knee * knee, power(t, 1.0F / 3),
                t * (1 / (3 * knee * knee)) + 4.0F / 29);
}

// L*a*b*, with less chroma where it is dark (the Hunt effect).
KERNEL vvec3 perceived_color(const struct flip_model *model, vvec3 rgb) {
    vvec3 xyz = transform3(model->to_xyz, 0, rgb);
    vfloat x = lab_curve(xyz.x), y = lab_curve(xyz.y), z = lab_curve(xyz.z);
    vfloat lightness = 116.0F * y - 16.0F;
    return make3(lightness, 5.0F * (x - y) * lightness, 2.0F * (y - z) * lightness);
}

KERNEL vfloat length2(vfloat x, vfloat y) {
    return sqrt(x * x + y * y);
}

// HyAB, compressed.
KERNEL vfloat color_distance(vvec3 a, vvec3 b) {
    vfloat distance = abs(a.x - b.x) + length2(a.y - b.y, a.z - b.z);
    return pick(distance > 0.0F, power(distance, 0.7F), 0.0F);
}

#ifndef __AVX2__
float flip_largest_distance(const struct flip_model *model) {
    return color_distance(perceived_color(model, make3(0.0F, 1.0F, 0.0F)),
                          perceived_color(model, make3(0.0F, 0.0F, 1.0F)))[0];
}
#endif

struct percept {
    vvec3 color;
    vfloat edge, point;
};

KERNEL struct percept perceive(const struct flip_model *m, filtered_rows rows, int x, int y) {
#define DOWN(plane, filter, reach, is_odd)                                                         \
    convolve(&rows[plane][y + FLIP_REACH][x], FLIP_TILE, &m->filter, reach, is_odd)
    vfloat light = DOWN(ACHROMATIC, achromatic, FLIP_SHARP_REACH, false),
           red = DOWN(RED_GREEN, red_green, FLIP_SHARP_REACH, false),
           blue = DOWN(BLUE_WIDE, blue_yellow[0], FLIP_REACH, false) +
                  DOWN(BLUE_NARROW, blue_yellow[1], FLIP_REACH, false);
    vvec3 xyz = make3(light + red, light, light - blue);
    return (struct percept){perceived_color(m, saturate3(transform3(m->to_rgb, 0, xyz))),
                            length2(DOWN(EDGE, smooth, FLIP_FEATURE_REACH, false),
                                    DOWN(SMOOTH, edge, FLIP_FEATURE_REACH, true)),
                            length2(DOWN(POINT, smooth, FLIP_FEATURE_REACH, false),
                                    DOWN(SMOOTH, point, FLIP_FEATURE_REACH, false))};
}

// For a base above 0, where power() takes one exponent for all lanes.
KERNEL vfloat raise_to(vfloat base, vfloat exponent) {
    vfloat y = logarithm2(base) * exponent;
    vint whole = to_int(y + 128.5F) - 128;
    vfloat f = (y - to_float(whole)) * (float)M_LN2;
    vfloat series = 1.0F + f * (1.0F + f * (0.5F + f * (1.0F / 6 + f * (1.0F / 24))));
    return series * bits_float((vuint)(whole + 127) << 23);
}

KERNEL vfloat error_between(const struct flip_model *model, struct percept a, struct percept b) {
    // The first 40% of the distances take 95% of the range.
    const float knee = 0.4F, at_knee = 0.95F;
    vfloat share = color_distance(a.color, b.color) / model->largest_distance;
    vfloat color = pick(share < knee, share * (at_knee / knee),
                        at_knee + (share - knee) * ((1 - at_knee) / (1 - knee)));
    vfloat feature = sqrt(max(abs(a.edge - b.edge), abs(a.point - b.point)) * (float)M_SQRT1_2);
    return pick(color > 0.0F, raise_to(max(color, 1e-20F), 1.0F - feature), 0.0F);
}

bool FOR_THIS_SET(flip_tile)(const struct flip_tile *tile) {
    filtered_rows *rows = aligned_alloc(64, 2 * sizeof *rows);
    if (!rows)
        return false;
    for (int i = 0; i < 2; i++)
        filter_rows(tile, tile->pictures[i], rows[i]);
    const struct flip_model *model = tile->model;
    struct rect area = tile->area;
    for (int y = 0; y < area.height; y++) {
        float found[FLIP_TILE];
        for (int x = 0; x < area.width; x += LANES)
            lanes_store(found + x, float_bits(error_between(model, perceive(model, rows[0], x, y),
                                                            perceive(model, rows[1], x, y))));
        float *errors = tile->errors + (ptrdiff_t)(area.y + y) * tile->pictures[0]->width + area.x;
        for (int x = 0; x < area.width; x++)
            errors[x] = MAX(errors[x], found[x]);
    }
    free(rows);
    return true;
}
