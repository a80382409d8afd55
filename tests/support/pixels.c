#include "tests/support/support.h"

#include <nettle/base64.h>
#include <png.h>
#include <stdlib.h>
#include <tiffio.h>
#include <turbojpeg.h>
#include <webp/decode.h>

static size_t value_count(struct pixels picture) {
    return (size_t)picture.width * (size_t)picture.height * (size_t)picture.channels;
}

static void copy_values(struct pixels *picture, size_t first, size_t count, const uint8_t *from) {
    if (!picture->values)
        picture->values = keep(calloc(value_count(*picture), sizeof(float)));
    for (size_t i = 0; i < count; i++) {
        if (picture->bits == 32)
            memcpy(&picture->values[first + i], from + 4 * i, 4);
        else
            picture->values[first + i] =
                (float)(picture->bits == 8 ? from[i] : from[2 * i] | from[2 * i + 1] << 8);
    }
}

// libpng checks every checksum, and aborts on a bad one.
static struct pixels decode_png(struct data file) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    FILE *stream = fmemopen((void *)file.bytes, file.size, "rb");
    png_init_io(png, stream);
    png_set_benign_errors(png, 0);
    png_read_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN | PNG_TRANSFORM_EXPAND, NULL);
    struct pixels picture = {(int)png_get_image_width(png, info),
                             (int)png_get_image_height(png, info), png_get_channels(png, info),
                             png_get_bit_depth(png, info), NULL};
    size_t row = (size_t)picture.width * (size_t)picture.channels;
    for (size_t y = 0; y < (size_t)picture.height; y++)
        copy_values(&picture, y * row, row, png_get_rows(png, info)[y]);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(stream);
    return picture;
}

static struct pixels decode_npy(struct data file) {
    const uint8_t *bytes = file.bytes;
    const char *header = (const char *)bytes + 10;
    size_t start = 10 + (size_t)(bytes[8] | bytes[9] << 8);
    struct pixels picture = {.channels = 1};
    int size = 0;
    cr_assert_geq(sscanf(header,
                         "{'descr': '%*c%*c%d', 'fortran_order': False, 'shape': (%d, %d, %d",
                         &size, &picture.height, &picture.width, &picture.channels),
                  3);
    picture.bits = 8 * size;
    cr_assert(start % 64 == 0 && bytes[start - 1] == '\n');
    cr_assert_eq(file.size, start + value_count(picture) * (size_t)size);
    copy_values(&picture, 0, value_count(picture), bytes + start);
    return picture;
}

static struct pixels decode_tiff(struct data file) {
    TIFF *tiff = TIFFOpen(write_scratch("decoded.tiff", file), "r");
    cr_assert_not_null(tiff);
    uint32_t width = 0, height = 0;
    uint16_t channels = 0, bits = 0, format = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_SAMPLESPERPIXEL, &channels);
    TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetField(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    cr_assert_eq(format, bits == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    struct pixels picture = {(int)width, (int)height, channels, bits, NULL};
    uint8_t *row = keep(malloc((size_t)TIFFScanlineSize(tiff)));
    for (uint32_t y = 0; y < height; y++) {
        cr_assert_eq(TIFFReadScanline(tiff, row, y, 0), 1);
        copy_values(&picture, (size_t)y * width * channels, (size_t)width * channels, row);
    }
    TIFFClose(tiff);
    return picture;
}

static struct pixels decode_jpeg(struct data file) {
    tjhandle decoder = tjInitDecompress();
    struct pixels picture = {.channels = 3, .bits = 8};
    int sampling, space;
    cr_assert_eq(tjDecompressHeader3(decoder, file.bytes, file.size, &picture.width,
                                     &picture.height, &sampling, &space),
                 0);
    uint8_t *rgb = keep(malloc(value_count(picture)));
    cr_assert_eq(tjDecompress2(decoder, file.bytes, file.size, rgb, 0, 0, 0, TJPF_RGB, 0), 0);
    copy_values(&picture, 0, value_count(picture), rgb);
    tjDestroy(decoder);
    return picture;
}

static struct pixels decode_webp(struct data file) {
    struct pixels picture = {.channels = 4, .bits = 8};
    const uint8_t *rgba =
        keep(WebPDecodeRGBA(file.bytes, file.size, &picture.width, &picture.height));
    copy_values(&picture, 0, value_count(picture), rgba);
    return picture;
}

struct pixels decode(struct data file) {
    cr_assert_gt(file.size, 8);
    uint8_t first = *(const uint8_t *)file.bytes;
    return (first == 0x89   ? decode_png
            : first == 0x93 ? decode_npy
            : first == 'I'  ? decode_tiff
            : first == 'R'  ? decode_webp
                            : decode_jpeg)(file);
}

struct pixels pixels_of(struct response response) {
    cr_assert_eq(response.status, 200, "%ld: %.600s", response.status,
                 (const char *)response.body.bytes);
    return decode(response.body);
}

struct pixels image_in(const cJSON *reply, const char *path) {
    const char *encoded = text_at(reply, path);
    size_t size = BASE64_DECODE_LENGTH(strlen(encoded));
    uint8_t *file = keep(malloc(size));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    cr_assert(base64_decode_update(&decoder, &size, file, strlen(encoded), encoded) &&
              base64_decode_final(&decoder));
    return decode((struct data){file, size});
}

struct pixels render(const char *image, const char *scene) {
    return pixels_of(post(text("/v1/render/%s", image), scene));
}

struct data encode_png(int width, int height, const uint8_t *rgba) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (unsigned)width,
                       .height = (unsigned)height,
                       .format = PNG_FORMAT_RGBA};
    size_t size = 8 * (size_t)width * (size_t)height + 1024;
    void *file = keep(malloc(size));
    cr_assert(png_image_write_to_memory(&image, file, &size, false, rgba, 0, NULL));
    return (struct data){file, size};
}

