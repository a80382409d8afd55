// The GL state of one draw: program variant, vertices, placement and material.

#include "renderer/base/common.h"
#include "renderer/gl/program.h"
#include "renderer/gl/upload.h"
#include "renderer/passes/draw.h"

#include <stdio.h>

enum { PLACEMENT_LOCATION = 0, FACTORS_LOCATION = 7 };

static unsigned variant_of(const struct item *item, unsigned features) {
    const struct material *material = item->material;
    if (material->alpha_mode == ALPHA_MASK)
        features |= FEATURE_MASKED;
    bool needs_color = features & (FEATURE_COLORS | FEATURE_MASKED);
    const bool needed[MAP_COUNT] = {needs_color, features & FEATURE_COLORS,
                                    features & (FEATURE_EMISSION | FEATURE_LAYER)};
    for (int slot = 0; slot < MAP_COUNT; slot++)
        if (needed[slot] && material->maps[slot].texture)
            features |= FEATURE_MAPS | FEATURE_COLOR_MAP << slot |
                        (material->maps[slot].uv_set > 0 ? FEATURE_SECOND_UV : 0);
    if (needs_color && item->mesh->attributes[ATTRIBUTE_COLOR])
        features |= FEATURE_VERTEX_COLORS;
    return features;
}

static GLuint program_of(struct context *context, unsigned variant) {
    if (!context->surface_programs[variant]) {
#define DEFINE_FORMAT(name, bit) "#define " #name " %u\n"
#define DEFINE_VALUE(name, bit) , variant >> (bit)&1
        char defines[512];
        snprintf(defines, sizeof defines, FEATURES(DEFINE_FORMAT) FEATURES(DEFINE_VALUE));
        context->surface_programs[variant] = program_build(PROGRAM_SURFACE, defines);
    }
    return context->surface_programs[variant];
}

static bool bind_mesh(struct context *context, struct mesh *mesh) {
    GLuint buffer = upload_mesh(context->device, mesh);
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
    for (int slot = 0; slot < MAP_COUNT; slot++) {
        if (!(variant & FEATURE_COLOR_MAP << slot))
            continue;
        const struct map *map = &material->maps[slot];
        bool as_srgb =
            slot != MAP_METALLIC_ROUGHNESS && frame->look->shading != SHADING_DRAKE_PHONG;
        GLuint texture = upload_texture(frame->context->device, map->texture, as_srgb);
        if (!texture)
            return false;
        glBindTextureUnit(FIRST_MAP_UNIT + slot, texture);
        glBindSampler(FIRST_MAP_UNIT + slot, context_sampler(frame->context, map->sampler));
    }
    return true;
}

static void set_factors(const struct frame *frame, const struct item *item) {
    const struct material *m = item->material;
    float factors[4][4] = {
        {m->color[0], m->color[1], m->color[2], m->color[3]},
        {m->emission[0], m->emission[1], m->emission[2], m->alpha_cutoff},
        {m->metallic, m->roughness, m->unlit, (float)item->label},
        {(float)m->maps[0].uv_set, (float)m->maps[1].uv_set, (float)m->maps[2].uv_set},
    };
    for (int i = 0; i < 3 && frame->look->shading == SHADING_PBR; i++) {
        if (m->color_is_srgb)
            factors[0][i] = (float)srgb_to_linear(factors[0][i]);
        if (m->emission_is_srgb)
            factors[1][i] = (float)srgb_to_linear(factors[1][i]);
    }
    glUniform4fv(FACTORS_LOCATION, COUNT_OF(factors), *factors);
}

// The products are formed in double, so that objects far from the origin keep their precision.
static void set_placement(const struct frame *frame, const struct draw *draw) {
    const struct view *view = &frame->view;
    struct affine for_normals = affine_for_normals(&draw->to_camera);
    float placement[7][4];
    for (int i = 0; i < 4; i++) {
        struct vec3 v = affine_column(&draw->to_camera, i);
        double one = i == 3, w = view->orthographic ? one : v.z;
        placement[0][i] = (float)((2 * view->fx * v.x + (2 * view->cx + 1) * w) / view->width - w);
        placement[1][i] = (float)((2 * view->fy * v.y + (2 * view->cy + 1) * w) / view->height - w);
        placement[2][i] =
            (float)(view->orthographic ? (view->far * one - v.z) / (view->far - view->near)
                                       : view->near * one);
        placement[3][i] = (float)w;
        for (int row = 0; row < 3; row++)
            placement[4 + row][i] = (float)for_normals.m[row][i];
    }
    glUniform4fv(PLACEMENT_LOCATION, COUNT_OF(placement), *placement);
}

bool bind_draw(struct frame *frame, const struct draw *draw, const struct draw *previous,
               unsigned features) {
    const struct item *item = draw->item;
    unsigned variant = variant_of(item, features);
    GLuint program = program_of(frame->context, variant);
    if (!frame_require(frame, program, RENDER_DEVICE_FAILED))
        return false;
    bool same_mesh = previous && previous->item->mesh == item->mesh;
    bool bound = (same_mesh || bind_mesh(frame->context, item->mesh)) &&
                 bind_maps(frame, item->material, variant);
    if (!frame_require(frame, bound, RENDER_OUT_OF_MEMORY))
        return false;
    glUseProgram(program);
    set_placement(frame, draw);
    if (variant & (FEATURE_COLORS | FEATURE_LABELS | FEATURE_MASKED))
        set_factors(frame, item);
    return true;
}
