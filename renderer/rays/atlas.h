// Which triangle each texel of a baked texture belongs to.
#pragma once

#include "renderer/bake.h"

struct owner {
    uint32_t item; // plus one; 0 is nobody
    uint32_t triangle;
};

struct atlas {
    int size;
    const struct deadline *deadline; // past it, what is placed means nothing
    struct owner *textures[MOST_BAKED_TEXTURES];
    int texture_count;
    struct claim *claims; // of the item being placed
    size_t claim_count;
    bool *is_claimed;
};

// Finds room for an item by one of its UV sets, and fills in `baked`. False when out of memory.
bool atlas_place(struct atlas *atlas, const struct mesh *mesh, size_t item,
                 struct baked_item *baked);
// The point of the triangle for a texel's centre, which is moved inside it. Returns the triangle's
// area in texels.
double atlas_weights(const struct mesh *mesh, int uv_set, size_t triangle, int size, int x, int y,
                     float *u, float *v);
void atlas_free(struct atlas *atlas);

// Spreads each island outwards by `padding` texels, so that filtering finds no edge, and gives the
// rest the mean. Texels with no value are NaN. False when out of memory.
bool pad_islands(float *texels, int size, int padding);
