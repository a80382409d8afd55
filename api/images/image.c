// The sample values of each buffer in each format.

#include "api/images/image.h"

#include "renderer/base/common.h"

#include <endian.h>

const struct format_names formats[FORMAT_COUNT] = {
    [FORMAT_PNG] = {"png", "image/png"},         [FORMAT_TIFF] = {"tiff", "image/tiff"},
    [FORMAT_NPY] = {"npy", "application/x-npy"}, [FORMAT_JPEG] = {"jpg", "image/jpeg"},
    [FORMAT_WEBP] = {"webp", "image/webp"},
};

#define ALONE(upper, lower) #lower,
#define AS_PNG(upper, lower) #lower ".png",
#define AS_TIFF(upper, lower) #lower ".tiff",
#define AS_NPY(upper, lower) #lower ".npy",
const char *const output_names[] = {BUFFERS(ALONE) BUFFERS(AS_PNG) BUFFERS(AS_TIFF)
                                        BUFFERS(AS_NPY) "color.jpg",
                                    "color.webp", NULL};

bool output_of_index(int index, struct output *output) {
    enum { FIRST_LOSSY = (FORMAT_JPEG + 1) * BUFFER_COUNT };
    bool names_format = index >= BUFFER_COUNT;
    *output = index >= FIRST_LOSSY
                  ? (struct output){BUFFER_COLOR, FORMAT_JPEG + index - FIRST_LOSSY}
                  : (struct output){index % BUFFER_COUNT,
                                    names_format ? index / BUFFER_COUNT - 1 : FORMAT_PNG};
    return names_format;
}

static bool has_alpha(const struct image *image) {
    return image->output.buffer == BUFFER_COLOR && image->picture->has_alpha;
}

struct layout image_layout(const struct image *image) {
    static const struct {
        int channels;
        enum sample in_png, elsewhere;
    } layouts[BUFFER_COUNT] = {
        [BUFFER_COLOR] = {3, SAMPLE_BYTE, SAMPLE_BYTE},
        [BUFFER_AO] = {1, SAMPLE_BYTE, SAMPLE_FLOAT},
        [BUFFER_DEPTH] = {1, SAMPLE_SHORT, SAMPLE_FLOAT},
        [BUFFER_LABEL] = {1, SAMPLE_SHORT, SAMPLE_SHORT},
        [BUFFER_NORMAL] = {3, SAMPLE_BYTE, SAMPLE_FLOAT},
        [BUFFER_BENT_NORMAL] = {3, SAMPLE_BYTE, SAMPLE_FLOAT},
        [BUFFER_DIFFUSE] = {3, SAMPLE_BYTE, SAMPLE_FLOAT},
        [BUFFER_AMBIENT] = {3, SAMPLE_BYTE, SAMPLE_FLOAT},
        [BUFFER_SHADOW] = {3, SAMPLE_BYTE, SAMPLE_FLOAT},
    };
    enum buffer buffer = image->as_rgba ? BUFFER_COLOR : image->output.buffer;
    int channels = layouts[buffer].channels + (image->as_rgba || has_alpha(image));
    enum sample sample =
        image->output.format == FORMAT_PNG ? layouts[buffer].in_png : layouts[buffer].elsewhere;
    return (struct layout){channels, sample,
                           (size_t)image->picture->width * (size_t)channels * sample};
}

static void color_row(const uint32_t *restrict pixels, size_t width, bool with_alpha,
                      uint8_t *restrict row) {
    if (with_alpha) {
        for (size_t x = 0; x < width; x++)
            memcpy(row + 4 * x, &(uint32_t){pixels[x] | 0xff000000}, 4);
    } else {
        for (size_t x = 0; x + 1 < width; x += 2) {
            uint64_t pair = (pixels[x] & 0xffffff) | (uint64_t)pixels[x + 1] << 24;
            memcpy(row + 3 * x, &pair, sizeof pair);
        }
        memcpy(row + 3 * (width - 1), &pixels[width - 1], 3);
    }
}

static void put_short(uint8_t *row, size_t x, int value, bool big_endian) {
    uint16_t stored = big_endian ? htobe16((uint16_t)value) : htole16((uint16_t)value);
    memcpy(row + 2 * x, &stored, sizeof stored);
}

