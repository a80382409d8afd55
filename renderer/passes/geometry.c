#include "renderer/base/common.h"
#include "renderer/passes/draw.h"

bool scene_has_translucency(const struct scene *scene) {
    for (size_t i = 0; i < scene->item_count; i++)
        if (scene->items[i].material->alpha_mode == ALPHA_BLEND)
            return true;
    return false;
}

static bool scene_emits(const struct scene *scene) {
    for (size_t i = 0; i < scene->item_count; i++) {
        const float *emission = scene->items[i].material->emission;
        if (emission[0] > 0 || emission[1] > 0 || emission[2] > 0)
            return true;
    }
    return false;
}

void geometry_pass(struct frame *frame, enum surfaces surfaces, unsigned buffers) {
    if (!frame_is_well(frame))
        return;
    unsigned features = 0;
    if (buffers & (1U << BUFFER_COLOR | 1U << BUFFER_AO | 1U << BUFFER_NORMAL))
        features |= FEATURE_NORMALS;
    if (buffers & 1U << BUFFER_COLOR)
        features |= FEATURE_COLORS | (scene_emits(frame->scene) ? FEATURE_EMISSION : 0);
    if (buffers & 1U << BUFFER_LABEL)
        features |= FEATURE_LABELS;
    frame->uniforms.has_emission = (features & FEATURE_EMISSION) != 0;

    // By the output locations of surface.frag. Only depth is cleared: it masks the others.
    const enum plane outputs[] = {
        features & FEATURE_NORMALS ? PLANE_normal : PLANE_COUNT,
        features & FEATURE_COLORS ? PLANE_base_color : PLANE_COUNT,
        features & FEATURE_COLORS ? PLANE_material : PLANE_COUNT,
        features & FEATURE_EMISSION ? PLANE_emission : PLANE_COUNT,
        features & FEATURE_LABELS ? PLANE_label : PLANE_COUNT,
    };
    context_draw_into(frame->context, outputs, COUNT_OF(outputs), true);
    if (surfaces & OPAQUE_SURFACES)
        glClearBufferfv(GL_DEPTH, 0, &frame->uniforms.window_depth_of_nothing);
    draw_surfaces(frame, surfaces, features);

    frame_collect(frame, PLANE_window_depth);
    screen_pass(frame, PASS_linear_depth, NO_TABLE);
    frame_drop(frame, PLANE_window_depth);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (outputs[i] != PLANE_COUNT)
            frame_collect(frame, outputs[i]);
}
