// Turns the means that rays or SSAO samples leave into AO and bent normals.

// The plane `mean` goes through the blur by these two passes, with blur_rows between them.
KERNEL vint mean_to_noisy(Pixel at) {
    vmask covered = load_float(depth, at) < NOTHING;
    return noisy_word(at, covered, pick(covered, saturate(load_float(mean, at)), 0.0f));
}

KERNEL vfloat noisy_to_mean(Pixel at) {
    vint word = blurred_word(at);
    return pick(lacks_neighbours(word), LACKS_SAMPLES, mean_of(word));
}

KERNEL vvec3 camera_normal(Pixel at) { return unpack_normal(load_int(normal, at)); }

KERNEL vfloat raytraced_resolve(Pixel at) {
    return pick(load_float(depth, at) < NOTHING, with_intensity(load_float(mean_occlusion, at)), 1.0f);
}

// SSAO's samples fill the hemisphere evenly, so together they average half the normal.
KERNEL vvec3 ssao_bent(Pixel at) {
    vfloat depth = load_float(depth, at);
    vvec3 n = unpack_normal(load_int(normal, at));
    Occlusion found = occlusion(true, pixel_x(at), pixel_y(at), pick(depth < NOTHING, depth, 1.0f), n, block_turn(at), block_set(at), u.block_samples);
    return add3(grey3(splat(0.5f)), scale3(subtract3(scale3(n, splat(0.5f)), found.direction), splat(BENT_SCALE)));
}

// Where nothing escapes, the surface's own normal remains.
KERNEL vint bent_normal(Pixel at) {
    vvec3 mean = make3(load_float(mean_x, at) - 0.5f, load_float(mean_y, at) - 0.5f, load_float(mean_z, at) - 0.5f);
    return pick_int(dot3(mean, mean) > 1e-8f, pack_normal(mean), load_int(normal, at));
}

KERNEL vvec3 world_bent_normal(Pixel at) { return in_world(at, load_int(bent_normal, at)); }
