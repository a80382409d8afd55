// Places a mesh's vertices. Its defines are those of renderer/passes/draw.c.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec2 uv1;
layout(location = 4) in vec4 color;

// The rows of two matrices: model to clip space, then model normal to camera frame.
layout(location = 0) uniform vec4 placement[7];

invariant gl_Position;

#if NORMALS
out vec3 camera_normal;
#endif
#if MAPS
out vec2 first_uv;
#endif
#if SECOND_UV
out vec2 second_uv;
#endif
#if VERTEX_COLORS
out vec4 vertex_color;
#endif

void main() {
    vec4 p = vec4(position, 1);
    gl_Position = vec4(dot(placement[0], p), dot(placement[1], p), dot(placement[2], p),
                       dot(placement[3], p));
#if NORMALS
    camera_normal = vec3(dot(placement[4].xyz, normal), dot(placement[5].xyz, normal),
                         dot(placement[6].xyz, normal));
#endif
#if MAPS
    first_uv = uv0;
#endif
#if SECOND_UV
    second_uv = uv1;
#endif
#if VERTEX_COLORS
    vertex_color = color;
#endif
}
