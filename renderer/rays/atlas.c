#include "renderer/rays/atlas.h"

#include "renderer/base/common.h"

#include <stdlib.h>

// Unwrappers leave slivers that cross. More of an item's texels than this is real overlap.
#define HARMLESS_OVERLAP 0.005

struct claim {
    uint32_t texel, triangle;
};

struct corners {
    double x[3], y[3], area;
};

static struct corners corners_of(const struct mesh *mesh, int uv_set, size_t triangle, int size) {
    struct corners c;
    for (size_t i = 0; i < 3; i++) {
        const float *uv =
            mesh->attributes[ATTRIBUTE_UV0 + uv_set] + 2 * (size_t)mesh->indices[3 * triangle + i];
        c.x[i] = (double)uv[0] * size - 0.5;
        c.y[i] = (double)uv[1] * size - 0.5;
    }
    c.area = (c.x[1] - c.x[0]) * (c.y[2] - c.y[0]) - (c.x[2] - c.x[0]) * (c.y[1] - c.y[0]);
    return c;
}

static void weights_at(const struct corners *c, double x, double y, double weights[3]) {
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        weights[i] = c->area != 0
                         ? ((c->x[j] - x) * (c->y[k] - y) - (c->x[k] - x) * (c->y[j] - y)) / c->area
                         : 1.0 / 3;
    }
}

double atlas_weights(const struct mesh *mesh, int uv_set, size_t triangle, int size, int x, int y,
                     float *u, float *v) {
    struct corners c = corners_of(mesh, uv_set, triangle, size);
    double w[3], sum = 0;
    weights_at(&c, x, y, w);
    for (int i = 0; i < 3; i++)
        sum += w[i] = MAX(w[i], 1e-4);
    *u = (float)(w[1] / sum);
    *v = (float)(w[2] / sum);
    return fabs(c.area) / 2;
}

static bool claim(struct atlas *atlas, int x, int y, size_t triangle) {
    uint32_t texel = (uint32_t)(y * atlas->size + x);
    if (atlas->is_claimed[texel])
        return false;
    atlas->is_claimed[texel] = true;
    atlas->claims[atlas->claim_count++] = (struct claim){texel, (uint32_t)triangle};
    return true;
}

// Returns how many texels well inside the triangle were taken already.
static size_t claim_triangle(struct atlas *atlas, const struct corners *c, size_t triangle) {
    size_t collisions = 0;
    int top = (int)MAX(ceil(MIN(c->y[0], MIN(c->y[1], c->y[2]))), 0);
    int bottom = (int)MIN(floor(MAX(c->y[0], MAX(c->y[1], c->y[2]))), atlas->size - 1);
    for (int y = top; y <= bottom; y++) {
        double left = INFINITY, right = -INFINITY, w[3];
        for (int i = 0, j = 2; i < 3; j = i++) {
            double along = (y - c->y[i]) / (c->y[j] - c->y[i]),
                   x = c->x[i] + along * (c->x[j] - c->x[i]);
            left = along >= 0 && along <= 1 ? MIN(left, x) : left;
            right = along >= 0 && along <= 1 ? MAX(right, x) : right;
        }
        for (int x = (int)MIN(MAX(ceil(left - 1e-9), 0), atlas->size);
             x < atlas->size && x <= right + 1e-9; x++) {
            if (claim(atlas, x, y, triangle))
                continue;
            weights_at(c, x, y, w);
            collisions += MIN(w[0], MIN(w[1], w[2])) > 1e-5;
        }
    }
    return collisions;
}

