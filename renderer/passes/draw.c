#include "renderer/passes/draw.h"

#include "renderer/gl/upload.h"

#include <stdlib.h>

// All contexts share one llvmpipe rasteriser, which takes one batch at a time. Bands and batches of
// these sizes keep a small request from waiting long behind a large one.
enum {
    PIXELS_A_BAND = 1 << 21,
    TRIANGLES_A_BATCH = 1 << 19,
    INDICES_A_FLUSH = 3 * 4096,

    POINT_PIXELS = 2
};

// Whether a box of the camera frame reaches into the part of the frustum over `area`.
static bool may_show(const struct view *view, struct box b, struct rect area) {
    if (box_is_empty(b) || b.max.z < view->near || b.min.z > view->far)
        return false;
    double left = (area.x - 1 - view->cx) / view->fx,
           right = (area.x + area.width - view->cx) / view->fx;
    double top = (area.y - 1 - view->cy) / view->fy,
           bottom = (area.y + area.height - view->cy) / view->fy;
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
                           enum surfaces surfaces) {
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
    return draw;
}

// By the far side, so that floors and walls come after what stands in front of them.
static int compare_draws(const void *a, const void *b) {
    const struct draw *first = a, *second = b;
    if (first->bounds.max.z != second->bounds.max.z)
        return first->bounds.max.z < second->bounds.max.z ? -1 : 1;
    return (first->item > second->item) - (first->item < second->item);
}

static void issue(const struct draw *draw, size_t index_count, size_t byte_offset) {
    static const GLenum modes[] = {
        [POINTS] = GL_POINTS, [LINES] = GL_LINES, [TRIANGLES] = GL_TRIANGLES};
    const void *offset = (const void *)byte_offset; // NOLINT(performance-no-int-to-ptr): GL's way
    (draw->hides_back_faces ? glEnable : glDisable)(GL_CULL_FACE);
    // GL's rows run upwards and ours downwards, which reverses every winding.
    glFrontFace(draw->mirrored ? GL_CCW : GL_CW);
    glDrawElements(modes[draw->item->mesh->topology], (GLsizei)index_count, GL_UNSIGNED_INT,
                   offset);
}

static void draw_batch(struct frame *frame, struct draw *draws, size_t count, struct rect area,
                       unsigned features) {
    struct context *context = frame->context;
    bool culls = !frame->uses_shaders;
    if (culls) {
        size_t total = 0;
        uint32_t *kept = cull_triangles(frame, draws, count, area, &total);
        if (kept)
            glNamedBufferData(context->index_buffer, (GLsizeiptr)(total * sizeof *kept), kept,
                              GL_STREAM_DRAW);
        free(kept);
    }
    const struct draw *previous = NULL;
    size_t unflushed = 0;
    for (const struct draw *draw = draws; draw < draws + count && frame_is_well(frame); draw++) {
        const struct mesh *mesh = draw->item->mesh;
        bool is_culled = culls && mesh->topology == TRIANGLES;
        if ((is_culled && draw->index_count == 0) || !bind_draw(frame, draw, previous, features))
            continue;
        glVertexArrayElementBuffer(context->mesh_arrays,
                                   is_culled ? context->index_buffer
                                             : upload_mesh(context, draw->item->mesh));
        if (is_culled)
            issue(draw, draw->index_count, draw->first_index * sizeof(uint32_t));
        else
            issue(draw, mesh->index_count,
                  (size_t)((const char *)mesh->indices - (const char *)mesh->data));
        // llvmpipe's threads rasterise what is flushed while this one sets up more.
        unflushed += draw->index_count;
        if (unflushed >= INDICES_A_FLUSH) {
            glFlush();
            unflushed = 0;
        }
        previous = draw;
    }
    glFlush();
    frame_require(frame, !deadline_has_passed(frame->deadline), RENDER_TIMED_OUT);
}

static void draw_band(struct frame *frame, const struct draw *draws, size_t count,
                      struct draw *batch, struct rect band, unsigned features) {
    glScissor(band.x, band.y, band.width, band.height);
    size_t batched = 0, triangles = 0;
    for (size_t i = 0; i < count && frame_is_well(frame); i++) {
        if (may_show(&frame->view, draws[i].bounds, band)) {
            batch[batched++] = draws[i];
            const struct mesh *mesh = draws[i].item->mesh;
            triangles += MAX(mesh_element_count(mesh), mesh->vertex_count);
        }
        if (batched > 0 && (triangles >= TRIANGLES_A_BATCH || i == count - 1)) {
            draw_batch(frame, batch, batched, band, features);
            batched = triangles = 0;
        }
    }
}

void draw_surfaces(struct frame *frame, enum surfaces surfaces, unsigned features) {
    const struct scene *scene = frame->scene;
    const struct view *view = &frame->view;
    struct draw *draws = malloc((2 * scene->item_count + 1) * sizeof *draws);
    if (!frame_require(frame, draws, RENDER_OUT_OF_MEMORY)) {
        free(draws);
        return;
    }
    size_t count = 0;
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++) {
        draws[count] = draw_of(frame, item, surfaces);
        count += draws[count].alphas.least < draws[count].alphas.limit;
    }
    qsort(draws, count, sizeof *draws, compare_draws);

    glBindVertexArray(frame->context->mesh_arrays);
    glPointSize((float)(POINT_PIXELS * frame->magnification));
    glLineWidth((float)frame->magnification);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_SCISSOR_TEST);
    int bands = frame->uses_shaders ? 1 : howmany(view->width * view->height, PIXELS_A_BAND);
    int rows = roundup(howmany(view->height, bands), 64); // llvmpipe's tiles
    for (int y = 0; y < view->height; y += rows) {
        if (y > 0)
            glFinish(); // lets another context in
        struct rect band = {0, y, view->width, MIN(rows, view->height - y)};
        draw_band(frame, draws, count, draws + count, band, features);
    }
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_DEPTH_TEST);
    // A bound object would outlive its eviction from the cache.
    glVertexArrayElementBuffer(frame->context->mesh_arrays, 0);
    glVertexArrayVertexBuffers(frame->context->mesh_arrays, 0, ATTRIBUTE_COUNT, NULL, NULL, NULL);
    glBindTextures(FIRST_MAP_UNIT, MAP_COUNT, NULL);
    free(draws);
}
