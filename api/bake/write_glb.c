// Adds baked occlusion to a model's own glTF, so that all else in it survives.

#include "api/bake/bake.h"
#include "api/bake/embed.h"
#include "renderer/base/common.h"

#include <stdlib.h>

// A top-level list whose entries are needed in several versions. The first version of each takes
// the entry's place, and the others are appended.
struct versions {
    const char *name;
    const cJSON **originals;
    cJSON **entries;
    bool *is_replaced;
    int original_count, count;
};

// For one material: the index plus one of its version for each texture and UV set, and last for
// none.
typedef int material_versions[2 * MOST_BAKED_TEXTURES + 1];

struct writer {
    struct work *work;
    const struct bake_job *job;
    struct glb_writer glb;
    struct versions nodes, meshes, materials;
    material_versions *made_materials; // the last is for primitives that have none
    int first_texture;
};

static struct versions versions_of(struct writer *w, const char *name) {
    const cJSON *original = json_member(w->job->document.json.root, name),
                *list = json_member(w->glb.root, name);
    size_t count = (size_t)cJSON_GetArraySize(list);
    struct arena *arena = &w->work->arena;
    struct versions v = {.name = name,
                         .originals = ARENA_NEW(arena, const cJSON *, count),
                         .entries = ARENA_NEW(arena, cJSON *, count),
                         .is_replaced = ARENA_NEW(arena, bool, count)};
    original = original ? original->child : NULL;
    for (cJSON *entry = list ? list->child : NULL; entry && original && !failed(&w->work->error);
         entry = entry->next, original = original->next) {
        v.originals[v.count] = original;
        v.entries[v.count++] = entry;
    }
    v.original_count = v.count;
    return v;
}

static size_t bytes_in(const cJSON *json) {
    size_t bytes = sizeof *json + (json->string ? strlen(json->string) : 0) +
                   (json->valuestring ? strlen(json->valuestring) : 0);
    for (const cJSON *child = json->child; child; child = child->next)
        bytes += bytes_in(child);
    return bytes;
}

// Returns an unchanged copy of an entry to edit, and sets *index to its place.
static cJSON *new_version(struct writer *w, struct versions *v, int *index) {
    bool exists = *index < v->original_count;
    if (exists && !v->is_replaced[*index]) {
        v->is_replaced[*index] = true;
        return v->entries[*index];
    }
    if (!glb_count_copy(w->work, &w->glb, exists ? bytes_in(v->originals[*index]) : 0))
        return NULL;
    cJSON *copy = exists ? cJSON_Duplicate(v->originals[*index], true) : cJSON_CreateObject();
    *index = v->count++;
    glb_add(&w->glb, v->name, copy);
    return w->glb.has_failed ? NULL : copy;
}

static cJSON *texture_reference(const struct writer *w, const struct baked_item *baked) {
    cJSON *json = cJSON_CreateObject();
    json_put_number(&json, "index", w->first_texture + baked->texture);
    json_put_number(&json, "texCoord", baked->uv_set);
    return json;
}

static void set_material(struct writer *w, cJSON *primitive, const struct baked_item *baked) {
    const cJSON *given = json_member(primitive, "material");
    bool is_textured = baked->how == BAKED_TEXTURE;
    if (!given && !is_textured)
        return;
    int index = given ? given->valueint : w->materials.original_count;
    int *made = &w->made_materials[index][is_textured ? 2 * baked->texture + baked->uv_set
                                                      : 2 * MOST_BAKED_TEXTURES];
    if (!*made) {
        cJSON *material = new_version(w, &w->materials, &index);
        *made = index + 1;
        if (is_textured && !json_member(material, "pbrMetallicRoughness"))
            json_set(material, "pbrMetallicRoughness", cJSON_CreateObject());
        cJSON *pbr = json_member(material, "pbrMetallicRoughness");
        if (is_textured)
            json_set(material, "occlusionTexture", texture_reference(w, baked));
        // VTK, and so Drake, shows occlusion only beside such a map. Ours is white in those
        // channels.
        if (is_textured && !json_member(pbr, "metallicRoughnessTexture"))
            json_set(pbr, "metallicRoughnessTexture", texture_reference(w, baked));
    }
    json_set(primitive, "material", cJSON_CreateNumber(*made - 1));
}

// An imported mesh was welded and given normals, so the importer's arrays no longer fit it.
static void write_geometry(struct writer *w, cJSON *primitive, const struct mesh *mesh) {
    static const char *const names[] = {"POSITION", "NORMAL", "TEXCOORD_0", "TEXCOORD_1",
                                        "COLOR_0"};
    cJSON *attributes = cJSON_CreateObject();
    for (int a = 0; a < (int)COUNT_OF(names); a++)
        if (mesh->attributes[a] && (a != ATTRIBUTE_NORMAL || mesh->has_normals))
            json_put_number(&attributes, names[a],
                            glb_add_accessor(&w->glb, mesh->attributes[a], mesh->vertex_count,
                                             attribute_floats[a]));
    json_set(primitive, "attributes", attributes);
    json_set(
        primitive, "indices",
        cJSON_CreateNumber(glb_add_accessor(&w->glb, mesh->indices, mesh->index_count, GLB_INDEX)));
}

