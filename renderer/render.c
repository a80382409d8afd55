// The order of the passes.

#include "renderer/passes/lens.h"
#include "renderer/passes/passes.h"

#include <stdlib.h>

// Sensors through a lens take the nearest of a finer grid, so their outlines are off by a quarter
// of a pixel at most.
enum { SENSOR_DENSITY = 2 };

static bool has_ao(const struct frame *frame) {
    return frame->look->ao != AO_OFF && frame->view.buffers & ~SENSOR_BUFFERS;
}

static bool wants_ao(const struct frame *frame) {
    return has_ao(frame) && view_wants(&frame->view, BUFFER_AO);
}

static enum plane color_plane(const struct frame *frame) {
    return frame->look->antialias == ANTIALIAS_FXAA ? PLANE_smoothed : PLANE_shaded;
}

// Leaves the colour and AO planes, and the G-buffer as the sensors see it.
static void run_passes(struct frame *frame) {
    const struct view *view = &frame->view;
    context_use_size(frame->context, view->width, view->height);
    // Sensors see translucent surfaces, and SSAO does not.
    enum surfaces undrawn = ALL_SURFACES;
    if (view_wants(view, BUFFER_COLOR) || has_ao(frame)) {
        geometry_pass(frame, OPAQUE_SURFACES, view->buffers);
        undrawn = scene_has_translucency(frame->scene) ? TRANSLUCENT_SURFACES : 0;
    }
    if (has_ao(frame))
        ssao_pass(frame);
    if (view_wants(view, BUFFER_COLOR))
        shade_pass(frame);
    if (view_wants(view, BUFFER_COLOR) && frame->look->antialias == ANTIALIAS_FXAA) {
        screen_pass(frame, PASS_fxaa, NO_TABLE);
        frame_drop(frame, PLANE_shaded);
    }
    if (view->buffers & SENSOR_BUFFERS && undrawn)
        geometry_pass(frame, undrawn, view->buffers & SENSOR_BUFFERS);
}

static void render_through_lens(struct frame *frame, const struct lens *lens, unsigned buffers,
                                int density) {
    struct view view = lens_source_view(lens, &frame->view, density);
    view.buffers &= buffers;
    if (!view.buffers || !frame_is_well(frame))
        return;
    struct frame source = {.renderer = frame->renderer,
                           .context = frame->context,
                           .scene = frame->scene,
                           .look = frame->look,
                           .uses_shaders = frame->renderer->uses_shaders,
                           .deadline = frame->deadline};
    frame_set_view(&source, &view);
    run_passes(&source);
    if (view_wants(&view, BUFFER_COLOR))
        lens_resample(frame, lens, &source, color_plane(frame), BLEND_COLOR);
    if (wants_ao(&source))
        lens_resample(frame, lens, &source, PLANE_ao, BLEND_AO);
    if (view.buffers & SENSOR_BUFFERS)
        lens_resample(frame, lens, &source, PLANE_depth, NEAREST_DEPTH);
    if (view_wants(&view, BUFFER_LABEL))
        lens_resample(frame, lens, &source, PLANE_label, NEAREST_WORD);
    if (view_wants(&view, BUFFER_NORMAL))
        lens_resample(frame, lens, &source, PLANE_normal, NEAREST_WORD);
    frame_free(&source);
}

enum render_status render_view(struct renderer *renderer, const struct scene *scene,
                               const struct look *look, const struct view *view, double deadline,
                               struct picture *picture) {
    struct frame frame = {.renderer = renderer,
                          .context = context_of_thread(renderer->device),
                          .scene = scene,
                          .look = look,
                          .uses_shaders = renderer->uses_shaders && !view_has_lens(view),
                          .deadline = deadline};
    frame_set_view(&frame, view);
    *picture = (struct picture){view->width, view->height, frame.stride, {{0}}};
    if (!frame.context)
        return RENDER_DEVICE_FAILED;

    struct lens *lens = view_has_lens(view) ? lens_of(&frame) : NULL;
    if (lens) {
        render_through_lens(&frame, lens, ~SENSOR_BUFFERS, 1);
        render_through_lens(&frame, lens, SENSOR_BUFFERS, SENSOR_DENSITY);
        resource_release(lens);
    } else if (frame_is_well(&frame)) {
        run_passes(&frame);
    }
    if (view_wants(view, BUFFER_COLOR))
        picture->planes[BUFFER_COLOR][0] = frame_take(&frame, color_plane(&frame));
    if (wants_ao(&frame))
        picture->planes[BUFFER_AO][0] = frame_take(&frame, PLANE_ao);
    sensor_pass(&frame, picture);
    context_end_frame(frame.context);
    frame_free(&frame);
    return frame.status;
}

void picture_free(struct picture *picture) {
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        for (int channel = 0; channel < 3; channel++)
            free(picture->planes[buffer][channel]);
    *picture = (struct picture){0};
}
