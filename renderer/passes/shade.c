#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

#include <stdlib.h>

// Deeper layers are left out; by then little light comes through.
enum { MOST_LAYERS = 16 };

static void put_light(float *row, const struct light *light, const struct frame *frame) {
    const struct affine *to_camera =
        light->frame == FRAME_WORLD ? &frame->from_world : &AFFINE_IDENTITY;
    double cone = cos(light->cone_half_angle_rad);
    row[LIGHT_IS_LOCAL] = light->type != LIGHT_DIRECTIONAL;
    row[LIGHT_CONE_COSINE] = light->type == LIGHT_SPOT ? (float)cone : NO_CONE;
    row[LIGHT_CONE_FADE] = (float)(1 / MAX(cos(light->inner_half_angle_rad) - cone, 1e-6));
    row[LIGHT_INVERSE_RANGE] = light->range > 0 ? (float)(1 / light->range) : 0;
    row[LIGHT_SHADOW] = NO_SHADOW;
    for (int i = 0; i < MOST_SHADOWS; i++)
        if (frame->shadows[i].light == light && frame->shadows[i].map)
            row[LIGHT_SHADOW] = (float)i;
    vec3_to_floats(light->color, row + LIGHT_COLOR);
    vec3_to_floats(affine_point(to_camera, light->position), row + LIGHT_POSITION);
    vec3_to_floats(vec3_unit(affine_direction(to_camera, light->direction)), row + LIGHT_DIRECTION);
    vec3_to_floats(light->attenuation, row + LIGHT_ATTENUATION);
}

static void set_look(struct frame *frame) {
    static const int models[] = {[SHADING_PBR] = MODEL_PBR,
                                 [SHADING_DRAKE_PHONG] = MODEL_DRAKE_PHONG,
                                 [SHADING_DRAKE_PBR] = MODEL_DRAKE_PBR};
    static const int curves[] = {
        [TONE_NONE] = CURVE_NONE, [TONE_NEUTRAL] = CURVE_NEUTRAL, [TONE_FILMIC] = CURVE_FILMIC};
    static const int backgrounds[] = {[BEHIND_COLOR] = BACKGROUND_COLOR,
                                      [BEHIND_NOTHING] = BACKGROUND_TRANSPARENT,
                                      [BEHIND_ENVIRONMENT] = BACKGROUND_ENVIRONMENT};
    const struct look *look = frame->look;
    const struct surroundings *around = &look->surroundings;
    struct Uniforms *u = &frame->uniforms;
    u->model = models[look->shading];
    u->curve = curves[look->tone_mapping];
    u->exposure = (float)look->exposure;
    u->light_count = (int)look->light_count;
    static const int mixes[] = {[COMPOSITE_PHYSICAL] = MIX_PHYSICAL,
                                [COMPOSITE_MULTIPLY] = MIX_MULTIPLY,
                                [COMPOSITE_SCREEN] = MIX_SCREEN,
                                [COMPOSITE_OVERLAY] = MIX_OVERLAY};
    u->mix_mode = mixes[look->composite];
    u->ambient_lookup = around->lookup == LOOKUP_REFLECTION ? ALONG_REFLECTION
                        : around->lookup == LOOKUP_BENT_NORMAL && frame->bends_normals
                            ? ALONG_BENT_NORMAL
                            : ALONG_NORMAL;
    u->has_ground = frame->traits.has_ground;
    u->background_kind = backgrounds[look->behind];
    vec3_to_floats(look->behind == BEHIND_COLOR ? look->background : (struct vec3){0},
                   u->background);

    vec3_to_floats(around->sky, u->sky);
    vec3_to_floats(around->ground, u->ground);
    u->has_ambient =
        vec3_length(around->sky) + vec3_length(around->ground) + around->softbox_strength > 0;
    u->softbox_strength = (float)around->softbox_strength;
    u->environment_blur = (float)around->blur;
    u->environment_side = around->map ? around->map->width : 0;
    frame->sheets[SHEET_environment] = around->map;
    struct affine to_environment = affine_multiply(&around->from_world, &frame->view.to_world);
    affine_to_floats(&to_environment, u->to_environment);
}

// Depth peeling: each layer is the nearest translucent surface behind the one before. The order is
// then right at every pixel, even where surfaces cross, and layers are lit like everything else.
static void shade_layers(struct frame *frame, struct table lights) {
    screen_pass(frame, PASS_shade_under, lights);
    if (frame->uniforms.ambient_lookup == ALONG_BENT_NORMAL)
        frame->uniforms.ambient_lookup = ALONG_NORMAL;
    context_swap_targets(frame->context, PLANE_window_depth, PLANE_opaque_window_depth);
    device_begin_turn(frame->context->device);
    glClearTexImage(context_target(frame->context, PLANE_peeled_window_depth), 0,
                    GL_DEPTH_COMPONENT, GL_FLOAT, &(float){1});
    for (int layer = 0; layer < MOST_LAYERS && geometry_pass(frame, NEXT_LAYER, 1U << BUFFER_COLOR);
         layer++) {
        shadows_pass(frame);
        screen_pass(frame, PASS_shade_layer, lights);
        frame_swap(frame, PLANE_layer_color, PLANE_next_layer_color);
        frame_swap(frame, PLANE_layer_through, PLANE_next_layer_through);
        context_swap_targets(frame->context, PLANE_window_depth, PLANE_peeled_window_depth);
        frame->uniforms.has_layer = true;
    }
    screen_pass(frame, PASS_composite, NO_TABLE);
}

void shade_pass(struct frame *frame, struct picture *picture) {
    const struct look *look = frame->look;
    size_t count = look->light_count * LIGHT_FLOATS;
    float *lights = malloc((count + 1) * sizeof *lights);
    if (frame_require(frame, lights, RENDER_OUT_OF_MEMORY)) {
        for (size_t i = 0; i < look->light_count; i++)
            put_light(lights + i * LIGHT_FLOATS, &look->lights[i], frame);
        set_look(frame);
        struct table table = {lights, count};
        for (int i = 0; i < 3; i++)
            if (view_wants(&frame->view, BUFFER_DIFFUSE + i))
                take_channels(frame, PASS_diffuse_alone + i, table, picture, BUFFER_DIFFUSE + i);
        if (view_wants(&frame->view, BUFFER_COLOR) && frame->traits.has_translucency)
            shade_layers(frame, table);
        else if (view_wants(&frame->view, BUFFER_COLOR))
            screen_pass(frame, PASS_shade, table);
    }
    free(lights);
    frame_drop(frame, PLANE_base_color);
    frame_drop(frame, PLANE_material);
}
