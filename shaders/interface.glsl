// What the passes and the C code that runs them agree on. Valid as GLSL and as C.

// A plane is one 32-bit value a pixel: X(name, texture unit, type).
#define PLANES(X) \
    X(window_depth, 0, float) \
    X(opaque_window_depth, 1, float) \
    X(peeled_window_depth, 2, float) \
    X(normal, 3, int) \
    X(base_color, 4, int) \
    X(material, 5, int) \
    X(emission, 6, int) \
    X(label, 7, int) \
    X(shading_normal, 8, int) \
    X(translucency, 9, int) \
    X(depth, 10, float) \
    X(joins, 11, int) \
    X(noisy, 12, int) \
    X(noisy_rows, 13, int) \
    X(ao, 14, float) \
    X(under_color, 15, int) \
    X(under_cover, 16, int) \
    X(layer_color, 17, int) \
    X(layer_through, 18, int) \
    X(next_layer_color, 19, int) \
    X(next_layer_through, 20, int) \
    X(shaded, 21, int) \
    X(smoothed, 22, int) \
    X(sensor_depth, 23, float) \
    X(sensor_label, 24, int) \
    X(channel_x, 25, float) \
    X(channel_y, 26, float) \
    X(channel_z, 27, float) \
    X(radiance, 28, int) \
    X(shadow, 29, float) \
    X(mean, 30, float) \
    X(mean_occlusion, 31, float) \
    X(mean_x, 32, float) \
    X(mean_y, 33, float) \
    X(mean_z, 34, float) \
    X(bent_normal, 35, int)

// One plane for each light that casts shadows comes after those, then the sheets, which are
// pictures of their own size, and then a material's maps.
#define FIRST_SHADOW_UNIT 40
#define MOST_SHADOWS 8
#define SHEETS(X) X(environment, 0) X(shadow_map, 1)
#define SHEET_COUNT 2
#define FIRST_SHEET_UNIT 48
#define FIRST_MAP_UNIT 50

// The depth of a pixel that shows no surface. Finite, so that arithmetic on it makes no NaN.
#define NOTHING 1e30f

#define MODEL_PBR 0
#define MODEL_DRAKE_PHONG 1
#define MODEL_DRAKE_PBR 2

#define CURVE_NONE 0
#define CURVE_NEUTRAL 1
#define CURVE_FILMIC 2

// A light is a run of floats in `table`, in the camera frame.
#define LIGHT_IS_LOCAL 0
#define LIGHT_COLOR 1
#define LIGHT_POSITION 4
#define LIGHT_DIRECTION 7
#define LIGHT_ATTENUATION 10
#define LIGHT_CONE_COSINE 13
#define LIGHT_CONE_FADE 14
#define LIGHT_INVERSE_RANGE 15
#define LIGHT_SHADOW 16
#define LIGHT_FLOATS 17
#define NO_CONE (-2.0f)
#define NO_SHADOW (-1.0f)

// A shadow map is a column of square tiles, each described by a run of floats in `table`.
#define TILE_FROM_CAMERA 0
#define TILE_ORIGIN 9
#define TILE_FOCAL 12
#define TILE_FLOATS 13
// The widest penumbra, in texels. Tiles have a margin of this width.
#define SHADOW_REACH 24

#define BACKGROUND_COLOR 0
#define BACKGROUND_TRANSPARENT 1
#define BACKGROUND_ENVIRONMENT 2

#define MIX_PHYSICAL 0
#define MIX_MULTIPLY 1
#define MIX_SCREEN 2
#define MIX_OVERLAY 3

#define ALONG_NORMAL 0
#define ALONG_BENT_NORMAL 1
#define ALONG_REFLECTION 2

// The mean planes hold occlusion, and the bent normal times BENT_SCALE plus a half.
#define MEAN_CHANNELS 4
#define BENT_SCALE 0.3f
#define LACKS_SAMPLES (-1.0f)

#define MATERIAL_LIT 0
#define MATERIAL_UNLIT 1
#define MATERIAL_GROUND 2

// An environment is an octahedral map for a mirror, and in a strip below it one for each step of
// roughness. The last is also what a matte surface sees.
#define ENVIRONMENT_STEPS 5
#define ENVIRONMENT_STRIP 512
#define ENVIRONMENT_LEAST_SIDE 32

// A sample that blurs an environment is a run of floats in `table`.
#define BLUR_DIRECTION 0
#define BLUR_WEIGHT 3
#define BLUR_LEVEL_TOP 4
#define BLUR_LEVEL_SIDE 5
#define BLUR_FLOATS 6

// SSAO and soft shadows spread their samples over blocks of 4x4 pixels. A set is stored sample by
// sample, as x, y, z and the length of x and y, each for the four columns.
#define BLOCK 4
#define SAMPLE_FLOATS 16
// The facets of a smooth mesh lean by up to this against its normals. Samples stay above that slope
// and occluders must too, so that a convex object does not occlude itself.
#define FACET_SLOPE 0.08f
// A blurred pixel that gathers from fewer pixels than this takes all its samples itself.
#define SHARING_PIXELS 8

// Scalars and arrays of scalars only, which std430 lays out as C does.
struct Uniforms {
    // The camera frame is x right, y down, z forward. Pixel centres lie on integers.
    int width;
    int height;
    int orthographic;
    float fx;
    float fy;
    float cx;
    float cy;
    float inverse_fx;
    float inverse_fy;
    float to_world[9];

    float window_depth_scale;
    float window_depth_offset;
    float window_depth_of_nothing;

    int samples_start; // in `table`
    int block_samples;
    int own_samples; // 0 unless neighbours share samples
    int blurs;

    float ssao_radius;
    float ssao_bias;
    float ao_scale;
    float ao_shift;

    int shadow_tiles;
    int shadow_side;
    int shadow_orthographic;
    float shadow_softness; // the tangent of the light's angular radius

    int model;
    int curve;
    int light_count;
    int has_ao;
    int has_ambient;
    int has_emission;
    int has_one_finish; // then there is no material plane, and these hold everywhere
    float metallic;
    float roughness;
    int has_shading_normal;
    int has_ground;
    int has_layer;
    int mix_mode;
    int ambient_lookup;
    float exposure;
    int background_kind;
    float background[3];

    float sky[3]; // also an environment's tint
    float ground[3];
    float to_environment[9]; // where +Y is up and +Z the front
    float softbox_strength;
    int environment_side; // of its mirror map, or 0 without one
    float environment_blur;

    int source_width;
    int source_height;
    int source_is_cube;
    int source_samples;

    float depth_min;
    float depth_max;
    float noise_sigma[3];
    int noise_seed;
    int has_noise;
};
