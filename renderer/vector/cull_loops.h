// Finds the triangles that cannot colour any pixel. llvmpipe sets up triangles on one thread, so
// on dense meshes this saves most of its time. Whatever is in doubt is left to GL.
#pragma once

#include "renderer/vector/lanes.h"
#include "renderer/vector/vector.h"

// Stand-ins for the x of a vertex that has no usable projection.
#define X_BEHIND 1e30f
#define X_UNTRUSTED 1e20f

KERNEL vfloat apply_row(const float row[4], vfloat x, vfloat y, vfloat z) {
    return x * row[0] + y * row[1] + (z * row[2] + row[3]);
}

// An even number if the place lies clear between two centres. All beyond either end share one.
KERNEL vint cell_along(vfloat place, float first, float last, float slack) {
    vfloat within = min(max(place, first - 0.5f), last + 0.5f);
    return to_int(within + (1.0f - slack)) + to_int(within + (1.0f + slack));
}

#define CELL_IS_UNCLEAR 0x10001

// A meshlet's vertices, in pixel coordinates.
struct projected {
    float x[MESHLET_VERTICES], y[MESHLET_VERTICES];
};

// A cell says between which columns and rows of pixel centres a vertex lies.
KERNEL void project(const struct triangle_test *test, const struct meshlet *meshlet, int count,
                    struct projected *out, int32_t *cells) {
    const struct projection *p = &test->projection;
    const struct pixel_range *range = &test->range;
    for (int first = 0; first < count; first += LANES) {
        vfloat x = bits_float(lanes_load(meshlet->x + first)),
               y = bits_float(lanes_load(meshlet->y + first)),
               z = bits_float(lanes_load(meshlet->z + first));
        vfloat w = apply_row(p->w, x, y, z);
        vfloat shrink = 1.0f / w;
        vfloat column = apply_row(p->x, x, y, z) * shrink, row = apply_row(p->y, x, y, z) * shrink;
        vmask trusted = both(w > p->trusted_w, abs(column) + abs(row) < 1e5f);
        vint cell = (vint)((vuint)cell_along(column, range->left, range->right, p->slack) |
                           (vuint)cell_along(row, range->top, range->bottom, p->slack) << 16);
        if (any_lane(negate(trusted))) {
            column = pick(trusted, column, pick(w < p->near_w, X_BEHIND, X_UNTRUSTED));
            row = pick(trusted, row, 0.0f);
            cell = pick_int(trusted, cell, CELL_IS_UNCLEAR);
        }
        lanes_store(out->x + first, float_bits(column));
        lanes_store(out->y + first, float_bits(row));
        lanes_store(cells + first, cell);
    }
}

// A candidate is a triangle's corners, and above them its place and its meshlet's in `chosen`.
enum { PLACE_SHIFT = 3 * CORNER_BITS, PLACE_BITS = 7, MESHLET_SHIFT = PLACE_SHIFT + PLACE_BITS };

// A first sieve, which most triangles of a dense mesh fail: to cover a centre, one must reach
// across both a column and a row of them.
KERNEL int32_t *add_candidates(const struct meshlet *meshlet, int count, int number,
                               const int32_t *cells, int32_t *end) {
    for (int first = 0; first < count; first += LANES) {
        vint corners = lanes_load(meshlet->triangles + first), place = first + lane_numbers();
        vint a = lanes_look_up(cells, corners), b = lanes_look_up(cells, corners >> CORNER_BITS),
             c = lanes_look_up(cells, corners >> 2 * CORNER_BITS);
        vint differences = (a ^ b) | (a ^ c) | (a & CELL_IS_UNCLEAR);
        vmask crosses = both((differences & 0xffff) != 0, (differences & ~0xffff) != 0);
        end = lanes_append(end, both(crosses, place < count),
                           corners | place << PLACE_SHIFT |
                               (int32_t)((uint32_t)number << MESHLET_SHIFT));
    }
    return end;
}

struct corners {
    vfloat x[3], y[3];
};

KERNEL vfloat least(const vfloat v[3]) {
    return min(v[0], min(v[1], v[2]));
}

KERNEL vfloat greatest(const vfloat v[3]) {
    return max(v[0], max(v[1], v[2]));
}

// For x that fits an int.
KERNEL vfloat round_down(vfloat x) {
    vfloat whole = to_float(to_int(x));
    return pick(whole > x, whole - 1.0f, whole);
}

// GL spends as long on one triangle as we do on hundreds of centres.
enum { MOST_TRIED_CENTRES = 24, MOST_TRIED_SIZE = 64 };

// The pixel centres within a triangle's box.
struct centres {
    vfloat left, top, right, bottom;
};

struct verdict {
    vmask may_show, is_hidden; // the second, if it would show but for what is drawn already
    vfloat pixels;
};

KERNEL vmask is_open(const struct triangle_test *test, vmask wanted, vfloat x, vfloat y) {
    vint place = wanted & (to_int(y) * test->stride + to_int(x));
    return both(wanted, bits_float(lanes_gather(test->window_depth, place)) <= test->nearest);
}

