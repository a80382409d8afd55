// The one scene type. Every input format becomes this, checked, before the renderer sees it.
#pragma once

#include "renderer/base/srgb.h"
#include "renderer/scene/mesh.h"
#include "renderer/scene/texture.h"

enum wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };
enum mipmaps { MIPMAPS_LINEAR, MIPMAPS_NEAREST, MIPMAPS_NONE };

// All zeros is the best quality.
struct sampler {
    enum wrap wrap_u, wrap_v;
    enum mipmaps mipmaps;
    bool magnify_nearest, minify_nearest;
};

// In the order of the fragment shader's samplers.
enum map_slot {
    MAP_COLOR,
    MAP_METALLIC_ROUGHNESS,
    MAP_EMISSION,
    MAP_NORMAL,
    MAP_OCCLUSION,
    MAP_TRANSMISSION,
    MAP_COUNT
};

struct map {
    struct texture *texture; // NULL for none
    struct sampler sampler;
    bool is_named; // by the material, even if the texture was not needed
    int uv_set;
    bool is_moved; // by uv_transform
    float uv_transform[2][3];
};

enum alpha_mode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND };

struct material {
    float color[4];
    float emission[3];
    bool color_is_srgb, emission_is_srgb; // Drake's look takes the numbers as they were written
    float metallic, roughness;
    enum alpha_mode alpha_mode;
    float alpha_cutoff;
    float transmission, normal_scale, occlusion_strength;
    // Then MAP_METALLIC_ROUGHNESS holds specular colour and glossiness.
    bool is_specular_glossiness;
    float specular[3];
    bool double_sided, unlit;
    bool is_ground; // shows only shadow and occlusion, and sensors pass through it
    struct map maps[MAP_COUNT];
};

// One mesh, placed in the world.
struct item {
    struct mesh *mesh;
    const struct material *material;
    struct affine to_world;
    int label;
    bool is_backdrop; // left out of the framing when there is anything else
};

struct scene {
    struct item *items;
    size_t item_count;
    struct vec3 up;
};

// The box around all items, in the frame that `from_world` leads to.
struct box scene_bounds(const struct scene *scene, const struct affine *from_world);
// The world's box around what a camera should frame.
struct box scene_subject_bounds(const struct scene *scene);
// The vertex of the subject that lies furthest along a direction. There must be an item.
struct vec3 scene_extreme(const struct scene *scene, struct vec3 direction);

// Features that cost a pass or a plane.
struct traits {
    bool has_translucency, has_emission, has_normal_maps, has_ground;
    bool has_unlit, has_occlusion_maps;
    bool has_several_finishes; // metalness or roughness is not the same everywhere
};

struct traits scene_traits(const struct scene *scene);

static inline bool item_is_unlit(const struct item *item) {
    return item->material->unlit || !item->mesh->has_normals;
}

static inline bool material_is_translucent(const struct material *material) {
    return material->alpha_mode == ALPHA_BLEND || material->transmission > 0;
}

// The alpha from which a fragment is opaque; above 1 if it never is. Blended materials are often
// solid but for their edges, and there they take part in AO.
static inline float material_solid_alpha(const struct material *material) {
    const float solid = 0.998F, never = 3;
    if (material->transmission > 0 ||
        (material->alpha_mode == ALPHA_BLEND && material->color[3] < solid))
        return never;
    return material->alpha_mode == ALPHA_BLEND  ? solid
           : material->alpha_mode == ALPHA_MASK ? material->alpha_cutoff
                                                : 0;
}

// `u` and `v` weigh the triangle's second and third corners. A missing attribute reads as zeros.
void mesh_interpolate(const struct mesh *mesh, enum attribute attribute, size_t triangle, float u,
                      float v, float *out);
float item_alpha_at(const struct item *item, size_t triangle, float u, float v);
