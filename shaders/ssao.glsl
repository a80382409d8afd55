// Counts the samples of a pixel's hemisphere that lie behind the depth buffer.

// A word of the ao_samples and ao_rows planes: a sum of occlusions, the sum of their weights, and
// whether the pixel's surface goes on into the next pixel to the right and below.
#define JOINS_RIGHT 1
#define JOINS_BELOW 2
#define AO_WEIGHT_SHIFT 2
#define AO_SUM_SHIFT 9
#define AO_ONE 65535.0f

// A vector of the camera frame in homogeneous pixel coordinates, so that a sample costs one division.
KERNEL vvec3 to_pixel_space(vvec3 v) {
    vfloat w = u.orthographic != 0 ? splat(0.0f) : v.z;
    return make3(v.x * u.fx + w * (u.cx + 0.5f), v.y * u.fy + w * (u.cy + 0.5f), v.z);
}

// The occluded share of `count` samples from table[first]. `turn` holds the cosine and sine of the
// angle by which they are turned about the normal.
KERNEL vfloat occlusion(vint x, vint y, vfloat depth, vvec3 n, vvec3 turn, int first, int count) {
    // Duff et al., "Building an Orthonormal Basis, Revisited", singular only straight away from us.
    vfloat a = 1.0f / max(1.0f - n.z, 1e-6f);
    vvec3 right = make3(1.0f - n.x * n.x * a, -n.x * n.y * a, n.x);
    vvec3 down = make3(right.y, 1.0f - n.y * n.y * a, n.y);
    vvec3 tangent = to_pixel_space(add3(scale3(right, turn.x), scale3(down, turn.y)));
    vvec3 bitangent = to_pixel_space(subtract3(scale3(down, turn.x), scale3(right, turn.y)));
    vvec3 normal = to_pixel_space(n);

    vfloat spread = u.orthographic != 0 ? splat(1.0f) : depth;
    vvec3 centre = make3((to_float(x) + 0.5f) * spread, (to_float(y) + 0.5f) * spread, depth);
    // A texel's height over the pixel's tangent plane is linear in its column and row.
    vfloat per_column = n.x * u.inverse_fx;
    vfloat per_row = n.y * u.inverse_fy;
    vfloat at_origin = (u.orthographic != 0 ? splat(0.0f) : n.z) - per_column * u.cx - per_row * u.cy;
    vfloat plane = dot3(n, unproject(to_float(x), to_float(y), depth)) + 1e-4f * depth;

    vfloat sum = splat(0.0f);
    for (int done = 0; done < count; done += BATCH) {
        int batch = count - done < BATCH ? count - done : BATCH;
        vfloat limits[BATCH], slopes[BATCH];
        Texel texels[BATCH];
        for (int i = 0; i < batch; i++) {
            int entry = first + (done + i) * SSAO_SAMPLE_FLOATS;
            vvec3 probe = add3(add3(centre, scale3(tangent, table_by_column(entry, x))),
                               add3(scale3(bitangent, table_by_column(entry + 4, x)),
                                    scale3(normal, table_by_column(entry + 8, x))));
            vfloat shrink = u.orthographic != 0 ? splat(1.0f) : 1.0f / probe.z;
            vint column = to_int(min(max(probe.x * shrink, 0.0f), to_float(splat_int(u.width - 1))));
            vint row = to_int(min(max(probe.y * shrink, 0.0f), to_float(splat_int(u.height - 1))));
            texels[i] = texel_at(column, row);
            limits[i] = probe.z - u.ssao_bias;
            slopes[i] = per_column * to_float(column) + per_row * to_float(row) + at_origin;
        }
        for (int i = 0; i < batch; i++) {
            vfloat seen = texel_float(depth, texels[i]);
            // A texel on the pixel's own plane never occludes it, however coarse the depth buffer is
            // there. This keeps far floors and the borders of the picture clean.
            vfloat height = u.orthographic != 0 ? slopes[i] + n.z * seen : slopes[i] * seen;
            vfloat nearer = depth - seen;
            vfloat apart = abs(nearer) + table_by_column(first + (done + i) * SSAO_SAMPLE_FLOATS + 12, x);
            vmask hidden = both(seen <= limits[i], height > plane + SSAO_FACET_SLOPE * apart);
            // Occluders further than the radius in front of the pixel fade out, as in VTK.
            vfloat t = u.ssao_radius / max(nearer, u.ssao_radius);
            sum = sum + pick(hidden, t * t * (3.0f - 2.0f * t), 0.0f);
        }
    }
    return sum / to_float(splat_int(count));
}

// A rotation that differs between neighbours: the R2 sequence over the pixel grid, put on a circle.
KERNEL vvec3 turn_of_pixel(vint x, vint y) {
    vint phase = (x * 49471 + y * 37345) & 65535;
    vfloat along = to_float(phase & 32767) * (1.0f / 16384.0f) - 1.0f;
    vfloat across = 1.0f - abs(along);
    vvec3 on_diamond = make3(along, across, 0.0f);
    return scale3(unit3(on_diamond), pick(phase > 32767, -1.0f, 1.0f));
}

// Whether a neighbouring pixel continues the surface, with no step or crease between the two.
KERNEL vmask joins(Pixel at, vvec3 point, vvec3 n, int dx, int dy) {
    vint x = pixel_x(at) + dx;
    vint y = pixel_y(at) + dy;
    vfloat depth = near_float(depth, at, dx, dy);
    vvec3 other = unpack_normal(near_int(normal, at, dx, dy));
    vvec3 chord = subtract3(unproject(to_float(x), to_float(y), depth), point);
    vfloat footprint = (u.orthographic != 0 ? splat(1.0f) : point.z) * u.inverse_fy;
    // On a smooth curve the chord is at right angles to the mean of the two normals.
    vmask level = abs(dot3(add3(n, other), chord)) < 2.0f * footprint;
    vmask exists = both(both(x < u.width, y < u.height), depth < NOTHING);
    return both(exists, both(level, dot3(n, other) > 0.7f));
}

KERNEL vint ssao(Pixel at) {
    vfloat depth = load_float(depth, at);
    vmask covered = depth < NOTHING;
    if (!any_lane(covered))
        return splat_int(0);
    depth = pick(covered, depth, 1.0f);
    vvec3 n = unpack_normal(load_int(normal, at));

    // Shared samples are spread over the tile already, and turning them would spoil that.
    vvec3 turn = make3(1.0f, 0.0f, 0.0f);
    if (u.ssao_shares == 0)
        turn = turn_of_pixel(pixel_x(at), pixel_y(at));
    int first = (at.y % SSAO_TILE) * u.ssao_tile_samples * SSAO_SAMPLE_FLOATS;
    vfloat occluded = occlusion(pixel_x(at), pixel_y(at), depth, n, turn, first, u.ssao_tile_samples);

    vint word = round_to_int(occluded * AO_ONE) << AO_SUM_SHIFT | 1 << AO_WEIGHT_SHIFT;
    if (u.ssao_blur != 0) {
        vvec3 point = point_at(at, depth);
        word = word | pick_int(joins(at, point, n, 1, 0), JOINS_RIGHT, 0) |
               pick_int(joins(at, point, n, 0, 1), JOINS_BELOW, 0);
    }
    return pick_int(covered, word, 0);
}
