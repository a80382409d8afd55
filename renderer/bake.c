#include "renderer/bake.h"

#include "renderer/base/common.h"
#include "renderer/rays/atlas.h"
#include "renderer/rays/tracer.h"

#include <stdlib.h>

enum {
    SETS = 16,
    TEXELS_A_PIECE = 256,
    TRIANGLES_A_PIECE = 32,
    POINTS_A_TRIANGLE = PACKET,
    BLUR_REACH = 2
};

// Where a texel lies, for the blur.
struct place {
    float position[3], normal[3], width;
};

// An item in the frame of the rays.
struct placing {
    struct affine points, normals;
};

struct baker {
    struct renderer *renderer;
    const struct scene *scene;
    struct bake *bake;
    struct affine from_world;
    struct placing *placings; // one for each item
    struct tracer *tracer;
    struct hemisphere hemisphere;
    const struct deadline *deadline;
    double work_in_all;
    atomic_size_t work_done;

    const struct owner *owners; // these are for the texture or the item at hand
    struct place *places;
    float *raw, *finished;
    size_t item;
};

static void report(struct baker *b, size_t work) {
    size_t done = atomic_fetch_add(&b->work_done, work) + work;
    if (b->bake->report && work > 0)
        b->bake->report((double)done / b->work_in_all);
}

// As in shaders/ssao.glsl.
static float with_intensity(const struct rays *rays, double visibility) {
    return (float)(1 - MIN(MAX((1 - visibility - rays->intensity_shift) * rays->intensity_scale, 0),
                           1));
}

static struct probe probe_of(const struct baker *b, size_t index, size_t triangle, float u, float v,
                             double *area) {
    const struct item *item = &b->scene->items[index];
    const struct placing *placing = &b->placings[index];
    struct vec3 corners[3];
    for (size_t i = 0; i < 3; i++)
        corners[i] = affine_point(&placing->points, mesh_corner(item->mesh, 3 * triangle + i));
    struct vec3 first = vec3_subtract(corners[1], corners[0]),
                second = vec3_subtract(corners[2], corners[0]);
    *area = vec3_length(vec3_cross(first, second)) / 2;
    struct vec3 face =
        vec3_unit(affine_direction(&placing->normals, mesh_face_normal(item->mesh, triangle)));
    struct probe probe =
        tracer_lift(b->tracer, index,
                    vec3_add(corners[0], vec3_add(vec3_scale(first, u), vec3_scale(second, v))),
                    vec3_length(face) > 0 ? face : b->scene->up);
    float normal[3];
    mesh_interpolate(item->mesh, ATTRIBUTE_NORMAL, triangle, u, v, normal);
    struct vec3 smooth = vec3_unit(affine_direction(&placing->normals, vec3_of_floats(normal)));
    // A normal far from its face is an average over a sharp edge, or plain wrong.
    probe.axis = vec3_dot(smooth, probe.face) > 0.9 ? smooth : probe.face;
    return probe;
}

static struct probe probe_of_texel(const struct baker *b, size_t texel) {
    struct owner owner = b->owners[texel];
    const struct mesh *mesh = b->scene->items[owner.item - 1].mesh;
    int size = b->bake->size, uv_set = b->bake->items[owner.item - 1].uv_set;
    float u, v;
    double area, texels = atlas_weights(mesh, uv_set, owner.triangle, size, (int)texel % size,
                                        (int)texel / size, &u, &v);
    struct probe probe = probe_of(b, owner.item - 1, owner.triangle, u, v, &area);
    vec3_to_floats(probe.origin, b->places[texel].position);
    vec3_to_floats(probe.axis, b->places[texel].normal);
    b->places[texel].width = (float)sqrt(area / MAX(texels, 1e-3));
    return probe;
}

// A packet takes every fourth texel of a row, so that neighbours get different sets.
static void trace_texels(void *argument, int piece) {
    struct baker *b = argument;
    int size = b->bake->size, pieces_across = howmany(size, TEXELS_A_PIECE),
        y = piece / pieces_across;
    int left = piece % pieces_across * TEXELS_A_PIECE, right = MIN(left + TEXELS_A_PIECE, size);
    size_t traced = 0;
    for (int packet = 0; packet < TEXELS_A_PIECE / PACKET; packet++) {
        int first = left + packet / 4 * 4 * PACKET + packet % 4, count = 0;
        struct probe probes[PACKET];
        size_t texels[PACKET];
        for (int x = first; x < MIN(first + 4 * PACKET, right); x += 4) {
            size_t texel = texels[count] = (size_t)y * (size_t)size + (size_t)x;
            b->raw[texel] = NAN;
            if (b->owners[texel].item)
                probes[count++] = probe_of_texel(b, texel);
        }
        struct openness found[PACKET];
        if (count > 0)
            tracer_gather(b->tracer, probes, count, &b->hemisphere, sample_set_of(first, y),
                          b->bake->rays.blur ? 0 : turns_of_cell(first, y),
                          b->bake->rays.max_distance, found);
        for (int i = 0; i < count; i++)
            b->raw[texels[i]] = found[i].visibility;
        traced += (size_t)count;
    }
    report(b, traced);
}

