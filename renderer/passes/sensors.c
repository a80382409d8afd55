#include "renderer/passes/passes.h"

static void *run_and_take(struct frame *frame, enum screen_pass pass, enum plane plane) {
    screen_pass(frame, pass, NO_TABLE);
    return frame_take(frame, plane);
}

void sensor_pass(struct frame *frame, struct picture *picture) {
    const struct view *view = &frame->view;
    if (view_wants(view, BUFFER_DEPTH)) {
        struct Uniforms *u = &frame->uniforms;
        u->depth_min = (float)view->depth_min;
        u->depth_max = (float)view->depth_max;
        u->noise_seed = (int)view->noise_seed;
        for (int i = 0; i < 3; i++) {
            u->noise_sigma[i] = (float)view->noise_sigma[i];
            u->has_noise |= view->noise_sigma[i] > 0;
        }
        picture->planes[BUFFER_DEPTH][0] =
            run_and_take(frame, PASS_sensor_depth, PLANE_sensor_depth);
    }
    if (view_wants(view, BUFFER_LABEL))
        picture->planes[BUFFER_LABEL][0] =
            run_and_take(frame, PASS_sensor_label, PLANE_sensor_label);
    if (view_wants(view, BUFFER_NORMAL))
        take_channels(frame, PASS_world_normal, NO_TABLE, picture, BUFFER_NORMAL);
}
