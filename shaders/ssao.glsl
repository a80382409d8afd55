// Counts the samples of a pixel's hemisphere that lie behind the depth buffer.

// A vector of the camera frame in homogeneous pixel coordinates, so that a sample costs one division.
KERNEL vvec3 to_pixel_space(vvec3 v, bool flat_view) {
    vfloat w = flat_view ? splat(0.0f) : v.z;
    return make3(v.x * u.fx + w * (u.cx + 0.5f), v.y * u.fy + w * (u.cy + 0.5f), v.z);
}

STRUCT(Occlusion) {
    vfloat share;
    vvec3 direction; // the mean of the occluded ones, times their share
};

KERNEL Occlusion occlusion_in(bool flat_view, bool bends, vint x, vint y, vfloat depth, vvec3 n, vvec3 turn, int first, int count) {
    // Duff et al., "Building an Orthonormal Basis, Revisited", singular only straight away from us.
    vfloat a = 1.0f / max(1.0f - n.z, 1e-6f);
    vvec3 right = make3(1.0f - n.x * n.x * a, -n.x * n.y * a, n.x);
    vvec3 down = make3(right.y, 1.0f - n.y * n.y * a, n.y);
    vvec3 along = add3(scale3(right, turn.x), scale3(down, turn.y));
    vvec3 across = subtract3(scale3(down, turn.x), scale3(right, turn.y));
    vvec3 tangent = to_pixel_space(along, flat_view);
    vvec3 bitangent = to_pixel_space(across, flat_view);
    vvec3 normal = to_pixel_space(n, flat_view);

    vfloat spread = flat_view ? splat(1.0f) : depth;
    vvec3 centre = make3((to_float(x) + 0.5f) * spread, (to_float(y) + 0.5f) * spread, depth);
    // A texel's height over the pixel's tangent plane is linear in its column and row.
    vfloat per_column = n.x * u.inverse_fx;
    vfloat per_row = n.y * u.inverse_fy;
    vfloat at_origin = (flat_view ? splat(0.0f) : n.z) - per_column * u.cx - per_row * u.cy;
    vfloat plane = dot3(n, unproject(to_float(x), to_float(y), depth)) + 1e-4f * depth;
    vfloat last_column = to_float(splat_int(u.width - 1));
    vfloat last_row = to_float(splat_int(u.height - 1));
    vfloat radius = splat(u.ssao_radius);
    vfloat bias = splat(u.ssao_bias);

    vfloat sum = splat(0.0f);
    vvec3 lean = grey3(splat(0.0f));
    for (int done = 0; done < count; done += BATCH) {
        int batch = count - done < BATCH ? count - done : BATCH;
        int start = first + done * SAMPLE_FLOATS;
        vfloat columns[BATCH], rows[BATCH], reaches[BATCH], seen[BATCH];
        Texel texels[BATCH];
        for (int i = 0; i < batch; i++) {
            int entry = start + i * SAMPLE_FLOATS;
            vvec3 probe = add3(add3(centre, scale3(tangent, table_by_column(entry, x))),
                               add3(scale3(bitangent, table_by_column(entry + 4, x)), scale3(normal, table_by_column(entry + 8, x))));
            vfloat shrink = flat_view ? splat(1.0f) : 1.0f / probe.z;
            columns[i] = probe.x * shrink;
            rows[i] = probe.y * shrink;
            reaches[i] = probe.z;
        }
        for (int i = 0; i < batch; i++) {
            vint column = to_int(min(max(columns[i], 0.0f), last_column));
            vint row = to_int(min(max(rows[i], 0.0f), last_row));
            texels[i] = texel_at(column, row);
            columns[i] = to_float(column);
            rows[i] = to_float(row);
        }
        vmask any_behind = depth < 0.0f;
        for (int i = 0; i < batch; i++) {
            seen[i] = texel_float(depth, texels[i]);
            any_behind = either(any_behind, seen[i] + bias <= reaches[i]);
        }
        for (int i = 0; i < batch && any_lane(any_behind); i++) {
            // A texel on the pixel's own plane never occludes it, however coarse the depth buffer
            // is there. This keeps far floors and the borders of the picture clean.
            vfloat slope = per_column * columns[i] + per_row * rows[i] + at_origin;
            vfloat height = flat_view ? slope + n.z * seen[i] : slope * seen[i];
            vfloat nearer = depth - seen[i];
            vfloat apart = abs(nearer) + table_by_column(start + i * SAMPLE_FLOATS + 12, x);
            vmask hidden = both(seen[i] + bias <= reaches[i], height > plane + FACET_SLOPE * apart);
            // Occluders further than the radius in front of the pixel fade out, as in VTK.
            vfloat weight = pick(hidden, smooth_step(radius / max(nearer, radius)), 0.0f);
            sum = sum + weight;
            if (bends) {
                int entry = start + i * SAMPLE_FLOATS;
                vvec3 offset = make3(table_by_column(entry, x), table_by_column(entry + 4, x), table_by_column(entry + 8, x));
                lean = add3(lean, scale3(unit3(offset), weight));
            }
        }
    }
    vfloat total = to_float(splat_int(count));
    Occlusion found;
    found.share = sum / total;
    found.direction = scale3(add3(add3(scale3(along, lean.x), scale3(across, lean.y)), scale3(n, lean.z)), 1.0f / total);
    return found;
}