static bool are_neighbours(const struct place *a, const struct place *b) {
    double apart =
        vec3_length(vec3_subtract(vec3_of_floats(a->position), vec3_of_floats(b->position)));
    return apart <= 4 * BLUR_REACH * a->width &&
           vec3_dot(vec3_of_floats(a->normal), vec3_of_floats(b->normal)) > 0.7;
}

// The same weights as on the screen, which count each sample set equally.
static void finish_row(void *argument, int y) {
    const struct baker *b = argument;
    ptrdiff_t size = b->bake->size, reach = b->bake->rays.blur ? BLUR_REACH : 0;
    for (ptrdiff_t x = 0, at = y * size; x < size; x++, at++) {
        double sum = 0, weights = 0;
        for (ptrdiff_t dy = MAX(-reach, -y); b->owners[at].item && dy <= MIN(reach, size - 1 - y);
             dy++) {
            for (ptrdiff_t dx = MAX(-reach, -x); dx <= MIN(reach, size - 1 - x); dx++) {
                ptrdiff_t other = at + dy * size + dx;
                if (!b->owners[other].item || !are_neighbours(&b->places[at], &b->places[other]))
                    continue;
                double weight = (labs(dx) == BLUR_REACH ? 1 : 2) * (labs(dy) == BLUR_REACH ? 1 : 2);
                sum += weight * b->raw[other];
                weights += weight;
            }
        }
        b->finished[at] = weights > 0 ? with_intensity(&b->bake->rays, sum / weights) : NAN;
    }
}

static enum render_status bake_texture(struct baker *b, const struct owner *owners,
                                       struct picture *picture) {
    int size = b->bake->size;
    size_t texels = (size_t)size * (size_t)size;
    b->owners = owners;
    b->places = malloc(texels * sizeof *b->places);
    b->raw = malloc(texels * sizeof *b->raw);
    b->finished = malloc(texels * sizeof *b->finished);
    *picture = (struct picture){size, size, size, .planes[BUFFER_AO][0] = b->finished};
    enum render_status status = RENDER_OUT_OF_MEMORY;
    if (b->places && b->raw && b->finished) {
        bool in_time = pool_for(b->renderer->pool, size * howmany(size, TEXELS_A_PIECE),
                                trace_texels, b, b->deadline) &&
                       pool_for(b->renderer->pool, size, finish_row, b, b->deadline);
        status = !in_time                                           ? RENDER_TIMED_OUT
                 : pad_islands(b->finished, size, b->bake->padding) ? RENDER_OK
                                                                    : status;
    }
    free(b->places);
    free(b->raw);
    return status;
}

// A vertex itself often lies in a crease or inside something, so it gets the mean over its
// triangles. For each corner, `raw` takes its weighted visibility and its weight.
static void trace_triangles(void *argument, int piece) {
    struct baker *b = argument;
    size_t first = (size_t)piece * TRIANGLES_A_PIECE;
    size_t end = MIN(first + TRIANGLES_A_PIECE, mesh_element_count(b->scene->items[b->item].mesh));
    for (size_t t = first; t < end; t++) {
        static const float points[POINTS_A_TRIANGLE][2] = {
            {1 / 9.F, 1 / 9.F}, {7 / 9.F, 1 / 9.F}, {1 / 9.F, 7 / 9.F}, {4 / 9.F, 1 / 9.F},
            {1 / 9.F, 4 / 9.F}, {4 / 9.F, 4 / 9.F}, {1 / 3.F, 1 / 3.F}, {1 / 3.F, 1 / 3.F}};
        struct probe probes[POINTS_A_TRIANGLE];
        struct openness found[POINTS_A_TRIANGLE];
        double area = 0;
        for (int i = 0; i < POINTS_A_TRIANGLE; i++)
            probes[i] = probe_of(b, b->item, t, points[i][0], points[i][1], &area);
        tracer_gather(b->tracer, probes, POINTS_A_TRIANGLE, &b->hemisphere, (int)(t % SETS), 0,
                      b->bake->rays.max_distance, found);
        for (int i = 0; i < POINTS_A_TRIANGLE; i++) {
            const float weights[] = {1 - points[i][0] - points[i][1], points[i][0], points[i][1]};
            for (size_t corner = 0; corner < 3; corner++) {
                b->raw[6 * t + 2 * corner] += (float)area * weights[corner] * found[i].visibility;
                b->raw[6 * t + 2 * corner + 1] += (float)area * weights[corner];
            }
        }
    }
    report(b, (end - first) * POINTS_A_TRIANGLE);
}

