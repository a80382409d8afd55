#include "api/compare/show.h"

#include "api/images/image.h"

#include <stdlib.h>

enum { HOTTEST = 255, FAINT = 48, NO_SURFACE = 65535 };

static void make_ramp(uint32_t ramp[HOTTEST + 1]) {
    static const int stops[][3] = {
        {0, 0, 0}, {70, 20, 130}, {190, 50, 120}, {250, 140, 40}, {255, 250, 190}};
    for (int heat = 0; heat <= HOTTEST; heat++) {
        int stop = MIN(4 * heat / HOTTEST, 3), past = 4 * heat - stop * HOTTEST;
        ramp[heat] = 0;
        for (int c = 0; c < 3; c++)
            ramp[heat] |=
                (uint32_t)(stops[stop][c] + (stops[stop + 1][c] - stops[stop][c]) * past / HOTTEST)
                << 8 * c;
    }
}

// NOLINTNEXTLINE(*-non-const-parameter): a picture's planes are not const
static bool encode(struct work *work, const struct texture *sized, uint32_t *colors,
                   struct bytes *png) {
    struct picture picture = {sized->width, sized->height, sized->width,
                              .planes[BUFFER_COLOR][0] = colors};
    struct encoded file;
    if (!check_render_status(&work->error,
                             png_encode(&(struct image){.picture = &picture}, work, &file)))
        return false;
    *png = (struct bytes){file.data, file.size};
    return arena_hold(&work->arena, file.data, free);
}

bool show_heatmap(struct work *work, const struct comparison *comparison, struct bytes *png) {
    size_t count = pixels_in(*comparison->images);
    uint32_t *colors = ARENA_NEW(&work->arena, uint32_t, count), ramp[HOTTEST + 1];
    if (!colors)
        return false;
    make_ramp(ramp);
    const uint16_t *errors = comparison->errors;
    const float *flip = comparison->flip;
    // The root lifts errors that are hard to see but still fail, and no changed pixel is black.
    for (size_t i = 0; errors && i < count; i++) {
        int heat =
            flip ? (int)(sqrtf(flip[i]) * HOTTEST) : (errors[i] > comparison->tolerance) * HOTTEST;
        colors[i] = (uint32_t)MIN(MAX(heat, errors[i] > 0 ? FAINT : 0), HOTTEST);
    }
    for (size_t i = 0; errors && i < count; i++)
        colors[i] = ramp[colors[i]];
    return encode(work, *comparison->images, colors, png);
}

static void color_depths(const struct comparison *comparison, const struct texture *image,
                         uint32_t *colors) {
    int nearest = NO_SURFACE, furthest = 0;
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0;
             comparison->holds_numbers[side] && i < pixels_in(comparison->images[side]); i++) {
            int depth = number_in(comparison->images[side], i);
            if (depth > 0 && depth < NO_SURFACE) {
                nearest = MIN(nearest, depth);
                furthest = MAX(furthest, depth);
            }
        }
    }
    for (size_t i = 0; i < pixels_in(image); i++) {
        int depth = number_in(image, i);
        if (depth > 0 && depth < NO_SURFACE)
            colors[i] = 0x010101U * (uint32_t)(255 - (255 - FAINT) * (depth - nearest) /
                                                         MAX(furthest - nearest, 1));
    }
}

bool show_numbers(struct work *work, const struct comparison *comparison, int side,
                  struct bytes *png) {
    const struct texture *image = comparison->images[side];
    uint32_t *colors = ARENA_NEW(&work->arena, uint32_t, pixels_in(image));
    if (!colors)
        return false;
    if (comparison->kind == IMAGE_DEPTH)
        color_depths(comparison, image, colors);
    else // an odd factor gives each label a colour of its own, and keeps the background black
        for (size_t i = 0; i < pixels_in(image); i++)
            colors[i] = (uint32_t)number_in(image, i) * 0x9e6b35U;
    return encode(work, image, colors, png);
}
