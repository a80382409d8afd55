// The order of the passes.

#include "renderer/base/common.h"
#include "renderer/passes/lens.h"
#include "renderer/passes/passes.h"

#include <stdlib.h>

// Sensors through a lens take the nearest of a finer grid, so their outlines are off by a quarter
// of a pixel at most.
enum { SENSOR_DENSITY = 2 };

static void find_ao(struct frame *frame, struct picture *picture) {
    const struct look *look = frame->look;
    const struct view *view = &frame->view;
    bool wants_bent = view_wants(view, BUFFER_BENT_NORMAL);
    bool lights_by_bent = look->surroundings.lookup == LOOKUP_BENT_NORMAL &&
                          view->buffers & (1U << BUFFER_COLOR | 1U << BUFFER_AMBIENT);
    frame->bends_normals = look->ao != AO_OFF && (wants_bent || lights_by_bent);
    if (look->ao != AO_OFF &&
        (frame->bends_normals || view->buffers & (1U << BUFFER_COLOR | 1U << BUFFER_AO)))
        (look->ao == AO_SSAO ? ssao_pass : raytraced_pass)(frame);
    if (wants_bent)
        take_channels(frame, frame->bends_normals ? PASS_world_bent_normal : PASS_world_normal,
                      NO_TABLE, picture, BUFFER_BENT_NORMAL);
}

static void find_light(struct frame *frame, struct picture *picture) {
    shadows_pass(frame);
    shade_pass(frame, picture);
    if (!view_wants(&frame->view, BUFFER_COLOR))
        return;
    bool smooths = frame->look->antialias == ANTIALIAS_FXAA;
    if (smooths)
        screen_pass(frame, PASS_fxaa, NO_TABLE);
    picture->planes[BUFFER_COLOR][0] = frame_take(frame, smooths ? PLANE_smoothed : PLANE_shaded);
    frame_drop(frame, PLANE_shaded);
}

// Fills the picture but for the sensors, and leaves the G-buffer as those see it.
static void run_passes(struct frame *frame, struct picture *picture) {
    const struct view *view = &frame->view;
    bool draws_opaque =
        view->buffers & ~SENSOR_BUFFERS & ~(frame->look->ao == AO_OFF ? 1U << BUFFER_AO : 0);
    bool sensors_differ =
        !draws_opaque || frame->traits.has_translucency || frame->traits.has_ground;
    if (view->buffers & (1U << BUFFER_COLOR | 1U << BUFFER_SHADOW))
        shadow_maps_pass(frame);
    if (draws_opaque) {
        geometry_pass(frame, OPAQUE_SURFACES,
                      view->buffers & (sensors_differ ? ~SENSOR_BUFFERS : ~0));
        find_ao(frame, picture);
    }
    if (view->buffers & LIT_BUFFERS)
        find_light(frame, picture);
    if (frame->uniforms.has_ao && view_wants(view, BUFFER_AO))
        picture->planes[BUFFER_AO][0] = frame_take(frame, PLANE_ao);
    if (view->buffers & SENSOR_BUFFERS && sensors_differ)
        geometry_pass(frame, SENSED_SURFACES, view->buffers & SENSOR_BUFFERS);
}

static void render_through_lens(struct frame *frame, const struct lens *lens, unsigned buffers,
                                int density, struct picture *picture) {
    struct view view = lens_source_view(lens, &frame->view, density);
    view.buffers &= buffers;
    if (!view.buffers || !frame_is_well(frame))
        return;
    struct frame source = frame_derive(frame, &view);
    struct picture pinhole = {0};
    run_passes(&source, &pinhole);
    frame_require(frame, frame_is_well(&source), source.status);
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        for (int c = 0; c < 3 && pinhole.planes[buffer][c]; c++) {
            lens_resample(frame, lens, &source, pinhole.planes[buffer][c], PLANE_channel_x,
                          buffer == BUFFER_COLOR ? BLEND_COLOR
                          : buffer == BUFFER_AO  ? BLEND_AO
                                                 : BLEND_NUMBER);
            picture->planes[buffer][c] = frame_take(frame, PLANE_channel_x);
        }
    }
    if (view.buffers & SENSOR_BUFFERS)
        lens_resample(frame, lens, &source, frame_take(&source, PLANE_depth), PLANE_depth,
                      NEAREST_DEPTH);
    if (view_wants(&view, BUFFER_LABEL))
        lens_resample(frame, lens, &source, frame_take(&source, PLANE_label), PLANE_label,
                      NEAREST_WORD);
    if (view_wants(&view, BUFFER_NORMAL))
        lens_resample(frame, lens, &source, frame_take(&source, PLANE_normal), PLANE_normal,
                      NEAREST_WORD);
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
            render_through_lens(frame, lens, ~SENSOR_BUFFERS, 1, picture);
            render_through_lens(frame, lens, SENSOR_BUFFERS, SENSOR_DENSITY, picture);
        }
        resource_release(lens);
    } else {
        run_passes(frame, picture);
    }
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
                               const struct look *look, const struct view *view,
                               const struct deadline *deadline, struct picture *picture) {
    struct frame request = {.renderer = renderer,
                            .context = context_of_thread(renderer->device),
                            .scene = scene,
                            .traits = scene_traits(scene),
                            .look = look,
                            .magnification = 1,
                            .deadline = deadline};
    *picture = (struct picture){0};
    device_end_turn(renderer->device);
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
    bool has_failed = !frame_is_well(&frame) && frame.status != RENDER_TIMED_OUT;
    frame_require(&frame, context_end_frame(frame.context, has_failed), RENDER_DEVICE_FAILED);
    device_end_turn(renderer->device);
    return frame.status;
}

void picture_free(struct picture *picture) {
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        for (int channel = 0; channel < 3; channel++)
            free(picture->planes[buffer][channel]);
    *picture = (struct picture){0};
}
