// Drops meshlets that face away or lie outside the picture, and spreads the triangle tests of
// renderer/vector over the pool.

#include "renderer/base/common.h"
#include "renderer/passes/draw.h"
#include "renderer/vector/vector.h"

#include <stdlib.h>
#include <string.h>

enum { TRIANGLES_A_PIECE = 8192, INDICES_A_SPAN = 3 * 2048, PIXELS_A_SPAN = 1 << 22 };

// One patch of one draw.
struct run {
    size_t draw, patch;
    size_t place; // of its first triangle in `kept`
    struct kept_triangles kept;
};

struct culler {
    const struct frame *frame;
    const struct batch *batch;
    struct run *runs;
    int *piece_starts; // runs are grouped into pieces of about equal work
    int run_count, piece_count;
    uint32_t *kept;
    atomic_bool lacks_memory;
};

// What a row of a matrix times a vertex may be off by in floats, as a share of its terms.
#define ROUNDING 2.4e-7

// The largest size of each of a mesh's coordinates.
static struct vec3 reach_of(const struct mesh *mesh) {
    struct box b = mesh->bounds;
    return (struct vec3){MAX(-b.min.x, b.max.x), MAX(-b.min.y, b.max.y), MAX(-b.min.z, b.max.z)};
}

static struct projection projection_of(const struct view *view, const struct draw *draw) {
    struct vec3 most = reach_of(draw->item->mesh);
    const double reach[] = {most.x, most.y, most.z, 1};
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
    // Rounding moves a vertex by about this over w, in pixels. llvmpipe then snaps it to 1/256.
    double rounding = ROUNDING * largest_terms;
    double least_w = view->orthographic ? 0.99 : MAX(0.99 * draw->bounds.min.z, view->near);
    projection.trusted_w = (float)MAX(256 * rounding, least_w);
    projection.slack = (float)(1.1 / 512 + rounding / projection.trusted_w);
    projection.near_w = (float)(view->orthographic ? 0 : view->near - rounding);
    return projection;
}

// The camera, in a mesh's own frame.
struct onlooker {
    struct vec3 eye; // or, with no perspective, the direction towards it
    double perspective;
    bool hides_back_faces;
    struct side {
        struct vec3 inwards;
        double offset;
    } sides[4];
};

static struct onlooker onlooker_of(const struct view *view, struct rect area,
                                   const struct draw *draw) {
    const struct affine *m = &draw->to_camera;
    struct vec3 x = affine_column(m, 0), y = affine_column(m, 1), z = affine_column(m, 2);
    struct vec3 origin = affine_column(m, 3);
    struct vec3 away = view->orthographic ? (struct vec3){0, 0, 1} : origin;
    double determinant = affine_determinant(m);
    // That of a flattened mesh is all rounding, and may disagree with the winding that GL is told.
    bool has_eye = draw->mirrored ? determinant < 0 : determinant > 0;
    struct onlooker onlooker = {.eye = vec3_scale((struct vec3){vec3_dot(vec3_cross(y, z), away),
                                                                vec3_dot(vec3_cross(z, x), away),
                                                                vec3_dot(vec3_cross(x, y), away)},
                                                  -1 / determinant),
                                .perspective = !view->orthographic,
                                .hides_back_faces = draw->hides_back_faces && has_eye};
    const double limits[] = {area.x - 1 - view->cx, area.y - 1 - view->cy,
                             area.x + area.width - view->cx, area.y + area.height - view->cy};
    for (int i = 0; i < 4; i++) {
        double sign = i < 2 ? 1 : -1, limit = sign * limits[i];
        struct vec3 n = {i % 2 ? 0 : sign * view->fx, i % 2 ? sign * view->fy : 0,
                         view->orthographic ? 0 : -limit};
        struct vec3 inwards = {vec3_dot(n, x), vec3_dot(n, y), vec3_dot(n, z)};
        double offset = vec3_dot(n, origin) - (view->orthographic ? limit : 0);
        double scale = 1 / vec3_length(inwards);
        onlooker.sides[i] = (struct side){vec3_scale(inwards, scale), offset * scale};
    }
    return onlooker;
}

static bool is_out_of_sight(const struct onlooker *onlooker,
                            const struct meshlet_outline *outline) {
    struct vec3 centre = vec3_of_floats(outline->centre);
    struct vec3 ray = vec3_subtract(vec3_scale(centre, onlooker->perspective), onlooker->eye);
    bool is_out = onlooker->hides_back_faces &&
                  vec3_dot(ray, vec3_of_floats(outline->axis)) >
                      outline->sine * (vec3_length(ray) + outline->radius * onlooker->perspective) +
                          outline->radius * onlooker->perspective;
    for (const struct side *side = onlooker->sides; side < onlooker->sides + 4; side++)
        is_out |= vec3_dot(side->inwards, centre) + side->offset < -outline->radius;
    return is_out;
}

