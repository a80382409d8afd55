#include "api/gltf/reader.h"

#include "api/images/decode.h"
#include "renderer/base/common.h"

#include <stdlib.h>

enum {
    NEAREST = 9728,
    LINEAR,
    NEAREST_MIPMAP_NEAREST = 9984,
    LINEAR_MIPMAP_NEAREST,
    NEAREST_MIPMAP_LINEAR,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648,
};

// A map that waits for its image.
struct waiting_map {
    struct waiting_map *next;
    struct map *map;
};

struct image_use {
    const cJSON *json;
    struct blob file;
    struct key key;
    struct waiting_map *maps;
    struct texture *texture;
};

static enum wrap read_wrap(struct reader *reader, const cJSON *sampler, const char *key) {
    size_t wrap = get_size(reader, sampler, key, 0);
    return wrap == CLAMP_TO_EDGE ? WRAP_CLAMP : wrap == MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static struct sampler read_sampler(struct reader *reader, int index) {
    const cJSON *json = index == ABSENT ? NULL : reader->entries[LIST_samplers][index];
    size_t minify = get_size(reader, json, "minFilter", 0);
    bool one_level = minify == NEAREST_MIPMAP_NEAREST || minify == LINEAR_MIPMAP_NEAREST;
    return (struct sampler){
        .wrap_u = read_wrap(reader, json, "wrapS"),
        .wrap_v = read_wrap(reader, json, "wrapT"),
        .mipmaps = minify == NEAREST || minify == LINEAR ? MIPMAPS_NONE
                   : one_level                           ? MIPMAPS_NEAREST
                                                         : MIPMAPS_LINEAR,
        .magnify_nearest = get_size(reader, json, "magFilter", 0) == NEAREST,
        .minify_nearest = minify == NEAREST || minify == NEAREST_MIPMAP_NEAREST ||
                          minify == NEAREST_MIPMAP_LINEAR,
    };
}

static struct image_use *read_image(struct reader *reader, int index) {
    if (reader->made[LIST_images][index])
        return reader->made[LIST_images][index];
    if (!reader->images)
        reader->images =
            ARENA_NEW(&reader->work->arena, struct image_use, reader->counts[LIST_images]);
    if (!reader->images)
        return NULL;
    const struct document *document = reader->document;
    struct image_use *image = &reader->images[reader->image_count];
    image->json = reader->entries[LIST_images][index];
    const cJSON *uri = get_typed(reader, image->json, "uri", cJSON_String);
    int view = get_index(reader, image->json, "bufferView", LIST_bufferViews);
    bool found = uri ? upload_resolve(reader->work, document->upload, document->file,
                                      &document->json, uri, &image->file)
                 : view != ABSENT
                     ? read_view(reader, view, &image->file)
                     : fail_model(reader, image->json, "an image needs a uri or a bufferView");
    reader->image_count += found;
    return found ? (reader->made[LIST_images][index] = image) : NULL;
}

static void read_map(struct reader *reader, const cJSON *owner, const char *key, bool needed,
                     struct map *map) {
    const cJSON *info = get_typed(reader, owner, key, cJSON_Object);
    if (!info || !require(reader, info, "index"))
        return;
    size_t uv_set = get_size(reader, info, "texCoord", 0);
    int texture = get_index(reader, info, "index", LIST_textures);
    if (texture == ABSENT)
        return;
    const cJSON *json = reader->entries[LIST_textures][texture];
    map->sampler = read_sampler(reader, get_index(reader, json, "sampler", LIST_samplers));
    map->uv_set = uv_set > 0;
    int source = get_index(reader, json, "source", LIST_images);
    if (uv_set > 1)
        model_note_ignored(reader->model, "textures on a third UV set");
    struct image_use *image = source == ABSENT || uv_set > 1 ? NULL : read_image(reader, source);
    struct waiting_map *waiting =
        image && needed ? ARENA_NEW(&reader->work->arena, struct waiting_map, 1) : NULL;
    if (waiting) {
        *waiting = (struct waiting_map){image->maps, map};
        image->maps = waiting;
    }
}

static float unit_range(double value) {
    return (float)MIN(MAX(value, 0), 1);
}

static void read_members(struct reader *reader, const cJSON *json, struct material *material) {
    const cJSON *pbr = get_typed(reader, json, "pbrMetallicRoughness", cJSON_Object);
    double color[] = {1, 1, 1, 1}, emission[] = {0, 0, 0};
    get_numbers(reader, pbr, "baseColorFactor", color, 4);
    get_numbers(reader, json, "emissiveFactor", emission, 3);
    const char *mode = get_text(reader, json, "alphaMode");
    *material = (struct material){
        .color = {unit_range(color[0]), unit_range(color[1]), unit_range(color[2]),
                  unit_range(color[3])},
        .emission = {unit_range(emission[0]), unit_range(emission[1]), unit_range(emission[2])},
        .metallic = unit_range(get_number(reader, pbr, "metallicFactor", 1)),
        .roughness = unit_range(get_number(reader, pbr, "roughnessFactor", 1)),
        .alpha_mode = text_equals(mode, "BLEND")  ? ALPHA_BLEND
                      : text_equals(mode, "MASK") ? ALPHA_MASK
                                                  : ALPHA_OPAQUE,
        .alpha_cutoff = (float)MIN(get_number(reader, json, "alphaCutoff", 0.5), 2),
        .double_sided = get_flag(reader, json, "doubleSided"),
        .unlit = json_member(json_member(json, "extensions"), "KHR_materials_unlit"),
    };
    bool shown = !reader->choices.without_color;
    read_map(reader, pbr, "baseColorTexture", shown || material->alpha_mode == ALPHA_MASK,
             &material->maps[MAP_COLOR]);
    read_map(reader, pbr, "metallicRoughnessTexture", shown,
             &material->maps[MAP_METALLIC_ROUGHNESS]);
    read_map(reader, json, "emissiveTexture", shown, &material->maps[MAP_EMISSION]);
    if (json_member(json, "normalTexture"))
        model_note_ignored(reader->model, "normal maps");
    if (json_member(json, "occlusionTexture"))
        model_note_ignored(reader->model, "occlusion maps");
}

struct material *read_material(struct reader *reader, int index) {
    struct material *material =
        index == ABSENT ? reader->default_material : reader->made[LIST_materials][index];
    if (material)
        return material;
    material = ARENA_NEW(&reader->model->arena, struct material, 1);
    if (!material)
        return NULL;
    read_members(reader, index == ABSENT ? NULL : reader->entries[LIST_materials][index], material);
    return index == ABSENT ? (reader->default_material = material)
                           : (reader->made[LIST_materials][index] = material);
}

static bool hash_image(void *argument, size_t index, struct error *error) {
    (void)error;
    struct image_use *image = &((struct reader *)argument)->images[index];
    if (image->maps)
        image->key = blob_key(image->file);
    return true;
}

static int compare_images(const void *a, const void *b) {
    return memcmp(&((const struct image_use *)a)->key, &((const struct image_use *)b)->key,
                  sizeof(struct key));
}

static bool repeats_previous(const struct reader *reader, size_t index) {
    return index > 0 && compare_images(&reader->images[index - 1], &reader->images[index]) == 0;
}

static bool load_image(void *argument, size_t index, struct error *error) {
    struct reader *reader = argument;
    struct image_use *image = &reader->images[index];
    if (image->maps && !repeats_previous(reader, index))
        image->texture = texture_load(reader->work, image->file, image->key, image->json, error);
    return !failed(error);
}

// Copies of one image are brought together, so that only the first is decoded.
bool load_images(struct reader *reader) {
    struct work *work = reader->work;
    if (reader->image_count == 0 ||
        !work_parallel(work, work->renderer->pool, reader->image_count, hash_image, reader))
        return !failed(reader->error);
    qsort(reader->images, reader->image_count, sizeof *reader->images, compare_images);
    work_parallel(work, work->renderer->pool, reader->image_count, load_image, reader);
    for (size_t i = 0; i < reader->image_count; i++) {
        struct image_use *image = &reader->images[i];
        if (repeats_previous(reader, i))
            image->texture = image[-1].texture;
        else
            model_hold(reader->model, image->texture);
        for (const struct waiting_map *waiting = image->maps; waiting; waiting = waiting->next)
            waiting->map->texture = image->texture;
    }
    return !failed(reader->error);
}
