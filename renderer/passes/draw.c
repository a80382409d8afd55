// Puts the draws that may show in order, and cuts them into bands and batches.

#include "renderer/passes/draw.h"

#include <stdlib.h>

// All contexts share one llvmpipe rasteriser, which takes one batch at a time. Bands and batches of
// these sizes keep a small request from waiting long behind a large one.
enum {
    PIXELS_A_BAND = 1 << 21,
    TRIANGLES_A_BATCH = 1 << 19,
    DRAWS_A_BATCH = 4096,
};

enum { POINT_PIXELS = 2, DRAWS_TO_REGROUP = 256, ITEMS_A_PIECE = 256 };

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

struct place {
    double far_side, cost;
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

// Roughly how many microseconds llvmpipe takes over the triangles that culling might spare it.
static double cost_of(const struct frame *frame, const struct draw *draw) {
    double triangles = is_culled(frame, draw) ? (double)mesh_element_count(draw->item->mesh) : 0;
    return 0.04 * MIN(triangles, draw->width * draw->height);
}

// Triangles behind what is drawn already can be culled too, but a look at the depth buffer means
// waiting for GL. So a frame takes few looks, and only while they are of use.
enum { MOST_LOOKS = 5, LEAST_HIDDEN_PERCENT = 12 };

static double cost_between_looks(const struct frame *frame, const struct place *places,
                                 size_t count) {
    double total = 0, least = 2000 + 0.002 * frame->view.width * frame->view.height;
    for (size_t i = 0; i < count; i++)
        total += places[i].cost;
    return total > 3 * least ? MAX(least, total / (MOST_LOOKS + 1)) : INFINITY;
}

static void draw_band(struct frame *frame, const struct place *places, size_t count,
                      struct rect band) {
    glScissor(band.x, band.y, band.width, band.height);
    const struct draw *draws[DRAWS_A_BATCH];
    struct batch batch = {.draws = draws, .area = band};
    size_t triangles = 0;
    double between_looks = cost_between_looks(frame, places, count), cost = 0;
    bool is_look_due = false;
    for (size_t i = 0; i < count && frame_is_well(frame); i++) {
        const struct draw *draw = places[i].draw;
        if (may_show(&frame->view, draw->bounds, band, frame->magnification)) {
            draws[batch.count++] = draw;
            triangles += mesh_element_count(draw->item->mesh);
            cost += places[i].cost;
        }
        bool is_full =
            triangles >= TRIANGLES_A_BATCH || batch.count == DRAWS_A_BATCH || cost >= between_looks;
        if (batch.count == 0 || !(is_full || i == count - 1))
            continue;
        bool looks = is_look_due && (is_full || cost > between_looks / 2);
        if (looks) {
            frame_collect(frame, (enum plane[]){PLANE_window_depth}, 1);
            batch.window_depth = frame->planes[PLANE_window_depth];
        }
        double hidden_share = submit_batch(frame, &batch);
        if (looks && 100 * hidden_share < LEAST_HIDDEN_PERCENT)
            between_looks *= MOST_LOOKS;
        is_look_due = cost >= between_looks;
        cost = is_look_due ? 0 : cost;
        batch.count = triangles = 0;
    }
}

struct planning {
    const struct frame *frame;
    enum surfaces surfaces;
    unsigned features;
    struct draw *draws;
    struct place *places;
};

static void plan_piece(void *argument, int piece) {
    const struct planning *p = argument;
    const struct scene *scene = p->frame->scene;
    const struct view *view = &p->frame->view;
    size_t first = (size_t)piece * ITEMS_A_PIECE;
    for (size_t i = first; i < MIN(first + ITEMS_A_PIECE, scene->item_count); i++) {
        struct draw *draw = &p->draws[i];
        *draw = draw_of(p->frame, &scene->items[i], p->surfaces, p->features);
        bool shows = draw->alphas.least < draw->alphas.limit &&
                     may_show(view, draw->bounds, (struct rect){0, 0, view->width, view->height},
                              p->frame->magnification);
        if (shows)
            draw->instance = instance_of(p->frame, draw);
        p->places[i] =
            (struct place){draw->bounds.max.z, cost_of(p->frame, draw), shows ? draw : NULL};
    }
}

static void draw_places(struct frame *frame, const struct place *places, size_t count) {
    const struct view *view = &frame->view;
    device_begin_turn(frame->context->device);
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
        draw_band(frame, places, count,
                  (struct rect){0, y, view->width, MIN(rows, view->height - y)});
    }
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_DEPTH_TEST);
    // A bound object would outlive its eviction from the cache.
    glVertexArrayElementBuffer(frame->context->mesh_arrays, 0);
    glVertexArrayVertexBuffers(frame->context->mesh_arrays, 0, ATTRIBUTE_COUNT, NULL, NULL, NULL);
    glBindTextures(FIRST_MAP_UNIT, MAP_COUNT, NULL);
}

void draw_surfaces(struct frame *frame, enum surfaces surfaces, unsigned features) {
    size_t items = frame->scene->item_count, count = 0;
    struct planning p = {frame, surfaces, features, malloc((items + 1) * sizeof *p.draws),
                         malloc((items + 1) * sizeof *p.places)};
    if (frame_require(frame, p.draws && p.places, RENDER_OUT_OF_MEMORY) &&
        frame_parallel(frame, (int)howmany(items, ITEMS_A_PIECE), plan_piece, &p)) {
        for (size_t i = 0; i < items; i++)
            if (p.places[i].draw)
                p.places[count++] = p.places[i];
        put_in_order(p.places, count);
        draw_places(frame, p.places, count);
    }
    device_begin_turn(frame->context->device); // for the caller, even after a failure
    free(p.draws);
    free(p.places);
}
