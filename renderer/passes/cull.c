// Spreads the triangle tests of renderer/vector over the pool.

#include "renderer/base/common.h"
#include "renderer/passes/draw.h"
#include "renderer/vector/vector.h"

#include <stdlib.h>
#include <string.h>

enum { ELEMENTS_A_PIECE = 4096 };

// A run of one draw's vertices or triangles.
struct run {
    struct draw *draw;
    size_t first, place; // in the mesh, and in the culler's arrays
    size_t vertices_place;
    int count, kept;
};

// Runs, grouped into pieces of about equal work.
struct schedule {
    struct run *runs;
    int *piece_starts;
    int run_count, piece_count, elements_in_last_piece;
};

struct culler {
    const struct frame *frame;
    struct rect area;
    struct schedule vertices, triangles;
    float *x, *y;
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

static void project_piece(void *argument, int piece) {
    const struct culler *culler = argument;
    const struct schedule *schedule = &culler->vertices;
    for (int i = schedule->piece_starts[piece]; i < schedule->piece_starts[piece + 1]; i++) {
        const struct run *run = &schedule->runs[i];
        struct projection projection = projection_of(&culler->frame->view, run->draw);
        const float *positions = run->draw->item->mesh->attributes[ATTRIBUTE_POSITION];
        culler->frame->renderer->vector->project_vertices(&projection, positions + 3 * run->first,
                                                          run->count, culler->x + run->place,
                                                          culler->y + run->place);
    }
}

static void test_piece(void *argument, int piece) {
    const struct culler *culler = argument;
    const struct schedule *schedule = &culler->triangles;
    struct rect area = culler->area;
    for (int i = schedule->piece_starts[piece]; i < schedule->piece_starts[piece + 1]; i++) {
        struct run *run = &schedule->runs[i];
        const struct draw *draw = run->draw;
        struct triangle_test test = {
            .x = culler->x + run->vertices_place,
            .y = culler->y + run->vertices_place,
            .left = (float)area.x,
            .top = (float)area.y,
            .right = (float)(area.x + area.width - 1),
            .bottom = (float)(area.y + area.height - 1),
            .visible_winding = (float)(draw->hides_back_faces * (draw->mirrored ? 1 : -1)),
        };
        run->kept = culler->frame->renderer->vector->keep_visible(
            &test, draw->item->mesh->indices + 3 * run->first, run->count,
            culler->kept + 3 * run->place);
    }
}

static bool schedule_allocate(struct schedule *schedule, size_t draws, size_t elements) {
    size_t most_runs = draws + elements / ELEMENTS_A_PIECE + 1;
    schedule->runs = malloc(most_runs * sizeof *schedule->runs);
    schedule->piece_starts = calloc(most_runs + 1, sizeof *schedule->piece_starts);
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

static size_t close_gaps(const struct culler *culler) {
    size_t next = 0;
    for (int i = 0; i < culler->triangles.run_count; i++) {
        const struct run *run = &culler->triangles.runs[i];
        size_t indices = 3 * (size_t)run->kept;
        memmove(culler->kept + next, culler->kept + 3 * run->place, indices * sizeof *culler->kept);
        if (run->first == 0)
            run->draw->first_index = next;
        run->draw->index_count += indices;
        next += indices;
    }
    return next;
}

uint32_t *cull_triangles(struct frame *frame, struct draw *draws, size_t count, struct rect area,
                         size_t *index_count) {
    size_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < count; i++) {
        vertices += roundup(draws[i].item->mesh->vertex_count, MOST_LANES);
        triangles += mesh_element_count(draws[i].item->mesh);
    }
    struct culler culler = {.frame = frame, .area = area};
    culler.x = malloc((2 * vertices + 1) * sizeof *culler.x);
    culler.kept = malloc((3 * triangles + 1) * sizeof *culler.kept);
    bool allocated = culler.x && culler.kept &&
                     schedule_allocate(&culler.vertices, count, vertices) &&
                     schedule_allocate(&culler.triangles, count, triangles);
    if (frame_require(frame, allocated, RENDER_OUT_OF_MEMORY)) {
        culler.y = culler.x + vertices;
        vertices = triangles = 0;
        for (struct draw *draw = draws; draw < draws + count; draw++) {
            const struct mesh *mesh = draw->item->mesh;
            if (mesh->topology != TRIANGLES)
                continue;
            schedule_add(&culler.vertices, (struct run){.draw = draw, .place = vertices},
                         mesh->vertex_count);
            schedule_add(&culler.triangles,
                         (struct run){.draw = draw, .place = triangles, .vertices_place = vertices},
                         mesh_element_count(mesh));
            vertices += roundup(mesh->vertex_count, MOST_LANES);
            triangles += mesh_element_count(mesh);
        }
        frame_parallel(frame, culler.vertices.piece_count, project_piece, &culler);
        if (frame_parallel(frame, culler.triangles.piece_count, test_piece, &culler))
            *index_count = close_gaps(&culler);
    }
    free(culler.x);
    free(culler.vertices.runs);
    free(culler.vertices.piece_starts);
    free(culler.triangles.runs);
    free(culler.triangles.piece_starts);
    if (frame_is_well(frame))
        return culler.kept;
    free(culler.kept);
    return NULL;
}
