#include "api/scene/sources.h"

#include "api/assets.h"
#include "api/images/panorama.h"

#include <stdlib.h>

static struct key model_key(struct sources *sources, struct upload_file *file) {
    const cJSON *scene = sources->choices.scene;
    const int kind[] = {'m', sources->choices.without_color, scene ? scene->type : 0,
                        scene ? scene->valueint : 0};
    struct key key = key_extend(upload_file_key(sources->upload, file), kind, sizeof kind);
    const char *name = cJSON_GetStringValue(scene);
    return name ? key_extend(key, name, strlen(name)) : key;
}

const struct model *find_cached_model(struct work *work, struct sources *sources,
                                      struct upload_file *file) {
    struct model *model = cache_find(work->renderer->cache, model_key(sources, file));
    return model ? arena_hold(&work->arena, model, resource_release) : NULL;
}

const struct model *load_model(struct work *work, struct sources *sources, struct upload_file *file,
                               const struct document *document) {
    struct model *model = gltf_load(work, document, sources->choices);
    return arena_hold(&work->arena,
                      cache_insert(work->renderer->cache, model_key(sources, file), model),
                      resource_release);
}

const struct model *find_asset(struct work *work, struct sources *sources, const cJSON *id) {
    const struct model *model = asset_find(work, sources->asset_dir, id->valuestring, id);
    if (model || failed(&work->error))
        return model;
    if (!sources->unknown_assets)
        sources->unknown_assets = arena_hold_json(&work->arena, cJSON_CreateArray());
    if (!json_add(sources->unknown_assets, NULL, cJSON_Duplicate(id, false)))
        (void)fail_memory(&work->error);
    return NULL;
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool check_assets_known(struct work *work, const struct sources *sources) {
    const cJSON *ids = sources->unknown_assets;
    const char **sorted =
        ids ? ARENA_NEW(&work->arena, const char *, (size_t)cJSON_GetArraySize(ids)) : NULL;
    if (!sorted || failed(&work->error))
        return !failed(&work->error);
    size_t count = 0, distinct = 0;
    for (const cJSON *id = ids->child; id; id = id->next)
        sorted[count++] = id->valuestring;
    qsort(sorted, count, sizeof *sorted, compare_ids);
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || !text_equals(sorted[distinct - 1], sorted[i]))
            sorted[distinct++] = sorted[i];
    work->error.ids = cJSON_CreateStringArray(sorted, (int)distinct);
    return fail(&work->error, UNKNOWN_ASSET,
                "this server does not hold %s%s; post %s to /v1/assets and try again", sorted[0],
                distinct > 1 ? " and the others in \"ids\"" : "", distinct > 1 ? "them" : "it");
}

static bool find_image_asset(struct work *work, struct sources *sources, const cJSON *id,
                             struct blob *file, struct key *key) {
    const struct model *asset = find_asset(work, sources, id);
    if (!asset)
        return false;
    *file = asset->image;
    *key = asset->image_key;
    return file->stored ||
           fail_at(&work->error, BAD_VALUE, id, "this asset is a model, not a picture");
}

bool find_image(struct work *work, struct sources *sources, const cJSON *reference,
                struct blob *file, struct key *key) {
    if (strncmp(reference->valuestring, ASSET_PREFIX, strlen(ASSET_PREFIX)) == 0)
        return find_image_asset(work, sources, reference, file, key);
    if (json_data_uri(sources->json ? sources->json : &(struct json){0}, reference, file)) {
        *key = blob_key(*file);
        return true;
    }
    struct upload_file *sent =
        upload_find(work, sources->upload, &sources->upload->main, reference);
    if (sent) {
        *file = blob_of_bytes(sent->content);
        *key = upload_content_key(sent);
    }
    return sent;
}

static bool add_panorama_file(struct work *work, struct sources *sources, const cJSON *reference,
                              struct panorama_files *files) {
    int i = files->count++;
    if (strncmp(reference->valuestring, "data:", strlen("data:")) != 0)
        files->names[i] = reference->valuestring;
    return find_image(work, sources, reference, &files->blobs[i], &files->keys[i]);
}

struct sheet *find_environment(struct work *work, struct sources *sources,
                               const struct environment_options *options) {
    const struct environment_options *configured = sources->configured;
    const cJSON *named = options->asset  ? options->asset
                         : options->file ? options->file
                                         : options->faces;
    if (!named || failed(&work->error))
        return NULL;
    if (sources->configured_environment &&
        (named == configured->file || named == configured->faces))
        return sources->configured_environment;

    struct panorama_files files = {0};
    bool are_found = true;
    sources->upload->tries_working_folder = true; // as a word on the command line would mean
    if (options->asset)
        are_found = find_image_asset(work, sources, named, files.blobs, &files.keys[files.count++]);
    else if (options->file)
        are_found = add_panorama_file(work, sources, named, &files);
    else
        for (const cJSON *face = named->child; face; face = face->next)
            are_found &= add_panorama_file(work, sources, face, &files);
    files.is_z_up = options->faces && sources->up_axis == AXIS_Z;
    struct sheet *environment = are_found ? environment_load(work, &files) : NULL;
    if (failed(&work->error)) {
        work->error.where = NULL;
        snprintf(work->error.path, sizeof work->error.path, "environment.%s",
                 options->asset  ? "asset"
                 : options->file ? "file"
                                 : "faces");
    }
    return environment;
}
