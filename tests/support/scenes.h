// Scenes that several suites use.
#pragma once

#include "tests/support/support.h"

// 64x64 pixels of 1/16 m, looking down on the origin from 5 m, with +X to the right and +Y up.
#define FROM_ABOVE                                                                                 \
    "'width': 64, 'height': 64, 'antialias': 'off', "                                              \
    "'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'ortho_height': 4}"

// The same view of a bare glTF, as a query.
#define FROM_ABOVE_QUERY                                                                           \
    "width=64&height=64&antialias=off&up_axis=z&camera.position=0,0,5&camera.look_at=0,0,0&"       \
    "camera.ortho_height=4"

// A camera at the origin whose frame is the world's.
#define AT_ORIGIN "'pose': {'position': [0, 0, 0]}"

const char *still_life(void);

// A glTF of one square from -1 to 1 in the XY plane, with UVs, and with `members` added at the top
// level. Its primitive uses materials[0].
const char *square_gltf(const char *material, const char *members);
// The same with its buffer outside: in a file of this name or, if NULL, in a GLB's chunk.
const char *square_gltf_with(const char *buffer_uri, const char *material, const char *members);
struct data square_buffer(void);
struct data glb_of(const char *json, struct data binary);

// 2x2 texels: red and green above, blue and white below.
struct data quadrants_png(void);
// Checks that the square shows those, upright, when seen from above.
void expect_quadrants(struct pixels picture);

#define UNLIT "'extensions': {'KHR_materials_unlit': {}}"
#define TEXTURED "{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}, " UNLIT "}"
// The members that give TEXTURED its image.
const char *texture_members(const char *image);

// A Radiance file of linear RGB floats, the top row first.
struct data radiance_file(int width, int height, const float *rgb);

// Adds accessors of floats to a glTF that has one buffer and two views, such as square_gltf. The
// first gets the index 3.
struct floats {
    const char *type;
    struct data values;
};

#define FLOATS(type, ...) ((struct floats){type, DATA_OF(((const float[]){__VA_ARGS__}))})
const char *with_accessors(const char *model, const struct floats *added, int count);
#define WITH_ACCESSORS(model, ...)                                                                 \
    with_accessors(model, (struct floats[]){__VA_ARGS__}, LENGTH(((struct floats[]){__VA_ARGS__})))
