// Soft shadows of one light: sharp where the caster is close, and wider the further it is.

// Wide enough to hide the texels of the map.
#define LEAST_PENUMBRA 1.2f

// A pixel's surface, as one tile of the map sees it.
STRUCT(Receiver) {
    vfloat column;
    vfloat row;
    vfloat depth;
    vfloat texel; // its width there, in metres
    vvec3 normal;
    vfloat slope; // of the ray through the pixel, against the normal
    vfloat per_texel;
    vfloat slack;
    vint first_row;
};

// Tiles come finest first, and the first that holds the point counts.
KERNEL Receiver receiver_of(vvec3 point, vvec3 normal) {
    float centre = 0.5f * (u.shadow_side - 1);
    vvec3 place = make3(centre, centre, 1.0f);
    vfloat focal = splat(1.0f);
    Receiver r;
    r.normal = grey3(splat(0.0f));
    r.first_row = splat_int(0);
    vmask searching = point.z == point.z;
    for (int tile = 0; tile < u.shadow_tiles && any_lane(searching); tile++) {
        int at = tile * TILE_FLOATS;
        vvec3 p = add3(transform3(table, at + TILE_FROM_CAMERA, point), read3(table, at + TILE_ORIGIN));
        vfloat scale = table[at + TILE_FOCAL] / (u.shadow_orthographic != 0 ? splat(1.0f) : p.z);
        vmask inside = both(searching, max(abs(p.x * scale), abs(p.y * scale)) <= centre - SHADOW_REACH);
        inside = both(inside, p.z > 0.0f);
        if (!any_lane(inside))
            continue;
        place = pick3(inside, make3(p.x * scale + centre, p.y * scale + centre, p.z), place);
        r.normal = pick3(inside, transform3(table, at + TILE_FROM_CAMERA, normal), r.normal);
        focal = pick(inside, table[at + TILE_FOCAL], focal);
        r.first_row = pick_int(inside, tile * u.shadow_side, r.first_row);
        searching = both(searching, negate(inside));
    }
    r.column = place.x;
    r.row = place.y;
    r.depth = pick(searching, -1.0f, place.z);
    r.per_texel = 1.0f / focal;
    r.texel = u.shadow_orthographic != 0 ? r.per_texel : r.per_texel * place.z;
    r.slope = r.normal.z;
    if (u.shadow_orthographic == 0)
        r.slope = r.slope + (r.normal.x * (r.column - centre) + r.normal.y * (r.row - centre)) * r.per_texel;
    r.slack = 1e-4f * point.z + 0.25f * r.texel;
    return r;
}

// How much nearer the light than the receiver a texel is, or 0 if it does not shade it. As in SSAO,
// a texel must rise above the receiver's plane, which leaves no acne and needs no bias.
KERNEL vfloat caster_distance(Receiver r, vfloat dx, vfloat dy, vfloat reach) {
    vint column = round_to_int(r.column + dx);
    vint row = round_to_int(r.row + dy);
    vfloat seen = bits_float(fetch_sheet(shadow_map, column, row + r.first_row));
    vfloat nearer = r.depth - seen;
    vfloat across = (r.normal.x * (to_float(column) - r.column) + r.normal.y * (to_float(row) - r.row)) * r.per_texel;
    vfloat height = (u.shadow_orthographic != 0 ? across : across * seen) - r.slope * nearer;
    // Only a caster close by can be a facet of the receiver itself.
    vfloat apart = min(nearer, 4.0f * SHADOW_REACH * r.texel) + reach * r.texel;
    return pick(height > r.slack + FACET_SLOPE * apart, max(nearer, 0.0f), 0.0f);
}

KERNEL vfloat shadowed_share(vint x, vvec3 point, vvec3 normal, int first, int count) {
    Receiver r = receiver_of(point, normal);
    int end = first + count * SAMPLE_FLOATS;
    vfloat sum = caster_distance(r, splat(0.0f), splat(0.0f), splat(1.0f));
    vfloat found = pick(sum > 0.0f, 1.0f, 0.0f);
    for (int i = first; i < end; i += SAMPLE_FLOATS) {
        // Crowded towards the middle, where the casters with narrow penumbras are.
        vfloat reach = table_by_column(i + 12, x) * (SHADOW_REACH - 1.0f);
        vfloat nearer = caster_distance(r, table_by_column(i, x) * reach, table_by_column(i + 4, x) * reach, reach);
        sum = sum + nearer;
        found = found + pick(nearer > 0.0f, 1.0f, 0.0f);
    }
    if (!any_lane(found > 0.0f))
        return found;

    vfloat nearer = sum / max(found, 1.0f);
    vfloat texel = u.shadow_orthographic != 0 ? r.texel : r.per_texel * max(r.depth - nearer, 1e-20f);
    vfloat radius = min(max(nearer * u.shadow_softness / texel, LEAST_PENUMBRA), SHADOW_REACH - 1.0f);
    vfloat shadowed = splat(0.0f);
    for (int i = first; i < end; i += SAMPLE_FLOATS) {
        vfloat tap = caster_distance(r, table_by_column(i, x) * radius, table_by_column(i + 4, x) * radius, radius);
        shadowed = shadowed + pick(tap > 0.0f, 1.0f, 0.0f);
    }
    return pick(found > 0.0f, shadowed / to_float(splat_int(count)), 0.0f);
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
