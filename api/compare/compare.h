// How two image files differ, and whether that matters.
#pragma once

#include "api/options/thresholds.h"

struct named_file {
    const char *name;
    struct bytes content;
};

enum { EXPECTED, ACTUAL, SIDES };
enum image_kind { IMAGE_PICTURE, IMAGE_DEPTH, IMAGE_LABEL };

struct measures {
    size_t differing_pixels, outliers, largest_spot;
    int max_error;
    double rmse, flip_mean; // the last is NaN for numbers
};

struct comparison {
    bool matches;
    char reason[160]; // why not
    enum image_kind kind;
    bool is_measured; // the images are of one size and kind
    struct measures measures;

    // These belong to the work's arena.
    struct texture *images[SIDES]; // colours are multiplied by alpha
    bool holds_numbers[SIDES];
    int tolerance;
    uint16_t *errors; // of each pixel, or NULL if none differs
    float *flip;      // the same
};

// Needs only the pool of the work's renderer. A mismatch is no failure.
bool compare_files(struct work *work, const struct named_file files[SIDES],
                   const struct comparing *options, struct comparison *comparison);
// For a process that compares without rendering.
bool compare_open_pool(struct work *work);
// Without "heatmap". The caller deletes it.
cJSON *describe_comparison(const struct comparison *comparison);

// Of an image that holds numbers.
static inline int number_in(const struct texture *image, size_t pixel) {
    return image->rgba[4 * pixel] | image->rgba[4 * pixel + 1] << 8;
}

static inline size_t pixels_in(const struct texture *image) {
    return (size_t)image->width * (size_t)image->height;
}