// What occludes `count` samples from table[first]. `turn` holds the cosine and sine of the angle by
// which they are turned about the normal. Each kind of camera gets its own loops.
KERNEL Occlusion occlusion(bool bends, vint x, vint y, vfloat depth, vvec3 n, vvec3 turn, int first, int count) {
    if (u.orthographic != 0)
        return occlusion_in(true, bends, x, y, depth, n, turn, first, count);
    return occlusion_in(false, bends, x, y, depth, n, turn, first, count);
}

// A rotation that differs between neighbours: the R2 sequence over the pixel grid, put on a circle.
KERNEL vvec3 turn_of_pixel(vint x, vint y) {
    vint phase = (x * 49471 + y * 37345) & 65535;
    vfloat along = to_float(phase & 32767) * (1.0f / 16384.0f) - 1.0f;
    vfloat across = 1.0f - abs(along);
    vvec3 on_diamond = make3(along, across, 0.0f);
    return scale3(unit3(on_diamond), pick(phase > 32767, -1.0f, 1.0f));
}

// Shared samples are spread over the block already, and turning them would spoil that.
KERNEL vvec3 block_turn(Pixel at) {
    return u.own_samples == 0 ? turn_of_pixel(pixel_x(at), pixel_y(at)) : make3(1.0f, 0.0f, 0.0f);
}

KERNEL vint ssao(Pixel at) {
    vfloat depth = load_float(depth, at);
    vmask covered = depth < NOTHING;
    if (!any_lane(covered))
        return splat_int(0);
    Occlusion found = occlusion(false, pixel_x(at), pixel_y(at), pick(covered, depth, 1.0f), unpack_normal(load_int(normal, at)),
                                block_turn(at), block_set(at), u.block_samples);
    return noisy_word(at, covered, found.share);
}

KERNEL vfloat with_intensity(vfloat occluded) {
    return 1.0f - saturate((occluded - u.ao_shift) * u.ao_scale);
}

KERNEL vfloat ssao_resolve(Pixel at) {
    vint word = blurred_word(at);
    return pick(weight_of(word) > 0, with_intensity(mean_of(word)), 1.0f);
}

KERNEL vmask ssao_resolve_is_special(Pixel at) { return lacks_neighbours(blurred_word(at)); }

KERNEL vfloat ssao_resolve_special(vint x, vint y) {
    return with_intensity(occlusion(false, x, y, fetch_float(depth, x, y), unpack_normal(fetch_int(normal, x, y)),
                                    turn_of_pixel(x, y), own_set(), u.own_samples).share);
}
