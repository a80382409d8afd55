// Depth, labels and normals as a sensor reports them.

KERNEL vint scramble(vint v) {
    v = wrapping_multiply(v ^ ((v >> 16) & 0xffff), 0x7feb352d);
    v = wrapping_multiply(v ^ ((v >> 15) & 0x1ffff), 0x46ca68b5);
    return v ^ ((v >> 16) & 0xffff);
}

// Box and Muller's transform of two numbers that depend only on the pixel and the seed.
KERNEL vfloat gaussian_noise(Pixel at) {
    vint first = scramble(scramble(pixel_x(at) | pixel_y(at) << 16) ^ u.noise_seed);
    vint second = scramble(wrapping_add(first, 0x3c6ef372));
    vfloat uniform_number = (to_float(first & 0x7fffff) + 0.5f) * (1.0f / 8388608.0f);
    vfloat radius = sqrt(max(-1.38629436f * logarithm2(uniform_number), 0.0f));
    vfloat angle = (to_float(second & 0xffff) - 32767.5f) * (PI / 65536.0f);
    vfloat a2 = angle * angle;
    return radius * angle * (1.0f + a2 * (-0.16665670f + a2 * (0.00831320f - a2 * 0.00018524f)));
}

KERNEL vfloat sensor_depth(Pixel at) {
    vfloat depth = load_float(depth, at);
    vmask covered = depth < NOTHING;
    if (u.has_noise != 0) {
        vfloat z = pick(covered, depth, 0.0f);
        vfloat sigma = u.noise_sigma[0] + z * (u.noise_sigma[1] + z * u.noise_sigma[2]);
        depth = z + sigma * gaussian_noise(at);
    }
    vfloat infinity = bits_float(splat_int(0x7f800000));
    return pick(both(covered, depth < u.depth_max), pick(depth > u.depth_min, depth, 0.0f), infinity);
}

// The background is -1, since every 16-bit number can be a label.
KERNEL vint sensor_label(Pixel at) {
    return pick_int(load_float(depth, at) < NOTHING, load_int(label, at), -1);
}

KERNEL vvec3 in_world(Pixel at, vint packed_normal) {
    vvec3 n = unpack_normal(packed_normal);
    return pick3(load_float(depth, at) < NOTHING, transform3(u.to_world, 0, n), grey3(splat(0.0f)));
}

KERNEL vvec3 world_normal(Pixel at) { return in_world(at, load_int(normal, at)); }
