#include "api/output/metadata.h"

#include "api/images/decode.h"

struct file_name file_name_of(const struct shot *shot, enum buffer buffer) {
    struct file_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s.%s", shot->name ? shot->name : "",
             shot->name ? "/" : "", output_names[buffer], formats[shot->formats[buffer]].extension);
    return name;
}

static cJSON *describe_vec3(struct vec3 v) {
    return cJSON_CreateDoubleArray((double[]){v.x, v.y, v.z}, 3);
}

cJSON *describe_ssao(const struct ssao *ssao) {
    cJSON *json = cJSON_CreateObject();
    json_put_number(&json, "radius", ssao->radius);
    json_put_number(&json, "bias", ssao->bias);
    json_put_number(&json, "sample_count", ssao->sample_count);
    json_put_number(&json, "intensity_scale", ssao->intensity_scale);
    json_put_number(&json, "intensity_shift", ssao->intensity_shift);
    json_put(&json, "blur", cJSON_CreateBool(ssao->blur));
    json_put(&json, "share_samples", cJSON_CreateBool(ssao->share_samples));
    return json;
}

static cJSON *describe_rays(const struct rays *rays) {
    struct ray_options used = {rays->sample_count,
                               rays->around_reflection,
                               rays->blur,
                               rays->share_samples,
                               isinf(rays->max_distance) ? NAN : rays->max_distance,
                               rays->intensity_scale,
                               rays->intensity_shift};
    return schema_write(schema_find(&options_schema, "raytraced")->schema, &used);
}

// Valid as the `camera` of a later request.
static cJSON *describe_camera(const struct view *view) {
    cJSON *json = cJSON_CreateObject(), *pose = cJSON_CreateObject();
    json_put(&pose, "matrix", write_matrix(&view->to_world));
    json_put_text(&pose, "convention", "opencv");
    json_put(&json, "pose", pose);
    if (view->orthographic) {
        json_put_number(&json, "ortho_height", view->height / view->fy);
    } else {
        json_put_number(&json, "fx", view->fx);
        json_put_number(&json, "fy", view->fy);
        json_put_number(&json, "cx", view->cx);
        json_put_number(&json, "cy", view->cy);
    }
    if (view_has_lens(view))
        json_put(&json, "distortion", cJSON_CreateDoubleArray(view->distortion, DISTORTION_TERMS));
    json_put_number(&json, "near", view->near);
    json_put_number(&json, "far", view->far);
    return json;
}

static cJSON *describe_shot(const struct shot *shot, image_describer *describe_image,
                            const void *argument) {
    cJSON *json = cJSON_CreateObject(), *images = cJSON_CreateObject();
    json_put_number(&json, "width", shot->view.width);
    json_put_number(&json, "height", shot->view.height);
    json_put(&json, "camera", describe_camera(&shot->view));
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
        if (view_wants(&shot->view, buffer))
            json_put(&images, output_names[buffer], describe_image(argument, shot, buffer));
    json_put(&json, "images", images);
    return json;
}

// Of objects that share a label, the first gives its name.
static cJSON *describe_labels(const struct stage *stage) {
    cJSON *json = cJSON_CreateObject();
    uint8_t described[MOST_LABEL / 8 + 1] = {1};
    for (const struct label_name *entry = stage->labels; entry < stage->labels + stage->label_count;
         entry++) {
        if (described[entry->label / 8] >> entry->label % 8 & 1)
            continue;
        described[entry->label / 8] |= 1U << entry->label % 8;
        char number[16], place[48];
        snprintf(number, sizeof number, "%d", entry->label);
        snprintf(place, sizeof place, "%s[%zu]", entry->list, entry->index);
        json_put_text(&json, number, entry->name ? entry->name : place);
    }
    return json;
}

static void put_ignored(cJSON **json, const struct model *const *models, size_t count) {
    enum { MOST_LISTED = 64 };
    const char *listed[MOST_LISTED];
    int listed_count = 0;
    for (size_t m = 0; m < count; m++) {
        for (size_t i = 0; i < models[m]->ignored_count && listed_count < MOST_LISTED; i++) {
            int place = 0;
            while (place < listed_count && !text_equals(listed[place], models[m]->ignored[i]))
                place++;
            listed[place] = models[m]->ignored[i];
            listed_count += place == listed_count;
        }
    }
    if (listed_count > 0)
        json_put(json, "ignored", cJSON_CreateStringArray(listed, listed_count));
}

