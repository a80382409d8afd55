#include "server/check/request.h"

#include "api/output/metadata.h"
#include "api/scene/build.h"

#include <stdlib.h>

static bool names_a_format(uint64_t outputs) {
    return outputs >> BUFFER_COUNT != 0;
}

static cJSON *bare_buffers(uint64_t outputs) {
    uint64_t buffers = 0;
    struct output output;
    for (int i = 0; output_names[i]; i++) {
        output_of_index(i, &output);
        buffers |= (outputs >> i & 1) << output.buffer;
    }
    return field_write_integer(schema_find(&options_schema, "outputs"), (int64_t)buffers);
}

// NULL if no camera names a format.
static cJSON *cameras_with_bare_buffers(struct work *work, struct list cameras) {
    cJSON *list = arena_hold_json(&work->arena, cJSON_CreateArray());
    bool is_changed = false;
    for (size_t i = 0; list && i < cameras.count; i++) {
        const struct named_camera *camera = (const struct named_camera *)cameras.items + i;
        cJSON *copy = cJSON_Duplicate(camera->source, true);
        if (!json_add(list, NULL, copy))
            return (void)fail_memory(&work->error), NULL;
        if (names_a_format(camera->outputs)) {
            json_set(copy, "outputs", bare_buffers(camera->outputs));
            is_changed = true;
        }
    }
    return is_changed ? list : NULL;
}

// In place of any word with that key.
static void set_word(struct word *words, size_t *count, const char *key, const char *value) {
    size_t place = 0;
    while (place < *count && !text_equals(words[place].key, key))
        place++;
    words[place] = (struct word){key, value};
    *count += place == *count;
}

static const char *as_text(struct work *work, cJSON *json) {
    return arena_hold(&work->arena, json ? json_print(json) : NULL, free);
}

static bool choose_words(struct work *work, struct words given, struct scene_request *request) {
    const struct options *options = &request->scene.options;
    struct word *words = ARENA_NEW(&work->arena, struct word, given.count + 4);
    size_t count = 0;
    if (!words)
        return false;
    set_word(words, &count, "defaults", "builtin");
    for (size_t i = 0; i < given.count; i++)
        set_word(words, &count, given.items[i].key, given.items[i].value);
    set_word(words, &count, "depth.format", "png");
    if (names_a_format(options->outputs))
        set_word(words, &count, "outputs",
                 as_text(work, arena_hold_json(&work->arena, bare_buffers(options->outputs))));
    cJSON *cameras = cameras_with_bare_buffers(work, options->cameras);
    if (cameras)
        set_word(words, &count, "cameras", as_text(work, cameras));
    request->words = (struct words){words, count};
    return !failed(&work->error);
}

bool request_read(struct work *work, const char *path, struct words given,
                  struct scene_request *request) {
    struct document *document = &request->document;
    schema_set_defaults(&scene_schema, &request->scene);
    if (!upload_from_path(work, path, &request->upload) ||
        !document_open(work, &request->upload, &request->upload.main, document))
        return false;
    if (!document->is_gltf &&
        !schema_read(work, &scene_schema, document->json.root, &request->scene)) {
        error_locate(&work->error, document->json.root);
        return false;
    }
    return schema_read_words(work, &options_schema, given, &request->scene.options) &&
           choose_words(work, given, request);
}

bool request_render(struct work *work, struct service *service, struct scene_request *request,
                    struct rendered *rendered) {
    struct job job;
    if (!service_prepare(service, work, &request->upload, request->words, UNSET, &job) ||
        !service_run(service, work, &job))
        return false;
    *rendered = (struct rendered){
        ARENA_NEW(&work->arena, struct named_file, job.shot_count * BUFFER_COUNT), 0};
    for (const struct shot *shot = job.shots; shot < job.shots + job.shot_count; shot++)
        for (enum buffer buffer = 0; rendered->files && buffer < BUFFER_COUNT; buffer++)
            if (view_wants(&shot->view, buffer))
                rendered->files[rendered->count++] = (struct named_file){
                    arena_format(&work->arena, "%s", file_name_of(shot, buffer).text),
                    {shot->files[buffer].data, shot->files[buffer].size}};
    return !failed(&work->error);
}

// Only the loaders know what a model names, so the scene is loaded, though not drawn. Assets that
// are unknown here are the server's business.
static bool read_side_files(struct work *work, const struct service *service,
                            struct scene_request *request) {
    const struct environment_options *environment = &request->scene.options.environment;
    struct sources sources = service_sources(service, &request->upload, &request->scene.options);
    sources.json = &request->document.json;
    struct stage *stage = ARENA_NEW(&work->arena, struct stage, 1);
    if (request->document.is_gltf)
        load_model(work, &sources, &request->upload.main, &request->document);
    else if (stage)
        stage_from_objects(work, &sources, &request->scene, stage);
    if (failed(&work->error) || sources.choices.without_color)
        return !failed(&work->error);
    request->upload.tries_working_folder = true;
    struct blob file;
    struct key key;
    if (environment->file)
        find_image(work, &sources, environment->file, &file, &key);
    for (const cJSON *face = environment->faces ? environment->faces->child : NULL; face;
         face = face->next)
        find_image(work, &sources, face, &file, &key);
    error_locate(&work->error, request->document.json.root);
    return !failed(&work->error);
}

static void destroy_cache(void *cache) {
    cache_destroy(cache);
}

bool request_gather_files(struct work *work, const struct service *service,
                          struct scene_request *request) {
    // A cache of its own, since a model that another scene had loaded would read no files.
    struct renderer *own = ARENA_NEW(&work->arena, struct renderer, 1);
    struct cache *cache = arena_hold(&work->arena, cache_create(SIZE_MAX), destroy_cache);
    if (!own || !cache)
        return false;
    *own = (struct renderer){.pool = work->renderer->pool, .cache = cache};
    work->renderer = own;
    if (!read_side_files(work, service, request))
        return false;
    struct upload *upload = &request->upload;
    size_t capacity = 0;
    for (const struct file_on_disk *read = upload->read_files; read; read = read->next) {
        upload->side_files = arena_grow(&work->arena, upload->side_files, upload->side_count,
                                        &capacity, sizeof *upload->side_files);
        if (!upload->side_files)
            return false;
        upload->side_files[upload->side_count++] = read->file;
    }
    return true;
}
