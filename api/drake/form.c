#include "api/drake/drake.h"

#include "api/input/multipart.h"
#include "api/scene/build.h"
#include "renderer/base/common.h"

struct form {
    int image_type, width, height;
    double near, far, focal_x, focal_y, center_x, center_y, min_depth, max_depth;
};

// The fields of view repeat the focal lengths, and the hash protects nothing that TCP does not.
#define OWNER struct form
static const struct field form_fields[] = {
    {KEY(image_type, CHOICE), CHOICES("color", "depth", "label")},
    {KEY(width, INTEGER), FROM(1, INT_MAX)},
    {KEY(height, INTEGER), FROM(1, INT_MAX)},
    {KEY(near, NUMBER), FROM(0, MOST_METRES)},
    {KEY(far, NUMBER), SOME_METRES},
    {KEY(focal_x, NUMBER), FROM(1e-3, 1e7)},
    {KEY(focal_y, NUMBER), FROM(1e-3, 1e7)},
    {KEY(center_x, NUMBER), FROM(-1e7, 1e7)},
    {KEY(center_y, NUMBER), FROM(-1e7, 1e7)},
    {KEY(min_depth, NUMBER), FROM(0, MOST_METRES)},
    {KEY(max_depth, NUMBER), SOME_METRES},
};
static const struct schema form_schema = SCHEMA("DrakeForm", form_fields);

static const struct part *find_part(struct work *work, struct parts parts, const char *name) {
    for (size_t i = 0; i < parts.count; i++)
        if (text_equals(parts.items[i].name, name))
            return &parts.items[i];
    (void)fail(&work->error, BAD_REQUEST, "the form has no field \"%s\"", name);
    return NULL;
}

static bool read_form(struct work *work, struct parts parts, struct form *form) {
    schema_set_defaults(&form_schema, form);
    EACH_FIELD (field, &form_schema) {
        if (strstr(field->name, "_depth") && form->image_type != IMAGE_DEPTH)
            continue;
        const struct part *part = find_part(work, parts, field->name);
        struct word word = {field->name, part ? arena_text(&work->arena, part->content.data,
                                                           MIN(part->content.size, 400))
                                              : NULL};
        if (!word.value || !schema_read_words(work, &form_schema, (struct words){&word, 1}, form))
            return false;
    }
    if (form->near >= form->far)
        return fail_in(&work->error, BAD_VALUE, "near", "it must be less than far");
    return !(form->min_depth >= form->max_depth) ||
           fail_in(&work->error, BAD_VALUE, "min_depth", "it must be less than max_depth");
}

static bool check_query(struct words query, struct error *error) {
    static const char *const set_by_form[] = {"width", "height", "outputs", "camera",
                                              "depth.range"};
    for (const struct word *word = query.items; word < query.items + query.count; word++)
        for (size_t i = 0; i < COUNT_OF(set_by_form); i++)
            if (strncmp(word->key, set_by_form[i], strlen(set_by_form[i])) == 0 &&
                !text_equals(word->key, "camera.distortion"))
                return fail_in(error, BAD_VALUE, word->key,
                               "Drake's camera sets this, so it cannot be in the query");
    return true;
}

static void apply_form(const struct form *form, const struct drake_scene *scene,
                       struct options *options) {
    static const enum buffer buffers[] = {BUFFER_COLOR, BUFFER_DEPTH, BUFFER_LABEL};
    options->width = form->width;
    options->height = form->height;
    options->outputs = 1 << buffers[form->image_type];
    options->cameras = (struct list){0};
    options->shading = integer_or(options->shading, LOOK_DRAKE);
    options->force_to_pbr = integer_or(options->force_to_pbr, scene->has_merged_assets);
    options->depth.format = options->depth.format == FORMAT_PNG ? FORMAT_PNG : FORMAT_TIFF;
    options->depth.range[0] = form->min_depth;
    options->depth.range[1] = form->max_depth;

    struct options untouched;
    schema_set_defaults(&options_schema, &untouched);
    struct camera_options *camera = &options->camera;
    memcpy(untouched.camera.distortion, camera->distortion, sizeof camera->distortion);
    *camera = untouched.camera;
    camera->pose.pose.matrix = scene->has_camera ? scene->camera : AFFINE_IDENTITY;
    camera->pose.convention = CONVENTION_OPENGL;
    camera->fx = form->focal_x;
    camera->fy = form->focal_y;
    // RenderEngineVtk has pixel centres on half-integers, whatever Drake's CameraInfo says.
    camera->cx = form->center_x - 0.5;
    camera->cy = form->center_y - 0.5;
    camera->near = form->near;
    camera->far = form->far;
}

bool drake_prepare(const struct service *service, struct work *work, const char *content_type,
                   struct bytes body, struct words query, struct job *job) {
    if (!is_multipart(content_type))
        return fail(&work->error, BAD_REQUEST,
                    "/render takes Drake's multipart form; post other scenes to /v1/render");
    struct parts parts;
    struct form form;
    struct options options = service_defaults(service, query, NULL);
    if (!multipart_parse(work, content_type, body, &parts) || !read_form(work, parts, &form) ||
        !schema_read_words(work, &options_schema, query, &options) ||
        !check_query(query, &work->error))
        return false;

    const struct part *file = find_part(work, parts, "scene");
    struct drake_scene *scene = ARENA_NEW(&work->arena, struct drake_scene, 1);
    if (!file || !scene)
        return false;
    struct upload upload = {.main = {.name = "scene", .content = file->content}};
    struct document document;
    if (!document_open(work, &upload, &upload.main, &document) ||
        !drake_read_scene(work, &document, form.image_type, integer_or(options.up_axis, AXIS_Z),
                          scene))
        return false;
    if (!scene->has_camera && scene->stage.scene.item_count > 0)
        return fail(&work->error, BAD_MODEL,
                    "the scene has no \"Camera Node\", so the camera's pose is unknown. Drake "
                    "leaves it out when all geometry is glTF meshes; add one primitive shape, "
                    "such as a small box, with a perception role");
    apply_form(&form, scene, &options);
    struct sources sources = service_sources(service, &upload, &options);
    if (!stage_finish(work, &sources, &options, &scene->stage) ||
        !job_resolve(work, &options, &scene->stage, job))
        return false;
    job->for_drake = true;
    return true;
}
