// The passes, in the order in which render.c runs them.
#pragma once

#include "renderer/passes/frame.h"

// Which surfaces a geometry pass draws.
enum surfaces {
    OPAQUE_SURFACES, // with the ground
    NEXT_LAYER,      // the translucent ones behind the layer before
    SENSED_SURFACES, // opaque and translucent alike
    SHADOWING_SURFACES,
};

// Finds or draws the shadow map of each light that has one. frame_free releases them.
void shadow_maps_pass(struct frame *frame);
// Draws the nearest of the surfaces. Leaves the depth plane, and the others that `buffers` (bits of
// enum buffer) are made from. False when a layer turns out empty.
bool geometry_pass(struct frame *frame, enum surfaces surfaces, unsigned buffers);
// Both leave the ao plane, and the bent_normal plane if the frame bends normals.
void ssao_pass(struct frame *frame);
void raytraced_pass(struct frame *frame);
// Leaves a plane for each shadow map.
void shadows_pass(struct frame *frame);
// Lights the G-buffer and then the translucent layers. Leaves the shaded plane if the view wants
// colour, and moves the separate passes that it wants into the picture.
void shade_pass(struct frame *frame, struct picture *picture);
// Moves depth, labels and normals, as the view wants them, into the picture.
void sensor_pass(struct frame *frame, struct picture *picture);

// Runs one kernel over the frame, as a shader or as vector code.
void screen_pass(struct frame *frame, enum screen_pass pass, struct table table);

// Runs a pass that writes the three channel planes, and moves them into the picture.
void take_channels(struct frame *frame, enum screen_pass pass, struct table table,
                   struct picture *picture, enum buffer buffer);

// A value from many samples, which the pixels of one surface may share.
struct estimate {
    enum screen_pass sample_pass, resolve_pass;
    int sample_count;
    bool blurs, shares, bends_normals;
    struct vec3 (*sample)(int index, double scale); // any run of indices is evenly spread
    double scale;
    struct table preamble; // comes first in the passes' table
};

void estimate_pass(struct frame *frame, const struct estimate *estimate);

// Blurs one of the mean planes. Pixels with too few neighbours to share with get LACKS_SAMPLES.
void blur_mean(struct frame *frame, enum plane plane);

// Fills a plane of `frame` with the means of the colours of a frame `factor` times as fine.
void downsample_color(struct frame *frame, enum plane plane, const struct picture *fine,
                      int factor);
