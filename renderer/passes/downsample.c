// Averages supersampled colour in linear light, with each sample counting by its alpha.

#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

enum { ROOT_STEPS = 4096 };

static float linear_of_level[256];
static uint8_t level_of_root[ROOT_STEPS + 1]; // by the square root of linear light

static void tabulate(void) {
    for (int level = 0, step = 0; level < 256; level++) {
        linear_of_level[level] = (float)srgb_to_linear(level / 255.0);
        for (double end = sqrt(srgb_to_linear((level + 0.5) / 255)) * ROOT_STEPS;
             step <= MIN(end, ROOT_STEPS); step++)
            level_of_root[step] = (uint8_t)level;
    }
}

struct downsampling {
    const struct frame *frame;
    const struct picture *fine;
    uint8_t *out;
    ptrdiff_t factor;
};

static void downsample_row(void *argument, int y) {
    const struct downsampling d = *(const struct downsampling *)argument;
    bool has_alpha = d.frame->look->behind == BEHIND_NOTHING;
    ptrdiff_t fine_stride = 4 * (ptrdiff_t)d.fine->stride;
    const uint8_t *block =
        (const uint8_t *)d.fine->planes[BUFFER_COLOR][0] + y * d.factor * fine_stride;
    uint8_t *out = d.out + 4 * (ptrdiff_t)y * d.frame->stride;
    for (int x = 0; x < d.frame->view.width; x++, block += 4 * d.factor, out += 4) {
        float sums[3] = {0}, alphas = 0;
        for (const uint8_t *row = block; row < block + d.factor * fine_stride; row += fine_stride) {
            for (const uint8_t *pixel = row; pixel < row + 4 * d.factor; pixel += 4) {
                float alpha = has_alpha ? (float)pixel[3] : 255;
                for (int c = 0; c < 3; c++)
                    sums[c] += alpha * linear_of_level[pixel[c]];
                alphas += alpha;
            }
        }
        for (int c = 0; c < 3; c++)
            out[c] = level_of_root[(int)(sqrtf(sums[c] / MAX(alphas, 1)) * ROOT_STEPS + 0.5F)];
        out[3] = (uint8_t)(alphas / (float)(d.factor * d.factor) + 0.5F);
    }
}

void downsample_color(struct frame *frame, enum plane plane, const struct picture *fine,
                      int factor) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate);
    frame_parallel(frame, frame->view.height, downsample_row,
                   &(struct downsampling){frame, fine, frame_plane(frame, plane), factor});
}
