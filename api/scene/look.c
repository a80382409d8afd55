// The defaults of the two looks.

#include "api/scene/job.h"

#include "renderer/base/common.h"

#define DEFAULT_RADIUS 0.25
#define DEFAULT_BIAS 0.01

static const struct vec3 white = {1, 1, 1};

static struct vec3 color_or(const double *given, struct vec3 fallback, enum shading shading) {
    if (!is_set(given[0]) || shading != SHADING_PBR)
        return vec3_or(given, fallback);
    return (struct vec3){srgb_to_linear(given[0]), srgb_to_linear(given[1]),
                         srgb_to_linear(given[2])};
}

struct ssao ssao_resolve(const struct ssao_options *given, const struct stage *stage) {
    bool is_auto = !is_set(given->radius) && (given->radius_is_auto || stage->is_one_model);
    double diagonal = is_auto ? box_diagonal(scene_subject_bounds(&stage->scene)) : 0;
    double radius = number_or(given->radius, diagonal > 0 ? diagonal / 10 : DEFAULT_RADIUS);
    return (struct ssao){
        .radius = radius,
        .bias = number_or(given->bias,
                          is_auto ? radius * (DEFAULT_BIAS / DEFAULT_RADIUS) : DEFAULT_BIAS),
        .sample_count = given->sample_count,
        .intensity_scale = given->intensity_scale,
        .intensity_shift = given->intensity_shift,
        .blur = given->blur,
        .share_samples = given->share_samples,
    };
}

static void resolve_ambient(const struct ambient_options *given, struct look *look) {
    bool is_drake = look->shading != SHADING_PBR;
    double intensity = number_or(given->intensity, is_drake && !is_set(given->color[0]) ? 0 : 1);
    struct vec3 sky = is_drake ? white : (struct vec3){0.74, 0.76, 0.80};
    struct vec3 ground = is_drake ? white : (struct vec3){0.27, 0.255, 0.24};
    look->sky = vec3_scale(color_or(given->color, sky, look->shading), intensity);
    look->ground = vec3_scale(color_or(given->color, ground, look->shading), intensity);
}

static bool resolve_lights(struct work *work, struct list given, struct vec3 up,
                           struct look *look) {
    static const struct light key_light = {
        .frame = FRAME_CAMERA, .color = {0.5, 0.485, 0.46}, .direction = {0.55, 0.6, 0.58}};
    static const struct light headlight = {
        .frame = FRAME_CAMERA, .color = {1, 1, 1}, .direction = {0, 0, 1}};
    bool is_drake = look->shading != SHADING_PBR;
    if (!given.items) {
        look->lights = is_drake ? &headlight : &key_light;
        look->light_count = 1;
        return true;
    }
    struct light *lights = ARENA_NEW(&work->arena, struct light, given.count);
    look->lights = lights;
    look->light_count = given.count;
    for (size_t i = 0; lights && i < given.count; i++) {
        const struct light_options *light = (const struct light_options *)given.items + i;
        lights[i] = (struct light){
            .type = light->type,
            .frame = light->frame,
            .color = vec3_scale(color_or(light->color, white, look->shading), light->intensity),
            .position = vec3_or(light->position, (struct vec3){0}),
            .direction =
                vec3_or(light->direction,
                        light->frame == FRAME_CAMERA ? headlight.direction : vec3_scale(up, -1)),
            .attenuation = vec3_or(light->attenuation, (struct vec3){is_drake, 0, !is_drake}),
            .cone_half_angle_rad = radians(light->cone_angle_deg),
        };
        const char *zero = vec3_length(lights[i].direction) == 0     ? "direction"
                           : vec3_length(lights[i].attenuation) == 0 ? "attenuation"
                                                                     : NULL;
        if (zero) {
            char path[48];
            snprintf(path, sizeof path, "lights[%zu].%s", i, zero);
            return fail_in(&work->error, BAD_VALUE, path, "it cannot be all zeros");
        }
    }
    return lights;
}

bool look_resolve(struct work *work, const struct options *options, const struct stage *stage,
                  struct look *look) {
    bool is_drake = options->shading == LOOK_DRAKE;
    enum shading drake_mode =
        integer_or(options->force_to_pbr, false) ? SHADING_DRAKE_PBR : SHADING_DRAKE_PHONG;
    enum tone_mapping drake_curve = is_set(options->exposure) ? TONE_FILMIC : TONE_NONE;
    *look = (struct look){
        .shading = is_drake ? drake_mode : SHADING_PBR,
        .ao = options->ao,
        .ssao = ssao_resolve(&options->ssao, stage),
        .composite =
            integer_or(options->composite, is_drake ? COMPOSITE_MULTIPLY : COMPOSITE_PHYSICAL),
        .tone_mapping =
            integer_or(options->tone_mapping, (int)(is_drake ? drake_curve : TONE_NEUTRAL)),
        .exposure = number_or(options->exposure, 1),
        .antialias = options->antialias,
    };
    if (options->background[3] < 1)
        return fail_in(&work->error, BAD_VALUE, "background", "the background must be opaque");
    double grey = srgb_to_linear(232.0 / 255);
    struct vec3 background =
        is_drake ? (struct vec3){204.0 / 255, 229.0 / 255, 1} : (struct vec3){grey, grey, grey};
    look->background = color_or(options->background, background, look->shading);
    resolve_ambient(&options->ambient, look);
    return resolve_lights(work, options->lights, stage->scene.up, look);
}
