#include "api/images/panorama.h"

#include "api/images/decode.h"
#include "renderer/base/common.h"
#include "renderer/environment.h"

#include <stb/stb_image.h>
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
    if (!count_texels(loading->work, (size_t)width, (size_t)height, 2 * sizeof(float[3]), NULL,
                      error))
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

// stb takes a file that is neither run-length coded nor long enough, and makes up the rest.
static bool is_cut_short(struct bytes file, int width, int height) {
    const uint8_t *size_line = memmem(file.data, file.size, "\n\n-Y", 4);
    const uint8_t *end =
        size_line ? memchr(size_line + 2, '\n', file.size - (size_t)(size_line + 2 - file.data))
                  : NULL;
    struct bytes pixels = bytes_after(file, end ? (size_t)(end + 1 - file.data) : file.size);
    bool is_coded = width >= 8 && bytes_begin_with(pixels, BYTES_OF("\2\2"));
    return pixels.size < (is_coded ? 12 : 4 * (size_t)width) * (size_t)height;
}

static void load_radiance(struct loading *loading, int face, struct bytes file) {
    int width = 0, height = 0, channels;
    bool is_whole = stbi_info_from_memory(file.data, (int)file.size, &width, &height, &channels) &&
                    width > 0 && height > 0 && !is_cut_short(file, width, height);
    float *room = is_whole ? room_for(loading, face, width, height) : NULL;
    float *texels =
        room ? stbi_loadf_from_memory(file.data, (int)file.size, &width, &height, &channels, 3)
             : NULL;
    if (texels)
        memcpy(room, texels, 3 * (size_t)width * (size_t)height * sizeof *texels);
    else
        (void)fail(
            &loading->work->error, BAD_IMAGE,
            "the HDR file is broken or cut short, or is not 32-bit RGBE stored top row first");
    stbi_image_free(texels);
}

static void load_display_image(struct loading *loading, int face, struct bytes file) {
    struct texture *texture = texture_decode(loading->work, file, NULL, &loading->work->error);
    float *room = texture ? room_for(loading, face, texture->width, texture->height) : NULL,
          linear[256];
    for (int level = 0; level < 256; level++)
        linear[level] = (float)srgb_to_linear(level / 255.0);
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
    }
    struct sheet *environment = NULL;
    if (!failed(&work->error))
        check_render_status(&work->error,
                            environment_prepare(work->renderer,
                                                (struct panorama){loading.texels, files->count > 1},
                                                work->deadline, &environment));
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
