// Places a mesh's vertices. Its defines are the features of renderer/passes/draw.h.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec2 uv1;
layout(location = 4) in vec4 color;
layout(location = 5) in vec4 tangent;

// Once for each instance: rows of matrices, and then either more rows or a plain material.
layout(location = 6) in vec4 to_clip[4];
layout(location = 10) in vec4 for_normals[3];
#if PLAIN
layout(location = 13) in vec4 factors[3];
#else
layout(location = 13) in vec4 for_tangents[3]; // the last w is -1 if they mirror
#endif

invariant gl_Position;

#if FACETED
flat out ivec2 side_normals; // packed, for the front and the back
#elif NORMALS
out vec3 camera_normal;
#endif
#if MAPS
out vec2 first_uv;
#endif
#if MOVED_UVS
out vec2 second_uv;
#endif
#if VERTEX_COLORS
out vec4 vertex_color;
#endif
#if NORMAL_MAP
out vec4 camera_tangent;
#endif
#if PLAIN && (COLORS || LABELS)
flat out ivec4 plain_words;
#endif

#define turn(rows, v) vec3(dot(rows[0].xyz, v), dot(rows[1].xyz, v), dot(rows[2].xyz, v))

void main() {
    vec4 p = vec4(position, 1);
    gl_Position = vec4(dot(to_clip[0], p), dot(to_clip[1], p), dot(to_clip[2], p), dot(to_clip[3], p));
#if FACETED
    vec3 n = turn(for_normals, normal);
    side_normals = ivec2(pack_normal(n), pack_normal(-n));
#elif NORMALS
    camera_normal = turn(for_normals, normal);
#endif
#if PLAIN && COLORS
    Surface s = SURFACE_OF_FACTORS;
    plain_words = ivec4(pack_color(s.color), pack_material(s), EMISSION != 0 ? pack_radiance(s.emission) : 0, LABEL);
#elif PLAIN && LABELS
    plain_words = ivec4(0, 0, 0, LABEL);
#endif
#if MAPS
    first_uv = uv0;
#endif
#if MOVED_UVS
    second_uv = uv1;
#endif
#if VERTEX_COLORS
    vertex_color = color;
#endif
#if NORMAL_MAP
    camera_tangent = vec4(turn(for_tangents, tangent.xyz), tangent.w * for_tangents[2].w);
#endif
}