static void write_colors(struct writer *w, cJSON *primitive, const struct mesh *mesh,
                         const float *visibility) {
    float *colors = ARENA_NEW(&w->work->arena, float, 4 * mesh->vertex_count);
    const float *own = mesh->attributes[ATTRIBUTE_COLOR];
    for (size_t i = 0; colors && i < 4 * mesh->vertex_count; i++)
        colors[i] = (own ? own[i] : 1) * (i % 4 < 3 ? visibility[i / 4] : 1);
    if (colors)
        json_set(json_member(primitive, "attributes"), "COLOR_0",
                 cJSON_CreateNumber(glb_add_accessor(&w->glb, colors, mesh->vertex_count, 4)));
    cJSON *compressed =
        json_member(json_member(json_member(primitive, "extensions"), "KHR_draco_mesh_compression"),
                    "attributes");
    cJSON_DeleteItemFromObjectCaseSensitive(compressed, "COLOR_0");
}

// Each node gets a mesh of its own, since the same mesh is occluded differently in each place.
static void write_node(struct writer *w, const struct model_node *node, size_t *item) {
    cJSON *json = w->nodes.entries[node->index_in_file];
    int index = json_member(json, "mesh")->valueint, place = 0;
    const cJSON *primitives = json_member(new_version(w, &w->meshes, &index), "primitives");
    json_set(json, "mesh", cJSON_CreateNumber(index));
    const struct model_part *part = node->parts;
    for (cJSON *primitive = primitives ? primitives->child : NULL;
         primitive && part < node->parts + node->part_count; primitive = primitive->next) {
        if (place++ != part->index_in_mesh)
            continue;
        const struct baked_item *baked = &w->job->bake.items[*item];
        const struct mesh *mesh = w->job->stage.scene.items[*item].mesh;
        if (w->job->document.is_imported)
            write_geometry(w, primitive, mesh);
        if (baked->vertex_visibility)
            write_colors(w, primitive, mesh, baked->vertex_visibility);
        set_material(w, primitive, baked);
        *item += node->instances ? node->instance_count : 1;
        part++;
    }
}

static bool write_texture(struct writer *w, const struct picture *baked, int image, int sampler) {
    size_t texels = (size_t)baked->width * (size_t)baked->height;
    uint32_t *pixels = malloc(texels * sizeof *pixels);
    if (!pixels)
        return fail_memory(&w->work->error);
    for (size_t i = 0; i < texels; i++)
        pixels[i] =
            0xffff00 | (uint32_t)(((const float *)baked->planes[BUFFER_AO][0])[i] * 255 + 0.5F);
    struct picture picture = {baked->width, baked->height, baked->stride,
                              .planes[BUFFER_COLOR][0] = pixels};
    struct encoded file = {0};
    if (check_render_status(
            &w->work->error,
            image_encode(&(struct image){&picture, {BUFFER_COLOR, FORMAT_PNG}, false}, w->work,
                         &file))) {
        cJSON *json = cJSON_CreateObject(), *texture = cJSON_CreateObject();
        json_put_text(&json, "name", "baked occlusion");
        json_put_text(&json, "mimeType", formats[FORMAT_PNG].media_type);
        json_put_number(&json, "bufferView", glb_add_view(&w->glb, file.data, file.size));
        json_put_number(&texture, "source", image);
        json_put_number(&texture, "sampler", sampler);
        glb_add(&w->glb, "images", json);
        glb_add(&w->glb, "textures", texture);
    }
    free(file.data);
    free(pixels);
    return !failed(&w->work->error);
}

// glTF has Y up, and the imported formats mostly Z.
static void stand_upright(struct writer *w) {
    cJSON *scene = cJSON_GetArrayItem(json_member(w->glb.root, "scenes"), 0);
    cJSON *root = cJSON_Parse("{\"rotation\": [-0.70710678, 0, 0, 0.70710678]}");
    json_put(&root, "children", cJSON_DetachItemFromObjectCaseSensitive(scene, "nodes"));
    json_set(scene, "nodes", cJSON_CreateIntArray(&w->nodes.count, 1));
    glb_add(&w->glb, "nodes", root);
}

static void write_all(struct writer *w) {
    const struct bake *bake = &w->job->bake;
    int first_image = cJSON_GetArraySize(json_member(w->glb.root, "images"));
    int sampler = cJSON_GetArraySize(json_member(w->glb.root, "samplers"));
    w->first_texture = cJSON_GetArraySize(json_member(w->glb.root, "textures"));
    if (bake->texture_count > 0) // clamped, with linear filters and mipmaps
        glb_add(
            &w->glb, "samplers",
            cJSON_Parse(
                "{\"wrapS\": 33071, \"wrapT\": 33071, \"magFilter\": 9729, \"minFilter\": 9987}"));
    for (int i = 0; i < bake->texture_count; i++)
        write_texture(w, &bake->textures[i], first_image + i, sampler);
    w->nodes = versions_of(w, "nodes");
    w->meshes = versions_of(w, "meshes");
    w->materials = versions_of(w, "materials");
    w->made_materials =
        arena_array(&w->work->arena, (size_t)w->materials.count + 1, sizeof *w->made_materials);
    const struct model *model = w->job->model;
    for (size_t i = 0, item = 0; i < model->node_count && !w->glb.has_failed &&
                                 !failed(&w->work->error) && check_deadline(w->work);
         i++)
        if (model->nodes[i].part_count > 0)
            write_node(w, &model->nodes[i], &item);
    if (w->job->document.is_imported && w->job->stage.up_axis == AXIS_Z)
        stand_upright(w);
}

bool write_baked_glb(struct work *work, struct bake_job *job) {
    struct writer w = {.work = work, .job = job};
    if (glb_begin_from(work, &job->document, &w.glb) && w.glb.root) {
        write_all(&w);
        glb_restore_texts(work, &job->document, &w.glb, w.glb.root);
    }
    w.glb.has_failed |= failed(&work->error);
    job->file = glb_finish(&w.glb);
    return arena_hold(&work->arena, (void *)job->file.data, free) && !failed(&work->error);
}
