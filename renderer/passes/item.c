// How one view draws an item: which of its fragments and faces, and how large.

#include "renderer/passes/draw.h"

enum { MOST_INSTANCED_TRIANGLES = 32 };

// Whether the near plane may cut the box open within the picture, or the camera be inside it.
static bool may_be_seen_inside(const struct frame *frame, const struct draw *draw) {
    const struct view *view = &frame->view;
    if (draw->bounds.min.z > view->near)
        return false;
    double spread = view->orthographic ? 1 : view->near;
    struct box window = {
        {(-1 - view->cx) / view->fx * spread, (-1 - view->cy) / view->fy * spread, view->near},
        {(view->width - view->cx) / view->fx * spread,
         (view->height - view->cy) / view->fy * spread, view->near}};
    struct box a = box_transform(window, &view->to_world);
    struct box b = box_transform(draw->item->mesh->bounds, &draw->item->to_world);
    return a.min.x <= b.max.x && a.min.y <= b.max.y && a.min.z <= b.max.z && b.min.x <= a.max.x &&
           b.min.y <= a.max.y && b.min.z <= a.max.z;
}

// An empty range leaves the item out.
static struct alphas alphas_of(const struct frame *frame, const struct item *item,
                               enum surfaces surfaces) {
    const float faint = 0.002F, solid = material_solid_alpha(item->material), beyond = 3;
    const struct alphas none = {0, 0};
    const struct material *material = item->material;
    if (material->is_ground && surfaces != OPAQUE_SURFACES)
        return none;
    bool blends = material->alpha_mode == ALPHA_BLEND;
    float least = blends ? faint : material->alpha_mode == ALPHA_MASK ? material->alpha_cutoff : 0;
    switch (surfaces) {
    case OPAQUE_SURFACES:
        return (struct alphas){solid, beyond};
    case NEXT_LAYER:
        return (struct alphas){least, solid};
    case SHADOWING_SURFACES:
        if (item->mesh->topology != TRIANGLES || material->transmission > 0.5F ||
            (blends && frame->look->shading != SHADING_PBR))
            return none;
        return (struct alphas){blends ? 0.5F : least, beyond};
    default:
        return (struct alphas){least, beyond};
    }
}

static void measure(const struct view *view, struct draw *draw) {
    struct box b = draw->bounds;
    draw->width = view->width;
    draw->height = view->height;
    if (!view->orthographic && b.min.z <= 0)
        return;
    // Its depth also stretches a box that lies off the axis.
    double near = view->orthographic ? 1 : 1 / b.min.z, far = view->orthographic ? 1 : 1 / b.max.z;
    draw->width = MIN(draw->width, 1 + view->fx * (MAX(b.max.x * near, b.max.x * far) -
                                                   MIN(b.min.x * near, b.min.x * far)));
    draw->height = MIN(draw->height, 1 + view->fy * (MAX(b.max.y * near, b.max.y * far) -
                                                     MIN(b.min.y * near, b.min.y * far)));
}

struct draw draw_of(const struct frame *frame, const struct item *item, enum surfaces surfaces,
                    unsigned features) {
    struct draw draw = {.item = item,
                        .to_camera = affine_multiply(&frame->from_world, &item->to_world),
                        .alphas = alphas_of(frame, item, surfaces)};
    draw.bounds = box_transform(item->mesh->bounds, &draw.to_camera);
    measure(&frame->view, &draw);
    double determinant = affine_determinant(&item->to_world);
    draw.mirrored = determinant < 0;
    bool sealed = item->mesh->solid && determinant != 0 && surfaces != NEXT_LAYER &&
                  draw.alphas.least <= 0 && !may_be_seen_inside(frame, &draw);
    draw.hides_back_faces =
        sealed || (!item->material->double_sided && surfaces != SHADOWING_SURFACES);
    draw.variant = variant_of(&draw, features);
    // Whatever buffers are drawn now, so that all of them see the same order.
    draw.is_instanced =
        mesh_element_count(item->mesh) <= MOST_INSTANCED_TRIANGLES &&
        variant_of(&draw, features | FEATURE_COLORS | FEATURE_EMISSION) & FEATURE_PLAIN;
    return draw;
}
