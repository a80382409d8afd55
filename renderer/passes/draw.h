// Sends a scene's surfaces through GL, into whatever targets are bound.
#pragma once

#include "renderer/passes/passes.h"

// The defines of surface.vert and surface.frag. A pass chooses among those up to PEELING, and
// variant_of adds what each item needs.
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
    X(SPECULAR_GLOSSINESS, 16)                                                                     \
    X(FACETED, 17)                                                                                 \
    X(PLAIN, 18) /* one material all over, which comes with the instance */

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
    struct box bounds;    // in the camera frame
    double width, height; // in pixels, at most
    struct alphas alphas;
    bool mirrored, hides_back_faces;
    bool is_instanced; // too small to be worth culling, and drawn with others of its mesh
    unsigned variant;
    struct instance instance; // only if it may show
};

static inline bool are_instances(const struct draw *a, const struct draw *b) {
    return a->item->mesh == b->item->mesh && a->is_instanced && b->is_instanced &&
           a->mirrored == b->mirrored && a->hides_back_faces == b->hides_back_faces;
}

// Consecutive indices of one draw.
struct span {
    size_t draw, first_index, index_count;
    float pixels; // at most this many are rasterised
};

// Draws that go to GL together, on a part of the picture.
struct batch {
    const struct draw **draws;
    size_t count;
    struct rect area;
    const float *window_depth; // of some of the draws before these, or NULL
};

void draw_surfaces(struct frame *frame, enum surfaces surfaces, unsigned features);

// item.c
struct draw draw_of(const struct frame *frame, const struct item *item, enum surfaces surfaces,
                    unsigned features);

// submit.c
// Returns the share of its triangles that would have shown, were they not behind `window_depth`.
double submit_batch(struct frame *frame, const struct batch *batch);

// bind.c
unsigned variant_of(const struct draw *draw, unsigned features);
struct instance instance_of(const struct frame *frame, const struct draw *draw);
// Sets up GL for one draw's program, material and vertices. `previous` is the draw before, or NULL.
bool bind_draw(struct frame *frame, const struct draw *draw, const struct draw *previous);

// cull.c
static inline bool is_culled(const struct frame *frame, const struct draw *draw) {
    return frame->context->device->is_cpu && !frame->uses_shaders && !draw->is_instanced &&
           draw->item->mesh->topology == TRIANGLES;
}

// The triangles of a batch's culled draws that may show. The caller frees both arrays.
struct survivors {
    uint32_t *indices;
    struct span *spans; // in order
    size_t index_count, span_count, hidden_triangles;
};

struct survivors cull_triangles(struct frame *frame, const struct batch *batch);