float sample(struct pixels picture, int x, int y, int channel) {
    if (x < 0 || x >= picture.width || y < 0 || y >= picture.height || channel >= picture.channels)
        cr_assert_fail("there is no pixel %d, %d", x, y);
    return picture
        .values[((size_t)y * (size_t)picture.width + (size_t)x) * (size_t)picture.channels +
                (size_t)channel];
}

float centre(struct pixels picture) {
    return sample(picture, picture.width / 2, picture.height / 2, 0);
}

struct summary summarise(struct pixels picture) {
    struct summary summary = {INFINITY, -INFINITY, 0};
    for (size_t i = 0; i < value_count(picture); i++) {
        summary.min = fmin(summary.min, picture.values[i]);
        summary.max = fmax(summary.max, picture.values[i]);
        summary.mean += picture.values[i];
    }
    summary.mean /= (double)value_count(picture);
    return summary;
}

int count_equal(struct pixels picture, float value) {
    int count = 0;
    EACH_PIXEL (x, y, picture)
        count += sample(picture, x, y, 0) == value;
    return count;
}

struct extent extent_of(struct pixels label) {
    struct extent e = {label.width, -1, label.height, -1};
    EACH_PIXEL (x, y, label)
        if (sample(label, x, y, 0) > 0)
            e = (struct extent){x < e.left ? x : e.left, x > e.right ? x : e.right,
                                y < e.top ? y : e.top, y};
    return e;
}

double rms_difference(struct pixels a, struct pixels b) {
    cr_assert_eq(value_count(a), value_count(b));
    double sum = 0;
    for (size_t i = 0; i < value_count(a); i++)
        sum += pow(a.values[i] - b.values[i], 2);
    return sqrt(sum / (double)value_count(a));
}

double share_within(struct pixels a, struct pixels b, double tolerance) {
    cr_assert(a.width == b.width && a.height == b.height && a.channels == b.channels);
    int count = 0;
    EACH_PIXEL (x, y, a) {
        bool is_close = true;
        for (int c = 0; c < a.channels; c++)
            is_close &= sample(a, x, y, c) == sample(b, x, y, c) ||
                        fabsf(sample(a, x, y, c) - sample(b, x, y, c)) <= tolerance;
        count += is_close;
    }
    return (double)count / a.width / a.height;
}

void expect_color(struct pixels picture, int x, int y, const double rgb[3], double tolerance) {
    float got[] = {sample(picture, x, y, 0), sample(picture, x, y, 1), sample(picture, x, y, 2)};
    cr_expect(fabs(got[0] - rgb[0]) <= tolerance && fabs(got[1] - rgb[1]) <= tolerance &&
                  fabs(got[2] - rgb[2]) <= tolerance,
              "pixel %d, %d is %g %g %g, not %g %g %g", x, y, got[0], got[1], got[2], rgb[0],
              rgb[1], rgb[2]);
}

double srgb_level(double linear) {
    return 255 *
           (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(fmin(linear, 1), 1 / 2.4) - 0.055);
}
