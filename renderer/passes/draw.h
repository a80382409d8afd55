// Sends a scene's surfaces through GL, into whatever targets are bound.
#pragma once

#include "renderer/passes/passes.h"

// The defines of surface.vert and surface.frag. The caller chooses among the first five.
#define FEATURES(X)                                                                                \
    X(NORMALS, 0)                                                                                  \
    X(COLORS, 1)                                                                                   \
    X(EMISSION, 2)                                                                                 \
    X(LABELS, 3)                                                                                   \
    X(PEELING, 4)                                                                                  \
    X(COLOR_MAP, 5)                                                                                \
    X(METALLIC_ROUGHNESS_MAP, 6)                                                                   \
    X(EMISSION_MAP, 7)                                                                             \
    X(NORMAL_MAP, 8)                                                                               \
    X(OCCLUSION_MAP, 9)                                                                            \
    X(TRANSMISSION_MAP, 10)                                                                        \
    X(MAPS, 11)                                                                                    \
    X(MOVED_UVS, 12)                                                                               \
    X(VERTEX_COLORS, 13)                                                                           \
    X(MASKED, 14)                                                                                  \
    X(PACKED_OCCLUSION, 15)                                                                        \
    X(SPECULAR_GLOSSINESS, 16)

#define FEATURE_ENUM(name, bit) FEATURE_##name = 1 << (bit),
enum feature { FEATURES(FEATURE_ENUM) };

// Fragments are drawn whose alpha is at least `least` and below `limit`.
struct alphas {
    float least, limit;
};

// One item, as one view sees it.
struct draw {
    const struct item *item;
    struct affine to_camera;
    struct box bounds; // in the camera frame
    struct alphas alphas;
    bool mirrored, hides_back_faces;
    size_t first_index, index_count; // within the indices that culling kept
};

void draw_surfaces(struct frame *frame, enum surfaces surfaces, unsigned features);

// Sets up GL for one draw's program, material and vertices. `previous` is the draw before, or NULL.
bool bind_draw(struct frame *frame, const struct draw *draw, const struct draw *previous,
               unsigned features);

// The indices of the triangles of `draws` that may show within `area`, to be freed by the caller.
uint32_t *cull_triangles(struct frame *frame, struct draw *draws, size_t count, struct rect area,
                         size_t *index_count);
