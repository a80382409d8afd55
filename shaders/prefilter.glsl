// Makes the maps that environment.glsl reads. Each kernel writes one square map.

// The direction at a texel, which may lie a little outside the map.
KERNEL vvec3 direction_at(vfloat column, vfloat row) {
    vfloat x = column * (2.0f / (u.width - 1)) - 1.0f;
    vfloat z = row * (2.0f / (u.width - 1)) - 1.0f;
    vfloat y = 1.0f - abs(x) - abs(z);
    vfloat fold = max(-y, 0.0f);
    return unit3(make3(x - with_sign_of(x, fold), y, z - with_sign_of(z, fold)));
}

// atan2(y, x) over pi, within 1e-5.
KERNEL vfloat half_turns(vfloat y, vfloat x) {
    vfloat t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-20f);
    vfloat t2 = t * t;
    vfloat angle = t * (0.3182672f + t2 * (-0.1051376f + t2 * (0.0573406f + t2 * (-0.0270987f + t2 * 0.0066320f))));
    angle = pick(abs(y) > abs(x), 0.5f - angle, angle);
    return with_sign_of(y, pick(x < 0.0f, 1.0f - angle, angle));
}

// The source is three floats a texel. A cube's faces lie below each other.
KERNEL vvec3 source_texel(vint column, vint row) {
    return make3(bits_float(fetch_sheet(environment, 3 * column, row)), bits_float(fetch_sheet(environment, 3 * column + 1, row)),
                 bits_float(fetch_sheet(environment, 3 * column + 2, row)));
}

// Where a direction meets the source, from 0 to 1, with the face in z. Faces are as in OpenGL.
KERNEL vvec3 source_place(vvec3 d) {
    if (u.source_is_cube == 0)
        return make3(0.5f + 0.5f * half_turns(d.z, d.x), half_turns(sqrt(d.x * d.x + d.z * d.z), d.y), 0.0f);
    vmask along_x = abs(d.x) >= max(abs(d.y), abs(d.z));
    vmask along_y = both(negate(along_x), abs(d.y) >= abs(d.z));
    vfloat major = pick(along_x, d.x, pick(along_y, d.y, d.z));
    vfloat right = pick(along_x, -d.z / major, pick(along_y, d.x / abs(major), d.x / major));
    vfloat down = pick(along_y, d.z / major, -d.y / abs(major));
    return make3(0.5f + 0.5f * right, 0.5f + 0.5f * down,
                 pick(along_x, 0.0f, pick(along_y, 2.0f, 4.0f)) + pick(major < 0.0f, 1.0f, 0.0f));
}

KERNEL vvec3 sample_source(vvec3 direction) {
    vvec3 place = source_place(direction);
    vfloat x = max(place.x * to_float(splat_int(u.source_width)) + 0.5f, 0.0f);
    vfloat y = max(place.y * to_float(splat_int(u.source_height)) + 0.5f, 0.0f);
    vint left = clamp(to_int(x) - 1, 0, u.source_width - 1);
    vint right = clamp(to_int(x), 0, u.source_width - 1);
    if (u.source_is_cube == 0) {
        left = pick_int(to_int(x) < 1, u.source_width - 1, left);
        right = pick_int(to_int(x) >= u.source_width, 0, right);
    }
    vint top = to_int(place.z) * u.source_height;
    vint above = top + clamp(to_int(y) - 1, 0, u.source_height - 1);
    vint below = top + clamp(to_int(y), 0, u.source_height - 1);
    vfloat across = x - to_float(to_int(x));
    return mix3(mix3(source_texel(left, above), source_texel(right, above), across),
                mix3(source_texel(left, below), source_texel(right, below), across), y - to_float(to_int(y)));
}

// A source finer than the map is sampled several times a texel, so that no sun is lost.
KERNEL vint environment_unfold(Pixel at) {
    vvec3 sum = grey3(splat(0.0f));
    float pitch = 1.0f / u.source_samples;
    for (int j = 0; j < u.source_samples; j++)
        for (int i = 0; i < u.source_samples; i++)
            sum = add3(sum, sample_source(direction_at(to_float(pixel_x(at)) + ((i + 0.5f) * pitch - 0.5f),
                                                       to_float(pixel_y(at)) + ((j + 0.5f) * pitch - 0.5f))));
    return pack_radiance(scale3(sum, splat(pitch * pitch)));
}

// A weighted mean of the samples in `table`, which lie around +Z, each from a map as coarse as the
// patch that it stands for.
KERNEL vint environment_blur(Pixel at) {
    vvec3 n = direction_at(to_float(pixel_x(at)), to_float(pixel_y(at)));
    vvec3 tangent = unit3(cross3(pick3(abs(n.y) < 0.9999f, make3(0.0f, 1.0f, 0.0f), make3(1.0f, 0.0f, 0.0f)), n));
    vvec3 bitangent = cross3(n, tangent);
    vvec3 sum = grey3(splat(0.0f));
    for (int i = 0; i < u.source_samples * BLUR_FLOATS; i += BLUR_FLOATS) {
        vvec3 local = read3(table, i + BLUR_DIRECTION);
        vvec3 direction = add3(add3(scale3(tangent, local.x), scale3(bitangent, local.y)), scale3(n, local.z));
        vvec3 light = sample_environment(octahedral_place(direction), splat_int(0), splat_int(uniform_int(table[i + BLUR_LEVEL_TOP])),
                                         splat(table[i + BLUR_LEVEL_SIDE]));
        sum = add3(sum, scale3(light, splat(table[i + BLUR_WEIGHT])));
    }
    return pack_radiance(sum);
}

// Halves the map whose top row and side are in `table`, by a tent filter that crosses the seam.
KERNEL vint environment_halve(Pixel at) {
    vvec3 sum = grey3(splat(0.0f));
    for (int corner = 0; corner < 4; corner++) {
        vvec3 direction = direction_at(to_float(pixel_x(at)) + (0.5f * (corner & 1) - 0.25f),
                                       to_float(pixel_y(at)) + (0.25f * (corner & 2) - 0.25f));
        sum = add3(sum, sample_environment(octahedral_place(direction), splat_int(0), splat_int(uniform_int(table[0])), splat(table[1])));
    }
    return pack_radiance(scale3(sum, splat(0.25f)));
}
