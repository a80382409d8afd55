// Evaluates a material. Opaque surfaces go to the G-buffer; translucent ones are lit here.
// llvmpipe runs both sides of an `if`, so each feature is a define.

layout(location = 7) uniform vec4 factors[4];
#define COLOR_FACTOR factors[0]
#define EMISSION_FACTOR factors[1].rgb
#define ALPHA_CUTOFF factors[1].a
#define METALLIC_FACTOR factors[2].x
#define ROUGHNESS_FACTOR factors[2].y
#define UNLIT factors[2].z
#define LABEL factors[2].w
#define UV_SETS factors[3]

layout(binding = FIRST_MAP_UNIT) uniform sampler2D maps[3];

#if NORMALS
in vec3 camera_normal;
#endif
#if MAPS
in vec2 first_uv;
#endif
#if VERTEX_COLORS
in vec4 vertex_color;
#endif
#if SECOND_UV
in vec2 second_uv;
#define sample_map(slot) texture(maps[slot], UV_SETS[slot] > 0 ? second_uv : first_uv)
#else
#define sample_map(slot) texture(maps[slot], first_uv)
#endif

#if LAYER
layout(location = 0) out vec4 layer[4];
#else
layout(location = 0) out int normal_out;
layout(location = 1) out int color_out;
layout(location = 2) out int material_out;
layout(location = 3) out int emission_out;
layout(location = 4) out int label_out;
#endif

void main() {
    vec4 color = COLOR_FACTOR;
#if COLOR_MAP
    color *= sample_map(0);
#endif
#if VERTEX_COLORS
    color *= vertex_color;
#endif

    Surface s;
    s.color = color.rgb;
    s.metallic = METALLIC_FACTOR;
    s.roughness = ROUGHNESS_FACTOR;
    s.emission = EMISSION_FACTOR;
    s.unlit = UNLIT > 0;
#if METALLIC_ROUGHNESS_MAP
    vec4 texel = sample_map(1);
    s.metallic *= texel.b;
    s.roughness *= texel.g;
#endif
#if EMISSION_MAP
    s.emission *= sample_map(2).rgb;
#endif
#if MASKED
    if (color.a < ALPHA_CUTOFF)
        discard;
#endif
#if NORMALS
    s.normal = gl_FrontFacing ? camera_normal : -camera_normal;
#endif

#if LAYER
    s.normal = unit3(s.normal);
    s.position = point_at(ivec2(gl_FragCoord.xy), depth_from_window(gl_FragCoord.z));
    float alpha = saturate(color.a);
    vec4 premultiplied = vec4(surface_color(s, 1.0), 1) * alpha;
    for (int i = 0; i < 4; i++)
        layer[i] = vec4(premultiplied[i], 0, 0, alpha);
#else
#if NORMALS
    normal_out = pack_normal(s.normal);
#endif
#if COLORS
    color_out = pack_color(s.color);
    material_out = pack_material(s);
#endif
#if EMISSION
    emission_out = pack_color(s.emission);
#endif
#if LABELS
    label_out = int(LABEL);
#endif
#endif
}
