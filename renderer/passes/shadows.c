#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

enum { SHADOW_SAMPLES = 32 };

// Roberts' R2 sequence, on a disc.
static struct vec3 disc_sample(int index, double radius) {
    double distance = radius * sqrt(fmod(0.5 + index * 0.5698402909980532, 1));
    double angle = 2 * M_PI * fmod(0.5 + index * 0.7548776662466927, 1);
    return (struct vec3){distance * cos(angle), distance * sin(angle), 0};
}

void shadows_pass(struct frame *frame) {
    for (int index = 0; index < MOST_SHADOWS; index++) {
        const struct shadow *shadow = &frame->shadows[index];
        if (!shadow->map)
            continue;
        float tiles[MOST_TILES][TILE_FLOATS];
        for (int i = 0; i < shadow->tile_count; i++) {
            struct affine from_world = affine_rigid_inverse(&shadow->tiles[i].to_world);
            struct affine from_camera = affine_multiply(&from_world, &frame->view.to_world);
            affine_to_floats(&from_camera, tiles[i] + TILE_FROM_CAMERA);
            vec3_to_floats(affine_column(&from_camera, 3), tiles[i] + TILE_ORIGIN);
            tiles[i][TILE_FOCAL] = (float)shadow->tiles[i].fx;
        }
        struct Uniforms *u = &frame->uniforms;
        u->shadow_tiles = shadow->tile_count;
        u->shadow_side = shadow->tiles->width;
        u->shadow_orthographic = shadow->tiles->orthographic;
        u->shadow_softness = (float)tan(shadow->light->softness_rad);
        frame->sheets[SHEET_shadow_map] = shadow->map;
        estimate_pass(frame, &(struct estimate){
                                 .sample_pass = PASS_shadow,
                                 .resolve_pass = PASS_shadow_resolve,
                                 .sample_count = SHADOW_SAMPLES,
                                 .blurs = true,
                                 .shares = true,
                                 .sample = disc_sample,
                                 .scale = 1,
                                 .preamble = {*tiles, (size_t)shadow->tile_count * TILE_FLOATS}});
        frame_swap(frame, PLANE_shadow, PLANE_FIRST_SHADOW + index);
    }
}
