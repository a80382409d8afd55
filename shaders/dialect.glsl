// The GLSL half of the kernel dialect; renderer/vector/dialect.h is the C half.
//
// A kernel is written for one pixel, in the subset that is both GLSL and C. Types that begin with
// `v` differ from pixel to pixel: here they are plain scalars, and in C they are SIMD vectors.
// `if` and `for` may depend only on `u`, on `table` and on any_lane(); use pick() for the rest.

#define KERNEL
#define STRUCT(name) struct name

#define vfloat float
#define vint int
#define vmask bool
#define vvec3 vec3
#define Pixel ivec2

#define splat(x) float(x)
#define splat_int(x) int(x)
#define make3(x, y, z) vec3(x, y, z)
#define to_float(x) float(x)
#define to_int(x) int(x)
#define float_bits(x) floatBitsToInt(x)
#define bits_float(x) intBitsToFloat(x)
#define uniform_int(x) int(x)
#define wrapping_add(a, b) ((a) + (b))
#define wrapping_multiply(a, b) ((a) * (b))

#define pick(mask, yes, no) ((mask) ? float(yes) : float(no))
#define pick_int(mask, yes, no) ((mask) ? int(yes) : int(no))
#define negate(mask) (!(mask))
#define both(a, b) ((a) && (b))
#define either(a, b) ((a) || (b))
#define any_lane(mask) (mask)

#define pixel_x(at) ((at).x)
#define pixel_y(at) ((at).y)

// Reads are clamped to the edge of the frame, except fetches, whose caller keeps them inside.
#define within_frame(at) clamp(at, ivec2(0), ivec2(u.width - 1, u.height - 1))
#define load_float(plane, at) texelFetch(plane##_plane, at, 0).r
#define load_int(plane, at) texelFetch(plane##_plane, at, 0).r
#define near_float(plane, at, dx, dy) texelFetch(plane##_plane, within_frame(at + ivec2(dx, dy)), 0).r
#define near_int(plane, at, dx, dy) texelFetch(plane##_plane, within_frame(at + ivec2(dx, dy)), 0).r
#define fetch_float(plane, x, y) texelFetch(plane##_plane, ivec2(x, y), 0).r
#define fetch_int(plane, x, y) texelFetch(plane##_plane, ivec2(x, y), 0).r
#define Texel ivec2
#define texel_at(x, y) ivec2(x, y)
#define texel_float(plane, texel) texelFetch(plane##_plane, texel, 0).r
#define load_shadow(index, at) texelFetch(shadow_planes[index], at, 0).r
#define fetch_sheet(sheet, x, y) texelFetch(sheet##_sheet, ivec2(x, y), 0).r

#define sheet_texel_at(sheet, x, y) ivec2(x, y)
#define sheet_texel(sheet, texel) texelFetch(sheet##_sheet, texel, 0).r

// How many fetches to prepare before making them. A GPU hides their latency by itself.
#define BATCH 1

// One of four consecutive table entries, chosen by the pixel's column.
#define table_by_column(index, x) table[(index) + ((x) & 3)]
