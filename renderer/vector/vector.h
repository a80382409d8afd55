// What the vector code offers, once for each instruction set.
#pragma once

#include "renderer/passes/planes.h"

#include <stdint.h>

enum { MOST_LANES = 16, MOST_TESTED_TRIANGLES = 4096 };

struct sheet_words {
    const int32_t *words;
    int width;
};

struct screen_rows {
    const struct Uniforms *uniforms;
    const float *table;
    void *const *planes;
    struct sheet_words sheets[SHEET_COUNT];
    int stride; // in pixels, a multiple of MOST_LANES
    int first_row, end_row;
};

// From model space to pixel coordinates.
struct projection {
    float x[4], y[4], w[4];
    float near_w;    // vertices before this are behind the near plane
    float trusted_w; // vertices before this may land elsewhere in GL, through rounding
};

// The first and last pixel centres.
struct pixel_range {
    float left, top, right, bottom;
};

// Vertices in pixel coordinates. A cell says between which columns and rows of centres one lies.
struct projected {
    float *x, *y;
    uint32_t *cells;
};

struct triangle_test {
    struct projected vertices;
    struct pixel_range range;
    float visible_winding; // the sign of a visible triangle's area, or 0 for either
};

struct kept_triangles {
    int count;
    float pixels; // in all their boxes
};

struct vector_code {
    const char *name;
    void (*run_screen_pass)(enum screen_pass pass, const struct screen_rows *rows);
    // Writes `count` vertices, rounded up to MOST_LANES.
    void (*project_vertices)(const struct projection *projection, const struct pixel_range *range,
                             const float *positions, int count, struct projected out);
    // Of up to MOST_TESTED_TRIANGLES, copies those that might cover a pixel centre to `kept`.
    struct kept_triangles (*keep_visible)(const struct triangle_test *test, const uint32_t *indices,
                                          int count, uint32_t *kept);
};

extern const struct vector_code vector_code_portable, vector_code_avx2, vector_code_avx512;
