// Chooses the encoder, and writes the two formats that are only a header before the rows.

#include "api/images/image.h"

#include "renderer/base/common.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "planes are written to files as they are");

enum { HEADER_BYTES = 256 };

static void npy_header(const struct image *image, struct layout layout, uint8_t *header) {
    static const char *const types[] = {
        [SAMPLE_BYTE] = "|u1", [SAMPLE_SHORT] = "<u2", [SAMPLE_FLOAT] = "<f4"};
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - 10, 0};
    char channels[16] = "", fields[HEADER_BYTES];
    if (layout.channels > 1)
        snprintf(channels, sizeof channels, ", %d", layout.channels);
    int length = snprintf(
        fields, sizeof fields, "{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d%s)}",
        types[layout.sample], image->picture->height, image->picture->width, channels);
    memset(header, ' ', HEADER_BYTES);
    memcpy(mempcpy(header, start, sizeof start), fields, (size_t)length);
    header[HEADER_BYTES - 1] = '\n';
}

// Baseline TIFF: little-endian, one directory, one uncompressed strip.
static void tiff_header(const struct image *image, struct layout layout, uint8_t *header) {
    enum { SHORT = 3, LONG = 4, BITS_AT = HEADER_BYTES - 16, FORMATS_AT = HEADER_BYTES - 8 };
    uint32_t width = (uint32_t)image->picture->width, height = (uint32_t)image->picture->height;
    uint32_t channels = (uint32_t)layout.channels;
    uint16_t bits = (uint16_t)(8 * layout.sample), format = layout.sample == SAMPLE_FLOAT ? 3 : 1;
    const struct {
        uint16_t tag, type;
        uint32_t count, value;
    } entries[] = {
        {256, LONG, 1, width},
        {257, LONG, 1, height},
        {258, SHORT, channels, channels > 1 ? BITS_AT : bits},
        {259, SHORT, 1, 1},                    // no compression
        {262, SHORT, 1, channels > 1 ? 2 : 1}, // RGB, or grey with black at zero
        {273, LONG, 1, HEADER_BYTES},          // where the strip begins
        {277, SHORT, 1, channels},
        {278, LONG, 1, height}, // rows in the strip
        {279, LONG, 1, (uint32_t)layout.row_bytes * height},
        {284, SHORT, 1, 1},                                 // interleaved channels
        {338, SHORT, channels == 4, channels == 4 ? 2 : 0}, // straight alpha
        {339, SHORT, channels, channels > 1 ? FORMATS_AT : format},
    };
    static const uint8_t start[] = {'I', 'I', 42, 0, 8, 0, 0, 0, 0, 0};
    memset(header, 0, HEADER_BYTES);
    uint8_t *next = mempcpy(header, start, sizeof start);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (entries[i].count > 0) {
            next = mempcpy(next, &entries[i], sizeof entries[i]);
            header[8]++;
        }
    }
    memcpy(header + BITS_AT, (uint16_t[]){bits, bits, bits, bits}, 4 * sizeof bits);
    memcpy(header + FORMATS_AT, (uint16_t[]){format, format, format, format}, 4 * sizeof format);
}

enum render_status image_encode(const struct image *image, const struct work *work,
                                struct encoded *file) {
    if (image->output.format == FORMAT_PNG)
        return png_encode(image, work, file);
    if (image->output.format >= FORMAT_JPEG)
        return (image->output.format == FORMAT_JPEG ? jpeg_encode : webp_encode)(image, file);
    struct layout layout = image_layout(image);
    file->size = HEADER_BYTES + layout.row_bytes * (size_t)image->picture->height;
    file->data = malloc(file->size + ROW_SLACK);
    if (!file->data)
        return RENDER_OUT_OF_MEMORY;
    (image->output.format == FORMAT_NPY ? npy_header : tiff_header)(image, layout, file->data);
    for (int y = 0; y < image->picture->height; y++)
        image_row(image, y, file->data + HEADER_BYTES + layout.row_bytes * (size_t)y);
    return RENDER_OK;
}
