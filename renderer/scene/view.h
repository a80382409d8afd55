// What one camera sees, and what is wanted from it.
#pragma once

#include "renderer/base/geometry.h"

// X(NAME, name)
#define BUFFERS(X)                                                                                 \
    X(COLOR, color)                                                                                \
    X(AO, ao)                                                                                      \
    X(DEPTH, depth)                                                                                \
    X(LABEL, label)                                                                                \
    X(NORMAL, normal)                                                                              \
    X(BENT_NORMAL, bent_normal)                                                                    \
    X(DIFFUSE, diffuse)                                                                            \
    X(AMBIENT, ambient)                                                                            \
    X(SHADOW, shadow)

#define BUFFER_ENUM(upper, lower) BUFFER_##upper,
enum buffer { BUFFERS(BUFFER_ENUM) BUFFER_COUNT };

enum {
    SENSOR_BUFFERS = 1 << BUFFER_DEPTH | 1 << BUFFER_LABEL | 1 << BUFFER_NORMAL,
    LIT_BUFFERS =
        1 << BUFFER_COLOR | 1 << BUFFER_DIFFUSE | 1 << BUFFER_AMBIENT | 1 << BUFFER_SHADOW,
    DISTORTION_TERMS = 8,
};

struct rect {
    int x, y, width, height;
};

// The camera frame is OpenCV's: x right, y down, z forward, with pixel centres on integers.
struct view {
    int width, height;
    struct affine to_world; // rigid
    bool orthographic;      // then fx and fy are pixels a metre
    double fx, fy, cx, cy;
    double near, far;
    double distortion[DISTORTION_TERMS]; // k1 k2 p1 p2 k3 k4 k5 k6

    unsigned buffers; // one bit for each enum buffer
    double depth_min, depth_max;
    double noise_sigma[3]; // of depth z: [0] + [1] z + [2] z^2
    unsigned noise_seed;
};

static inline bool view_wants(const struct view *view, enum buffer buffer) {
    return view->buffers >> buffer & 1;
}

static inline bool view_has_lens(const struct view *view) {
    for (int i = 0; i < DISTORTION_TERMS; i++)
        if (view->distortion[i] != 0)
            return true;
    return false;
}

static inline struct view view_magnified(const struct view *view, int factor) {
    struct view fine = *view;
    fine.width *= factor;
    fine.height *= factor;
    fine.fx *= factor;
    fine.fy *= factor;
    fine.cx = (view->cx + 0.5) * factor - 0.5;
    fine.cy = (view->cy + 0.5) * factor - 0.5;
    return fine;
}
