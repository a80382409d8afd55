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

static void project_vertices(const struct projection *projection, const float *positions, int count,
                             float *out_x, float *out_y) {
    const struct projection p = *projection;
    for (int first = 0; first < count; first += LANES) {
        vint index = clamp(first + lane_numbers(), 0, count - 1) * 3;
        vfloat x = bits_float(lanes_gather(positions, index));
        vfloat y = bits_float(lanes_gather(positions + 1, index));
        vfloat z = bits_float(lanes_gather(positions + 2, index));
        vfloat w = apply_row(p.w, x, y, z);
        vfloat shrink = 1.0f / w;
        vfloat column = apply_row(p.x, x, y, z) * shrink, row = apply_row(p.y, x, y, z) * shrink;
        vmask trusted = both(w > p.trusted_w, abs(column) + abs(row) < 1e5f);
        column = pick(trusted, column, pick(w < p.near_w, X_BEHIND, X_UNTRUSTED));
        lanes_store(out_x + first, float_bits(column));
        lanes_store(out_y + first, float_bits(pick(trusted, row, 0.0f)));
    }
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

KERNEL vmask may_be_visible(const struct triangle_test *test, const struct corners *c) {
    vfloat min_x = least(c->x), max_x = greatest(c->x), min_y = least(c->y), max_y = greatest(c->y);
    vmask in_doubt = both(max_x >= X_UNTRUSTED, min_x < X_BEHIND);

    // The pixel centres within the triangle's box.
    vfloat left = -round_down(min(max(VERTEX_SLACK - min_x, -1e6f), -test->left));
    vfloat top = -round_down(min(VERTEX_SLACK - min_y, -test->top));
    vfloat right = round_down(min(max_x + VERTEX_SLACK, test->right));
    vfloat bottom = round_down(min(max_y + VERTEX_SLACK, test->bottom));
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
    return either(visible, in_doubt);
}

static int keep_visible(const struct triangle_test *shared_test, const uint32_t *indices, int count,
                        uint32_t *kept) {
    const struct triangle_test test = *shared_test;
    uint32_t *next = kept;
    for (int first = 0; first < count; first += LANES) {
        vint triangle = first + lane_numbers();
        vmask exists = triangle < count;
        struct corners c;
        for (int i = 0; i < 3; i++) {
            vint vertex = lanes_gather(indices + i, (triangle & exists) * 3);
            c.x[i] = bits_float(lanes_gather(test.x, vertex));
            c.y[i] = bits_float(lanes_gather(test.y, vertex));
        }
        for (unsigned set = lanes_set(both(exists, may_be_visible(&test, &c))); set;
             set &= set - 1) {
            memcpy(next, indices + 3 * (size_t)(first + __builtin_ctz(set)), 3 * sizeof *next);
            next += 3;
        }
    }
    return (int)((next - kept) / 3);
}
