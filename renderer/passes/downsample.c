// Averages supersampled colour in linear light, with each sample counting by its alpha.

#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

struct downsampling {
    const struct frame *frame;
    const struct picture *fine;
    uint8_t *out;
    ptrdiff_t factor;
};

static void downsample_row(void *argument, int y) {
    const struct downsampling d = *(const struct downsampling *)argument;
    const struct srgb_tables *srgb = srgb_tables();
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
                    sums[c] += alpha * srgb->linear_of_level[pixel[c]];
                alphas += alpha;
            }
        }
        for (int c = 0; c < 3; c++)
            out[c] = srgb_level_of(srgb, sums[c] / MAX(alphas, 1));
        out[3] = (uint8_t)(alphas / (float)(d.factor * d.factor) + 0.5F);
    }
}

void downsample_color(struct frame *frame, enum plane plane, const struct picture *fine,
                      int factor) {
    frame_parallel(frame, frame->view.height, downsample_row,
                   &(struct downsampling){frame, fine, frame_plane(frame, plane), factor});
}