// Of the lanes in `tried`, finds those that come within the slack of no centre where they may show.
KERNEL void try_centres(const struct triangle_test *test, const struct corners *c, vfloat area,
                        struct centres box, vmask tried, struct verdict *verdict) {
    vfloat per_column[3], per_row[3], at_first[3], sign = pick(area < 0.0f, -1.0f, 1.0f);
    for (int i = 0; i < 3; i++) {
        per_column[i] = sign * (c->y[i] - c->y[(i + 1) % 3]);
        per_row[i] = sign * (c->x[(i + 1) % 3] - c->x[i]);
        at_first[i] = per_column[i] * (box.left - c->x[i]) + per_row[i] * (box.top - c->y[i]) +
                      (test->projection.slack * (abs(per_column[i]) + abs(per_row[i])) + 1e-6f);
    }
    vfloat x = {0}, y = {0}, last_x = box.right - box.left, last_y = box.bottom - box.top;
    vmask missed = tried, covers = {0};
    while (any_lane(tried)) {
        vfloat sides[3];
        for (int i = 0; i < 3; i++)
            sides[i] = per_column[i] * x + per_row[i] * y + at_first[i];
        vmask hits = both(tried, least(sides) >= 0.0f);
        covers = either(covers, hits);
        if (test->window_depth && any_lane(hits))
            hits = is_open(test, hits, box.left + x, box.top + y);
        missed = both(missed, negate(hits));
        y = pick(x < last_x, y, y + 1.0f);
        x = pick(x < last_x, x + 1.0f, 0.0f);
        tried = both(missed, y <= last_y);
    }
    verdict->may_show = both(verdict->may_show, negate(missed));
    verdict->is_hidden = both(covers, missed);
}

KERNEL struct verdict judge(const struct triangle_test *test, const struct corners *c, vmask real) {
    vfloat min_x = least(c->x), max_x = greatest(c->x), min_y = least(c->y), max_y = greatest(c->y);
    const struct pixel_range *all = &test->range;
    float slack = test->projection.slack;
    struct centres box = {-round_down(min(max(slack - min_x, -1e6f), -all->left)),
                          -round_down(min(slack - min_y, -all->top)),
                          round_down(min(max_x + slack, all->right)),
                          round_down(min(max_y + slack, all->bottom))};
    vfloat size = max_x - min_x + (max_y - min_y);
    vfloat area =
        (c->x[1] - c->x[0]) * (c->y[2] - c->y[0]) - (c->x[2] - c->x[0]) * (c->y[1] - c->y[0]);
    vmask may_face_us = area * test->visible_winding >= -2 * slack * (size + 4 * slack);
    struct verdict verdict = {
        .may_show =
            both(both(real, may_face_us), both(box.left <= box.right, box.top <= box.bottom)),
        .pixels = (box.right - box.left + 1.0f) * (box.bottom - box.top + 1.0f)};

    vmask tried = both(verdict.pixels <= (float)MOST_TRIED_CENTRES, size < (float)MOST_TRIED_SIZE);
    if (!test->window_depth) // then two pixels' area nearly always holds a centre
        tried = both(tried, abs(area) < 4.0f);
    try_centres(test, c, area, box, both(verdict.may_show, tried), &verdict);

    vmask in_doubt = both(real, both(max_x >= X_UNTRUSTED, min_x < X_BEHIND));
    verdict.pixels =
        pick(in_doubt, (all->right - all->left + 1) * (all->bottom - all->top + 1), verdict.pixels);
    verdict.may_show = either(verdict.may_show, in_doubt);
    return verdict;
}

KERNEL struct corners corners_of(const struct projected *projected, vint candidates) {
    vint first = (vint)((vuint)candidates >> MESHLET_SHIFT) * (2 * MESHLET_VERTICES);
    struct corners c;
    for (int i = 0; i < 3; i++) {
        vint vertex = first + (candidates >> CORNER_BITS * i & (MESHLET_VERTICES - 1));
        c.x[i] = bits_float(lanes_gather(projected->x, vertex));
        c.y[i] = bits_float(lanes_gather(projected->y, vertex));
    }
    return c;
}

static struct kept_triangles keep_visible(const struct triangle_test *shared_test,
                                          const struct patch *patch, const uint8_t *chosen,
                                          int count, uint32_t *kept) {
    const struct triangle_test test = *shared_test;
    _Alignas(vint) struct projected projected[PATCH_MESHLETS];
    _Alignas(vint) int32_t candidates[PATCH_TRIANGLES + LANES], cells[MESHLET_VERTICES] = {0};
    int32_t *end = candidates, *survivors_end = candidates;
    for (int i = 0; i < count; i++) {
        const struct meshlet *meshlet = &patch->meshlets[chosen[i]];
        const struct meshlet_outline *outline = &patch->outlines[chosen[i]];
        project(&test, meshlet, outline->vertex_count, &projected[i], cells);
        end = add_candidates(meshlet, outline->triangle_count, i, cells, end);
    }
    lanes_store(end, splat_int(0));

    vfloat pixels = {0};
    vint hidden = {0};
    for (const int32_t *next = candidates; next < end; next += LANES) {
        struct corners c = corners_of(projected, lanes_load(next));
        struct verdict verdict = judge(&test, &c, lane_numbers() < (int)(end - next));
        pixels += pick(verdict.may_show, verdict.pixels, 0.0f);
        hidden -= verdict.is_hidden;
        // The list's front, which is done with, takes the places of the survivors' indices.
        for (unsigned set = lanes_set(verdict.may_show); set; set &= set - 1) {
            uint32_t candidate = (uint32_t)next[__builtin_ctz(set)];
            *survivors_end =
                3 * (patch->outlines[chosen[candidate >> MESHLET_SHIFT]].first_triangle +
                     (int32_t)(candidate >> PLACE_SHIFT) % (1 << PLACE_BITS));
            __builtin_prefetch(patch->indices + *survivors_end++);
        }
    }

    struct kept_triangles result = {.count = (int)(survivors_end - candidates)};
    for (int i = 0; i < result.count; i++, kept += 3)
        memcpy(kept, patch->indices + candidates[i], 3 * sizeof *kept);
    for (int i = 0; i < LANES; i++) {
        result.pixels += pixels[i];
        result.hidden_count += hidden[i];
    }
    return result;
}
