// Spreads the triangle tests of renderer/vector over the pool.

#include "renderer/base/common.h"
#include "renderer/passes/draw.h"
#include "renderer/vector/vector.h"

#include <stdlib.h>
#include <string.h>

enum {
    ELEMENTS_A_PIECE = MOST_TESTED_TRIANGLES,
    INDICES_A_SPAN = 3 * 2048,
    PIXELS_A_SPAN = 1 << 22
};

// A run of one draw's vertices or triangles.
struct run {
    const struct draw *draw;
    size_t first, place; // in the mesh, and in the culler's arrays
    size_t vertices_place;
    int count;
    struct kept_triangles kept;
};

// Runs, grouped into pieces of about equal work.
struct schedule {
    struct run *runs;
    int *piece_starts;
    int run_count, piece_count, elements_in_last_piece;
};

struct culler {
    const struct frame *frame;
    const struct batch *batch;
    struct pixel_range range;
    struct schedule vertices, triangles;
    struct projected projected;
    uint32_t *kept;
};

static struct projection projection_of(const struct view *view, const struct draw *draw) {
    struct box bounds = draw->item->mesh->bounds;
    const double reach[] = {MAX(-bounds.min.x, bounds.max.x), MAX(-bounds.min.y, bounds.max.y),
                            MAX(-bounds.min.z, bounds.max.z), 1};
    struct projection projection;
    double largest_terms = 0;
    for (int i = 0; i < 4; i++) {
        struct vec3 v = affine_column(&draw->to_camera, i);
        double w = view->orthographic ? i == 3 : v.z;
        double x = view->fx * v.x + view->cx * w, y = view->fy * v.y + view->cy * w;
        projection.x[i] = (float)x;
        projection.y[i] = (float)y;
        projection.w[i] = (float)w;
        largest_terms +=
            reach[i] * (MAX(fabs(x), fabs(y)) + fabs(w) * MAX(view->width, view->height));
    }
    // Rounding moves a vertex by about this over w, in pixels. Trust it up to 1/256.
    double rounding = 2.4e-7 * largest_terms;
    projection.trusted_w = (float)MAX(256 * rounding, view->orthographic ? 0 : view->near);
    projection.near_w = (float)(view->orthographic ? 0 : view->near - rounding);
    return projection;
}

static struct projected projected_from(const struct culler *culler, size_t place) {
    const struct projected *all = &culler->projected;
    return (struct projected){all->x + place, all->y + place, all->cells + place};
}

static void project_piece(void *argument, int piece) {
    const struct culler *culler = argument;
    const struct schedule *schedule = &culler->vertices;
    for (int i = schedule->piece_starts[piece]; i < schedule->piece_starts[piece + 1]; i++) {
        const struct run *run = &schedule->runs[i];
        struct projection projection = projection_of(&culler->frame->view, run->draw);
        const float *positions = run->draw->item->mesh->attributes[ATTRIBUTE_POSITION];
        culler->frame->renderer->vector->project_vertices(&projection, &culler->range,
                                                          positions + 3 * run->first, run->count,
                                                          projected_from(culler, run->place));
    }
}

static void test_piece(void *argument, int piece) {
    const struct culler *culler = argument;
    const struct schedule *schedule = &culler->triangles;
    for (int i = schedule->piece_starts[piece]; i < schedule->piece_starts[piece + 1]; i++) {
        struct run *run = &schedule->runs[i];
        const struct draw *draw = run->draw;
        struct triangle_test test = {
            .vertices = projected_from(culler, run->vertices_place),
            .range = culler->range,
            .visible_winding = (float)(draw->hides_back_faces * (draw->mirrored ? 1 : -1)),
        };
        run->kept = culler->frame->renderer->vector->keep_visible(
            &test, draw->item->mesh->indices + 3 * run->first, run->count,
            culler->kept + 3 * run->place);
    }
}

static size_t most_runs(size_t draws, size_t elements) {
    return draws + elements / ELEMENTS_A_PIECE + 1;
}

static bool schedule_allocate(struct schedule *schedule, size_t draws, size_t elements) {
    schedule->runs = malloc(most_runs(draws, elements) * sizeof *schedule->runs);
    schedule->piece_starts = calloc(most_runs(draws, elements) + 1, sizeof *schedule->piece_starts);
    return schedule->runs && schedule->piece_starts;
}

