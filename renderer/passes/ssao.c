#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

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
    double height = fmax(fmod(0.5 + index * 0.8191725133961645, 1), FACET_SLOPE);
    double angle = 2 * M_PI * fmod(0.5 + index * 0.6710436067037893, 1);
    double distance = radius * radius_at(fmod(0.5 + index * 0.5497004779019703, 1));
    double across = distance * sqrt(1 - height * height);
    return (struct vec3){across * cos(angle), across * sin(angle), distance * height};
}

void ssao_pass(struct frame *frame) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_radii);

    const struct ssao *ssao = &frame->look->ssao;
    struct Uniforms *u = &frame->uniforms;
    u->has_ao = true;
    u->ssao_radius = (float)ssao->radius;
    u->ssao_bias = (float)ssao->bias;
    u->ao_scale = (float)ssao->intensity_scale;
    u->ao_shift = (float)ssao->intensity_shift;
    estimate_pass(frame, &(struct estimate){.sample_pass = PASS_ssao,
                                            .resolve_pass = PASS_ssao_resolve,
                                            .sample_count = ssao->sample_count,
                                            .blurs = ssao->blur,
                                            .shares = ssao->blur && ssao->share_samples,
                                            .bends_normals = frame->bends_normals,
                                            .sample = hemisphere_sample,
                                            .scale = ssao->radius});
}
