// Lights each visible pixel once, lays the translucent layers over it and encodes it for display.

// A colour in the blending space, times its alpha.
STRUCT(Paint) {
    vvec3 color;
    vfloat alpha;
    vfloat dimming; // AO that is yet to multiply the finished colour
};

KERNEL vvec3 background_at(Pixel at) {
    if (u.background_kind != BACKGROUND_ENVIRONMENT)
        return read3(u.background, 0);
    // An orthographic camera's rays are parallel, so it borrows a perspective for the sky.
    vvec3 ray = point_at(at, splat(1.0f));
    if (u.orthographic != 0)
        ray.z = splat(1.2f * u.height * u.inverse_fy);
    return to_blending_space(surroundings(transform3(u.to_environment, 0, unit3(ray)), splat(0.0f)));
}

KERNEL Paint opaque_paint(Pixel at) {
    vfloat depth = load_float(depth, at);
    vmask covered = depth < NOTHING;
    vfloat ao = u.has_ao != 0 ? load_float(ao, at) : splat(1.0f);
    Paint paint;
    paint.dimming = u.mix_mode != MIX_PHYSICAL ? ao : splat(1.0f);
    paint.alpha = splat(u.background_kind == BACKGROUND_TRANSPARENT ? 0.0f : 1.0f);
    paint.color = grey3(splat(0.0f));
    if (u.has_ground != 0 || any_lane(negate(covered)))
        paint.color = background_at(at);
    if (any_lane(covered)) {
        Surface s = load_surface(at, pick(covered, depth, 1.0f));
        Lighting light = light_surface(at, s, response_of(s));
        vvec3 ambient = u.mix_mode != MIX_PHYSICAL ? light.ambient : scale3(light.ambient, ao);
        if (u.has_ground != 0) {
            // The ground darkens the background by the share of its light that it loses.
            vmask ground = both(covered, s.kind == splat(MATERIAL_GROUND));
            vfloat kept = (luma_of(add3(light.direct, ambient)) + 1e-9f) / (luma_of(add3(light.unshadowed, light.ambient)) + 1e-9f);
            if (u.background_kind == BACKGROUND_TRANSPARENT)
                paint.alpha = pick(ground, 1.0f - encode_srgb(kept) * paint.dimming, 0.0f);
            paint.color = scale3(paint.color, pick(ground, kept, 1.0f));
            covered = both(covered, negate(ground));
        }
        paint.color = pick3(covered, surface_color(s, light.direct, ambient), paint.color);
        paint.alpha = pick(covered, 1.0f, paint.alpha);
    }
    if (u.model != MODEL_PBR) {
        paint.color = scale3(paint.color, paint.dimming);
        paint.dimming = splat(1.0f);
    }
    return paint;
}

KERNEL vint finish(Paint paint) {
    vvec3 color = paint.color;
    if (u.background_kind == BACKGROUND_TRANSPARENT)
        color = scale3(color, pick(paint.alpha > 0.002f, 1.0f / paint.alpha, 0.0f));
    if (u.model == MODEL_PBR)
        color = scale3(encode_srgb3(color), paint.dimming);
    else if (u.curve != CURVE_NONE || u.exposure != 1.0f)
        color = power3(tone_map(power3(color, 2.2f)), 1.0f / 2.2f);
    return pack_levels(scale3(saturate3(color), splat(255.0f)), saturate(paint.alpha));
}

// The whole picture, when nothing is translucent.
KERNEL vint shade(Pixel at) { return finish(opaque_paint(at)); }

// Otherwise the opaque pixels wait here while the G-buffer serves the layers.
KERNEL Pair shade_under(Pixel at) {
    Paint paint = opaque_paint(at);
    Pair words;
    words.first = pack_color(paint.color);
    words.second = pack_color(make3(paint.alpha, paint.dimming, 0.0f));
    return words;
}

// Adds one layer behind those so far, which are a colour and the share of each channel let through.
KERNEL Pair shade_layer(Pixel at) {
    Pair words;
    words.first = u.has_layer != 0 ? load_int(layer_color, at) : splat_int(0);
    words.second = u.has_layer != 0 ? load_int(layer_through, at) : splat_int(-1);
    vfloat depth = load_float(depth, at);
    vmask covered = depth < NOTHING;
    if (!any_lane(covered))
        return words;

    vvec3 translucency = unpack_color(load_int(translucency, at));
    vfloat alpha = translucency.x;
    Surface s = load_surface(at, pick(covered, depth, 1.0f));
    Response r = response_of(s);
    // Glass lets through, tinted and unbent, what its matte layer would have scattered.
    vvec3 clear = scale3(r.matte, r.matte_share * translucency.y);
    r.matte = scale3(r.matte, 1.0f - translucency.y);
    Lighting light = light_surface(at, s, r);
    vvec3 color = saturate3(surface_color(s, light.direct, light.ambient));

    vvec3 through = unpack_color(words.second);
    color = add3(unpack_color(words.first), multiply3(through, scale3(color, alpha)));
    through = multiply3(through, mix3(grey3(splat(1.0f)), clear, alpha));
    words.first = pick_int(covered, pack_color(color), words.first);
    words.second = pick_int(covered, pack_color(through), words.second);
    return words;
}

KERNEL vint composite(Pixel at) {
    vvec3 cover = unpack_color(load_int(under_cover, at));
    Paint paint;
    paint.color = unpack_color(load_int(under_color, at));
    paint.alpha = cover.x;
    paint.dimming = cover.y;
    if (u.has_layer != 0) {
        vvec3 through = unpack_color(load_int(layer_through, at));
        vfloat least_through = min(through.x, min(through.y, through.z));
        // One alpha cannot tint, so over nothing the tint becomes colour, as if over white.
        vvec3 tint = scale3(subtract3(through, grey3(least_through)), 1.0f - paint.alpha);
        paint.color = add3(add3(unpack_color(load_int(layer_color, at)), tint), multiply3(through, paint.color));
        paint.alpha = 1.0f - (1.0f - paint.alpha) * least_through;
        paint.dimming = 1.0f - (1.0f - paint.dimming) * luma_of(through);
    }
    return finish(paint);
}

// The parts of an opaque pixel's light, for compositing elsewhere.
KERNEL Lighting separate_light(Pixel at) {
    vfloat depth = load_float(depth, at);
    Surface s = load_surface(at, pick(depth < NOTHING, depth, 1.0f));
    Lighting light = light_surface(at, s, response_of(s));
    vvec3 none = grey3(splat(0.0f));
    vmask lit = both(depth < NOTHING, s.kind != splat(MATERIAL_UNLIT));
    vvec3 own_color = pick3(depth < NOTHING, s.color, none);
    light.unshadowed = pick3(lit, light.unshadowed, own_color);
    light.direct = pick3(lit, light.direct, own_color);
    light.ambient = pick3(lit, light.ambient, none);
    return light;
}

KERNEL vvec3 diffuse_alone(Pixel at) { return separate_light(at).unshadowed; }
KERNEL vvec3 ambient_alone(Pixel at) { return separate_light(at).ambient; }

KERNEL vfloat share_of(vfloat part, vfloat whole) { return pick(whole > 0.0f, part / whole, 1.0f); }

KERNEL vvec3 shadow_alone(Pixel at) {
    Lighting light = separate_light(at);
    return make3(share_of(light.direct.x, light.unshadowed.x), share_of(light.direct.y, light.unshadowed.y),
                 share_of(light.direct.z, light.unshadowed.z));
}
