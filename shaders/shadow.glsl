// Soft shadows of one light: sharp where the caster is close, and wider the further it is.

// Wide enough to hide the texels of the map.
#define LEAST_PENUMBRA 1.2f

// A pixel's surface, as one tile of the map sees it.
STRUCT(Receiver) {
    vfloat column;
    vfloat row;
    vfloat depth;
    vint first_row;
    vfloat per_texel; // one over the focal length
    vfloat texel;     // its width there, in metres
    vfloat per_column; // these three give a texel's height over the surface
    vfloat per_row;
    vfloat slope;
    vfloat slack;
};

// Tiles come finest first, and the first that holds the point counts.
KERNEL Receiver receiver_of(bool flat_view, vvec3 point, vvec3 normal) {
    float centre = 0.5f * (u.shadow_side - 1);
    vvec3 place = make3(0.0f, 0.0f, -1.0f);
    vvec3 facing = grey3(splat(0.0f));
    Receiver r;
    r.per_texel = splat(1.0f);
    r.first_row = splat_int(0);
    for (int tile = 0; tile < u.shadow_tiles && any_lane(place.z < 0.0f); tile++) {
        int at = tile * TILE_FLOATS;
        vvec3 p = add3(transform3(table, at + TILE_FROM_CAMERA, point), read3(table, at + TILE_ORIGIN));
        vfloat scale = flat_view ? splat(table[at + TILE_FOCAL]) : table[at + TILE_FOCAL] / p.z;
        p = make3(p.x * scale, p.y * scale, p.z);
        vmask inside = both(both(place.z < 0.0f, p.z > 0.0f), max(abs(p.x), abs(p.y)) <= centre - SHADOW_REACH);
        if (!any_lane(inside))
            continue;
        place = pick3(inside, p, place);
        facing = pick3(inside, transform3(table, at + TILE_FROM_CAMERA, normal), facing);
        r.per_texel = pick(inside, 1.0f / table[at + TILE_FOCAL], r.per_texel);
        r.first_row = pick_int(inside, tile * u.shadow_side, r.first_row);
    }
    r.column = place.x + centre;
    r.row = place.y + centre;
    r.depth = place.z;
    r.texel = flat_view ? r.per_texel : r.per_texel * place.z;
    r.per_column = facing.x * r.per_texel;
    r.per_row = facing.y * r.per_texel;
    r.slope = flat_view ? facing.z : facing.z + r.per_column * place.x + r.per_row * place.y;
    r.slack = 1e-4f * point.z + 0.25f * r.texel;
    return r;
}

// Taps around the receiver: how many found a caster, and how far in front those lie in all.
STRUCT(Taps) {
    vfloat found;
    vfloat distances;
};

// As in SSAO, a texel must rise above the receiver's plane, which leaves no acne and needs no bias.
KERNEL Taps add_tap(bool flat_view, Taps taps, Receiver r, vfloat seen, vfloat across, vfloat reach) {
    vfloat nearer = r.depth - seen;
    vfloat height = (flat_view ? across : across * seen) - r.slope * nearer;
    // Only a caster close by can be a facet of the receiver itself.
    vfloat apart = min(nearer, 4.0f * SHADOW_REACH * r.texel) + reach * r.texel;
    vmask casts = both(height > r.slack + FACET_SLOPE * apart, nearer > 0.0f);
    taps.found = taps.found + pick(casts, 1.0f, 0.0f);
    taps.distances = taps.distances + pick(casts, nearer, 0.0f);
    return taps;
}

// A search crowds its taps towards the middle, where the casters with narrow penumbras are, and
// takes one at the very centre.
KERNEL Taps take_taps(bool flat_view, bool searches, vint x, Receiver r, vfloat radius, int first, int count) {
    Taps taps;
    taps.found = taps.distances = splat(0.0f);
    for (int done = searches ? -1 : 0; done < count; done += BATCH) {
        int batch = count - done < BATCH ? count - done : BATCH;
        vfloat across[BATCH], reaches[BATCH];
        Texel texels[BATCH];
        for (int i = 0; i < batch; i++) {
            int entry = first + (done + i < 0 ? 0 : done + i) * SAMPLE_FLOATS;
            reaches[i] = done + i < 0 ? splat(0.0f) : searches ? radius * table_by_column(entry + 12, x) : radius;
            vint column = round_to_int(r.column + table_by_column(entry, x) * reaches[i]);
            vint row = round_to_int(r.row + table_by_column(entry + 4, x) * reaches[i]);
            texels[i] = sheet_texel_at(shadow_map, column, row + r.first_row);
            across[i] = r.per_column * (to_float(column) - r.column) + r.per_row * (to_float(row) - r.row);
        }
        for (int i = 0; i < batch; i++)
            taps = add_tap(flat_view, taps, r, bits_float(sheet_texel(shadow_map, texels[i])), across[i], reaches[i] + 1.0f);
    }
    return taps;
}

KERNEL vfloat shadowed_share_in(bool flat_view, vint x, vvec3 point, vvec3 normal, int first, int count) {
    Receiver r = receiver_of(flat_view, point, normal);
    Taps search = take_taps(flat_view, true, x, r, splat(SHADOW_REACH - 1.0f), first, count);
    if (!any_lane(search.found > 0.0f))
        return search.found;
    vfloat nearer = search.distances / max(search.found, 1.0f);
    vfloat texel = flat_view ? r.texel : r.per_texel * max(r.depth - nearer, 1e-20f);
    vfloat radius = min(max(nearer * u.shadow_softness / texel, LEAST_PENUMBRA), SHADOW_REACH - 1.0f);
    Taps disc = take_taps(flat_view, false, x, r, radius, first, count);
    return pick(search.found > 0.0f, disc.found * (1.0f / count), 0.0f);
}

KERNEL vfloat shadowed_share(vint x, vvec3 point, vvec3 normal, int first, int count) {
    if (u.shadow_orthographic != 0)
        return shadowed_share_in(true, x, point, normal, first, count);
    return shadowed_share_in(false, x, point, normal, first, count);
}

KERNEL vint shadow(Pixel at) {
    vfloat depth = load_float(depth, at);
    vmask covered = depth < NOTHING;
    if (!any_lane(covered))
        return splat_int(0);
    vfloat shadowed = shadowed_share(pixel_x(at), point_at(at, pick(covered, depth, 1.0f)),
                                     unpack_normal(load_int(normal, at)), block_set(at), u.block_samples);
    return noisy_word(at, covered, shadowed);
}

KERNEL vfloat shadow_resolve(Pixel at) { return 1.0f - mean_of(blurred_word(at)); }

KERNEL vmask shadow_resolve_is_special(Pixel at) { return lacks_neighbours(blurred_word(at)); }

KERNEL vfloat shadow_resolve_special(vint x, vint y) {
    return 1.0f - shadowed_share(x, unproject(to_float(x), to_float(y), fetch_float(depth, x, y)),
                                 unpack_normal(fetch_int(normal, x, y)), own_set(), u.own_samples);
}
