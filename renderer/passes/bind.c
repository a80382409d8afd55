// The GL state of one draw: program variant, vertices, placement and material.

#include "renderer/base/common.h"
#include "renderer/gl/program.h"
#include "renderer/gl/upload.h"
#include "renderer/passes/draw.h"

#include <stdio.h>
#include <string.h>

enum { FACTORS_LOCATION = 0, FACTOR_ROWS = 5, UV_ROWS_LOCATION = FACTOR_ROWS };

static bool same_map(const struct map *a, const struct map *b) {
    return a->texture == b->texture && a->uv_set == b->uv_set && !a->is_moved && !b->is_moved &&
           a->sampler.wrap_u == b->sampler.wrap_u && a->sampler.wrap_v == b->sampler.wrap_v;
}

unsigned variant_of(const struct draw *draw, unsigned features) {
    const struct material *material = draw->item->material;
    const struct mesh *mesh = draw->item->mesh;
    if (draw->alphas.least > 0)
        features |= FEATURE_MASKED;
    bool colors = features & FEATURE_COLORS,
         needs_alpha = features & (FEATURE_COLORS | FEATURE_MASKED);
    // Occlusion usually shares a texture with roughness, and each lookup costs llvmpipe dearly.
    bool packs_occlusion =
        material->maps[MAP_OCCLUSION].texture && !material->is_specular_glossiness &&
        same_map(&material->maps[MAP_OCCLUSION], &material->maps[MAP_METALLIC_ROUGHNESS]);
    const bool needed[MAP_COUNT] = {
        [MAP_COLOR] = needs_alpha,
        [MAP_METALLIC_ROUGHNESS] = colors,
        [MAP_EMISSION] = features & FEATURE_EMISSION,
        [MAP_NORMAL] = colors && mesh->attributes[ATTRIBUTE_TANGENT],
        [MAP_OCCLUSION] = colors && !packs_occlusion,
        [MAP_TRANSMISSION] = features & FEATURE_PEELING,
    };
    for (int slot = 0; slot < MAP_COUNT; slot++) {
        const struct map *map = &material->maps[slot];
        if (needed[slot] && map->texture)
            features |= FEATURE_MAPS | FEATURE_COLOR_MAP << slot |
                        (map->uv_set > 0 || map->is_moved ? FEATURE_MOVED_UVS : 0);
    }
    if (needs_alpha && mesh->attributes[ATTRIBUTE_COLOR])
        features |= FEATURE_VERTEX_COLORS;
    if (colors)
        features |= (packs_occlusion ? FEATURE_PACKED_OCCLUSION : 0) |
                    (material->is_specular_glossiness ? FEATURE_SPECULAR_GLOSSINESS : 0);
    bool is_plain =
        !(features & ~(FEATURE_NORMALS | FEATURE_COLORS | FEATURE_EMISSION | FEATURE_LABELS));
    if (features & FEATURE_NORMALS && !(features & FEATURE_NORMAL_MAP) && mesh->is_faceted)
        features |= FEATURE_FACETED;
    return features | (is_plain ? FEATURE_PLAIN : 0);
}

static GLuint program_of(struct context *context, unsigned variant) {
    GLuint *program = context_surface_program(context, variant);
    if (!*program) {
#define DEFINE_FORMAT(name, bit) "#define " #name " %u\n"
#define DEFINE_VALUE(name, bit) , variant >> (bit)&1
        char defines[1024];
        snprintf(defines, sizeof defines, FEATURES(DEFINE_FORMAT) FEATURES(DEFINE_VALUE));
        *program = program_build(PROGRAM_SURFACE, defines);
    }
    return *program;
}

static bool bind_mesh(struct context *context, struct mesh *mesh) {
    GLuint buffer = upload_mesh(context, mesh);
    for (GLuint a = 0; buffer && a < ATTRIBUTE_COUNT; a++) {
        (mesh->attributes[a] ? glEnableVertexAttribArray : glDisableVertexAttribArray)(a);
        if (mesh->attributes[a])
            glBindVertexBuffer(a, buffer,
                               (mesh->attributes[a] - mesh->data) * (GLintptr)sizeof(float),
                               attribute_floats[a] * (GLsizei)sizeof(float));
    }
    return buffer;
}

