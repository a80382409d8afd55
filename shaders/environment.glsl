// Light from all around: an environment map, or else the built-in studio. Directions are in the
// environment's frame, where +Y is up and +Z the front.

// Octahedral, with the sky in the middle. The outermost texels lie on the seam, so filtering needs
// no border. Both coordinates are from 0 to 1.
KERNEL vvec3 octahedral_place(vvec3 d) {
    vfloat scale = 0.5f / max(abs(d.x) + abs(d.y) + abs(d.z), 1e-20f);
    vfloat fold = max(-d.y * scale, 0.0f);
    return make3(saturate(0.5f + d.x * scale + with_sign_of(d.x, fold)),
                 saturate(0.5f + d.z * scale + with_sign_of(d.z, fold)), 0.0f);
}

KERNEL vvec3 sample_environment(vvec3 place, vint left, vint top, vfloat side) {
    vfloat x = place.x * (side - 1.001f);
    vfloat y = place.y * (side - 1.001f);
    vint column = to_int(x) + left;
    vint row = to_int(y) + top;
    vfloat across = x - to_float(to_int(x));
    vvec3 upper = mix3(unpack_radiance(fetch_sheet(environment, column, row)),
                       unpack_radiance(fetch_sheet(environment, column + 1, row)), across);
    vvec3 lower = mix3(unpack_radiance(fetch_sheet(environment, column, row + 1)),
                       unpack_radiance(fetch_sheet(environment, column + 1, row + 1)), across);
    return mix3(upper, lower, y - to_float(to_int(y)));
}

KERNEL vvec3 sample_step(vvec3 place, vint index) {
    vfloat halved = ENVIRONMENT_STRIP * bits_float((127 - index) << 23);
    vmask blurred = index > 0;
    return sample_environment(place, pick_int(blurred, to_int(ENVIRONMENT_STRIP - 2.0f * halved), 0),
                              pick_int(blurred, u.environment_side, 0),
                              pick(blurred, max(halved, splat(ENVIRONMENT_LEAST_SIDE)), to_float(splat_int(u.environment_side))));
}

KERNEL vvec3 mapped_surroundings(vvec3 direction, vfloat roughness) {
    vvec3 place = octahedral_place(direction);
    vfloat steps = min(max(roughness, u.environment_blur), 0.9999f) * ENVIRONMENT_STEPS;
    vint index = to_int(steps);
    vfloat between = steps - to_float(index);
    vvec3 light = sample_step(place, index);
    if (any_lane(between > 0.0f))
        light = mix3(light, sample_step(place, index + 1), between);
    return multiply3(light, read3(u.sky, 0));
}

// Three round lamps. Their size is one minus the cosine of their radius.
#define BOX_SIZE 0.055f
#define KEY_BOX make3(-0.53f, 0.70f, 0.48f)
#define FILL_BOX make3(0.90f, 0.35f, 0.26f)
#define RIM_BOX make3(0.10f, 0.62f, -0.78f)
#define KEY_RADIANCE 2.4f
#define FILL_RADIANCE 1.4f
#define RIM_RADIANCE 1.7f

KERNEL vfloat softbox(vvec3 direction, vvec3 axis, vfloat extent, vfloat sharpness) {
    return smooth_step(saturate(0.5f + (dot3(direction, axis) + (extent - 1.0f)) * sharpness));
}

KERNEL vvec3 studio(vvec3 direction, vfloat roughness) {
    vfloat gloss = 1.0f - roughness;
    vfloat horizon = saturate(0.5f + direction.y * (0.5f + 5.0f * gloss * gloss * gloss));
    vvec3 walls = mix3(read3(u.ground, 0), read3(u.sky, 0), horizon);
    if (u.softbox_strength == 0.0f)
        return walls;
    // A bright horizon over a dark one, and walls that differ, give polished metal something to show.
    vfloat low = 1.0f - abs(direction.y);
    walls = scale3(walls, 1.0f + gloss * gloss * ((1.4f * horizon - 0.7f) * low * low - 0.6f * direction.x * direction.z));
    vfloat alpha2 = roughness * roughness * (roughness * roughness);
    // Roughness spreads each lamp, at equal power.
    vfloat blur = 0.6f * alpha2 / (0.2f + alpha2);
    vfloat extent = BOX_SIZE + blur;
    vfloat sharpness = 1.0f / min(0.25f * BOX_SIZE + 8.0f * blur, 2.0f * extent);
    vfloat lamps = KEY_RADIANCE * softbox(direction, KEY_BOX, extent, sharpness) +
                   FILL_RADIANCE * softbox(direction, FILL_BOX, extent, sharpness) +
                   RIM_RADIANCE * softbox(direction, RIM_BOX, extent, sharpness);
    return add3(walls, grey3(lamps * (u.softbox_strength * BOX_SIZE / extent)));
}

// What a surface of this roughness reflects from around a direction.
KERNEL vvec3 surroundings(vvec3 direction, vfloat roughness) {
    return u.environment_side > 0 ? mapped_surroundings(direction, roughness)
                                  : studio(direction, max(roughness, u.environment_blur));
}

// What a white matte surface reflects.
KERNEL vvec3 irradiance(vvec3 normal) {
    if (u.environment_side > 0)
        return multiply3(sample_step(octahedral_place(normal), splat_int(ENVIRONMENT_STEPS)), read3(u.sky, 0));
    vvec3 walls = mix3(read3(u.ground, 0), read3(u.sky, 0), 0.5f + 0.5f * normal.y);
    if (u.softbox_strength == 0.0f)
        return walls;
    vfloat lamps = (2.0f * BOX_SIZE * KEY_RADIANCE) * max(dot3(normal, KEY_BOX), 0.0f) +
                   (2.0f * BOX_SIZE * FILL_RADIANCE) * max(dot3(normal, FILL_BOX), 0.0f) +
                   (2.0f * BOX_SIZE * RIM_RADIANCE) * max(dot3(normal, RIM_BOX), 0.0f);
    return add3(walls, grey3(lamps * u.softbox_strength));
}
