// Chooses what to draw, and in which order.

#include "renderer/passes/draw.h"

#include <stdlib.h>

// All contexts share one llvmpipe rasteriser, which takes one batch at a time. Bands and batches of
// these sizes keep a small request from waiting long behind a large one.
enum {
    PIXELS_A_BAND = 1 << 21,
    TRIANGLES_A_BATCH = 1 << 19,
    DRAWS_A_BATCH = 4096,
};

enum { POINT_PIXELS = 2, MOST_INSTANCED_TRIANGLES = 32, DRAWS_TO_REGROUP = 256 };

// Whether a box of the camera frame reaches into the part of the frustum over `area`. A point
// reaches `margin` pixels from its place.
static bool may_show(const struct view *view, struct box b, struct rect area, int margin) {
    if (box_is_empty(b) || b.max.z < view->near || b.min.z > view->far)
        return false;
    double left = (area.x - margin - view->cx) / view->fx,
           right = (area.x + area.width - 1 + margin - view->cx) / view->fx;
    double top = (area.y - margin - view->cy) / view->fy,
           bottom = (area.y + area.height - 1 + margin - view->cy) / view->fy;
    double near = view->orthographic ? 1 : MAX(b.min.z, view->near);
    double far = view->orthographic ? 1 : b.max.z;
    return b.max.x >= MIN(left * near, left * far) && b.min.x <= MAX(right * near, right * far) &&
           b.max.y >= MIN(top * near, top * far) && b.min.y <= MAX(bottom * near, bottom * far);
}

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

static struct draw draw_of(const struct frame *frame, const struct item *item,
                           enum surfaces surfaces, unsigned features) {
    struct draw draw = {.item = item,
                        .to_camera = affine_multiply(&frame->from_world, &item->to_world),
                        .alphas = alphas_of(frame, item, surfaces)};
    draw.bounds = box_transform(item->mesh->bounds, &draw.to_camera);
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

struct place {
    double far_side;
    const struct draw *draw;
};

// By the far side, so that floors and walls come after what stands in front of them.
static int compare_places(const void *a, const void *b) {
    const struct place *first = a, *second = b;
    if (first->far_side != second->far_side)
        return first->far_side < second->far_side ? -1 : 1;
    return (first->draw > second->draw) - (first->draw < second->draw);
}

// Brings instances together, within stretches that are short enough to stay front to back.
static void put_in_order(struct place *places, size_t count) {
    qsort(places, count, sizeof *places, compare_places);
    for (size_t first = 0; count > DRAWS_TO_REGROUP && first < count; first += DRAWS_TO_REGROUP) {
        size_t end = MIN(first + DRAWS_TO_REGROUP, count);
        for (size_t next = first + 1; next < end; next++) {
            const struct draw *leader = places[next - 1].draw;
            for (size_t i = next; leader->is_instanced && i < end; i++) {
                struct place other = places[i];
                if (are_instances(leader, other.draw)) {
                    places[i] = places[next];
                    places[next++] = other;
                }
            }
        }
    }
}

static void draw_band(struct frame *frame, const struct place *places, size_t count,
                      struct draw *room, struct rect band) {
    glScissor(band.x, band.y, band.width, band.height);
    struct batch batch = {room, 0, band};
    size_t triangles = 0;
    for (size_t i = 0; i < count && frame_is_well(frame); i++) {
        const struct draw *draw = places[i].draw;
        if (may_show(&frame->view, draw->bounds, band, frame->magnification)) {
            room[batch.count++] = *draw;
            triangles += MAX(mesh_element_count(draw->item->mesh), draw->item->mesh->vertex_count);
        }
        bool is_full = triangles >= TRIANGLES_A_BATCH || batch.count == DRAWS_A_BATCH;
        if (batch.count > 0 && (is_full || i == count - 1)) {
            submit_batch(frame, &batch);
            batch.count = triangles = 0;
        }
    }
}

void draw_surfaces(struct frame *frame, enum surfaces surfaces, unsigned features) {
    const struct scene *scene = frame->scene;
    const struct view *view = &frame->view;
    struct draw *draws =
        malloc((scene->item_count + MIN(scene->item_count, DRAWS_A_BATCH) + 1) * sizeof *draws);
    struct place *places = malloc((scene->item_count + 1) * sizeof *places);
    if (!frame_require(frame, draws && places, RENDER_OUT_OF_MEMORY)) {
        free(draws);
        free(places);
        return;
    }
    size_t count = 0;
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++) {
        draws[count] = draw_of(frame, item, surfaces, features);
        places[count] = (struct place){draws[count].bounds.max.z, &draws[count]};
        count += draws[count].alphas.least < draws[count].alphas.limit;
    }
    put_in_order(places, count);

    glBindVertexArray(frame->context->mesh_arrays);
    glPointSize((float)(POINT_PIXELS * frame->magnification));
    glLineWidth((float)frame->magnification);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_SCISSOR_TEST);
    int bands = frame->uses_shaders ? 1 : howmany(view->width * view->height, PIXELS_A_BAND);
    int rows = roundup(howmany(view->height, bands), 64); // llvmpipe's tiles
    for (int y = 0; y < view->height; y += rows) {
        if (y > 0)
            device_finish(frame->context->device); // lets another context in
        struct rect band = {0, y, view->width, MIN(rows, view->height - y)};
        draw_band(frame, places, count, draws + count, band);
    }
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_DEPTH_TEST);
    // A bound object would outlive its eviction from the cache.
    glVertexArrayElementBuffer(frame->context->mesh_arrays, 0);
    glVertexArrayVertexBuffers(frame->context->mesh_arrays, 0, ATTRIBUTE_COUNT, NULL, NULL, NULL);
    glBindTextures(FIRST_MAP_UNIT, MAP_COUNT, NULL);
    free(draws);
    free(places);
}
