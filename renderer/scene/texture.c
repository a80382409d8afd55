#include "renderer/scene/texture.h"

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
