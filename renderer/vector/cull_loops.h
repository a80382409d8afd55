// Finds the triangles that cannot colour any pixel. llvmpipe sets up triangles on one thread, so
// on dense meshes this saves most of its time. Whatever is in doubt is left to GL.
#pragma once

#include "renderer/vector/lanes.h"
#include "renderer/vector/vector.h"

// Stand-ins for the x of a vertex that has no usable projection.
#define X_BEHIND 1e30f
#define X_UNTRUSTED 1e20f

// How far, in pixels, GL may place a trusted vertex from where we do. It snaps to 1/256.
#define VERTEX_SLACK (1.0f / 128)

KERNEL vfloat apply_row(const float row[4], vfloat x, vfloat y, vfloat z) {
    return x * row[0] + y * row[1] + (z * row[2] + row[3]);
}

// Even if the place lies clear between two centres. All places beyond either end share a number.
KERNEL vint cell_along(vfloat place, float first, float last) {
    vfloat shifted = min(max(place, first - 0.5f), last + 0.5f) + 1.0f;
    return to_int(shifted - VERTEX_SLACK) + to_int(shifted + VERTEX_SLACK);
}

#define CELL_IS_UNCLEAR 0x10001

static void project_vertices(const struct projection *projection,
                             const struct pixel_range *shared_range, const float *positions,
                             int count, struct projected out) {
    const struct projection p = *projection;
    const struct pixel_range range = *shared_range;
    for (int first = 0; first < count; first += LANES) {
        float last_ones[3 * LANES];
        const float *from = positions + 3 * (size_t)first;
        if (count - first < LANES)
            from = memcpy(memset(last_ones, 0, sizeof last_ones), from,
                          3 * (size_t)(count - first) * sizeof *from);
        vfloat x = lanes_load_thirds(from, 0), y = lanes_load_thirds(from, 1),
               z = lanes_load_thirds(from, 2);
        vfloat w = apply_row(p.w, x, y, z);
        vfloat shrink = 1.0f / w;
        vfloat column = apply_row(p.x, x, y, z) * shrink, row = apply_row(p.y, x, y, z) * shrink;
        vmask trusted = both(w > p.trusted_w, abs(column) + abs(row) < 1e5f);
        column = pick(trusted, column, pick(w < p.near_w, X_BEHIND, X_UNTRUSTED));
        row = pick(trusted, row, 0.0f);
        vuint cell = (vuint)cell_along(column, range.left, range.right) |
                     (vuint)cell_along(row, range.top, range.bottom) << 16;
        lanes_store(out.x + first, float_bits(column));
        lanes_store(out.y + first, float_bits(row));
        lanes_store(out.cells + first, pick_int(trusted, (vint)cell, CELL_IS_UNCLEAR));
    }
}

// A first sieve, which most triangles of a dense mesh fail: to cover a centre, one must reach
// across both a column and a row of them. Lists the places of their indices.
static int find_crossing(const uint32_t *restrict cells, const uint32_t *restrict indices,
                         int count, int32_t *restrict crossing) {
    int found = 0;
    for (int place = 0; place < 3 * count; place += 3) {
        uint32_t a = cells[indices[place]], b = cells[indices[place + 1]],
                 c = cells[indices[place + 2]];
        uint32_t differences = (a ^ b) | (a ^ c) | (a & CELL_IS_UNCLEAR);
        crossing[found] = place;
        found += (uint16_t)differences != 0 && differences > UINT16_MAX;
    }
    return found;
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

KERNEL vmask may_cover(const struct corners *c, vfloat x, vfloat y, vfloat slack) {
    vfloat sides[3];
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        sides[i] = (c->x[i] - x) * (c->y[j] - y) - (c->x[j] - x) * (c->y[i] - y);
    }
    return either(least(sides) >= -slack, greatest(sides) <= slack);
}

KERNEL vmask may_be_visible(const struct triangle_test *test, const struct corners *c,
                            vfloat *pixels) {
    vfloat min_x = least(c->x), max_x = greatest(c->x), min_y = least(c->y), max_y = greatest(c->y);
    vmask in_doubt = both(max_x >= X_UNTRUSTED, min_x < X_BEHIND);

    // The pixel centres within the triangle's box.
    vfloat left = -round_down(min(max(VERTEX_SLACK - min_x, -1e6f), -test->range.left));
    vfloat top = -round_down(min(VERTEX_SLACK - min_y, -test->range.top));
    vfloat right = round_down(min(max_x + VERTEX_SLACK, test->range.right));
    vfloat bottom = round_down(min(max_y + VERTEX_SLACK, test->range.bottom));
    vmask visible = both(left <= right, top <= bottom);

    vfloat slack = (2 * VERTEX_SLACK) * (max_x - min_x + (max_y - min_y) + 4 * VERTEX_SLACK);
    vfloat area =
        (c->x[1] - c->x[0]) * (c->y[2] - c->y[0]) - (c->x[2] - c->x[0]) * (c->y[1] - c->y[0]);
    visible = both(visible, area * test->visible_winding >= -slack);

    vmask tiny = both(visible, both(right - left <= 1.0f, bottom - top <= 1.0f));
    if (any_lane(tiny)) {
        vmask covers = may_cover(c, left, top, slack) | may_cover(c, right, top, slack) |
                       may_cover(c, left, bottom, slack) | may_cover(c, right, bottom, slack);
        visible = both(visible, either(covers, ~tiny));
    }
    const struct pixel_range *all = &test->range;
    *pixels = pick(in_doubt, (all->right - all->left + 1) * (all->bottom - all->top + 1),
                   (right - left + 1.0f) * (bottom - top + 1.0f));
    return either(visible, in_doubt);
}

static struct kept_triangles keep_visible(const struct triangle_test *shared_test,
                                          const uint32_t *indices, int count, uint32_t *kept) {
    const struct triangle_test test = *shared_test;
    int32_t crossing[MOST_TESTED_TRIANGLES + LANES];
    count = find_crossing(test.vertices.cells, indices, count, crossing);
    lanes_store(crossing + count, splat_int(0));
    uint32_t *next = kept;
    vfloat all_pixels = {0};
    for (int first = 0; first < count; first += LANES) {
        vint places = lanes_load(crossing + first);
        struct corners c;
        for (int i = 0; i < 3; i++) {
            vint vertex = lanes_gather(indices + i, places);
            c.x[i] = bits_float(lanes_gather(test.vertices.x, vertex));
            c.y[i] = bits_float(lanes_gather(test.vertices.y, vertex));
        }
        vfloat pixels;
        vmask visible = both(first + lane_numbers() < count, may_be_visible(&test, &c, &pixels));
        all_pixels += pick(visible, pixels, 0.0f);
        for (unsigned set = lanes_set(visible); set; set &= set - 1) {
            memcpy(next, indices + crossing[first + __builtin_ctz(set)], 3 * sizeof *next);
            next += 3;
        }
    }
    struct kept_triangles result = {(int)((next - kept) / 3), 0};
    for (int i = 0; i < LANES; i++)
        result.pixels += all_pixels[i];
    return result;
}
