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

static void read_uv_transform(struct reader *reader, const cJSON *json, struct map *map) {
    double offset[] = {0, 0}, scale[] = {1, 1}, angle = get_number(reader, json, "rotation", 0);
    get_numbers(reader, json, "offset", offset, 2);
    get_numbers(reader, json, "scale", scale, 2);
    const double rows[2][3] = {{cos(angle) * scale[0], sin(angle) * scale[1], offset[0]},
                               {-sin(angle) * scale[0], cos(angle) * scale[1], offset[1]}};
    for (int i = 0; i < 6; i++)
        map->uv_transform[i / 3][i % 3] = (float)rows[i / 3][i % 3];
    map->is_moved = true;
}

static void read_map(struct reader *reader, const cJSON *owner, const char *key, bool needed,
                     struct map *map) {
    const cJSON *info = get_typed(reader, owner, key, cJSON_Object);
    if (!info || !require(reader, info, "index"))
        return;
    const cJSON *transform = extension_of(info, "KHR_texture_transform");
    size_t uv_set = get_size(reader, transform, "texCoord", get_size(reader, info, "texCoord", 0));
    if (transform)
        read_uv_transform(reader, transform, map);
    int texture = get_index(reader, info, "index", LIST_textures);
    if (texture == ABSENT)
        return;
    const cJSON *json = reader->entries[LIST_textures][texture];
    map->sampler = read_sampler(reader, get_index(reader, json, "sampler", LIST_samplers));
    map->uv_set = uv_set > 0;
    // The plain source comes first, because Drake does not renumber the indices within extensions.
    int source = get_index(
        reader, json_member(json, "source") ? json : extension_of(json, "EXT_texture_webp"),
        "source", LIST_images);
    if (uv_set > 1)
        model_note_ignored(reader->model, "textures on a third UV set");
    struct image_use *image = source == ABSENT || uv_set > 1 ? NULL : read_image(reader, source);
    map->is_named = image;
    struct waiting_map *waiting =
        image && needed ? ARENA_NEW(&reader->work->arena, struct waiting_map, 1) : NULL;
    if (waiting) {
        *waiting = (struct waiting_map){image->maps, map};
        image->maps = waiting;
    }
}

static void read_colors(struct reader *reader, const cJSON *owner, const char *key, float *out,
                        int count, double fallback) {
    double values[] = {fallback, fallback, fallback, fallback};
    get_numbers(reader, owner, key, values, count);
    for (int i = 0; i < count; i++)
        out[i] = unit_range(values[i]);
}

static void read_surface(struct reader *reader, const cJSON *json, struct material *material) {
    const cJSON *glossy = extension_of(json, "KHR_materials_pbrSpecularGlossiness");
    const cJSON *pbr =
        glossy ? glossy : get_typed(reader, json, "pbrMetallicRoughness", cJSON_Object);
    // Alpha decides where a surface is, so every buffer needs it.
    bool shown = !reader->choices.without_color, has_alpha = material->alpha_mode != ALPHA_OPAQUE;
    read_colors(reader, pbr, glossy ? "diffuseFactor" : "baseColorFactor", material->color, 4, 1);
    read_map(reader, pbr, glossy ? "diffuseTexture" : "baseColorTexture", shown || has_alpha,
             &material->maps[MAP_COLOR]);
    read_map(reader, pbr, glossy ? "specularGlossinessTexture" : "metallicRoughnessTexture", shown,
             &material->maps[MAP_METALLIC_ROUGHNESS]);
    read_colors(reader, glossy, "specularFactor", material->specular, 3, 1);
    material->is_specular_glossiness = glossy;
    material->metallic = unit_range(get_number(reader, pbr, "metallicFactor", 1));
    material->roughness = unit_range(glossy ? 1 - get_number(reader, pbr, "glossinessFactor", 1)
                                            : get_number(reader, pbr, "roughnessFactor", 1));
}

static void read_members(struct reader *reader, const cJSON *json, struct material *material) {
    const char *mode = get_text(reader, json, "alphaMode");
    const cJSON *glass = extension_of(json, "KHR_materials_transmission");
    *material = (struct material){
        .alpha_mode = text_equals(mode, "BLEND")  ? ALPHA_BLEND
                      : text_equals(mode, "MASK") ? ALPHA_MASK
                                                  : ALPHA_OPAQUE,
        .alpha_cutoff = (float)MIN(get_number(reader, json, "alphaCutoff", 0.5), 2),
        .transmission = unit_range(get_number(reader, glass, "transmissionFactor", 0)),
        .normal_scale = (float)MIN(
            MAX(get_number(reader, json_member(json, "normalTexture"), "scale", 1), -1e3), 1e3),
        .occlusion_strength =
            unit_range(get_number(reader, json_member(json, "occlusionTexture"), "strength", 1)),
        .double_sided = get_flag(reader, json, "doubleSided"),
        .unlit = extension_of(json, "KHR_materials_unlit"),
    };
    read_surface(reader, json, material);
    read_colors(reader, json, "emissiveFactor", material->emission, 3, 0);
    double strength = get_number(reader, extension_of(json, "KHR_materials_emissive_strength"),
                                 "emissiveStrength", 1);
    for (int i = 0; i < 3; i++)
        material->emission[i] *= (float)MIN(MAX(strength, 0), 1e9);
    bool shown = !reader->choices.without_color;
    read_map(reader, json, "emissiveTexture", shown, &material->maps[MAP_EMISSION]);
    read_map(reader, json, "normalTexture", shown, &material->maps[MAP_NORMAL]);
    read_map(reader, json, "occlusionTexture", shown, &material->maps[MAP_OCCLUSION]);
    read_map(reader, glass, "transmissionTexture", shown, &material->maps[MAP_TRANSMISSION]);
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

static bool hash_images(struct reader *reader) {
    struct wanted_key *wanted =
        ARENA_NEW(&reader->work->arena, struct wanted_key, reader->image_count);
    size_t count = 0;
    for (size_t i = 0; wanted && i < reader->image_count; i++)
        if (reader->images[i].maps)
            wanted[count++] = (struct wanted_key){reader->images[i].file, &reader->images[i].key};
    return wanted && hash_blobs(reader->work, wanted, count);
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
    json_blame_file(&reader->document->json, json_member(image->json, "uri"), error);
    return !failed(error);
}

// Copies of one image are brought together, so that only the first is decoded.
bool load_images(struct reader *reader) {
    struct work *work = reader->work;
    if (reader->image_count == 0 || !hash_images(reader))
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
