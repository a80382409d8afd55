// What the vector code offers, once for each instruction set.
#pragma once

#include "renderer/passes/planes.h"
#include "renderer/scene/patch.h"

#include <stdint.h>

enum { MOST_LANES = 16 };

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
    float slack;     // how far, in pixels, GL may place any other from where we do
};

// The first and last pixel centres.
struct pixel_range {
    float left, top, right, bottom;
};

struct triangle_test {
    struct projection projection;
    struct pixel_range range;
    float visible_winding;     // the sign of a visible triangle's area, or 0 for either
    const float *window_depth; // of what is drawn already, or NULL
    int stride;
    float nearest; // no triangle's window depth is greater
};

struct kept_triangles {
    int count, hidden_count; // the second are dropped for their depth alone
    float pixels;            // in all their boxes
};

struct vector_code {
    const char *name;
    void (*run_screen_pass)(enum screen_pass pass, const struct screen_rows *rows);
    // Of the chosen meshlets' triangles, copies those that might cover a pixel centre to `kept`.
    struct kept_triangles (*keep_visible)(const struct triangle_test *test,
                                          const struct patch *patch, const uint8_t *chosen,
                                          int count, uint32_t *kept);
};

extern const struct vector_code vector_code_portable, vector_code_avx2, vector_code_avx512;
