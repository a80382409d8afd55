#include "api/compare/measure.h"

#include "api/compare/flip.h"

#include <stdlib.h>

// These write each pixel's largest error, and return the sum of the squares of all errors.

static uint64_t subtract_pictures(const uint8_t *restrict a, const uint8_t *restrict b,
                                  size_t count, uint16_t *restrict errors) {
    uint64_t squares = 0;
    for (size_t i = 0; i < count; i++) {
        int largest = 0, sum = 0;
        for (size_t c = 4 * i; c < 4 * i + 4; c++) {
            int error = abs(a[c] - b[c]);
            largest = MAX(largest, error);
            sum += error * error;
        }
        errors[i] = (uint16_t)largest;
        squares += (unsigned)sum;
    }
    return squares;
}

static uint64_t subtract_numbers(const struct texture *a, const struct texture *b,
                                 uint16_t *restrict errors) {
    uint64_t squares = 0;
    for (size_t i = 0, count = pixels_in(a); i < count; i++) {
        errors[i] = (uint16_t)abs(number_in(a, i) - number_in(b, i));
        squares += (uint64_t)errors[i] * errors[i];
    }
    return squares;
}

// Clears the outliers that are connected to `first`, and counts them.
static size_t take_spot(bool *is_outlier, int width, int height, uint32_t first, uint32_t *queue) {
    size_t count = 0;
    queue[count++] = first;
    is_outlier[first] = false;
    for (size_t next = 0; next < count; next++) {
        int x = (int)queue[next] % width, y = (int)queue[next] / width;
        for (int row = MAX(y - 1, 0); row <= MIN(y + 1, height - 1); row++) {
            for (int at = row * width + MAX(x - 1, 0); at <= row * width + MIN(x + 1, width - 1);
                 at++) {
                if (is_outlier[at])
                    queue[count++] = (uint32_t)at;
                is_outlier[at] = false;
            }
        }
    }
    return count;
}

static bool find_largest_spot(struct work *work, struct comparison *c) {
    const struct texture *image = c->images[EXPECTED];
    size_t count = pixels_in(image);
    bool *is_outlier = ARENA_NEW(&work->arena, bool, count);
    uint32_t *queue = ARENA_NEW(&work->arena, uint32_t, c->measures.outliers);
    if (!is_outlier || !queue)
        return false;
    for (size_t i = 0; i < count; i++)
        is_outlier[i] = c->errors[i] > c->tolerance;
    for (bool *at = is_outlier; (at = memchr(at, true, (size_t)(is_outlier + count - at)));) {
        size_t size =
            take_spot(is_outlier, image->width, image->height, (uint32_t)(at - is_outlier), queue);
        c->measures.largest_spot = MAX(c->measures.largest_spot, size);
    }
    return true;
}

static bool measure_errors(struct work *work, struct comparison *c) {
    const struct texture *a = c->images[EXPECTED], *b = c->images[ACTUAL];
    size_t count = pixels_in(a);
    uint16_t *errors = c->errors = ARENA_NEW(&work->arena, uint16_t, count);
    if (!errors)
        return false;
    bool is_picture = c->kind == IMAGE_PICTURE;
    uint64_t squares = is_picture ? subtract_pictures(a->rgba, b->rgba, count, errors)
                                  : subtract_numbers(a, b, errors);
    uint32_t differing = 0, outliers = 0;
    int largest = 0, channels = !is_picture ? 1 : a->has_alpha || b->has_alpha ? 4 : 3;
    for (size_t i = 0; i < count; i++) {
        differing += errors[i] > 0;
        outliers += errors[i] > c->tolerance;
        largest = MAX(largest, errors[i]);
    }
    c->measures.differing_pixels = differing;
    c->measures.outliers = outliers;
    c->measures.max_error = largest;
    c->measures.rmse = sqrt((double)squares / (double)count / channels);
    return outliers == 0 || find_largest_spot(work, c);
}

static bool measure_flip(struct work *work, struct comparison *c) {
    size_t count = pixels_in(c->images[EXPECTED]);
    c->flip = ARENA_NEW(&work->arena, float, count);
    if (!c->flip || !flip_errors(work, c->images[EXPECTED], c->images[ACTUAL], c->flip))
        return false;
    // Whole numbers add up alike in any order, so the loop can be vectorised.
    const float unit = 1 << 30;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (uint32_t)(int32_t)(c->flip[i] * unit);
    c->measures.flip_mean = (double)sum / unit / (double)count;
    return true;
}

bool measure_difference(struct work *work, struct comparison *comparison) {
    const struct texture *a = comparison->images[EXPECTED], *b = comparison->images[ACTUAL];
    bool is_picture = comparison->kind == IMAGE_PICTURE;
    comparison->measures = (struct measures){.flip_mean = is_picture ? 0 : NAN};
    if (a == b || memcmp(a->rgba, b->rgba, 4 * pixels_in(a)) == 0)
        return true;
    return measure_errors(work, comparison) && (!is_picture || measure_flip(work, comparison));
}
