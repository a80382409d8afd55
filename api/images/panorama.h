// Radiance HDR, PNG, JPEG and WebP files as environments.
#pragma once

#include "api/base/work.h"

enum { CUBE_FACES = 6 };

// One equirectangular picture, or the faces +X, -X, +Y, -Y, +Z, -Z of a cube.
struct panorama_files {
    struct blob blobs[CUBE_FACES];
    struct key keys[CUBE_FACES];   // their blob_keys
    const char *names[CUBE_FACES]; // for errors; NULL where there is none
    int count;
    bool is_z_up;
};

bool is_radiance_file(struct bytes file);
// From the cache, or else prepared. The work's arena holds it.
struct sheet *environment_load(struct work *work, const struct panorama_files *files);
