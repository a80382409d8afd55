// How a surface is packed into planes, and unpacked again.

STRUCT(Surface) {
    vvec3 position;
    vvec3 normal;
    vvec3 color;
    vvec3 emission;
    vfloat metallic;
    vfloat roughness;
    vfloat occlusion; // from the material's own map; 1 is open
    vfloat kind;
};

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

// Nine bits a channel and a shared exponent, for light up to 65408.
KERNEL vint pack_radiance(vvec3 c) {
    c = make3(min(max(c.x, 0.0f), 65408.0f), min(max(c.y, 0.0f), 65408.0f), min(max(c.z, 0.0f), 65408.0f));
    vfloat brightest = max(max(c.x, c.y), max(c.z, 1.0f / 65536.0f));
    vint exponent = ((float_bits(brightest) + 0x4000) >> 23) - 111;
    c = scale3(c, bits_float((151 - exponent) << 23));
    return round_to_int(c.x) | round_to_int(c.y) << 9 | round_to_int(c.z) << 18 | exponent << 27;
}

KERNEL vvec3 unpack_radiance(vint bits) {
    vvec3 digits = make3(to_float(bits & 511), to_float((bits >> 9) & 511), to_float((bits >> 18) & 511));
    return scale3(digits, bits_float((((bits >> 27) & 31) + 103) << 23));
}

KERNEL vint pack_material(Surface s) {
    return pack_bytes(s.metallic * 255.0f, s.roughness * 255.0f, s.kind, s.occlusion * 255.0f);
}

KERNEL Surface load_surface(Pixel at, vfloat depth) {
    Surface s;
    s.metallic = splat(u.metallic);
    s.roughness = splat(u.roughness);
    s.kind = splat(MATERIAL_LIT);
    s.occlusion = splat(1.0f);
    vint material = u.has_one_finish != 0 ? pack_material(s) : load_int(material, at);
    s.position = point_at(at, depth);
    s.normal = unpack_normal(u.has_shading_normal != 0 ? load_int(shading_normal, at) : load_int(normal, at));
    s.color = unpack_color(load_int(base_color, at));
    s.emission = u.has_emission != 0 ? unpack_radiance(load_int(emission, at)) : grey3(splat(0.0f));
    s.metallic = byte_of(material, 0) * (1.0f / 255.0f);
    s.roughness = byte_of(material, 1) * (1.0f / 255.0f);
    s.kind = byte_of(material, 2);
    s.occlusion = byte_of(material, 3) * (1.0f / 255.0f);
    return s;
}
