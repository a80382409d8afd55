// Places a mesh's vertices. Its defines are the features of renderer/passes/draw.h.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec2 uv1;
layout(location = 4) in vec4 color;
layout(location = 5) in vec4 tangent;

// Rows of matrices: to clip space (4), for normals (3) and for tangents (3). The last row's w is -1
// if they mirror.
layout(location = 0) uniform vec4 placement[10];

invariant gl_Position;

#if NORMALS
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

vec3 turn(int row, vec3 v) {
    return vec3(dot(placement[row].xyz, v), dot(placement[row + 1].xyz, v), dot(placement[row + 2].xyz, v));
}

void main() {
    vec4 p = vec4(position, 1);
    gl_Position = vec4(dot(placement[0], p), dot(placement[1], p), dot(placement[2], p), dot(placement[3], p));
#if NORMALS
    camera_normal = turn(4, normal);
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
    camera_tangent = vec4(turn(7, tangent.xyz), tangent.w * placement[9].w);
#endif
}
