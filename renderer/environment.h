// Prepares pictures of the surroundings for lighting.
#pragma once

#include "renderer/renderer.h"

// Linear RGB floats, three words a texel. A cube has its faces below each other, in the order and
// orientation of OpenGL; otherwise the picture is equirectangular, with +X in its middle.
struct panorama {
    struct sheet *texels;
    bool is_cube;
};

// The caller releases the environment, which a look can then use.
enum render_status environment_prepare(struct renderer *renderer, struct panorama source,
                                       const struct deadline *deadline, struct sheet **environment);