// GL may round a vertex to before the draw's bounds, if it lies far from its mesh's origin.
static double least_depth_of(const struct draw *draw) {
    struct vec3 row = affine_row(&draw->to_camera, 2),
                sizes = {fabs(row.x), fabs(row.y), fabs(row.z)};
    return draw->bounds.min.z - 2 * ROUNDING * vec3_dot(reach_of(draw->item->mesh), sizes);
}

// A little nearer than `z`, by more than GL's rounding.
static float window_depth_before(const struct view *view, double z) {
    return (float)(view->orthographic ? (view->far - z) / (view->far - view->near) + 1e-4
                                      : view->near / z * (1 + 1e-4));
}

static void test_run(struct culler *culler, struct run *run) {
    const struct draw *draw = culler->batch->draws[run->draw];
    const struct view *view = &culler->frame->view;
    struct rect area = culler->batch->area;
    const struct patch *patch = patch_of(draw->item->mesh, run->patch);
    if (!patch) {
        culler->lacks_memory = true;
        return;
    }
    struct onlooker onlooker = onlooker_of(view, area, draw);
    uint8_t chosen[PATCH_MESHLETS];
    int count = 0;
    for (int i = 0; i < patch->count; i++) {
        chosen[count] = (uint8_t)i;
        count += !is_out_of_sight(&onlooker, &patch->outlines[i]);
    }
    double least_depth = least_depth_of(draw);
    struct triangle_test test = {
        .projection = projection_of(view, draw),
        .range = {(float)area.x, (float)area.y, (float)(area.x + area.width - 1),
                  (float)(area.y + area.height - 1)},
        .visible_winding = (float)(draw->hides_back_faces * (draw->mirrored ? 1 : -1)),
        .window_depth = least_depth > view->near ? culler->batch->window_depth : NULL,
        .stride = culler->frame->stride,
        .nearest = window_depth_before(view, least_depth),
    };
    run->kept = culler->frame->renderer->vector->keep_visible(&test, patch, chosen, count,
                                                              culler->kept + 3 * run->place);
}

static void test_piece(void *argument, int piece) {
    struct culler *culler = argument;
    for (int i = culler->piece_starts[piece]; i < culler->piece_starts[piece + 1]; i++)
        test_run(culler, &culler->runs[i]);
}

static void schedule(struct culler *culler) {
    const struct batch *batch = culler->batch;
    size_t place = 0, piece_end = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct draw *draw = batch->draws[i];
        size_t triangles =
            is_culled(culler->frame, draw) ? mesh_element_count(draw->item->mesh) : 0;
        for (size_t first = 0; first < triangles; first += PATCH_TRIANGLES) {
            if (place >= piece_end) {
                culler->piece_count++;
                piece_end = place + TRIANGLES_A_PIECE;
            }
            culler->runs[culler->run_count++] =
                (struct run){i, first / PATCH_TRIANGLES, .place = place};
            culler->piece_starts[culler->piece_count] = culler->run_count;
            place += MIN(triangles - first, PATCH_TRIANGLES);
        }
    }
}

// Closes the gaps between the runs, and joins those of one draw into spans.
static void gather_survivors(const struct culler *culler, struct survivors *survivors) {
    struct span *last = NULL;
    for (const struct run *run = culler->runs; run < culler->runs + culler->run_count; run++) {
        struct span span = {run->draw, survivors->index_count, 3 * (size_t)run->kept.count,
                            run->kept.pixels};
        memmove(culler->kept + span.first_index, culler->kept + 3 * run->place,
                span.index_count * sizeof *culler->kept);
        survivors->hidden_triangles += (size_t)run->kept.hidden_count;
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

struct survivors cull_triangles(struct frame *frame, const struct batch *batch) {
    size_t triangles = 0, patches = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct draw *draw = batch->draws[i];
        if (is_culled(frame, draw)) {
            triangles += mesh_element_count(draw->item->mesh);
            patches += patch_count(draw->item->mesh->index_count);
        }
    }
    if (triangles == 0 || patches == 0)
        return (struct survivors){0};
    struct survivors survivors = {.indices = malloc(3 * triangles * sizeof *survivors.indices),
                                  .spans = malloc(patches * sizeof *survivors.spans)};
    struct culler culler = {frame, batch, malloc(patches * sizeof *culler.runs),
                            calloc(patches + 1, sizeof *culler.piece_starts),
                            .kept = survivors.indices};
    if (frame_require(frame, culler.kept && survivors.spans && culler.runs && culler.piece_starts,
                      RENDER_OUT_OF_MEMORY)) {
        schedule(&culler);
        if (frame_parallel(frame, culler.piece_count, test_piece, &culler) &&
            frame_require(frame, !culler.lacks_memory, RENDER_OUT_OF_MEMORY))
            gather_survivors(&culler, &survivors);
    }
    free(culler.runs);
    free(culler.piece_starts);
    return survivors;
}
