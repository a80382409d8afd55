// Evaluates a material into the G-buffer. llvmpipe runs both sides of an `if`, so each feature is a
// define.

layout(location = 0) uniform vec4 factors[5];
layout(binding = FIRST_MAP_UNIT) uniform sampler2D maps[6];

#if FACETED
flat in ivec2 side_normals;
#elif NORMALS
in vec3 camera_normal;
#endif
#if MAPS
in vec2 first_uv;
#endif
#if VERTEX_COLORS
in vec4 vertex_color;
#endif
#if NORMAL_MAP
in vec4 camera_tangent;
#endif
#if PLAIN && (COLORS || LABELS)
flat in ivec4 plain_words;
#endif

#if MOVED_UVS
in vec2 second_uv;
// For each map: the two rows of its transform, the first with its UV set in w.
layout(location = 5) uniform vec4 uv_rows[12];

vec2 uv_of(int slot) {
    vec3 uv = vec3(uv_rows[2 * slot].w > 0 ? second_uv : first_uv, 1);
    return vec2(dot(uv_rows[2 * slot].xyz, uv), dot(uv_rows[2 * slot + 1].xyz, uv));
}
#define sample_map(slot) texture(maps[slot], uv_of(slot))
#else
#define sample_map(slot) texture(maps[slot], first_uv)
#endif

layout(location = 0) out int normal_out;
layout(location = 1) out int color_out;
layout(location = 2) out int material_out;
layout(location = 3) out int emission_out;
layout(location = 4) out int label_out;
layout(location = 5) out int shading_normal_out;
layout(location = 6) out int translucency_out;

#if SPECULAR_GLOSSINESS
// The metal that reflects as much, by the method of the extension's authors.
Surface from_specular(Surface s, vec3 specular) {
    float kept = 1 - max(specular.r, max(specular.g, specular.b));
    float b = luma_of(s.color) * kept / 0.96 + luma_of(specular) - 0.08;
    float c = 0.04 - luma_of(specular);
    s.metallic = c > 0 ? 0 : saturate((sqrt(max(b * b - 0.16 * c, 0)) - b) / 0.08);
    vec3 as_matte = s.color * kept / 0.96 / max(1 - s.metallic, 1e-4);
    vec3 as_metal = (specular - 0.04 * (1 - s.metallic)) / max(s.metallic, 1e-4);
    s.color = mix(as_matte, as_metal, s.metallic * s.metallic);
    return s;
}
#endif

void main() {
    vec4 color = COLOR_FACTOR;
#if COLOR_MAP
    color *= sample_map(0);
#endif
#if VERTEX_COLORS
    color *= vertex_color;
#endif

    Surface s = SURFACE_OF_FACTORS;
    s.color = color.rgb;
    vec4 finish = vec4(1);
#if METALLIC_ROUGHNESS_MAP
    finish = sample_map(1);
#endif
#if SPECULAR_GLOSSINESS
    s.roughness = 1 - (1 - s.roughness) * finish.a;
    s = from_specular(s, SPECULAR_FACTOR * finish.rgb);
#else
    s.metallic *= finish.b;
    s.roughness *= finish.g;
#endif
#if EMISSION_MAP
    s.emission *= sample_map(2).rgb;
#endif
#if OCCLUSION_MAP
    s.occlusion = mix(1, sample_map(4).r, OCCLUSION_STRENGTH);
#elif PACKED_OCCLUSION
    s.occlusion = mix(1, finish.r, OCCLUSION_STRENGTH);
#endif
    float transmission = TRANSMISSION_FACTOR;
#if TRANSMISSION_MAP
    transmission *= sample_map(5).r;
#endif

#if FACETED
    shading_normal_out = normal_out = gl_FrontFacing ? side_normals.x : side_normals.y;
#elif NORMALS
    float side = gl_FrontFacing ? 1 : -1;
    shading_normal_out = normal_out = pack_normal(side * camera_normal);
#endif
#if NORMAL_MAP
    vec3 bump = (sample_map(3).xyz * 2 - 1) * vec3(NORMAL_SCALE, NORMAL_SCALE, 1);
    vec3 n = unit3(camera_normal);
    vec3 t = unit3(camera_tangent.xyz - n * dot(n, camera_tangent.xyz));
    shading_normal_out = pack_normal(side * (bump.x * t + bump.y * sign(camera_tangent.w) * cross(n, t) + bump.z * n));
#endif
#if PLAIN && (COLORS || LABELS)
    ivec4 words = plain_words;
#else
    ivec4 words = ivec4(pack_color(s.color), pack_material(s), pack_radiance(s.emission), LABEL);
#endif
#if COLORS
    color_out = words.x;
    material_out = words.y;
#endif
#if EMISSION
    emission_out = words.z;
#endif
#if LABELS
    label_out = words.w;
#endif

#if MASKED
    if (color.a < LEAST_ALPHA || color.a >= ALPHA_LIMIT)
        discard;
#endif
#if PEELING
    // Behind the layer before, and not behind the opaque surface, on which it may lie flat.
    ivec2 at = ivec2(gl_FragCoord.xy);
    if (gl_FragCoord.z >= load_float(peeled_window_depth, at) * (1 - 2e-6) ||
        gl_FragCoord.z < load_float(opaque_window_depth, at) * (1 - 2e-5))
        discard;
    translucency_out = pack_color(vec3(max(color.a, FORCED_ALPHA), transmission, 0));
#endif
}
