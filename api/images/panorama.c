#include "api/images/panorama.h"

#include "api/images/decode.h"
#include "renderer/base/common.h"
#include "renderer/environment.h"

#include <stdio.h>
#include <stdlib.h>

bool is_radiance_file(struct bytes file) {
    return bytes_begin_with(file, BYTES_OF("#?RADIANCE")) ||
           bytes_begin_with(file, BYTES_OF("#?RGBE"));
}

struct loading {
    struct work *work;
    int face_count;
    struct sheet *texels;
};

// Where a face's floats go. The first face decides the size.
static float *room_for(struct loading *loading, int face, int width, int height) {
    struct error *error = &loading->work->error;
    size_t floats = 3 * (size_t)width * (size_t)height;
    if (!loading->texels &&
        !count_texels(loading->work, (size_t)width, (size_t)height,
                      (size_t)loading->face_count * 2 * sizeof(float[3]), NULL, error))
        return NULL;
    if (!loading->texels)
        loading->texels = sheet_allocate(3 * width, height * loading->face_count);
    if (!loading->texels || floats * (size_t)loading->face_count > INT32_MAX)
        (void)fail_memory(error);
    else if (loading->face_count > 1 && (width != height || 3 * width != loading->texels->width))
        (void)fail(error, BAD_IMAGE,
                   "the faces of a cube must be squares of one size, and one is %dx%d", width,
                   height);
    return failed(error) || !loading->texels
               ? NULL
               : (float *)loading->texels->words + (size_t)face * floats;
}

// Leaves `file` at the first row. This is not stb's reader, which loops for ever on a cut file.
static bool read_radiance_header(struct bytes *file, int *width, int *height) {
    static const char format[] = "\nFORMAT=32-bit_rle_rgbe\n";
    const uint8_t *blank = memmem(file->data, file->size, "\n\n", 2);
    if (!blank || !memmem(file->data, (size_t)(blank + 1 - file->data), format, strlen(format)))
        return false;
    *file = bytes_after(*file, (size_t)(blank + 2 - file->data));
    char line[64] = "";
    const uint8_t *end = memchr(file->data, '\n', MIN(file->size, sizeof line));
    if (!end)
        return false;
    memcpy(line, file->data, (size_t)(end - file->data));
    *file = bytes_after(*file, (size_t)(end + 1 - file->data));
    return sscanf(line, "-Y %9d +X %9d", height, width) == 2 && *width > 0 && *height > 0;
}

// One run-length coded channel of a row, into every fourth byte.
static bool read_runs(struct bytes *file, uint8_t *out, size_t width) {
    for (size_t x = 0; x < width;) {
        size_t code = file->size > 0 ? *file->data : 0;
        bool repeats = code > 128;
        size_t count = repeats ? code - 128 : code, stored = repeats ? 1 : count;
        if (count == 0 || count > width - x || stored >= file->size)
            return false;
        for (size_t i = 0; i < count; i++)
            out[4 * x++] = file->data[repeats ? 1 : 1 + i];
        *file = bytes_after(*file, 1 + stored);
    }
    return true;
}

static bool read_radiance_row(struct bytes *file, size_t width, float *out) {
    uint8_t expanded[4 * MOST_TEXTURE_SIDE];
    const uint8_t mark[] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    bool is_coded = width >= 8 && bytes_begin_with(*file, (struct bytes){mark, sizeof mark});
    if (!is_coded && file->size < 4 * width)
        return false;
    const uint8_t *rgbe = is_coded ? expanded : file->data;
    *file = bytes_after(*file, is_coded ? sizeof mark : 4 * width);
    for (int channel = 0; is_coded && channel < 4; channel++)
        if (!read_runs(file, expanded + channel, width))
            return false;
    for (size_t x = 0; x < width; x++, rgbe += 4) {
        float unit = rgbe[3] > 0 ? ldexpf(1, rgbe[3] - 136) : 0;
        for (int c = 0; c < 3; c++)
            *out++ = (float)rgbe[c] * unit;
    }
    return true;
}

static void load_radiance(struct loading *loading, int face, struct bytes file) {
    int width, height;
    // Every row takes four bytes or more, so a tiny file gets no large room.
    bool is_whole = read_radiance_header(&file, &width, &height) && file.size / 4 >= (size_t)height;
    float *room = is_whole ? room_for(loading, face, width, height) : NULL;
    for (size_t y = 0; room && is_whole && y < (size_t)height; y++)
        is_whole = read_radiance_row(&file, (size_t)width, room + 3 * y * (size_t)width);
    if (!is_whole)
        (void)fail(
            &loading->work->error, BAD_IMAGE,
            "the HDR file is broken or cut short, or is not 32-bit RGBE stored top row first");
}

static void load_display_image(struct loading *loading, int face, struct bytes file) {
    struct texture *texture = texture_decode(loading->work, file, NULL, &loading->work->error);
    float *room = texture ? room_for(loading, face, texture->width, texture->height) : NULL;
    const float *linear = srgb_tables()->linear_of_level;
    for (size_t i = 0; room && i < (size_t)texture->width * (size_t)texture->height; i++)
        for (size_t c = 0; c < 3; c++)
            room[3 * i + c] = linear[texture->rgba[4 * i + c]];
    resource_release(texture);
}

static struct sheet *prepare(struct work *work, const struct panorama_files *files) {
    // The renderer's cube has +Y up and +Z to the front.
    static const int faces_of_z_up[CUBE_FACES] = {0, 1, 5, 4, 2, 3};
    struct loading loading = {work, files->count, NULL};
    for (int i = 0; i < files->count && !failed(&work->error); i++) {
        struct opened_blob opened;
        if (!open_blob(files->blobs[i], &opened, NULL, &work->error))
            break;
        (is_radiance_file(opened.bytes) ? load_radiance : load_display_image)(
            &loading, files->is_z_up ? faces_of_z_up[i] : i, opened.bytes);
        free(opened.to_free);
        if (failed(&work->error) && files->names[i])
            error_name_file(&work->error, files->names[i]);
    }
    struct sheet *environment = NULL;
    if (!failed(&work->error))
        check_render_status(&work->error,
                            environment_prepare(work->renderer,
                                                (struct panorama){loading.texels, files->count > 1},
                                                &work->deadline, &environment));
    resource_release(loading.texels);
    return environment;
}

struct sheet *environment_load(struct work *work, const struct panorama_files *files) {
    struct key key = key_extend(key_of_text(files->is_z_up ? "environment, Z up" : "environment"),
                                files->keys, (size_t)files->count * sizeof *files->keys);
    struct sheet *environment = cache_find(work->renderer->cache, key);
    environment =
        environment ? environment : cache_insert(work->renderer->cache, key, prepare(work, files));
    return arena_hold(&work->arena, environment, resource_release);
}
