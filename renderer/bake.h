// Ray-traced ambient occlusion for the surfaces themselves, and not for a view of them.
#pragma once

#include "renderer/renderer.h"

enum { MOST_BAKED_TEXTURES = 16 };

enum baking {
    BAKED_TEXTURE,
    BAKED_NOTHING, // points, lines, and what the caller left out
    // The rest are baked for each vertex.
    LACKS_UVS,
    UVS_OVERLAP,
    UVS_REPEAT,
    TEXTURES_FULL,
};

struct baked_item {
    enum baking how;
    int texture, uv_set;
    float *vertex_visibility;
};

struct bake {
    // Given by the caller:
    struct rays rays;
    int size, padding;
    double most_texels;                // over all textures
    void (*report)(double share_done); // from any thread; may be NULL
    struct baked_item *items;          // one for each of the scene's, all zeros or BAKED_NOTHING

    // Meshes whose UVs do not collide share a texture. Each is a picture with an ao buffer.
    struct picture textures[MOST_BAKED_TEXTURES];
    int texture_count;
    bool is_past_most_texels; // the status is then RENDER_OUT_OF_MEMORY
};

// Free the bake whatever the status.
enum render_status bake_scene(struct renderer *renderer, const struct scene *scene,
                              const struct deadline *deadline, struct bake *bake);
void bake_free(struct bake *bake, size_t item_count);
