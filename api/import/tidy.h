// Rewrites files into forms that Assimp reads rightly.
#pragma once

#include "api/base/text.h"
#include "renderer/base/geometry.h"

struct tidied {
    struct bytes file;
    char *to_free;
    struct vec3 origin; // taken off every vertex, since Assimp keeps them in floats
    const char *problem;
};

// These may change the file in place. A NUL must follow it.
struct tidied tidy_obj(struct bytes file);
struct tidied tidy_stl(struct bytes file);
struct tidied tidy_ply(struct bytes file);

// Nearer than this, a float tells ten-thousandths apart.
#define FAR_OUT 1000

// The box's point nearest to zero, so that no coordinate grows; or zero, if that is near.
static inline struct vec3 origin_for(struct box box) {
    struct vec3 nearest = {trunc(fmin(fmax(0, box.min.x), box.max.x)),
                           trunc(fmin(fmax(0, box.min.y), box.max.y)),
                           trunc(fmin(fmax(0, box.min.z), box.max.z))};
    double distance = vec3_length(nearest);
    return distance >= FAR_OUT && isfinite(distance) ? nearest : (struct vec3){0};
}
