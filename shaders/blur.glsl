// Lets the pixels of one surface share their samples, for SSAO and for soft shadows.
//
// Each pixel of a 4x4 block takes another set of samples. The weights 1 2 2 2 1, along rows and then
// columns, are centred and count each set equally. They stop where the surface does.

// A word of the noisy planes: a weighted sum of values, the sum of the weights, and whether the
// pixel's surface goes on into the next pixel to the right and below.
#define JOINS_RIGHT 1
#define JOINS_BELOW 2
#define JOINS (JOINS_RIGHT | JOINS_BELOW)
#define WEIGHT_SHIFT 2
#define WEIGHT_OF_PIXEL 4
#define SUM_SHIFT 9
#define SUM_ONE 65535.0f

// Whether a neighbouring pixel continues the surface, with no step or crease between the two.
KERNEL vmask joins(Pixel at, vvec3 point, vvec3 n, int dx, int dy) {
    vint x = pixel_x(at) + dx;
    vint y = pixel_y(at) + dy;
    vfloat depth = near_float(depth, at, dx, dy);
    vvec3 other = n;
    if (any_lane(near_int(normal, at, dx, dy) != load_int(normal, at)))
        other = unpack_normal(near_int(normal, at, dx, dy));
    vvec3 chord = subtract3(unproject(to_float(x), to_float(y), depth), point);
    vfloat footprint = (u.orthographic != 0 ? splat(1.0f) : point.z) * u.inverse_fy;
    // On a smooth curve the chord is at right angles to the mean of the two normals.
    vmask level = abs(dot3(add3(n, other), chord)) < 2.0f * footprint;
    vmask exists = both(both(x < u.width, y < u.height), depth < NOTHING);
    return both(exists, both(level, dot3(n, other) > 0.7f));
}

KERNEL vint surface_joins(Pixel at) {
    vfloat depth = load_float(depth, at);
    if (!any_lane(depth < NOTHING))
        return splat_int(0);
    vvec3 n = unpack_normal(load_int(normal, at));
    vvec3 point = point_at(at, depth);
    return pick_int(joins(at, point, n, 1, 0), JOINS_RIGHT, 0) | pick_int(joins(at, point, n, 0, 1), JOINS_BELOW, 0);
}

// Where in `table` a row's sample sets begin, and the set of a pixel that cannot share.
KERNEL int block_set(Pixel at) { return u.samples_start + (at.y % BLOCK) * u.block_samples * SAMPLE_FLOATS; }
KERNEL int own_set(void) { return u.samples_start + BLOCK * u.block_samples * SAMPLE_FLOATS; }

KERNEL vint noisy_word(Pixel at, vmask covered, vfloat value) {
    vint word = round_to_int(value * SUM_ONE) << SUM_SHIFT | 1 << WEIGHT_SHIFT;
    return pick_int(covered, u.blurs != 0 ? word | load_int(joins, at) : word, 0);
}

KERNEL vint blur_taps(vint before2, vint before, vint own, vint after, vint after2, int join, vint place) {
    vmask reach_before = both((before & join) != 0, place > 0);
    vmask reach_before2 = both(reach_before, both((before2 & join) != 0, place > 1));
    vmask reach_after = (own & join) != 0;
    vmask reach_after2 = both(reach_after, (after & join) != 0);
    vint inner = (own & ~JOINS) + pick_int(reach_before, before & ~JOINS, 0) + pick_int(reach_after, after & ~JOINS, 0);
    return inner + inner + pick_int(reach_before2, before2 & ~JOINS, 0) + pick_int(reach_after2, after2 & ~JOINS, 0) +
           (own & JOINS);
}

KERNEL vint blur_rows(Pixel at) {
    return blur_taps(near_int(noisy, at, -2, 0), near_int(noisy, at, -1, 0), load_int(noisy, at),
                     near_int(noisy, at, 1, 0), near_int(noisy, at, 2, 0), JOINS_RIGHT, pixel_x(at));
}

KERNEL vint blurred_word(Pixel at) {
    if (u.blurs == 0)
        return load_int(noisy, at);
    return blur_taps(near_int(noisy_rows, at, 0, -2), near_int(noisy_rows, at, 0, -1), load_int(noisy_rows, at),
                     near_int(noisy_rows, at, 0, 1), near_int(noisy_rows, at, 0, 2), JOINS_BELOW, pixel_y(at));
}

KERNEL vint weight_of(vint word) { return (word >> WEIGHT_SHIFT) & 127; }

KERNEL vfloat mean_of(vint word) {
    return to_float(word >> SUM_SHIFT) / (max(to_float(weight_of(word)), 1.0f) * SUM_ONE);
}

// Corners and thin parts have too few neighbours to reach the sample count by sharing.
KERNEL vmask lacks_neighbours(vint word) {
    return both(weight_of(word) > 0, weight_of(word) < (u.own_samples > 0 ? SHARING_PIXELS * WEIGHT_OF_PIXEL : 0));
}
