// How a surface is packed into planes, and unpacked again.

STRUCT(Surface) {
    vvec3 position;
    vvec3 normal;
    vvec3 color;
    vvec3 emission;
    vfloat metallic;
    vfloat roughness;
    vmask unlit;
};

KERNEL vfloat with_sign_of(vfloat sign_giver, vfloat x) { return pick(sign_giver < 0.0f, -x, x); }

// Octahedral, 16 bits an axis, folded on the side that faces away from the camera.
KERNEL vint pack_normal(vvec3 n) {
    vfloat scale = 1.0f / max(abs(n.x) + abs(n.y) + abs(n.z), 1e-30f);
    vfloat fold = max(n.z * scale, 0.0f);
    vfloat x = n.x * scale + with_sign_of(n.x, fold);
    vfloat y = n.y * scale + with_sign_of(n.y, fold);
    return to_int(x * 32767.0f + 32768.5f) | to_int(y * 32767.0f + 32768.5f) << 16;
}

KERNEL vvec3 unpack_normal(vint bits) {
    vfloat x = to_float((bits & 65535) - 32768);
    vfloat y = to_float(((bits >> 16) & 65535) - 32768);
    vfloat z = abs(x) + abs(y) - 32767.0f;
    vfloat fold = max(z, 0.0f);
    return unit3(make3(x - with_sign_of(x, fold), y - with_sign_of(y, fold), z));
}

// Square roots in 11, 11 and 10 bits: finer than 8-bit sRGB everywhere, and cheaper.
KERNEL vint pack_color(vvec3 c) {
    return round_to_int(sqrt(saturate(c.x)) * 2047.0f) |
           round_to_int(sqrt(saturate(c.y)) * 2047.0f) << 11 |
           round_to_int(sqrt(saturate(c.z)) * 1023.0f) << 22;
}

KERNEL vvec3 unpack_color(vint bits) {
    vvec3 root = make3(to_float(bits & 2047) * (1.0f / 2047.0f),
                       to_float((bits >> 11) & 2047) * (1.0f / 2047.0f),
                       to_float((bits >> 22) & 1023) * (1.0f / 1023.0f));
    return multiply3(root, root);
}

KERNEL vint pack_material(Surface s) {
    return pack_bytes(s.metallic * 255.0f, s.roughness * 255.0f, pick(s.unlit, 1.0f, 0.0f),
                      splat(0.0f));
}

KERNEL Surface load_surface(Pixel at, vfloat depth) {
    vint material = load_int(material, at);
    Surface s;
    s.position = point_at(at, depth);
    s.normal = unpack_normal(load_int(normal, at));
    s.color = unpack_color(load_int(base_color, at));
    s.emission = u.has_emission != 0 ? unpack_color(load_int(emission, at)) : grey3(splat(0.0f));
    s.metallic = byte_of(material, 0) * (1.0f / 255.0f);
    s.roughness = byte_of(material, 1) * (1.0f / 255.0f);
    s.unlit = byte_of(material, 2) > 0.0f;
    return s;
}
