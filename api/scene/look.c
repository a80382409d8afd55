// The defaults of the two looks.

#include "api/scene/job.h"

#include "renderer/base/common.h"
#include "shaders/interface.glsl"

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

struct rays rays_resolve(const struct ray_options *given) {
    return (struct rays){given->sample_count,    number_or(given->max_distance, INFINITY),
                         given->intensity_scale, given->intensity_shift,
                         given->axis != 0,       given->blur,
                         given->share_samples};
}

// The environment's frame has +Y up and +Z to the front.
static struct affine environment_to_world(struct vec3 up, double rotation_deg) {
    struct vec3 right = {1, 0, 0}, front = vec3_cross(right, up);
    right = vec3_subtract(vec3_scale(right, cos(radians(rotation_deg))),
                          vec3_scale(front, sin(radians(rotation_deg))));
    return affine_from_columns(right, up, vec3_cross(right, up), (struct vec3){0});
}

static struct surroundings resolve_surroundings(const struct options *options,
                                                const struct stage *stage, enum shading shading) {
    const struct ambient_options *ambient = &options->ambient;
    bool is_plain = stage->environment || is_set(ambient->color[0]),
         is_studio = !is_plain && shading == SHADING_PBR;
    double intensity =
        number_or(ambient->intensity, is_plain || is_studio) * options->environment.intensity;
    struct vec3 tint = color_or(ambient->color, white, shading);
    struct affine to_world =
        environment_to_world(stage->scene.up, options->environment.rotation_deg);
    return (struct surroundings){
        .from_world = affine_rigid_inverse(&to_world),
        .map = stage->environment,
        .sky = vec3_scale(is_studio ? (struct vec3){0.48, 0.495, 0.52} : tint, intensity),
        .ground = vec3_scale(is_studio ? (struct vec3){0.36, 0.35, 0.335} : tint, intensity),
        .softbox_strength = is_studio ? intensity : 0,
        .blur = options->environment.blur,
        .lookup = integer_or(options->environment.lookup,
                             options->ao == AO_RAYTRACED && options->raytraced.axis == 0
                                 ? LOOKUP_BENT_NORMAL
                                 : LOOKUP_NORMAL),
    };
}

static struct light light_of(const struct light_options *given, struct vec3 up,
                             enum shading shading) {
    bool is_drake = shading != SHADING_PBR;
    bool is_too_wide =
        is_drake && given->type == LIGHT_SPOT && given->cone_angle_deg >= 90; // as in VTK
    return (struct light){
        .type = is_too_wide ? LIGHT_POINT : given->type,
        .frame = given->frame,
        .color = vec3_scale(color_or(given->color, white, shading), given->intensity),
        .position = vec3_or(given->position, (struct vec3){0}),
        .direction = vec3_or(given->direction, given->frame == FRAME_CAMERA ? (struct vec3){0, 0, 1}
                                                                            : vec3_scale(up, -1)),
        .attenuation = vec3_or(given->attenuation, (struct vec3){is_drake, 0, !is_drake}),
        .range = number_or(given->range, 0),
        .cone_half_angle_rad = radians(given->cone_angle_deg),
        .inner_half_angle_rad =
            radians(number_or(given->inner_cone_angle_deg, 0.8 * given->cone_angle_deg)),
        .casts_shadows = given->shadows == true,
        .softness_rad = radians(given->softness_deg),
    };
}

static bool take_given_lights(struct list given, struct vec3 up, enum shading shading,
                              struct light *lights, struct error *error) {
    const struct light_options *options = given.items;
    int shadows = 0;
    for (size_t i = 0; i < given.count; i++) {
        lights[i] = light_of(&options[i], up, shading);
        shadows += lights[i].casts_shadows;
        const char *zeros = vec3_length(lights[i].direction) == 0     ? "direction"
                            : vec3_length(lights[i].attenuation) == 0 ? "attenuation"
                                                                      : NULL;
        char path[48];
        snprintf(path, sizeof path, "lights[%zu].%s", i, zeros ? zeros : "shadows");
        if (zeros)
            return fail_in(error, BAD_VALUE, path, "it cannot be all zeros");
        if (shadows > MOST_SHADOWS)
            return fail_in(error, BAD_VALUE, path, "at most %d lights cast shadows", MOST_SHADOWS);
    }
    for (size_t i = 0; i < given.count && shading == SHADING_PBR && shadows < MOST_SHADOWS; i++)
        if (options[i].shadows == UNSET)
            shadows += lights[i].casts_shadows = true;
    return true;
}

