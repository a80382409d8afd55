// A mesh's attributes and a material's alpha at a point of a triangle, for what rays hit.

#include "renderer/base/common.h"
#include "renderer/scene/scene.h"

void mesh_interpolate(const struct mesh *mesh, enum attribute attribute, size_t triangle, float u,
                      float v, float *out) {
    const float weights[] = {1 - u - v, u, v};
    size_t floats = (size_t)attribute_floats[attribute];
    for (size_t c = 0; c < floats; c++) {
        out[c] = 0;
        for (size_t corner = 0; mesh->attributes[attribute] && corner < 3; corner++)
            out[c] +=
                weights[corner] *
                mesh->attributes[attribute][floats * mesh->indices[3 * triangle + corner] + c];
    }
}

static long wrapped(long texel, long size, enum wrap wrap) {
    if (wrap == WRAP_CLAMP)
        return MIN(MAX(texel, 0), size - 1);
    long period = wrap == WRAP_MIRROR ? 2 * size : size,
         within = (texel % period + period) % period;
    return within < size ? within : period - 1 - within;
}

static float map_alpha(const struct map *map, const float uv[2]) {
    const struct texture *texture = map->texture;
    const long sizes[] = {texture->width, texture->height};
    long first[2];
    float between[2], alpha = 0;
    for (int i = 0; i < 2; i++) {
        const float *row = map->uv_transform[i];
        float place =
            (map->is_moved ? row[0] * uv[0] + row[1] * uv[1] + row[2] : uv[i]) * (float)sizes[i] -
            0.5F;
        place = fabsf(place) < 1e9F ? place : 0;
        first[i] = (long)floorf(place);
        between[i] =
            map->sampler.magnify_nearest ? roundf(place - floorf(place)) : place - floorf(place);
    }
    for (int corner = 0; corner < 4; corner++) {
        long x = wrapped(first[0] + (corner & 1), sizes[0], map->sampler.wrap_u);
        long y = wrapped(first[1] + (corner >> 1), sizes[1], map->sampler.wrap_v);
        alpha += (corner & 1 ? between[0] : 1 - between[0]) *
                 (corner & 2 ? between[1] : 1 - between[1]) *
                 (float)texture->rgba[4 * (y * sizes[0] + x) + 3];
    }
    return alpha / 255;
}

float item_alpha_at(const struct item *item, size_t triangle, float u, float v) {
    const struct map *map = &item->material->maps[MAP_COLOR];
    float alpha = item->material->color[3], values[4] = {0};
    if (item->mesh->attributes[ATTRIBUTE_COLOR]) {
        mesh_interpolate(item->mesh, ATTRIBUTE_COLOR, triangle, u, v, values);
        alpha *= values[3];
    }
    if (map->texture && map->texture->has_alpha) {
        mesh_interpolate(item->mesh, ATTRIBUTE_UV0 + map->uv_set, triangle, u, v, values);
        alpha *= map_alpha(map, values);
    }
    return alpha;
}
