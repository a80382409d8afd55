#include "renderer/base/common.h"
#include "renderer/passes/draw.h"

#include <stdlib.h>

static void put_light(float *row, const struct light *light, const struct affine *from_world) {
    const struct affine *to_camera = light->frame == FRAME_WORLD ? from_world : &AFFINE_IDENTITY;
    row[LIGHT_IS_LOCAL] = light->type != LIGHT_DIRECTIONAL;
    row[LIGHT_CONE_COSINE] =
        light->type == LIGHT_SPOT ? (float)cos(light->cone_half_angle_rad) : NO_CONE;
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
    const struct look *look = frame->look;
    struct Uniforms *u = &frame->uniforms;
    u->model = models[look->shading];
    u->curve = curves[look->tone_mapping];
    u->exposure = (float)look->exposure;
    u->light_count = (int)look->light_count;
    u->ao_multiplies = look->composite == COMPOSITE_MULTIPLY;
    vec3_to_floats(look->background, u->background);
    vec3_to_floats(look->sky, u->sky);
    vec3_to_floats(look->ground, u->ground);
    vec3_to_floats(affine_direction(&frame->from_world, frame->scene->up), u->up);
}

// Lights the translucent surfaces as they are drawn, far to near, into a premultiplied layer.
static void draw_layer(struct frame *frame, struct table lights) {
    static const enum plane layer[] = {PLANE_layer_red, PLANE_layer_green, PLANE_layer_blue,
                                       PLANE_layer_alpha};
    context_set_inputs(frame->context, &frame->uniforms, lights);
    context_draw_into(frame->context, layer, COUNT_OF(layer), true);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    glDepthMask(false);
    draw_surfaces(frame, TRANSLUCENT_SURFACES, FEATURE_LAYER | FEATURE_NORMALS | FEATURE_COLORS);
    glDepthMask(true);
    glDisable(GL_BLEND);
    for (size_t i = 0; i < COUNT_OF(layer); i++)
        frame_collect(frame, layer[i]);
    frame->uniforms.has_layer = true;
}

void shade_pass(struct frame *frame) {
    const struct look *look = frame->look;
    size_t count = look->light_count * LIGHT_FLOATS;
    float *lights = malloc((count + 1) * sizeof *lights);
    if (frame_require(frame, lights, RENDER_OUT_OF_MEMORY)) {
        for (size_t i = 0; i < look->light_count; i++)
            put_light(lights + i * LIGHT_FLOATS, &look->lights[i], &frame->from_world);
        set_look(frame);
        if (scene_has_translucency(frame->scene))
            draw_layer(frame, (struct table){lights, count});
        screen_pass(frame, PASS_shade, (struct table){lights, count});
    }
    free(lights);
    for (enum plane plane = PLANE_layer_red; plane <= PLANE_layer_alpha; plane++)
        frame_drop(frame, plane);
    frame_drop(frame, PLANE_base_color);
    frame_drop(frame, PLANE_material);
    frame_drop(frame, PLANE_emission);
}
