// What the passes and the C code that runs them agree on. Valid as GLSL and as C.

// A plane is one 32-bit value a pixel: X(name, texture unit, type).
#define PLANES(X) \
    X(window_depth, 0, float) \
    X(normal, 1, int) \
    X(base_color, 2, int) \
    X(material, 3, int) \
    X(emission, 4, int) \
    X(label, 5, int) \
    X(layer_red, 6, float) \
    X(layer_green, 7, float) \
    X(layer_blue, 8, float) \
    X(layer_alpha, 9, float) \
    X(depth, 10, float) \
    X(ao_samples, 11, int) \
    X(ao_rows, 12, int) \
    X(ao, 13, float) \
    X(shaded, 14, int) \
    X(smoothed, 15, int) \
    X(sensor_depth, 16, float) \
    X(sensor_label, 17, int) \
    X(world_x, 18, float) \
    X(world_y, 19, float) \
    X(world_z, 20, float)

// Texture units from here on hold a material's maps.
#define FIRST_MAP_UNIT 24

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
#define LIGHT_FLOATS 14
#define NO_CONE (-2.0f)

// SSAO's sample sets repeat over tiles of 4x4 pixels. A set is stored sample by sample, as x, y, z
// and the length of x and y, each for the four columns.
#define SSAO_TILE 4
#define SSAO_SAMPLE_FLOATS 16
// The facets of a smooth mesh lean by up to this against its normals. Samples stay above that slope
// and occluders must too, so that a convex object does not occlude itself.
#define SSAO_FACET_SLOPE 0.08f
// A blurred pixel that gathers from fewer pixels than this takes all its samples itself.
#define SSAO_SHARING_PIXELS 8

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

    float ssao_radius;
    float ssao_bias;
    float ssao_scale;
    float ssao_shift;
    int ssao_blur;
    int ssao_shares;
    int ssao_tile_samples;
    int ssao_own_samples;

    int model;
    int curve;
    int light_count;
    int has_ao;
    int has_emission;
    int has_layer;
    int ao_multiplies;
    float exposure;
    float background[3];
    float sky[3];
    float ground[3];
    float up[3];

    float depth_min;
    float depth_max;
    float noise_sigma[3];
    int noise_seed;
    int has_noise;
};
