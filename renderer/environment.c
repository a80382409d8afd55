#include "renderer/environment.h"

#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

enum {
    LEAST_SIDE = ENVIRONMENT_STRIP,
    MOST_SIDE = 2048,
    COARSEST_SIDE = 4,
    MOST_LEVELS = 12,
    MOST_SAMPLES = 1024
};

// The mirror map and ever coarser copies, below each other, each with a side of 2^n + 1.
struct pyramid {
    struct sheet *sheet;
    int tops[MOST_LEVELS], sides[MOST_LEVELS], count;
};

static void fill_square(struct frame *frame, enum screen_pass pass, struct table table,
                        struct sheet *sheet, int left, int top, int side) {
    frame_set_size(frame, side, side);
    screen_pass(frame, pass, table);
    if (frame_is_well(frame))
        sheet_paste(sheet, left, top, frame->planes[PLANE_radiance], frame->stride, side);
    frame_drop(frame, PLANE_radiance);
}

static void build_pyramid(struct frame *frame, struct panorama source, struct pyramid *pyramid) {
    struct Uniforms *u = &frame->uniforms;
    u->source_is_cube = source.is_cube;
    u->source_width = source.texels->width / 3;
    u->source_height = source.texels->height / (source.is_cube ? 6 : 1);
    double detail = sqrt((double)u->source_width * source.texels->height);
    int side = LEAST_SIDE, rows = 0;
    while (side < MOST_SIDE && side < detail)
        side *= 2;
    u->source_samples = (int)ceil(detail / side);
    for (; side >= COARSEST_SIDE; rows += side + 1, side /= 2) {
        pyramid->tops[pyramid->count] = rows;
        pyramid->sides[pyramid->count++] = side + 1;
    }
    pyramid->sheet = sheet_allocate(pyramid->sides[0], rows);
    if (!frame_require(frame, pyramid->sheet, RENDER_OUT_OF_MEMORY))
        return;
    frame->sheets[SHEET_environment] = source.texels;
    fill_square(frame, PASS_environment_unfold, NO_TABLE, pyramid->sheet, 0, 0, pyramid->sides[0]);
    frame->sheets[SHEET_environment] = pyramid->sheet;
    for (int level = 1; level < pyramid->count; level++) {
        const float finer[] = {(float)pyramid->tops[level - 1], (float)pyramid->sides[level - 1]};
        fill_square(frame, PASS_environment_halve, (struct table){finer, COUNT_OF(finer)},
                    pyramid->sheet, 0, pyramid->tops[level], pyramid->sides[level]);
    }
}

// GGX samples for an eye on the normal, as in Karis's split sum. Returns how many lie above the
// surface.
static int fill_lobe(float *table, int count, double roughness, const struct pyramid *pyramid) {
    double alpha2 = pow(roughness, 4), total = 0;
    float *row = table;
    for (int i = 0; i < count; i++) {
        double quantile = (i + 0.5) / count,
               cosine2 = (1 - quantile) / (1 + (alpha2 - 1) * quantile);
        double height = 2 * cosine2 - 1, across = sqrt(1 - height * height),
               angle = i * M_PI * (3 - sqrt(5));
        if (height <= 0)
            continue;
        double density = alpha2 / (4 * M_PI * pow(cosine2 * (alpha2 - 1) + 1, 2));
        double patches = 4 * M_PI * density * count;
        int level = 0;
        while (level + 1 < pyramid->count && pow(pyramid->sides[level] - 1, 2) > 1.5 * patches)
            level++;
        vec3_to_floats((struct vec3){across * cos(angle), across * sin(angle), height},
                       row + BLUR_DIRECTION);
        row[BLUR_WEIGHT] = (float)height;
        row[BLUR_LEVEL_TOP] = (float)pyramid->tops[level];
        row[BLUR_LEVEL_SIDE] = (float)pyramid->sides[level];
        total += height;
        row += BLUR_FLOATS;
    }
    for (float *kept = table; kept < row; kept += BLUR_FLOATS)
        kept[BLUR_WEIGHT] /= (float)total;
    return (int)((row - table) / BLUR_FLOATS);
}

static void blur_steps(struct frame *frame, const struct pyramid *pyramid,
                       struct sheet *environment) {
    int top = pyramid->sides[0];
    sheet_paste(environment, 0, 0, pyramid->sheet->words, pyramid->sheet->width, top);
    float table[MOST_SAMPLES * BLUR_FLOATS];
    for (int step = 1; step <= ENVIRONMENT_STEPS; step++) {
        int count = fill_lobe(table, MOST_SAMPLES >> (ENVIRONMENT_STEPS - step),
                              (double)step / ENVIRONMENT_STEPS, pyramid);
        frame->uniforms.source_samples = count;
        fill_square(frame, PASS_environment_blur,
                    (struct table){table, (size_t)count * BLUR_FLOATS}, environment,
                    ENVIRONMENT_STRIP - 2 * (ENVIRONMENT_STRIP >> step), top,
                    MAX(ENVIRONMENT_STRIP >> step, ENVIRONMENT_LEAST_SIDE));
    }
}

enum render_status environment_prepare(struct renderer *renderer, struct panorama source,
                                       const struct deadline *deadline,
                                       struct sheet **environment) {
    struct frame frame = {.renderer = renderer, .deadline = deadline};
    struct pyramid pyramid = {0};
    build_pyramid(&frame, source, &pyramid);
    *environment = sheet_allocate(pyramid.sides[0], pyramid.sides[0] + ENVIRONMENT_STRIP / 2);
    if (frame_require(&frame, *environment, RENDER_OUT_OF_MEMORY))
        blur_steps(&frame, &pyramid, *environment);
    resource_release(pyramid.sheet);
    if (!frame_is_well(&frame)) {
        resource_release(*environment);
        *environment = NULL;
    }
    return frame.status;
}
