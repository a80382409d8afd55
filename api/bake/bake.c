#include "api/bake/bake.h"

#include "api/scene/build.h"
#include "renderer/base/common.h"

#include <stdlib.h>

// The stage's items follow the nodes and their parts. All copies of an instanced part share one
// glTF primitive, so only the first is baked.
static bool choose_items(struct work *work, struct bake_job *job) {
    size_t count = job->stage.scene.item_count, item = 0;
    struct baked_item *items = job->bake.items = ARENA_NEW(&work->arena, struct baked_item, count);
    for (size_t i = 0; items && i < count; i++)
        items[i].how = BAKED_NOTHING;
    for (const struct model_node *node = job->model->nodes;
         items && node < job->model->nodes + job->model->node_count; node++)
        for (size_t part = 0; part < node->part_count;
             part++, item += node->instances ? node->instance_count : 1)
            items[item].how = BAKED_TEXTURE;
    return items;
}

struct bake_job *bake_prepare(struct service *service, struct work *work,
                              const struct upload *upload, struct words words, int format) {
    struct options options = service_defaults(service, words, NULL);
    struct bake_job *job = ARENA_NEW(&work->arena, struct bake_job, 1);
    struct upload *kept = ARENA_NEW(&work->arena, struct upload, 1);
    if (!job || !kept || !schema_read_words(work, &options_schema, words, &options))
        return NULL;
    *kept = *upload;
    if (!document_open(work, kept, &kept->main, &job->document) ||
        !(job->document.is_gltf ||
          fail(&work->error, BAD_MODEL, "baking takes a model file, and this JSON is not glTF")))
        return NULL;
    struct gltf_choices choices = {.scene = options.scene,
                                   .without_color = true,
                                   .keeps_vertices = !job->document.is_imported};
    job->model =
        arena_hold(&work->arena, gltf_load(work, &job->document, choices), resource_release);
    if (!job->model || !stage_from_model(work, job->model, &options, &job->stage) ||
        !(job->stage.scene.item_count > 0 ||
          fail(&work->error, BAD_MODEL, "the model has no surface to bake")) ||
        (options.ground && !stage_add_ground(work, &job->stage)))
        return NULL;
    job->format = integer_or(options.bake.format, format);
    job->bake = (struct bake){.rays = rays_resolve(&options.raytraced),
                              .size = options.bake.size,
                              .padding = options.bake.padding,
                              .most_texels = 1e6 * work->limits->megapixels};
    return choose_items(work, job) ? job : NULL;
}

static bool write_texture(struct work *work, struct bake_job *job) {
    if (job->bake.texture_count != 1)
        return fail(&work->error, UNSUPPORTED, "%s, so a PNG cannot hold the result; bake to a GLB",
                    job->bake.texture_count ? "several meshes use the same UVs"
                                            : "the model's UVs are missing, overlap or repeat");
    struct encoded file = {0};
    enum render_status status = image_encode(
        &(struct image){job->bake.textures, {BUFFER_AO, FORMAT_PNG}, false}, work, &file);
    job->file = (struct bytes){file.data, file.size};
    return check_render_status(&work->error, status) && arena_hold(&work->arena, file.data, free);
}

bool bake_run(struct work *work, struct bake_job *job) {
    job->media_type =
        job->format == BAKE_PNG ? formats[FORMAT_PNG].media_type : "model/gltf-binary";
    enum render_status status =
        bake_scene(work->renderer, &job->stage.scene, &work->deadline, &job->bake);
    if (job->bake.is_past_most_texels)
        (void)fail_in(&work->error, TOO_LARGE, "bake.size",
                      "the baked textures would have more than %d million texels; lower it, or "
                      "raise --max-megapixels",
                      work->limits->megapixels);
    bool is_done = check_render_status(&work->error, status) &&
                   (job->format == BAKE_PNG ? write_texture : write_baked_glb)(work, job);
    bake_free(&job->bake, job->stage.scene.item_count);
    return is_done;
}

cJSON *describe_bake(const struct bake_job *job) {
    static const char *const reasons[] = {[LACKS_UVS] = "no_uvs",
                                          [UVS_OVERLAP] = "overlapping_uvs",
                                          [UVS_REPEAT] = "repeating_uvs",
                                          [TEXTURES_FULL] = "too_many_textures"};
    int counts[COUNT_OF(reasons)] = {0};
    for (size_t i = 0; i < job->stage.scene.item_count; i++)
        counts[job->bake.items[i].how]++;
    cJSON *json = cJSON_CreateObject(), *per_vertex = cJSON_CreateObject();
    json_put_number(&json, "textures", job->bake.texture_count);
    json_put_number(&json, "textured", counts[BAKED_TEXTURE]);
    for (size_t how = LACKS_UVS; how < COUNT_OF(reasons); how++)
        if (counts[how] > 0)
            json_put_number(&per_vertex, reasons[how], counts[how]);
    json_put(&json, job->format == BAKE_PNG ? "left_out" : "per_vertex", per_vertex);
    return json;
}