// Exporters that follow the units of glTF write hundreds of lux, which only a camera's exposure
// would tame. Lights that strong are dimmed together.
static void take_own_lights(const struct stage *stage, struct light *lights, size_t count) {
    const double blinding = 8;
    struct box subject = scene_subject_bounds(&stage->scene);
    double total = 0, least_range = box_diagonal(subject) / 2;
    for (size_t i = 0, shadows = 0; i < count; i++) {
        lights[i] = stage->lights[i];
        // Local lights often stand inside the mesh of their lamp.
        shadows += lights[i].casts_shadows =
            lights[i].type == LIGHT_DIRECTIONAL && shadows < MOST_SHADOWS;
        lights[i].softness_rad = radians(3);
        double range =
            lights[i].type == LIGHT_DIRECTIONAL || least_range == 0
                ? 1
                : MAX(vec3_length(vec3_subtract(lights[i].position, box_centre(subject))),
                      least_range);
        total +=
            MAX(lights[i].color.x, MAX(lights[i].color.y, lights[i].color.z)) / (range * range);
    }
    for (size_t i = 0; total > blinding && i < count; i++)
        lights[i].color = vec3_scale(lights[i].color, 1 / total);
}

static bool resolve_lights(struct work *work, const struct options *options,
                           const struct stage *stage, struct look *look) {
    bool is_drake = look->shading != SHADING_PBR, has_own = stage->light_count > 0 && !is_drake;
    look->light_count = options->lights.items ? options->lights.count
                        : has_own             ? stage->light_count
                                              : !stage->environment;
    if (look->light_count > (size_t)work->limits->lights)
        return fail(&work->error, TOO_LARGE,
                    "the scene has more than %d lights; raise --max-lights", work->limits->lights);
    struct light *lights = ARENA_NEW(&work->arena, struct light, MAX(look->light_count, 1));
    look->lights = lights;
    if (!lights || options->lights.items)
        return lights && take_given_lights(options->lights, stage->scene.up, look->shading, lights,
                                           &work->error);
    struct affine studio = affine_rigid_inverse(&look->surroundings.from_world);
    if (has_own)
        take_own_lights(stage, lights, look->light_count);
    else if (is_drake)
        *lights = (struct light){.frame = FRAME_CAMERA, .color = white, .direction = {0, 0, 1}};
    else // it shines from the studio's main softbox
        *lights = (struct light){.color = {0.46, 0.445, 0.42},
                                 .direction =
                                     affine_direction(&studio, (struct vec3){0.42, -0.80, -0.43}),
                                 .casts_shadows = true,
                                 .softness_rad = radians(5)};
    return true;
}

bool look_resolve(struct work *work, const struct options *options, const struct stage *stage,
                  struct look *look) {
    bool is_drake = options->shading == LOOK_DRAKE;
    enum shading drake_mode = stage->environment || integer_or(options->force_to_pbr, false)
                                  ? SHADING_DRAKE_PBR
                                  : SHADING_DRAKE_PHONG;
    enum tone_mapping drake_curve = is_set(options->exposure) ? TONE_FILMIC : TONE_NONE;
    *look = (struct look){
        .shading = is_drake ? drake_mode : SHADING_PBR,
        .ao = options->ao,
        .ssao = ssao_resolve(&options->ssao, stage),
        .rays = rays_resolve(&options->raytraced),
        .composite =
            integer_or(options->composite, is_drake ? COMPOSITE_MULTIPLY : COMPOSITE_PHYSICAL),
        .tone_mapping =
            integer_or(options->tone_mapping, (int)(is_drake ? drake_curve : TONE_NEUTRAL)),
        .exposure = number_or(options->exposure, 1),
        .antialias = options->antialias,
        .behind = is_set(options->background[0])   ? BEHIND_COLOR
                  : options->background_word       ? (enum behind)options->background_word
                  : is_drake && stage->environment ? BEHIND_ENVIRONMENT
                                                   : BEHIND_COLOR,
        .shadow_map_size = options->shadow_map_size,
    };
    if (options->background[3] < 1)
        return fail_in(&work->error, BAD_VALUE, "background",
                       "a background colour must be opaque; use \"transparent\" for none");
    double grey = srgb_to_linear(232.0 / 255);
    struct vec3 background =
        is_drake ? (struct vec3){204.0 / 255, 229.0 / 255, 1} : (struct vec3){grey, grey, grey};
    look->background = color_or(options->background, background, look->shading);
    look->surroundings = resolve_surroundings(options, stage, look->shading);
    return resolve_lights(work, options, stage, look);
}