static enum render_status bake_vertices(struct baker *b, size_t item) {
    const struct mesh *mesh = b->scene->items[item].mesh;
    float *sums = b->bake->items[item].vertex_visibility =
        calloc(2 * mesh->vertex_count, sizeof *sums);
    b->item = item;
    b->raw = calloc(2 * mesh->index_count, sizeof *b->raw);
    enum render_status status = RENDER_OUT_OF_MEMORY;
    if (sums && b->raw) {
        int pieces = (int)howmany(mesh_element_count(mesh), TRIANGLES_A_PIECE);
        status = pool_for(b->renderer->pool, pieces, trace_triangles, b, b->deadline)
                     ? RENDER_OK
                     : RENDER_TIMED_OUT;
        for (size_t i = 0; i < 2 * mesh->index_count; i++)
            sums[2 * (size_t)mesh->indices[i / 2] + i % 2] += b->raw[i];
        for (size_t v = 0; v < mesh->vertex_count; v++)
            sums[v] = with_intensity(&b->bake->rays,
                                     sums[2 * v + 1] > 0 ? sums[2 * v] / sums[2 * v + 1] : 1);
    }
    free(b->raw);
    return status;
}

static enum render_status lay_out(struct baker *b, struct atlas *atlas) {
    for (size_t i = 0; i < b->scene->item_count; i++) {
        const struct mesh *mesh = b->scene->items[i].mesh;
        struct baked_item *baked = &b->bake->items[i];
        b->placings[i].points = affine_multiply(&b->from_world, &b->scene->items[i].to_world);
        b->placings[i].normals = affine_for_normals(&b->placings[i].points);
        baked->how = mesh->topology == TRIANGLES ? baked->how : BAKED_NOTHING;
        if (baked->how != BAKED_NOTHING && !atlas_place(atlas, mesh, i, baked))
            return RENDER_OUT_OF_MEMORY;
        if (deadline_has_passed(b->deadline))
            return RENDER_TIMED_OUT;
        b->bake->is_past_most_texels =
            (double)atlas->texture_count * atlas->size * atlas->size > b->bake->most_texels;
        if (b->bake->is_past_most_texels)
            return RENDER_OUT_OF_MEMORY;
        b->work_in_all +=
            (double)(baked->how == BAKED_TEXTURE   ? atlas->claim_count
                     : baked->how == BAKED_NOTHING ? 0
                                                   : POINTS_A_TRIANGLE * mesh_element_count(mesh));
    }
    return RENDER_OK;
}

enum render_status bake_scene(struct renderer *renderer, const struct scene *scene,
                              const struct deadline *deadline, struct bake *bake) {
    struct vec3 centre = box_centre(scene_subject_bounds(scene));
    struct baker b = {renderer,
                      scene,
                      bake,
                      {{{1, 0, 0, -centre.x}, {0, 1, 0, -centre.y}, {0, 0, 1, -centre.z}}},
                      .placings = calloc(scene->item_count, sizeof *b.placings),
                      .deadline = deadline};
    struct atlas atlas = {.size = bake->size, .deadline = deadline};
    enum render_status status =
        b.placings && hemisphere_create(&b.hemisphere, SETS, bake->rays.sample_count)
            ? lay_out(&b, &atlas)
            : RENDER_OUT_OF_MEMORY;
    if (status == RENDER_OK)
        status = tracer_create(renderer, scene, &b.from_world, deadline, &b.tracer);
    for (; status == RENDER_OK && bake->texture_count < atlas.texture_count; bake->texture_count++)
        status = bake_texture(&b, atlas.textures[bake->texture_count],
                              &bake->textures[bake->texture_count]);
    for (size_t i = 0; status == RENDER_OK && i < scene->item_count; i++)
        if (bake->items[i].how > BAKED_NOTHING)
            status = bake_vertices(&b, i);
    tracer_destroy(b.tracer);
    atlas_free(&atlas);
    free(b.placings);
    free(b.hemisphere.directions);
    return status;
}

void bake_free(struct bake *bake, size_t item_count) {
    for (int i = 0; i < bake->texture_count; i++)
        picture_free(&bake->textures[i]);
    for (size_t i = 0; i < item_count; i++)
        free(bake->items[i].vertex_visibility);
}
