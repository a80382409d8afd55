#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

#include <stdlib.h>
#include <string.h>

static void put_sample(float *column, struct vec3 sample) {
    const double parts[] = {sample.x, sample.y, sample.z, hypot(sample.x, sample.y)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        column[i * BLOCK] = (float)parts[i];
}

// The sample sets of a block, row by row, and then the set for pixels that cannot share.
static void fill_samples(float *table, const struct Uniforms *u, const struct estimate *estimate) {
    for (int row = 0; row < BLOCK; row++)
        for (int i = 0; i < u->block_samples; i++, table += SAMPLE_FLOATS)
            for (int column = 0; column < BLOCK; column++)
                put_sample(table + column,
                           estimate->sample(sample_set_of(column, row) * u->block_samples + i,
                                            estimate->scale));
    for (int i = 0; i < u->own_samples; i++, table += SAMPLE_FLOATS) {
        struct vec3 sample = estimate->sample(i, estimate->scale);
        for (int column = 0; column < BLOCK; column++)
            put_sample(table + column, sample);
    }
}

static void find_joins(struct frame *frame) {
    if (!frame->has_joins)
        screen_pass(frame, PASS_surface_joins, NO_TABLE);
    frame->has_joins = true;
}

void blur_mean(struct frame *frame, enum plane plane) {
    find_joins(frame);
    frame_swap(frame, plane, PLANE_mean);
    screen_pass(frame, PASS_mean_to_noisy, NO_TABLE);
    screen_pass(frame, PASS_blur_rows, NO_TABLE);
    screen_pass(frame, PASS_noisy_to_mean, NO_TABLE);
    frame_swap(frame, plane, PLANE_mean);
}

// Corners keep what their few neighbours give.
static void bend_normals(struct frame *frame, struct table samples) {
    screen_pass(frame, PASS_ssao_bent, samples);
    frame->uniforms.own_samples = 0;
    for (int axis = 0; frame->uniforms.blurs && axis < 3; axis++)
        blur_mean(frame, PLANE_mean_x + axis);
    screen_pass(frame, PASS_bent_normal, NO_TABLE);
}

void estimate_pass(struct frame *frame, const struct estimate *estimate) {
    struct Uniforms *u = &frame->uniforms;
    u->blurs = estimate->blurs;
    u->samples_start = (int)estimate->preamble.count;
    u->block_samples = howmany(estimate->sample_count, estimate->shares ? SHARING_PIXELS : 1);
    u->own_samples = estimate->shares ? estimate->sample_count : 0;
    size_t count = estimate->preamble.count +
                   (size_t)(BLOCK * u->block_samples + u->own_samples) * SAMPLE_FLOATS;
    float *values = malloc(count * sizeof *values);
    if (frame_require(frame, values, RENDER_OUT_OF_MEMORY)) {
        for (size_t i = 0; i < estimate->preamble.count; i++)
            values[i] = estimate->preamble.values[i];
        fill_samples(values + u->samples_start, u, estimate);
        if (estimate->blurs)
            find_joins(frame);
        screen_pass(frame, estimate->sample_pass, (struct table){values, count});
        if (estimate->blurs) {
            screen_pass(frame, PASS_blur_rows, NO_TABLE);
            frame_drop(frame, PLANE_noisy);
        }
        screen_pass(frame, estimate->resolve_pass, (struct table){values, count});
        frame_drop(frame, estimate->blurs ? PLANE_noisy_rows : PLANE_noisy);
        if (estimate->bends_normals)
            bend_normals(frame, (struct table){values, count});
    }
    free(values);
}
