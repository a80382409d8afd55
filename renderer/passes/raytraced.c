// Ambient occlusion by rays. They run on the CPU, whichever target runs the other passes.

#include "renderer/passes/passes.h"
#include "renderer/rays/tracer.h"

#include <stdlib.h>

// A packet takes the pixels of a tile that have the same sample set, so its rays are near parallel.
enum { TILE_WIDTH = 4 * BLOCK, TILE_HEIGHT = 2 * BLOCK, RAYS_A_PIECE = 1 << 14 };

struct tracing {
    struct frame *frame;
    struct tracer *tracer;
    struct hemisphere shared, own;
    int tiles_across, tile_count, tiles_a_piece;
    bool only_lacking; // the second round, for pixels with too few neighbours
};

static struct probe probe_at(const struct tracing *t, int x, int y) {
    const struct frame *frame = t->frame;
    const struct view *view = &frame->view;
    ptrdiff_t at = (ptrdiff_t)y * frame->stride + x;
    struct vec3 normal = {((const float *)frame->planes[PLANE_channel_x])[at],
                          ((const float *)frame->planes[PLANE_channel_y])[at],
                          ((const float *)frame->planes[PLANE_channel_z])[at]};
    struct vec3 across = {(x - view->cx) / view->fx, (y - view->cy) / view->fy, 0};
    struct vec3 origin = view->orthographic ? across : (struct vec3){0};
    struct vec3 direction = vec3_add(vec3_subtract(across, origin), (struct vec3){0, 0, 1});
    struct probe probe = tracer_land(t->tracer, origin, direction,
                                     ((const float *)frame->planes[PLANE_depth])[at], normal);
    probe.axis = normal;
    if (frame->look->rays.around_reflection)
        probe.axis = vec3_unit(
            vec3_subtract(direction, vec3_scale(normal, 2 * vec3_dot(direction, normal))));
    return probe;
}

static void trace_packet(const struct tracing *t, int left, int top) {
    const struct frame *frame = t->frame;
    const float *depth = frame->planes[PLANE_depth];
    float *means[MEAN_CHANNELS];
    for (int c = 0; c < MEAN_CHANNELS; c++)
        means[c] = frame->planes[PLANE_mean_occlusion + c];
    struct probe probes[PACKET];
    ptrdiff_t places[PACKET];
    int count = 0;
    for (int y = top; y < MIN(top + TILE_HEIGHT, frame->view.height); y += BLOCK) {
        for (int x = left; x < MIN(left + TILE_WIDTH, frame->view.width); x += BLOCK) {
            ptrdiff_t at = places[count] = (ptrdiff_t)y * frame->stride + x;
            if (depth[at] < NOTHING && (!t->only_lacking || means[0][at] == LACKS_SAMPLES))
                probes[count++] = probe_at(t, x, y);
        }
    }
    if (count == 0)
        return;
    const struct rays *rays = &frame->look->rays;
    bool shares = frame->uniforms.own_samples > 0 && !t->only_lacking;
    struct openness found[PACKET];
    tracer_gather(t->tracer, probes, count, t->only_lacking ? &t->own : &t->shared,
                  t->only_lacking ? 0 : sample_set_of(left, top),
                  shares ? 0 : turns_of_cell(left, top), rays->max_distance, found);
    for (int i = 0; i < count; i++) {
        means[0][places[i]] = 1 - found[i].visibility;
        for (int c = 0; c < 3; c++)
            means[1 + c][places[i]] = 0.5F + BENT_SCALE * found[i].bent[c];
    }
}

static void trace_piece(void *argument, int piece) {
    const struct tracing *t = argument;
    for (int tile = piece * t->tiles_a_piece;
         tile < MIN((piece + 1) * t->tiles_a_piece, t->tile_count); tile++)
        for (int set = 0; set < BLOCK * BLOCK; set++)
            trace_packet(t, tile % t->tiles_across * TILE_WIDTH + set % BLOCK,
                         tile / t->tiles_across * TILE_HEIGHT + set / BLOCK);
}

static void trace(struct tracing *t) {
    struct frame *frame = t->frame;
    screen_pass(frame, PASS_camera_normal, NO_TABLE);
    for (int c = 0; c < MEAN_CHANNELS; c++)
        frame_plane(frame, PLANE_mean_occlusion + c);
    t->tiles_across = howmany(frame->view.width, TILE_WIDTH);
    t->tile_count = t->tiles_across * howmany(frame->view.height, TILE_HEIGHT);
    t->tiles_a_piece = howmany(RAYS_A_PIECE, TILE_WIDTH * TILE_HEIGHT * t->shared.count);
    int pieces = howmany(t->tile_count, t->tiles_a_piece);
    frame_parallel(frame, pieces, trace_piece, t);
    for (int c = 0; frame->uniforms.blurs && c < (frame->bends_normals ? MEAN_CHANNELS : 1); c++)
        blur_mean(frame, PLANE_mean_occlusion + c);
    t->only_lacking = true;
    if (frame->uniforms.own_samples > 0)
        frame_parallel(frame, pieces, trace_piece, t);
    screen_pass(frame, PASS_raytraced_resolve, NO_TABLE);
    if (frame->bends_normals)
        screen_pass(frame, PASS_bent_normal, NO_TABLE);
}

void raytraced_pass(struct frame *frame) {
    const struct rays *rays = &frame->look->rays;
    struct Uniforms *u = &frame->uniforms;
    bool shares = rays->blur && rays->share_samples;
    u->has_ao = true;
    u->ao_scale = (float)rays->intensity_scale;
    u->ao_shift = (float)rays->intensity_shift;
    u->blurs = rays->blur;
    u->own_samples = shares ? rays->sample_count : 0;

    struct tracing t = {.frame = frame};
    device_end_turn(frame->context->device);
    enum render_status status = tracer_create(frame->renderer, frame->scene, &frame->from_world,
                                              frame->deadline, &t.tracer);
    bool is_ready =
        frame_require(frame, status == RENDER_OK, status) &&
        frame_require(frame,
                      hemisphere_create(&t.shared, BLOCK * BLOCK,
                                        howmany(rays->sample_count, shares ? SHARING_PIXELS : 1)) &&
                          hemisphere_create(&t.own, 1, rays->sample_count),
                      RENDER_OUT_OF_MEMORY);
    if (is_ready) {
        bool used_shaders = frame_move_to_host(frame, (enum plane[]){PLANE_depth, PLANE_normal}, 2);
        trace(&t);
        if (used_shaders)
            frame_move_to_device(frame, (enum plane[]){PLANE_ao, PLANE_bent_normal},
                                 1 + frame->bends_normals);
    }
    free(t.shared.directions);
    free(t.own.directions);
    tracer_destroy(t.tracer);
}
