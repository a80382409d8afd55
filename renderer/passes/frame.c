#include "renderer/passes/frame.h"

#include "renderer/base/common.h"

#include <stdlib.h>
#include <string.h>

// Reversed-Z: nearer is greater. A perspective depth buffer holds near / z, which is as precise far
// away as close by, and its clear value does the work of the far plane.
static void set_depth_mapping(struct frame *frame) {
    struct view *view = &frame->view;
    struct Uniforms *u = &frame->uniforms;
    if (!view->orthographic) {
        u->window_depth_scale = (float)view->near;
        u->window_depth_of_nothing = (float)(view->near / view->far);
        return;
    }
    // Here precision is spread over the whole range, so the range shrinks to the scene.
    struct box bounds = scene_bounds(frame->scene, &frame->from_world);
    double margin = 0.01 * box_diagonal(bounds) + 1e-9;
    if (bounds.min.z < view->far && bounds.max.z > view->near) {
        view->near = MAX(view->near, bounds.min.z - margin);
        view->far = MIN(view->far, bounds.max.z + margin);
    }
    u->window_depth_scale = (float)(view->near - view->far);
    u->window_depth_offset = (float)view->far;
    u->window_depth_of_nothing = 0;
}

void frame_set_size(struct frame *frame, int width, int height) {
    frame->uniforms.width = frame->view.width = width;
    frame->uniforms.height = frame->view.height = height;
    frame->stride = padded_width(width);
}

static void set_view(struct frame *frame, const struct view *view) {
    frame->view = *view;
    frame->from_world = affine_rigid_inverse(&view->to_world);
    frame_set_size(frame, view->width, view->height);
    struct Uniforms *u = &frame->uniforms;
    u->orthographic = view->orthographic;
    u->fx = (float)view->fx;
    u->fy = (float)view->fy;
    u->cx = (float)view->cx;
    u->cy = (float)view->cy;
    u->inverse_fx = (float)(1 / view->fx);
    u->inverse_fy = (float)(1 / view->fy);
    affine_to_floats(&view->to_world, u->to_world);
    set_depth_mapping(frame);
}

struct frame frame_derive(const struct frame *parent, const struct view *view) {
    struct frame frame = {.renderer = parent->renderer,
                          .context = parent->context,
                          .scene = parent->scene,
                          .traits = parent->traits,
                          .look = parent->look,
                          .magnification = parent->magnification,
                          .uses_shaders = parent->renderer->uses_shaders,
                          .deadline = parent->deadline,
                          .status = parent->status};
    set_view(&frame, view);
    return frame;
}

void frame_free(struct frame *frame) {
    for (int i = 0; i < MOST_SHADOWS; i++) {
        resource_release(frame->shadows[i].map);
        frame->shadows[i].map = NULL;
    }
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        frame_drop(frame, plane);
}

bool frame_parallel(struct frame *frame, int count, pool_task *task, void *argument) {
    if (!frame_is_well(frame))
        return false;
    if (frame->context)
        device_end_turn(frame->context->device);
    bool is_in_time = pool_for(frame->renderer->pool, count, task, argument, frame->deadline);
    return frame_require(frame, is_in_time, RENDER_TIMED_OUT);
}

void *frame_plane(struct frame *frame, enum plane plane) {
    if (!frame->planes[plane] && frame_is_well(frame)) {
        size_t stride = (size_t)frame->stride, width = (size_t)frame->view.width;
        size_t height = (size_t)frame->view.height;
        int32_t *pixels = aligned_alloc(64, roundup(stride * height * sizeof *pixels, 64));
        for (size_t y = 0; pixels && stride > width && y < height; y++)
            memset(pixels + y * stride + width, 0, (stride - width) * sizeof *pixels);
        frame->planes[plane] = pixels;
    }
    return frame_require(frame, frame->planes[plane], RENDER_OUT_OF_MEMORY) ? frame->planes[plane]
                                                                            : NULL;
}

static void read_back(struct frame *frame, const enum plane *planes, int count) {
    if (!frame_is_well(frame))
        return;
    device_finish(frame->context->device);
    for (int i = 0; i < count; i++)
        if (planes[i] != PLANE_COUNT && frame_plane(frame, planes[i]))
            context_read(frame->context, planes[i], frame->planes[planes[i]], frame->stride);
    GLenum error = glGetError();
    frame_require(frame, error == GL_NO_ERROR,
                  error == GL_OUT_OF_MEMORY ? RENDER_OUT_OF_MEMORY : RENDER_DEVICE_FAILED);
}

void frame_collect(struct frame *frame, const enum plane *planes, int count) {
    if (!frame->uses_shaders)
        read_back(frame, planes, count);
}

void *frame_take(struct frame *frame, enum plane plane) {
    if (frame->uses_shaders)
        read_back(frame, &plane, 1);
    void *pixels = frame->planes[plane];
    frame->planes[plane] = NULL;
    return pixels;
}

void frame_swap(struct frame *frame, enum plane a, enum plane b) {
    if (frame->uses_shaders)
        context_swap_targets(frame->context, a, b);
    void *swapped = frame->planes[a];
    frame->planes[a] = frame->planes[b];
    frame->planes[b] = swapped;
}

void frame_drop(struct frame *frame, enum plane plane) {
    free(frame->planes[plane]);
    frame->planes[plane] = NULL;
}

bool frame_move_to_host(struct frame *frame, const enum plane *planes, int count) {
    bool used_shaders = frame->uses_shaders;
    if (used_shaders)
        read_back(frame, planes, count);
    frame->uses_shaders = false;
    frame->has_joins &= !used_shaders;
    return used_shaders;
}

void frame_move_to_device(struct frame *frame, const enum plane *planes, int count) {
    for (int i = 0; i < count && frame_is_well(frame); i++)
        context_write(frame->context, planes[i], frame->planes[planes[i]], frame->stride);
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        frame_drop(frame, plane);
    frame->uses_shaders = true;
    frame->has_joins = false;
}
