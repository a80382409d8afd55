#include "api/service.h"

#include "api/scene/build.h"
#include "renderer/base/common.h"

#include <stdlib.h>

static bool read_device(const cJSON *setting, int *choice, struct error *error) {
    const char *text = setting ? setting->valuestring : "auto";
    char *end;
    long index = strtol(text, &end, 10);
    *choice = text_equals(text, "auto")  ? DEVICE_AUTO
              : text_equals(text, "cpu") ? DEVICE_CPU
              : text_equals(text, "gpu") ? DEVICE_GPU
                                         : (int)index;
    if (end == text ? *choice < 0 : !*end && index >= 0 && index <= INT_MAX)
        return true;
    return fail_in(error, BAD_VALUE, "device", "expected auto, cpu, gpu or an index, not \"%.40s\"",
                   text);
}

static bool load_configured_environment(struct service *service, struct work *work) {
    const struct options *options = &service->config.options;
    const char *path = service->config_path ? service->config_path : "the working folder",
               *slash = strrchr(path, '/');
    struct upload beside = {
        .main.name = path + (slash ? slash + 1 - path : 0),
        .folder = arena_text(&work->arena, path, slash ? (size_t)(slash + 1 - path) : 0)};
    struct sources sources = service_sources(service, &beside, options);
    if (beside.folder && !options->environment.asset)
        service->environment = find_environment(work, &sources, &options->environment);
    return !failed(&work->error);
}

bool service_open(struct service *service, struct work *work) {
    struct error *error = &work->error;
    const struct settings *settings = &service->config.settings;
    struct renderer_setup setup = {.kernels = settings->kernels,
                                   .cache_bytes = (size_t)settings->cache_mb * MEBIBYTE};
    char problem[256];
    if (!read_device(settings->device, &setup.device, error))
        return false;
    if (!renderer_open(&service->renderer, setup, problem, sizeof problem))
        return fail(error, DEVICE_FAILED, "%s", problem);
    service->worker_count = integer_or(settings->workers, MIN(MAX(usable_cores(), 2), 8));
    service->workers = pool_create(service->worker_count, renderer_leave_thread);
    service->ray_workers = pool_create(service->worker_count, renderer_leave_thread);
    if (!service->workers || !service->ray_workers)
        return fail(error, OUT_OF_MEMORY, "cannot start %d workers", service->worker_count);
    return load_configured_environment(service, work);
}

void service_close(struct service *service) {
    pool_destroy(service->workers);
    pool_destroy(service->ray_workers);
    renderer_leave_thread();
    renderer_close(&service->renderer);
}

void service_begin_work(struct service *service, struct work *work) {
    work_begin(work, &service->renderer, &service->config.settings.limits);
}

const char *service_asset_dir(const struct service *service) {
    return cJSON_GetStringValue(service->config.settings.asset_dir);
}

struct options service_defaults(const struct service *service, struct words words,
                                const cJSON *scene) {
    const char *choice = cJSON_GetStringValue(json_member(scene, "defaults"));
    for (size_t i = 0; i < words.count; i++)
        choice = text_equals(words.items[i].key, "defaults") ? words.items[i].value : choice;
    struct options options = service->config.options;
    if (text_equals(choice, "builtin"))
        schema_set_defaults(&options_schema, &options);
    return options;
}

struct sources service_sources(const struct service *service, struct upload *upload,
                               const struct options *options) {
    return (struct sources){
        .upload = upload,
        .asset_dir = service_asset_dir(service),
        .choices = {.scene = options->scene, .without_color = !options_want_color(options)},
        .up_axis = integer_or(options->up_axis, AXIS_Z),
        .configured = &service->config.options.environment,
        .configured_environment = service->environment};
}

static bool apply_words(struct work *work, struct words words, int only_output,
                        struct options *options) {
    if (!schema_read_words(work, &options_schema, words, options))
        return false;
    if (only_output != UNSET)
        options->outputs = UINT64_C(1) << only_output;
    return true;
}

static bool check_one_camera(struct work *work, int only_output, const struct options *options) {
    return only_output == UNSET || !options->cameras.items ||
           fail_in(&work->error, BAD_VALUE, "cameras",
                   "this route returns one image; post several cameras to /v1/render");
}

static bool prepare_scene_json(struct service *service, struct work *work,
                               const struct document *document, struct words words, int only_output,
                               struct stage *stage, struct job *job) {
    struct scene_document scene = {.options =
                                       service_defaults(service, words, document->json.root)};
    if (!schema_read(work, &scene_schema, document->json.root, &scene)) {
        error_locate(&work->error, document->json.root);
        return false;
    }
    if (!apply_words(work, words, only_output, &scene.options) ||
        !check_one_camera(work, only_output, &scene.options))
        return false;
    struct sources sources = service_sources(service, document->upload, &scene.options);
    sources.json = &document->json;
    return stage_from_objects(work, &sources, &scene, stage) &&
           stage_finish(work, &sources, &scene.options, stage) &&
           job_resolve(work, &scene.options, stage, job);
}

bool service_prepare(struct service *service, struct work *work, struct upload *upload,
                     struct words words, int only_output, struct job *job) {
    struct options options = service_defaults(service, words, NULL);
    struct stage *stage = ARENA_NEW(&work->arena, struct stage, 1);
    if (!stage || !apply_words(work, words, only_output, &options))
        return false;
    struct sources sources = service_sources(service, upload, &options);
    const struct model *model = find_cached_model(work, &sources, &upload->main);
    if (!model) {
        struct document document;
        if (!document_open(work, upload, &upload->main, &document))
            return false;
        if (!document.is_gltf)
            return prepare_scene_json(service, work, &document, words, only_output, stage, job);
        model = load_model(work, &sources, &upload->main, &document);
    }
    return model && check_one_camera(work, only_output, &options) &&
           stage_from_model(work, model, &options, stage) &&
           stage_finish(work, &sources, &options, stage) && job_resolve(work, &options, stage, job);
}

struct shooting {
    const struct work *work;
    struct job *job;
};

static bool shoot(void *argument, size_t index, struct error *error) {
    const struct work *work = ((struct shooting *)argument)->work;
    struct job *job = ((struct shooting *)argument)->job;
    struct shot *shot = &job->shots[index];
    struct picture picture;
    double start = seconds_now();
    enum render_status status = render_view(work->renderer, &job->stage->scene, &job->look,
                                            &shot->view, &work->deadline, &picture);
    shot->render_seconds = seconds_now() - start;
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT && status == RENDER_OK; buffer++) {
        struct image image = {&picture,
                              {buffer, shot->formats[buffer]},
                              .as_rgba = job->for_drake && buffer != BUFFER_DEPTH};
        if (view_wants(&shot->view, buffer))
            status = image_encode(&image, work, &shot->files[buffer]);
    }
    shot->encode_seconds = seconds_now() - start - shot->render_seconds;
    picture_free(&picture);
    return check_render_status(error, status);
}

static void free_files(void *argument) {
    struct job *job = argument;
    for (size_t i = 0; i < job->shot_count; i++)
        for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
            free(job->shots[i].files[buffer].data);
}

bool service_run(struct service *service, struct work *work, struct job *job) {
    struct job *kept = ARENA_NEW(&work->arena, struct job, 1);
    if (kept)
        *kept = *job;
    return arena_hold(&work->arena, kept, free_files) &&
           work_parallel(work,
                         job->look.ao == AO_RAYTRACED ? service->ray_workers : service->workers,
                         job->shot_count, shoot, &(struct shooting){work, job});
}