cJSON *describe_job(const struct job *job, image_describer *describe_image, const void *argument) {
    cJSON *json = NULL;
    bool has_labels = false;
    for (const struct shot *shot = job->shots; shot < job->shots + job->shot_count; shot++)
        has_labels |= view_wants(&shot->view, BUFFER_LABEL);
    if (job->shots->name) {
        cJSON *cameras = cJSON_CreateObject();
        for (const struct shot *shot = job->shots; shot < job->shots + job->shot_count; shot++)
            json_put(&cameras, shot->name, describe_shot(shot, describe_image, argument));
        json = cJSON_CreateObject();
        json_put(&json, "cameras", cameras);
    } else {
        json = describe_shot(job->shots, describe_image, argument);
    }
    if (job->look.ao == AO_SSAO)
        json_put(&json, "ssao", describe_ssao(&job->look.ssao));
    if (job->look.ao == AO_RAYTRACED)
        json_put(&json, "raytraced", describe_rays(&job->look.rays));
    if (has_labels)
        json_put(&json, "labels", describe_labels(job->stage));
    put_ignored(&json, job->stage->models, job->stage->model_count);
    return json;
}

cJSON *describe_asset(const struct asset *asset) {
    const struct model *model = asset->model;
    cJSON *json = cJSON_CreateObject(), *bounds = cJSON_CreateObject(),
          *names = cJSON_CreateArray();
    struct box box = asset->bounds;
    json_put_text(&json, "id", asset->id);
    json_put(&bounds, "min", describe_vec3(box.min));
    json_put(&bounds, "max", describe_vec3(box.max));
    json_put(&json, "bounds", bounds);
    json_put_number(&json, "triangles", (double)model->triangle_count);
    for (size_t i = 0; i < model->node_count; i++)
        if (model->nodes[i].name)
            json_put_text(&names, NULL, model->nodes[i].name);
    json_put(&json, "nodes", names);
    cJSON *animations = cJSON_CreateArray();
    for (size_t i = 0; i < model->animation_count; i++)
        json_put_text(&animations, NULL,
                      model->animations[i].name ? model->animations[i].name : "");
    json_put(&json, "animations", animations);
    put_ignored(&json, &model, 1);
    return json;
}

static cJSON *describe_device(const struct renderer *renderer) {
    cJSON *json = cJSON_CreateObject();
    json_put_text(&json, "name", renderer->device->name);
    json_put_text(&json, "type", renderer->device->is_cpu ? "cpu" : "gpu");
    json_put_text(&json, "gl_version", renderer->device->gl_version);
    json_put_text(&json, "kernels", renderer_kernels_name(renderer));
    return json;
}

static cJSON *describe_limits(const struct settings *settings) {
    struct settings numbers = *settings;
    numbers.listen = numbers.device = numbers.asset_dir = NULL;
    numbers.token_file = numbers.cors_origin = NULL;
    numbers.timeout = number_or(numbers.timeout, DEFAULT_TIMEOUT);
    numbers.kernels = numbers.workers = numbers.allow_anonymous = numbers.log = UNSET;
    cJSON *json = schema_write(&settings_schema, &numbers);
    json_put_number(&json, "max_texture_side", MOST_TEXTURE_SIDE);
    return json;
}

static cJSON *describe_defaults(const struct options *configured) {
    struct options options = *configured;
    struct ssao ssao = ssao_resolve(&options.ssao, &(struct stage){0});
    options.ssao.radius = options.ssao.radius_is_auto ? options.ssao.radius : ssao.radius;
    options.ssao.bias = options.ssao.radius_is_auto ? options.ssao.bias : ssao.bias;
    options.shading = integer_or(options.shading, LOOK_PBR);
    return schema_write(&options_schema, &options);
}

cJSON *describe_service(struct service *service) {
    struct cache_stats stats = cache_stats(service->renderer.cache);
    cJSON *json = cJSON_CreateObject(), *cache = cJSON_CreateObject();
    json_put_text(&json, "version", OVERCAST_VERSION);
    json_put(&json, "device", describe_device(&service->renderer));
    json_put_number(&json, "workers", service->worker_count);
    json_put(&json, "defaults", describe_defaults(&service->config.options));
    json_put(&json, "limits", describe_limits(&service->config.settings));
    json_put_number(&cache, "bytes", (double)stats.bytes);
    json_put_number(&cache, "entries", (double)stats.entries);
    json_put_number(&cache, "hits", (double)stats.hits);
    json_put_number(&cache, "misses", (double)stats.misses);
    json_put_number(&cache, "textures_decoded", (double)textures_decoded());
    json_put(&json, "cache", cache);
    return json;
}

static void put_message(cJSON **json, const struct error *error) {
    char message[sizeof error->message + sizeof error->path + 2];
    error_describe(error, message, sizeof message);
    json_put_text(json, "message", message);
}

cJSON *describe_error(const struct error *error) {
    cJSON *json = cJSON_CreateObject(), *details = cJSON_CreateObject();
    json_put_text(&details, "code", error_kinds[error->code].code);
    put_message(&details, error);
    if (*error->path)
        json_put_text(&details, "path", error->path);
    if (error->ids)
        json_put(&details, "ids", cJSON_Duplicate(error->ids, true));
    json_put(&json, "error", details);
    return json;
}

cJSON *describe_error_for_drake(const struct error *error) {
    cJSON *json = cJSON_CreateObject();
    json_put(&json, "error", cJSON_CreateTrue());
    put_message(&json, error);
    json_put_number(&json, "code", error_kinds[error->code].status);
    return json;
}