// 0 and 65535 mean too near and too far, so a measured depth never rounds to 0.
static void millimetre_row(const float *restrict metres, size_t width, uint8_t *restrict row) {
    for (size_t x = 0; x < width; x++) {
        float millimetres = MIN(metres[x] * 1000 + 0.5F, 65535);
        put_short(row, x, (int)MAX(millimetres, metres[x] > 0 ? 1.0F : 0.0F), true);
    }
}

static void level_row(const float *restrict values, size_t width, uint8_t *restrict row) {
    for (size_t x = 0; x < width; x++)
        row[x] = (uint8_t)(int)(values[x] * 255 + 0.5F);
}

enum { PIXELS_A_STRETCH = 256 };

// Adds one channel's levels to pixels such as those of colour.
static void add_levels(const float *restrict values, size_t count, enum buffer buffer, int shift,
                       uint32_t *restrict pixels) {
    if (buffer == BUFFER_SHADOW) {
        for (size_t x = 0; x < count; x++)
            pixels[x] |= (uint32_t)(int)(MIN(values[x], 1) * 255 + 0.5F) << shift;
    } else if (LIT_BUFFERS >> buffer & 1) {
        const struct srgb_tables *srgb = srgb_tables();
        int steps[PIXELS_A_STRETCH];
        for (size_t x = 0; x < count; x++)
            steps[x] = srgb_step_of(values[x]);
        for (size_t x = 0; x < count; x++)
            pixels[x] |= (uint32_t)srgb->level_of_root[steps[x]] << shift;
    } else {
        // Zero would fall between two levels; the extra 0.02 keeps a flat face from flickering.
        for (size_t x = 0; x < count; x++)
            pixels[x] |= (uint32_t)(int)(values[x] * 127.5F + 128.02F) << shift;
    }
}

// Channel by channel, so that the loops are vectorised.
static void triple_row(const float *const channels[3], size_t width, enum buffer buffer,
                       uint8_t *restrict row) {
    for (size_t first = 0; first < width; first += PIXELS_A_STRETCH) {
        uint32_t pixels[PIXELS_A_STRETCH] = {0};
        size_t count = MIN(width - first, PIXELS_A_STRETCH);
        for (int c = 0; c < 3; c++)
            add_levels(channels[c] + first, count, buffer, 8 * c, pixels);
        color_row(pixels, count, false, row + 3 * first);
    }
}

static void float_row(const float *const planes[3], size_t channels, size_t width, uint8_t *row) {
    if (channels == 1 && planes[0]) {
        memcpy(row, planes[0], width * sizeof(float));
        return;
    }
    for (size_t x = 0; x < width; x++)
        for (size_t c = 0; c < MIN(channels, 3); c++)
            memcpy(row + (x * channels + c) * sizeof(float),
                   planes[c] ? &planes[c][x] : &(float){1}, sizeof(float));
}

void image_row(const struct image *image, int y, uint8_t *row) {
    const struct picture *picture = image->picture;
    enum buffer buffer = image->output.buffer;
    struct layout layout = image_layout(image);
    size_t width = (size_t)picture->width;
    const float *planes[3];
    for (int c = 0; c < 3; c++) {
        const float *plane = picture->planes[buffer][c];
        planes[c] = plane ? plane + (ptrdiff_t)y * picture->stride : NULL;
    }
    if (layout.sample == SAMPLE_FLOAT) {
        float_row(planes, (size_t)layout.channels, width, row);
    } else if (!planes[0]) {
        memset(row, 255, layout.row_bytes);
    } else if (has_alpha(image)) {
        memcpy(row, planes[0], layout.row_bytes);
    } else if (buffer == BUFFER_COLOR || image->as_rgba) {
        color_row((const uint32_t *)planes[0], width, image->as_rgba, row);
    } else if (buffer == BUFFER_AO) {
        level_row(planes[0], width, row);
    } else if (buffer == BUFFER_DEPTH) {
        millimetre_row(planes[0], width, row);
    } else if (buffer == BUFFER_LABEL) {
        const int32_t *labels = (const int32_t *)planes[0];
        bool big_endian = image->output.format == FORMAT_PNG;
        for (size_t x = 0; x < width; x++)
            put_short(row, x, MAX(labels[x], 0), big_endian);
    } else if (planes[1] && planes[2]) {
        triple_row(planes, width, buffer, row);
    }
}
