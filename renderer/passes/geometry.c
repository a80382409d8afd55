#include "renderer/base/common.h"
#include "renderer/passes/draw.h"

static unsigned features_for(const struct frame *frame, enum surfaces surfaces, unsigned buffers) {
    unsigned features = surfaces == NEXT_LAYER ? FEATURE_PEELING : 0;
    if (buffers & ~(1U << BUFFER_DEPTH | 1U << BUFFER_LABEL))
        features |= FEATURE_NORMALS;
    if (buffers & LIT_BUFFERS)
        features |= FEATURE_COLORS | (frame->traits.has_emission ? FEATURE_EMISSION : 0);
    return features | (buffers & 1U << BUFFER_LABEL ? FEATURE_LABELS : 0);
}

// With one finish all over, GL need not write the material plane.
static void find_one_finish(struct frame *frame) {
    const struct traits *traits = &frame->traits;
    const struct scene *scene = frame->scene;
    struct Uniforms *u = &frame->uniforms;
    u->has_one_finish =
        !traits->has_ground && !traits->has_unlit && !traits->has_occlusion_maps &&
        (!traits->has_several_finishes || frame->look->shading == SHADING_DRAKE_PHONG);
    u->metallic = scene->item_count > 0 ? scene->items->material->metallic : 0;
    u->roughness = scene->item_count > 0 ? scene->items->material->roughness : 0;
}

// False when no fragment of a layer is left.
static bool draw_layer(struct frame *frame, unsigned features) {
    struct context *context = frame->context;
    glBindTextureUnit(PLANE_opaque_window_depth,
                      context_target(context, PLANE_opaque_window_depth));
    glBindTextureUnit(PLANE_peeled_window_depth,
                      context_target(context, PLANE_peeled_window_depth));
    glBeginQuery(GL_ANY_SAMPLES_PASSED, context->query);
    draw_surfaces(frame, NEXT_LAYER, features);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glBindTextures(0, PLANE_COUNT, NULL);
    device_finish(context->device);
    GLuint any_passed = 0;
    glGetQueryObjectuiv(context->query, GL_QUERY_RESULT, &any_passed);
    return any_passed;
}

bool geometry_pass(struct frame *frame, enum surfaces surfaces, unsigned buffers) {
    if (!frame_is_well(frame))
        return false;
    unsigned features = features_for(frame, surfaces, buffers);
    struct Uniforms *u = &frame->uniforms;
    u->has_emission = (features & FEATURE_EMISSION) != 0;
    u->has_shading_normal = features & FEATURE_COLORS && frame->traits.has_normal_maps;
    frame->has_joins = false;
    find_one_finish(frame);

    // By the output locations of surface.frag, and then depth, which masks them and alone is
    // cleared.
    const enum plane outputs[] = {
        features & FEATURE_NORMALS ? PLANE_normal : PLANE_COUNT,
        features & FEATURE_COLORS ? PLANE_base_color : PLANE_COUNT,
        features & FEATURE_COLORS && !u->has_one_finish ? PLANE_material : PLANE_COUNT,
        u->has_emission ? PLANE_emission : PLANE_COUNT,
        features & FEATURE_LABELS ? PLANE_label : PLANE_COUNT,
        u->has_shading_normal ? PLANE_shading_normal : PLANE_COUNT,
        features & FEATURE_PEELING ? PLANE_translucency : PLANE_COUNT,
        PLANE_window_depth,
    };
    device_begin_turn(frame->context->device);
    context_use_size(frame->context, frame->view.width, frame->view.height);
    context_draw_into(frame->context, outputs, COUNT_OF(outputs) - 1, true);
    glClearBufferfv(GL_DEPTH, 0, &u->window_depth_of_nothing);
    if (surfaces != NEXT_LAYER)
        draw_surfaces(frame, surfaces, features);
    else if (!draw_layer(frame, features))
        return false;

    frame_drop(frame, PLANE_depth);
    frame_collect(frame, outputs, COUNT_OF(outputs));
    // In host memory the pass works in place, which spares the cache a plane.
    frame->planes[PLANE_depth] = frame->planes[PLANE_window_depth];
    screen_pass(frame, PASS_linear_depth, NO_TABLE);
    frame->planes[PLANE_window_depth] = NULL;
    return frame_is_well(frame);
}
