#include "api/images/decode.h"

#include <endian.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <turbojpeg.h>
#include <webp/decode.h>

static atomic_size_t decoded_count;

size_t textures_decoded(void) {
    return decoded_count;
}

struct decoding {
    struct work *work;
    struct bytes unread;
    const cJSON *where;
    struct error *error;
    struct texture *texture;
    bool *holds_numbers; // NULL for a texture
};

static bool allocate_texture(struct decoding *d, size_t width, size_t height) {
    if (d->holds_numbers && (double)width * (double)height > 1e6 * d->work->limits->megapixels)
        return fail(d->error, TOO_LARGE,
                    "the picture is %zux%zu, and the most is %d million pixels; raise "
                    "--max-megapixels",
                    width, height, d->work->limits->megapixels);
    if (!count_texels(d->work, width, height, 4, d->where, d->error))
        return false;
    d->texture = texture_allocate((int)width, (int)height);
    return d->texture || fail_memory(d->error);
}

static void read_png_bytes(png_structp png, png_bytep data, size_t size) {
    struct decoding *d = png_get_io_ptr(png);
    if (size > d->unread.size)
        png_error(png, "the file is cut short");
    memcpy(data, d->unread.data, size);
    d->unread = bytes_after(d->unread, size);
}

static void on_png_error(png_structp png, png_const_charp message) {
    struct decoding *d = png_get_error_ptr(png);
    (void)fail_at(d->error, BAD_IMAGE, d->where, "the PNG is broken: %s", message);
    png_longjmp(png, 1);
}

static void on_png_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

// From the last pixel back, in place. libpng would move each byte alone.
static void add_alpha(uint8_t *row, size_t width) {
    for (size_t x = width; x-- > 0;) {
        uint32_t pixel;
        memcpy(&pixel, row + 3 * x, sizeof pixel);
        memcpy(row + 4 * x, &(uint32_t){pixel | htole32(0xff000000)}, sizeof pixel);
    }
}

static void read_png(struct decoding *d, png_structp png, png_infop info) {
    png_set_read_fn(png, d, read_png_bytes);
    // glTF ignores colour profiles, and skipping them also skips compressed text.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
#ifdef PNG_IGNORE_ADLER32                                   // newer builds of libpng leave it out
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); // each chunk has a checksum already
#endif
    png_read_info(png, info);
    size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!allocate_texture(d, width, height))
        return;
    if (d->holds_numbers && png_get_bit_depth(png, info) == 16 &&
        png_get_color_type(png, info) == PNG_COLOR_TYPE_GRAY) {
        *d->holds_numbers = true;
        png_set_swap(png);
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    } else {
        png_set_expand(png);
        png_set_scale_16(png);
        png_set_gray_to_rgb(png);
    }
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++) {
            uint8_t *row = d->texture->rgba + 4 * width * y;
            png_read_row(png, row, NULL);
            if (pass == passes - 1 && png_get_rowbytes(png, info) == 3 * width)
                add_alpha(row, width);
        }
}

static void decode_png(struct decoding *d) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, d, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        (void)fail_memory(d->error);
    else if (setjmp(png_jmpbuf(png)) == 0)
        read_png(d, png, info);
    png_destroy_read_struct(&png, &info, NULL);
}

static void decode_jpeg(struct decoding *d) {
    tjhandle decoder = tjInitDecompress();
    if (!decoder) {
        (void)fail_memory(d->error);
        return;
    }
    int width = 0, height = 0, subsampling, color_space;
    tjDecompressHeader3(decoder, d->unread.data, d->unread.size, &width, &height, &subsampling,
                        &color_space);
    bool decoded = width > 0 && height > 0 && allocate_texture(d, (size_t)width, (size_t)height) &&
                   tjDecompress2(decoder, d->unread.data, d->unread.size, d->texture->rgba, width,
                                 0, height, TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) == 0;
    if (!decoded)
        (void)fail_at(d->error, BAD_IMAGE, d->where, "the JPEG is broken: %s",
                      tjGetErrorStr2(decoder));
    tjDestroy(decoder);
}

static void decode_webp(struct decoding *d) {
    int width = 0, height = 0;
    bool decoded = WebPGetInfo(d->unread.data, d->unread.size, &width, &height) &&
                   allocate_texture(d, (size_t)width, (size_t)height) &&
                   WebPDecodeRGBAInto(d->unread.data, d->unread.size, d->texture->rgba,
                                      4 * (size_t)width * (size_t)height, 4 * width);
    if (!decoded)
        (void)fail_at(d->error, BAD_IMAGE, d->where, "the WebP is broken or animated");
}

struct format {
    const char *media_type;
    void (*decode)(struct decoding *d);
};

static struct format format_of(struct bytes file) {
    if (bytes_begin_with(file, BYTES_OF("\x89PNG")))
        return (struct format){"image/png", decode_png};
    if (bytes_begin_with(file, BYTES_OF("\xff\xd8")))
        return (struct format){"image/jpeg", decode_jpeg};
    if (bytes_begin_with(file, BYTES_OF("RIFF")))
        return (struct format){"image/webp", decode_webp};
    return (struct format){0};
}

const char *texture_media_type(struct bytes file) {
    return format_of(file).media_type;
}

static struct texture *decode(struct decoding d) {
    struct format format = format_of(d.unread);
    if (format.decode)
        format.decode(&d);
    else
        (void)fail_at(d.error, BAD_IMAGE, d.where, "the image is not PNG, JPEG or WebP");
    if (failed(d.error)) {
        resource_release(d.texture);
        return NULL;
    }
    texture_finish(d.texture);
    return d.texture;
}

struct texture *texture_decode(struct work *work, struct bytes file, const cJSON *where,
                               struct error *error) {
    struct texture *texture = decode((struct decoding){work, file, where, error, NULL, NULL});
    decoded_count += texture != NULL;
    return texture;
}

struct texture *image_decode(struct work *work, struct bytes file, bool *holds_numbers,
                             struct error *error) {
    *holds_numbers = false;
    return decode((struct decoding){work, file, NULL, error, NULL, holds_numbers});
}

struct texture *texture_load(struct work *work, struct blob file, struct key file_key,
                             const cJSON *where, struct error *error) {
    struct key key = key_extend(file_key, "texture", strlen("texture"));
    struct texture *texture = cache_find(work->renderer->cache, key);
    struct opened_blob opened;
    if (texture || !open_blob(file, &opened, where, error))
        return texture;
    texture =
        cache_insert(work->renderer->cache, key, texture_decode(work, opened.bytes, where, error));
    free(opened.to_free);
    if (!texture)
        (void)fail_memory(error);
    return texture;
}