static void schedule_add(struct schedule *schedule, struct run run, size_t elements) {
    for (; run.first < elements; run.first += ELEMENTS_A_PIECE, run.place += ELEMENTS_A_PIECE) {
        run.count = (int)MIN(elements - run.first, ELEMENTS_A_PIECE);
        if (schedule->piece_count == 0 || schedule->elements_in_last_piece >= ELEMENTS_A_PIECE) {
            schedule->piece_count++;
            schedule->elements_in_last_piece = 0;
        }
        schedule->elements_in_last_piece += run.count;
        schedule->runs[schedule->run_count++] = run;
        schedule->piece_starts[schedule->piece_count] = schedule->run_count;
    }
}

// Closes the gaps between the runs, and joins those of one draw into spans.
static void gather_survivors(const struct culler *culler, struct survivors *survivors) {
    struct span *last = NULL;
    for (int i = 0; i < culler->triangles.run_count; i++) {
        const struct run *run = &culler->triangles.runs[i];
        struct span span = {(size_t)(run->draw - culler->batch->draws), survivors->index_count,
                            3 * (size_t)run->kept.count, run->kept.pixels};
        memmove(culler->kept + span.first_index, culler->kept + 3 * run->place,
                span.index_count * sizeof *culler->kept);
        survivors->index_count += span.index_count;
        if (last && last->draw == span.draw && last->index_count < INDICES_A_SPAN &&
            last->pixels + span.pixels < PIXELS_A_SPAN) {
            last->index_count += span.index_count;
            last->pixels += span.pixels;
        } else if (span.index_count > 0) {
            *(last = &survivors->spans[survivors->span_count++]) = span;
        }
    }
}

static void schedule_draws(struct culler *culler) {
    size_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < culler->batch->count; i++) {
        const struct draw *draw = &culler->batch->draws[i];
        const struct mesh *mesh = draw->item->mesh;
        if (!is_culled(culler->frame, draw))
            continue;
        schedule_add(&culler->vertices, (struct run){.draw = draw, .place = vertices},
                     mesh->vertex_count);
        schedule_add(&culler->triangles,
                     (struct run){.draw = draw, .place = triangles, .vertices_place = vertices},
                     mesh_element_count(mesh));
        vertices += roundup(mesh->vertex_count, MOST_LANES);
        triangles += mesh_element_count(mesh);
    }
}

struct survivors cull_triangles(struct frame *frame, const struct batch *batch) {
    size_t vertices = 0, triangles = 0;
    for (const struct draw *draw = batch->draws; draw < batch->draws + batch->count; draw++) {
        if (is_culled(frame, draw)) {
            vertices += roundup(draw->item->mesh->vertex_count, MOST_LANES);
            triangles += mesh_element_count(draw->item->mesh);
        }
    }
    struct survivors survivors = {0};
    if (triangles == 0)
        return survivors;
    struct rect area = batch->area;
    struct culler culler = {frame, batch,
                            .range = {(float)area.x, (float)area.y,
                                      (float)(area.x + area.width - 1),
                                      (float)(area.y + area.height - 1)}};
    float *x = malloc(3 * vertices * sizeof *x);
    survivors.indices = culler.kept = malloc(3 * triangles * sizeof *culler.kept);
    survivors.spans = malloc(most_runs(batch->count, triangles) * sizeof *survivors.spans);
    bool allocated = x && culler.kept && survivors.spans &&
                     schedule_allocate(&culler.vertices, batch->count, vertices) &&
                     schedule_allocate(&culler.triangles, batch->count, triangles);
    if (frame_require(frame, allocated, RENDER_OUT_OF_MEMORY)) {
        culler.projected = (struct projected){x, x + vertices, (uint32_t *)(x + 2 * vertices)};
        schedule_draws(&culler);
        frame_parallel(frame, culler.vertices.piece_count, project_piece, &culler);
        if (frame_parallel(frame, culler.triangles.piece_count, test_piece, &culler))
            gather_survivors(&culler, &survivors);
    }
    free(x);
    free(culler.vertices.runs);
    free(culler.vertices.piece_starts);
    free(culler.triangles.runs);
    free(culler.triangles.piece_starts);
    return survivors;
}
