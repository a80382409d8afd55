#include "renderer/scene/texture.h"

#include "renderer/base/common.h"
#include "renderer/base/srgb.h"

#include <stdlib.h>

static void destroy(struct resource *resource) {
    struct texture *texture = (struct texture *)resource;
    device_copy_discard(&texture->copies[0], DEVICE_TEXTURE);
    device_copy_discard(&texture->copies[1], DEVICE_TEXTURE);
    free(texture);
}

struct texture *texture_allocate(int width, int height) {
    size_t bytes = 4 * (size_t)width * (size_t)height;
    size_t with_mipmaps = bytes + bytes / 3;
    struct texture *texture = malloc(sizeof *texture + bytes);
    if (texture)
        *texture = (struct texture){
            .resource = {.bytes = sizeof *texture + bytes + with_mipmaps, .destroy = destroy},
            .width = width,
            .height = height,
        };
    return texture;
}

void texture_finish(struct texture *texture) {
    uint8_t all_alphas = 255;
    for (size_t i = 0; i < (size_t)texture->width * (size_t)texture->height; i++)
        all_alphas &= texture->rgba[4 * i + 3];
    texture->has_alpha = all_alphas != 255;
}

// The two texels around the centre of a halved one, and the second's share.
struct between {
    size_t first, second;
    float share;
};

static struct between between_texels(int halved, int side) {
    float place = (float)(2 * halved) + 0.5F;
    if (side % 2)
        place = ((float)halved + 0.5F) * (float)side / (float)MAX(side / 2, 1) - 0.5F;
    int first = (int)place;
    return (struct between){(size_t)first, (size_t)MIN(first + 1, side - 1), place - (float)first};
}

void texels_halve_srgb(const uint8_t *rgba, int width, int height, uint8_t *halved) {
    const struct srgb_tables *srgb = srgb_tables();
    for (int y = 0; y < MAX(height / 2, 1); y++) {
        struct between rows = between_texels(y, height);
        const uint8_t *upper = rgba + 4 * rows.first * (size_t)width,
                      *lower = rgba + 4 * rows.second * (size_t)width;
        for (int x = 0; x < MAX(width / 2, 1); x++, halved += 4) {
            struct between columns = between_texels(x, width);
            const uint8_t *texels[] = {upper + 4 * columns.first, upper + 4 * columns.second,
                                       lower + 4 * columns.first, lower + 4 * columns.second};
            float sums[4] = {0};
            for (int i = 0; i < 4; i++) {
                float weight = (i & 1 ? columns.share : 1 - columns.share) *
                               (i & 2 ? rows.share : 1 - rows.share);
                const float *linear = srgb->linear_of_level;
                const float texel[] = {linear[texels[i][0]], linear[texels[i][1]],
                                       linear[texels[i][2]], texels[i][3]};
                for (int c = 0; c < 4; c++)
                    sums[c] += weight * texel[c];
            }
            for (int c = 0; c < 3; c++)
                halved[c] = srgb_level_of(srgb, sums[c]);
            halved[3] = (uint8_t)(int)(sums[3] + 0.5F);
        }
    }
}
