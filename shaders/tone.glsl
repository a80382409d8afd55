// Tone curves and the sRGB encoding.

// Khronos PBR Neutral: colours pass unchanged up to a knee, then roll off towards white.
KERNEL vvec3 neutral_curve(vvec3 c) {
    float knee = 0.76f;
    vfloat darkest = min(c.x, min(c.y, c.z));
    c = subtract3(c, grey3(pick(darkest < 0.08f, darkest - 6.25f * darkest * darkest, 0.04f)));
    vfloat peak = max(c.x, max(c.y, c.z));
    vmask bright = peak > knee;
    if (!any_lane(bright))
        return c;
    peak = max(peak, knee);
    vfloat rolled = 1.0f - (1.0f - knee) * (1.0f - knee) / (peak + (1.0f - 2.0f * knee));
    vfloat saturation = 1.0f / (0.15f * (peak - rolled) + 1.0f);
    return pick3(bright, mix3(grey3(rolled), scale3(c, rolled / peak), saturation), c);
}

// The curve that Drake's exposure turns on.
KERNEL vfloat filmic_curve(vfloat x) {
    return saturate(power(x, 1.1759f) / (0.98480f * power(x, 1.14603f) + 0.60161f));
}

KERNEL vvec3 tone_map(vvec3 radiance) {
    vvec3 c = scale3(radiance, splat(u.exposure));
    if (u.curve == CURVE_NEUTRAL)
        return neutral_curve(c);
    if (u.curve == CURVE_FILMIC)
        return make3(filmic_curve(c.x), filmic_curve(c.y), filmic_curve(c.z));
    return c;
}

// A polynomial in the fourth root, within 0.02 of a level.
KERNEL vfloat encode_srgb(vfloat linear) {
    vfloat x = saturate(linear);
    vfloat t = sqrt(sqrt(x));
    vfloat curve =
        -0.0652287f + t * (0.2005067f + t * (1.1120477f + t * (-0.3248279f + t * 0.0775569f)));
    return pick(x < 0.0031308f, x * 12.92f, curve);
}

KERNEL vvec3 encode_srgb3(vvec3 c) {
    return make3(encode_srgb(c.x), encode_srgb(c.y), encode_srgb(c.z));
}

KERNEL vfloat decode_srgb(vfloat x) {
    return pick(x <= 0.04045f, x * (1.0f / 12.92f), power((x + 0.055f) * (1.0f / 1.055f), 2.4f));
}