static bool bind_maps(struct frame *frame, const struct material *material, unsigned variant) {
    float uv_rows[MAP_COUNT][2][4] = {{{0}}};
    for (int slot = 0; slot < MAP_COUNT; slot++) {
        if (!(variant & FEATURE_COLOR_MAP << slot))
            continue;
        const struct map *map = &material->maps[slot];
        bool is_color = slot == MAP_COLOR || slot == MAP_EMISSION ||
                        (slot == MAP_METALLIC_ROUGHNESS && material->is_specular_glossiness);
        GLuint texture = upload_texture(frame->context, map->texture,
                                        is_color && frame->look->shading != SHADING_DRAKE_PHONG);
        if (!texture)
            return false;
        glBindTextureUnit(FIRST_MAP_UNIT + slot, texture);
        glBindSampler(FIRST_MAP_UNIT + slot, context_sampler(frame->context, map->sampler));
        for (int row = 0; row < 2; row++)
            for (int i = 0; i < 3; i++)
                uv_rows[slot][row][i] =
                    map->is_moved ? map->uv_transform[row][i] : (float)(row == i);
        uv_rows[slot][0][3] = (float)map->uv_set;
    }
    if (variant & FEATURE_MOVED_UVS)
        glUniform4fv(UV_ROWS_LOCATION, 2 * MAP_COUNT, **uv_rows);
    return true;
}

struct factors {
    float rows[FACTOR_ROWS][4];
};

static struct factors factors_of(const struct frame *frame, const struct draw *draw) {
    const struct material *m = draw->item->material;
    float kind = m->is_ground                ? MATERIAL_GROUND
                 : item_is_unlit(draw->item) ? MATERIAL_UNLIT
                                             : MATERIAL_LIT;
    struct factors factors = {{
        {m->color[0], m->color[1], m->color[2], m->color[3]},
        {m->emission[0], m->emission[1], m->emission[2], m->transmission},
        {m->metallic, m->roughness, kind, (float)draw->item->label},
        {draw->alphas.least, draw->alphas.limit, m->normal_scale, m->occlusion_strength},
        {m->specular[0], m->specular[1], m->specular[2], m->alpha_mode != ALPHA_BLEND},
    }};
    for (int i = 0; i < 3 && frame->look->shading == SHADING_PBR; i++) {
        if (m->color_is_srgb)
            factors.rows[0][i] = (float)srgb_to_linear(factors.rows[0][i]);
        if (m->emission_is_srgb)
            factors.rows[1][i] = (float)srgb_to_linear(factors.rows[1][i]);
    }
    return factors;
}

// The products are formed in double, so that objects far from the origin keep their precision.
struct instance instance_of(const struct frame *frame, const struct draw *draw) {
    const struct view *view = &frame->view;
    struct affine for_normals = affine_for_normals(&draw->to_camera);
    struct instance made;
    for (int i = 0; i < 4; i++) {
        struct vec3 v = affine_column(&draw->to_camera, i);
        double one = i == 3, w = view->orthographic ? one : v.z;
        made.to_clip[0][i] =
            (float)((2 * view->fx * v.x + (2 * view->cx + 1) * w) / view->width - w);
        made.to_clip[1][i] =
            (float)((2 * view->fy * v.y + (2 * view->cy + 1) * w) / view->height - w);
        made.to_clip[2][i] =
            (float)(view->orthographic ? (view->far * one - v.z) / (view->far - view->near)
                                       : view->near * one);
        made.to_clip[3][i] = (float)w;
        for (int row = 0; row < 3; row++) {
            made.for_normals[row][i] = (float)for_normals.m[row][i];
            made.for_tangents[row][i] = (float)draw->to_camera.m[row][i];
        }
    }
    made.for_tangents[2][3] = draw->mirrored ? -1 : 1;
    if (draw->variant & FEATURE_PLAIN && draw->variant & (FEATURE_COLORS | FEATURE_LABELS)) {
        struct factors factors = factors_of(frame, draw);
        memcpy(made.factors, factors.rows, sizeof made.factors);
    }
    return made;
}

bool bind_draw(struct frame *frame, const struct draw *draw, const struct draw *previous) {
    const struct item *item = draw->item;
    unsigned variant = draw->variant;
    if (!previous || previous->variant != variant) {
        GLuint program = program_of(frame->context, variant);
        if (!frame_require(frame, program, RENDER_DEVICE_FAILED))
            return false;
        glUseProgram(program);
    }
    bool same_mesh = previous && previous->item->mesh == item->mesh;
    bool bound = (same_mesh || bind_mesh(frame->context, item->mesh)) &&
                 (!(variant & FEATURE_MAPS) || bind_maps(frame, item->material, variant));
    if (!frame_require(frame, bound, RENDER_OUT_OF_MEMORY))
        return false;
    if (!(variant & FEATURE_PLAIN) &&
        variant & (FEATURE_COLORS | FEATURE_LABELS | FEATURE_MASKED)) {
        struct factors factors = factors_of(frame, draw);
        glUniform4fv(FACTORS_LOCATION, FACTOR_ROWS, *factors.rows);
    }
    (draw->hides_back_faces ? glEnable : glDisable)(GL_CULL_FACE);
    // GL's rows run upwards and ours downwards, which reverses every winding.
    glFrontFace(draw->mirrored ? GL_CCW : GL_CW);
    return true;
}
