// Averages occlusion over each pixel's own surface, and applies the intensity.
//
// The weights 1 2 2 2 1, along rows and then columns, are centred and count each of the 16 sample
// sets of a tile equally. They stop where the surface does.

#define AO_JOINS (JOINS_RIGHT | JOINS_BELOW)
#define AO_WEIGHT_OF_PIXEL 4

KERNEL vint blur_taps(vint before2, vint before, vint own, vint after, vint after2, int join,
                      vint place) {
    vmask reach_before = both((before & join) != 0, place > 0);
    vmask reach_before2 = both(reach_before, both((before2 & join) != 0, place > 1));
    vmask reach_after = (own & join) != 0;
    vmask reach_after2 = both(reach_after, (after & join) != 0);
    vint inner = (own & ~AO_JOINS) + pick_int(reach_before, before & ~AO_JOINS, 0) +
                 pick_int(reach_after, after & ~AO_JOINS, 0);
    return inner + inner + pick_int(reach_before2, before2 & ~AO_JOINS, 0) +
           pick_int(reach_after2, after2 & ~AO_JOINS, 0) + (own & AO_JOINS);
}

KERNEL vint ao_blur_rows(Pixel at) {
    return blur_taps(near_int(ao_samples, at, -2, 0), near_int(ao_samples, at, -1, 0),
                     load_int(ao_samples, at), near_int(ao_samples, at, 1, 0),
                     near_int(ao_samples, at, 2, 0), JOINS_RIGHT, pixel_x(at));
}

KERNEL vint gathered_ao(Pixel at) {
    if (u.ssao_blur == 0)
        return load_int(ao_samples, at);
    return blur_taps(near_int(ao_rows, at, 0, -2), near_int(ao_rows, at, 0, -1),
                     load_int(ao_rows, at), near_int(ao_rows, at, 0, 1),
                     near_int(ao_rows, at, 0, 2), JOINS_BELOW, pixel_y(at));
}

KERNEL vint weight_of(vint word) { return (word >> AO_WEIGHT_SHIFT) & 127; }

KERNEL vfloat visibility(vfloat occluded) {
    return 1.0f - saturate((occluded - u.ssao_shift) * u.ssao_scale);
}

KERNEL vfloat ao_resolve(Pixel at) {
    vint word = gathered_ao(at);
    vfloat weight = to_float(weight_of(word));
    vfloat occluded = to_float(word >> AO_SUM_SHIFT) / (max(weight, 1.0f) * AO_ONE);
    return pick(weight > 0.0f, visibility(occluded), 1.0f);
}

// Corners and thin parts have too few neighbours to reach the sample count by sharing.
KERNEL vmask ao_resolve_is_special(Pixel at) {
    vint weight = weight_of(gathered_ao(at));
    int needed = u.ssao_shares != 0 ? SSAO_SHARING_PIXELS * AO_WEIGHT_OF_PIXEL : 0;
    return both(weight > 0, weight < needed);
}

KERNEL vfloat ao_resolve_special(vint x, vint y) {
    int first = SSAO_TILE * u.ssao_tile_samples * SSAO_SAMPLE_FLOATS;
    vvec3 n = unpack_normal(fetch_int(normal, x, y));
    return visibility(
        occlusion(x, y, fetch_float(depth, x, y), n, turn_of_pixel(x, y), first, u.ssao_own_samples));
}
