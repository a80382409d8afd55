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
struct tidied tidy(struct bytes file, const char *extension);
struct tidied tidy_ply(struct bytes file);

// Assimp would take a byte order mark for part of the first word.
static inline struct bytes without_bom(struct bytes text) {
    return bytes_after(text, bytes_begin_with(text, BYTES_OF("\xef\xbb\xbf")) ? 3 : 0);
}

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