// Leaves the claims, of which the first `covered` lie within their triangles.
static enum baking claim_mesh(struct atlas *atlas, const struct mesh *mesh, int uv_set,
                              size_t *covered) {
    while (atlas->claim_count > 0)
        atlas->is_claimed[atlas->claims[--atlas->claim_count].texel] = false;
    const float *uvs = mesh->attributes[ATTRIBUTE_UV0 + uv_set];
    if (!uvs)
        return LACKS_UVS;
    for (size_t i = 0; i < 2 * mesh->index_count; i++)
        if (!(fabsf(uvs[2 * (size_t)mesh->indices[i / 2] + i % 2] - 0.5F) < 0.501F))
            return UVS_REPEAT;
    size_t collisions = 0, texels = (size_t)atlas->size * (size_t)atlas->size;
    double area = 0;
    for (size_t t = 0; t < mesh_element_count(mesh) && collisions < texels; t++) {
        if (t % 256 == 0 && deadline_has_passed(atlas->deadline))
            break;
        struct corners c = corners_of(mesh, uv_set, t, atlas->size);
        collisions += c.area != 0 ? claim_triangle(atlas, &c, t) : 0;
        area += fabs(c.area);
    }
    *covered = atlas->claim_count;
    if (area == 0 || (double)collisions > HARMLESS_OVERLAP * (double)*covered)
        return area == 0 ? LACKS_UVS : UVS_OVERLAP;
    // An island too thin to cover a texel's centre still needs a value.
    for (size_t t = 0; t < mesh_element_count(mesh); t++) {
        struct corners c = corners_of(mesh, uv_set, t, atlas->size);
        claim(atlas, (int)MIN(MAX((c.x[0] + c.x[1] + c.x[2]) / 3 + 0.5, 0), atlas->size - 1),
              (int)MIN(MAX((c.y[0] + c.y[1] + c.y[2]) / 3 + 0.5, 0), atlas->size - 1), t);
    }
    return BAKED_TEXTURE;
}

static bool has_room(const struct atlas *atlas, const struct owner *texture, size_t covered) {
    size_t collisions = 0;
    for (size_t i = 0; i < covered; i++)
        collisions += texture[atlas->claims[i].texel].item != 0;
    return (double)collisions <= HARMLESS_OVERLAP * (double)covered;
}

bool atlas_place(struct atlas *atlas, const struct mesh *mesh, size_t item,
                 struct baked_item *baked) {
    size_t texels = (size_t)atlas->size * (size_t)atlas->size, covered = 0;
    if (!atlas->claims) {
        atlas->claims = calloc(texels, sizeof *atlas->claims);
        atlas->is_claimed = calloc(texels, sizeof *atlas->is_claimed);
    }
    if (!atlas->claims || !atlas->is_claimed)
        return false;
    // A second set is usually made for this very purpose.
    baked->uv_set = claim_mesh(atlas, mesh, 1, &covered) == BAKED_TEXTURE;
    baked->how = baked->uv_set ? BAKED_TEXTURE : claim_mesh(atlas, mesh, 0, &covered);
    while (baked->how == BAKED_TEXTURE && baked->texture < atlas->texture_count &&
           !has_room(atlas, atlas->textures[baked->texture], covered))
        baked->texture++;
    baked->how = baked->texture == MOST_BAKED_TEXTURES ? TEXTURES_FULL : baked->how;
    if (baked->how != BAKED_TEXTURE)
        return true;
    if (baked->texture == atlas->texture_count)
        atlas->textures[atlas->texture_count++] = calloc(texels, sizeof(struct owner));
    struct owner *texture = atlas->textures[baked->texture];
    for (size_t i = 0; texture && i < atlas->claim_count; i++)
        if (!texture[atlas->claims[i].texel].item)
            texture[atlas->claims[i].texel] =
                (struct owner){(uint32_t)item + 1, atlas->claims[i].triangle};
    return texture;
}

void atlas_free(struct atlas *atlas) {
    for (int i = 0; i < atlas->texture_count; i++)
        free(atlas->textures[i]);
    free(atlas->claims);
    free(atlas->is_claimed);
}

// Breadth first from the islands, so each empty texel takes the value of about its nearest.
bool pad_islands(float *texels, int size, int padding) {
    size_t count = (size_t)size * (size_t)size, end = 0;
    int *queue = malloc(count * sizeof *queue);
    if (!queue)
        return false;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(texels[i])) {
            queue[end++] = (int)i;
            sum += texels[i];
        }
    }
    float mean = end > 0 ? (float)(sum / (double)end) : 1;
    static const int steps[][2] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                   {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    for (size_t ring = 0, start = 0, ring_end = end; ring < (size_t)padding;
         ring++, start = ring_end, ring_end = end) {
        for (size_t s = 0; s < COUNT_OF(steps); s++) {
            for (size_t i = start; i < ring_end; i++) {
                int x = queue[i] % size + steps[s][0], y = queue[i] / size + steps[s][1];
                if (x >= 0 && y >= 0 && x < size && y < size && isnan(texels[y * size + x])) {
                    texels[y * size + x] = texels[queue[i]];
                    queue[end++] = y * size + x;
                }
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        texels[i] = isnan(texels[i]) ? mean : texels[i];
    free(queue);
    return true;
}
