// Arithmetic that several kernels use. It avoids library functions and approximate reciprocals, so
// that every instruction set gives the same bits.

#define PI 3.14159265f

KERNEL vvec3 grey3(vfloat v) { return make3(v, v, v); }
KERNEL vvec3 add3(vvec3 a, vvec3 b) { return make3(a.x + b.x, a.y + b.y, a.z + b.z); }
KERNEL vvec3 subtract3(vvec3 a, vvec3 b) { return make3(a.x - b.x, a.y - b.y, a.z - b.z); }
KERNEL vvec3 multiply3(vvec3 a, vvec3 b) { return make3(a.x * b.x, a.y * b.y, a.z * b.z); }
KERNEL vvec3 scale3(vvec3 a, vfloat s) { return make3(a.x * s, a.y * s, a.z * s); }
KERNEL vfloat dot3(vvec3 a, vvec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KERNEL vvec3 mix3(vvec3 a, vvec3 b, vfloat t) { return add3(a, scale3(subtract3(b, a), t)); }
KERNEL vvec3 unit3(vvec3 a) { return scale3(a, 1.0f / sqrt(max(dot3(a, a), 1e-30f))); }
KERNEL vfloat saturate(vfloat x) { return min(max(x, 0.0f), 1.0f); }

KERNEL vvec3 pick3(vmask mask, vvec3 yes, vvec3 no) {
    return make3(pick(mask, yes.x, no.x), pick(mask, yes.y, no.y), pick(mask, yes.z, no.z));
}

#define read3(array, first) make3((array)[first], (array)[(first) + 1], (array)[(first) + 2])
#define transform3(rows, first, v) \
    make3(dot3(read3(rows, first), v), dot3(read3(rows, (first) + 3), v), dot3(read3(rows, (first) + 6), v))

KERNEL vvec3 cross3(vvec3 a, vvec3 b) {
    return make3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

KERNEL vvec3 saturate3(vvec3 c) { return make3(saturate(c.x), saturate(c.y), saturate(c.z)); }
KERNEL vfloat luma_of(vvec3 c) { return dot3(c, make3(0.299f, 0.587f, 0.114f)); }
KERNEL vfloat smooth_step(vfloat t) { return t * t * (3.0f - 2.0f * t); }
KERNEL vfloat with_sign_of(vfloat sign_giver, vfloat x) { return pick(sign_giver < 0.0f, -x, x); }

// What a pass that writes two planes returns.
STRUCT(Pair) {
    vint first;
    vint second;
};

// For x > 0; the error is under 1e-6.
KERNEL vfloat logarithm2(vfloat x) {
    vint exponent = (float_bits(x) - 0x3f3504f3) >> 23;
    vfloat mantissa = bits_float(float_bits(x) - exponent * 0x800000);
    vfloat t = (mantissa - 1.0f) / (mantissa + 1.0f);
    vfloat t2 = t * t;
    return to_float(exponent) + t * (2.88539008f + t2 * (0.96158900f + t2 * 0.59576000f));
}

KERNEL vfloat power(vfloat x, float exponent) {
    vfloat y = min(max(logarithm2(max(x, 1e-20f)) * exponent, -60.0f), 60.0f);
    vint whole = to_int(y + 64.5f) - 64;
    vfloat f = y - to_float(whole);
    vfloat series = 0.240226507f + f * (0.055504109f + f * (0.009618129f + f * 0.001333356f));
    return (1.0f + f * (0.693147181f + f * series)) * bits_float((whole + 127) << 23);
}

KERNEL vvec3 power3(vvec3 c, float exponent) {
    return make3(power(c.x, exponent), power(c.y, exponent), power(c.z, exponent));
}

// The point in the camera frame that a pixel shows at a depth.
KERNEL vvec3 unproject(vfloat x, vfloat y, vfloat depth) {
    vfloat spread = u.orthographic != 0 ? splat(1.0f) : depth;
    return make3((x - u.cx) * u.inverse_fx * spread, (y - u.cy) * u.inverse_fy * spread, depth);
}

KERNEL vvec3 point_at(Pixel at, vfloat depth) {
    return unproject(to_float(pixel_x(at)), to_float(pixel_y(at)), depth);
}

KERNEL vint round_to_int(vfloat x) { return to_int(x + 0.5f); }

KERNEL vint pack_bytes(vfloat a, vfloat b, vfloat c, vfloat d) {
    return round_to_int(a) | round_to_int(b) << 8 | round_to_int(c) << 16 | round_to_int(d) << 24;
}

KERNEL vfloat byte_of(vint bits, int index) { return to_float((bits >> (8 * index)) & 255); }

// A pixel of the picture, from levels of 0 to 255. The fourth byte is its alpha if the background is
// transparent, and else its luma, for FXAA.
KERNEL vint pack_levels(vvec3 c, vfloat alpha) {
    return pack_bytes(c.x, c.y, c.z, u.background_kind == BACKGROUND_TRANSPARENT ? alpha * 255.0f : luma_of(c));
}

KERNEL vvec3 unpack_levels(vint bits) {
    return make3(byte_of(bits, 0), byte_of(bits, 1), byte_of(bits, 2));
}
