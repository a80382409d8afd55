// Lights each opaque pixel once, lays the translucent layer over it and encodes it for display.

KERNEL vint shade(Pixel at) {
    vfloat depth = load_float(depth, at);
    vmask covered = depth < NOTHING;
    vfloat ao = u.has_ao != 0 ? load_float(ao, at) : splat(1.0f);
    vfloat dimming = u.ao_multiplies != 0 ? ao : splat(1.0f);

    vvec3 color = read3(u.background, 0);
    if (any_lane(covered)) {
        Surface s = load_surface(at, pick(covered, depth, 1.0f));
        color = pick3(covered, surface_color(s, u.ao_multiplies != 0 ? splat(1.0f) : ao), color);
    }
    if (u.model != MODEL_PBR)
        color = scale3(color, dimming);
    if (u.has_layer != 0) {
        vfloat through = 1.0f - load_float(layer_alpha, at);
        color = add3(scale3(color, through), make3(load_float(layer_red, at),
                                                   load_float(layer_green, at),
                                                   load_float(layer_blue, at)));
        dimming = 1.0f - (1.0f - dimming) * through;
    }

    if (u.model == MODEL_PBR)
        color = scale3(encode_srgb3(color), dimming);
    else if (u.curve != CURVE_NONE || u.exposure != 1.0f)
        color = power3(tone_map(power3(color, 2.2f)), 1.0f / 2.2f);
    color = make3(saturate(color.x), saturate(color.y), saturate(color.z));
    return pack_levels(scale3(color, splat(255.0f)));
}
