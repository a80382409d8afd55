// The order of the passes.

#include "renderer/base/common.h"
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
    bool wants_color = view_wants(view, BUFFER_COLOR), draws_opaque = wants_color || has_ao(frame);
    bool sensors_differ =
        !draws_opaque || frame->traits.has_translucency || frame->traits.has_ground;
    if (wants_color)
        shadow_maps_pass(frame);
    if (draws_opaque)
        geometry_pass(frame, OPAQUE_SURFACES,
                      view->buffers & (sensors_differ ? ~SENSOR_BUFFERS : ~0));
    if (has_ao(frame))
        ssao_pass(frame);
    if (wants_color) {
        shadows_pass(frame);
        shade_pass(frame);
    }
    if (wants_color && frame->look->antialias == ANTIALIAS_FXAA) {
        screen_pass(frame, PASS_fxaa, NO_TABLE);
        frame_drop(frame, PLANE_shaded);
    }
    if (view->buffers & SENSOR_BUFFERS && sensors_differ)
        geometry_pass(frame, SENSED_SURFACES, view->buffers & SENSOR_BUFFERS);
}

static void render_through_lens(struct frame *frame, const struct lens *lens, unsigned buffers,
                                int density) {
    struct view view = lens_source_view(lens, &frame->view, density);
    view.buffers &= buffers;
    if (!view.buffers || !frame_is_well(frame))
        return;
    struct frame source = frame_derive(frame, &view);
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

static void render_frame(struct frame *frame, struct picture *picture) {
    const struct view *view = &frame->view;
    *picture = (struct picture){view->width, view->height, frame->stride,
                                .has_alpha = frame->look->behind == BEHIND_NOTHING};
    if (view_has_lens(view)) {
        frame->uses_shaders = false; // resampling leaves the planes in host memory
        struct lens *lens = lens_of(frame);
        if (lens) {
            render_through_lens(frame, lens, ~SENSOR_BUFFERS, 1);
            render_through_lens(frame, lens, SENSOR_BUFFERS, SENSOR_DENSITY);
        }
        resource_release(lens);
    } else {
        run_passes(frame);
    }
    if (view_wants(view, BUFFER_COLOR))
        picture->planes[BUFFER_COLOR][0] = frame_take(frame, color_plane(frame));
    if (wants_ao(frame))
        picture->planes[BUFFER_AO][0] = frame_take(frame, PLANE_ao);
    sensor_pass(frame, picture);
}

static void supersample_color(struct frame *frame, int factor, struct picture *picture) {
    struct view view = view_magnified(&frame->view, factor);
    view.buffers = 1U << BUFFER_COLOR;
    struct frame fine = frame_derive(frame, &view);

    fine.magnification = factor;
    struct picture fine_picture;
    render_frame(&fine, &fine_picture);
    frame_free(&fine);
    frame->uses_shaders = false;
    if (frame_require(frame, frame_is_well(&fine), fine.status))
        downsample_color(frame, PLANE_smoothed, &fine_picture, factor);
    picture->planes[BUFFER_COLOR][0] = frame_take(frame, PLANE_smoothed);
    picture_free(&fine_picture);
}

enum render_status render_view(struct renderer *renderer, const struct scene *scene,
                               const struct look *look, const struct view *view, double deadline,
                               struct picture *picture) {
    struct frame request = {.renderer = renderer,
                            .context = context_of_thread(renderer->device),
                            .scene = scene,
                            .traits = scene_traits(scene),
                            .look = look,
                            .magnification = 1,
                            .deadline = deadline};
    *picture = (struct picture){0};
    if (!request.context)
        return RENDER_DEVICE_FAILED;
    struct frame frame = frame_derive(&request, view);
    int factor = view_wants(view, BUFFER_COLOR) ? supersampling_of(look) : 1;
    if (factor > 1)
        frame.view.buffers &= ~(1U << BUFFER_COLOR);
    render_frame(&frame, picture);
    frame_free(&frame);
    if (factor > 1)
        supersample_color(&frame, factor, picture);
    context_end_frame(frame.context);
    return frame.status;
}

void picture_free(struct picture *picture) {
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        for (int channel = 0; channel < 3; channel++)
            free(picture->planes[buffer][channel]);
    *picture = (struct picture){0};
}
