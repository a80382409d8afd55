// FLIP's arithmetic for one tile, once for each instruction set.
#pragma once

#include "renderer/scene/texture.h"
#include "renderer/scene/view.h"

enum { FLIP_REACH = 10, FLIP_TILE = 64 };

// Half of a filter that is even or odd about its centre.
struct flip_filter {
    float weights[FLIP_REACH + 1];
};

struct flip_model {
    float linear_of_level[256];
    // From linear RGB to XYZ over that of white, and back.
    float to_xyz[9], to_rgb[9];
    // The eye's blur of each opponent channel. That of blue and yellow is the sum of two.
    struct flip_filter achromatic, red_green, blue_yellow[2];
    // A Gaussian, and its first and second derivatives.
    struct flip_filter smooth, edge, point;
    float largest_distance;
};

// The sharper filters have died away to under 1e-5 by here.
enum { FLIP_SHARP_REACH = 5, FLIP_FEATURE_REACH = 9 };

struct flip_tile {
    const struct flip_model *model;
    const struct texture *pictures[2];
    int backdrop; // the level of the grey behind them
    struct rect area;
    float *errors; // of the whole picture; those in the area are raised to the new ones
};

// False when out of memory.
bool flip_tile_portable(const struct flip_tile *tile);
bool flip_tile_avx2(const struct flip_tile *tile);
// The distance between pure green and pure blue, which is the largest that colours can have.
float flip_largest_distance(const struct flip_model *model);
