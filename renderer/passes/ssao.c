#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

#include <stdlib.h>

enum { RADIUS_STEPS = 256 };

// VTK's samples fill a half-ball evenly, and are then scaled by 0.1 + 0.9 t^2 with t uniform.
// Drawing distances from that distribution is what makes the two pictures converge.
static double radius_quantiles[RADIUS_STEPS + 1];

static double share_of_samples_within(double radius) {
    double share = 0;
    for (int i = 0; i < RADIUS_STEPS; i++) {
        double t = (i + 0.5) / RADIUS_STEPS, ratio = MIN(radius / (0.1 + 0.9 * t * t), 1);
        share += ratio * ratio * ratio / RADIUS_STEPS;
    }
    return share;
}

static void tabulate_radii(void) {
    int quantile = 1;
    double below = 0;
    for (int step = 1; step <= RADIUS_STEPS; step++) {
        double above = share_of_samples_within((double)step / RADIUS_STEPS);
        for (; quantile < RADIUS_STEPS && quantile <= above * RADIUS_STEPS; quantile++) {
            double between = ((double)quantile / RADIUS_STEPS - below) / (above - below);
            radius_quantiles[quantile] = (step - 1 + between) / RADIUS_STEPS;
        }
        below = above;
    }
    radius_quantiles[RADIUS_STEPS] = 0.9; // the mean of the last step, whose tail is thin
}

static double radius_at(double quantile) {
    double place = quantile * RADIUS_STEPS;
    int step = (int)place;
    return radius_quantiles[step] +
           (place - step) * (radius_quantiles[step + 1] - radius_quantiles[step]);
}

// Point `index` of Roberts' R3 sequence, any run of which is evenly spread, in the hemisphere.
static struct vec3 hemisphere_sample(int index, double radius) {
    double height = fmax(fmod(0.5 + index * 0.8191725133961645, 1), SSAO_FACET_SLOPE);
    double angle = 2 * M_PI * fmod(0.5 + index * 0.6710436067037893, 1);
    double distance = radius * radius_at(fmod(0.5 + index * 0.5497004779019703, 1));
    double across = distance * sqrt(1 - height * height);
    return (struct vec3){across * cos(angle), across * sin(angle), distance * height};
}

static void put_sample(float *column, struct vec3 sample) {
    const double parts[] = {sample.x, sample.y, sample.z, hypot(sample.x, sample.y)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        column[i * SSAO_TILE] = (float)parts[i];
}

// The sample sets of a tile, row by row, and then the set for pixels that cannot share.
static void fill_samples(float *table, const struct Uniforms *u, double radius) {
    // Bayer's order: the sets of neighbouring pixels complete each other.
    static const int set_of[SSAO_TILE][SSAO_TILE] = {
        {0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    for (int row = 0; row < SSAO_TILE; row++)
        for (int i = 0; i < u->ssao_tile_samples; i++, table += SSAO_SAMPLE_FLOATS)
            for (int column = 0; column < SSAO_TILE; column++)
                put_sample(
                    table + column,
                    hemisphere_sample(set_of[row][column] * u->ssao_tile_samples + i, radius));
    for (int i = 0; i < u->ssao_own_samples; i++, table += SSAO_SAMPLE_FLOATS) {
        struct vec3 sample = hemisphere_sample(i, radius);
        for (int column = 0; column < SSAO_TILE; column++)
            put_sample(table + column, sample);
    }
}

void ssao_pass(struct frame *frame) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_radii);

    const struct ssao *ssao = &frame->look->ssao;
    struct Uniforms *u = &frame->uniforms;
    u->has_ao = true;
    u->ssao_radius = (float)ssao->radius;
    u->ssao_bias = (float)ssao->bias;
    u->ssao_scale = (float)ssao->intensity_scale;
    u->ssao_shift = (float)ssao->intensity_shift;
    u->ssao_blur = ssao->blur;
    u->ssao_shares = ssao->blur && ssao->share_samples;
    u->ssao_tile_samples = howmany(ssao->sample_count, u->ssao_shares ? SSAO_SHARING_PIXELS : 1);
    u->ssao_own_samples = u->ssao_shares ? ssao->sample_count : 0;

    size_t count =
        (size_t)(SSAO_TILE * u->ssao_tile_samples + u->ssao_own_samples) * SSAO_SAMPLE_FLOATS;
    float *samples = malloc(count * sizeof *samples);
    if (frame_require(frame, samples, RENDER_OUT_OF_MEMORY)) {
        fill_samples(samples, u, ssao->radius);
        screen_pass(frame, PASS_ssao, (struct table){samples, count});
        if (ssao->blur) {
            screen_pass(frame, PASS_ao_blur_rows, NO_TABLE);
            frame_drop(frame, PLANE_ao_samples);
        }
        screen_pass(frame, PASS_ao_resolve, (struct table){samples, count});
        frame_drop(frame, ssao->blur ? PLANE_ao_rows : PLANE_ao_samples);
    }
    free(samples);
}
