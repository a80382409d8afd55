// The passes, in the order in which render.c runs them.
#pragma once

#include "renderer/passes/frame.h"

enum surfaces { OPAQUE_SURFACES = 1, TRANSLUCENT_SURFACES = 2, ALL_SURFACES = 3 };

// Draws the nearest of the surfaces, over the opaque ones if they are not among them. Leaves the
// depth plane, and the others that `buffers` (bits of enum buffer) are made from.
void geometry_pass(struct frame *frame, enum surfaces surfaces, unsigned buffers);
// Leaves the ao plane.
void ssao_pass(struct frame *frame);
// Lights the translucent surfaces and the G-buffer, and leaves the shaded plane.
void shade_pass(struct frame *frame);
// Moves depth, labels and normals, as the view wants them, into the picture.
void sensor_pass(struct frame *frame, struct picture *picture);

// Runs one kernel over the frame, as a shader or as vector code.
void screen_pass(struct frame *frame, enum screen_pass pass, struct table table);

bool scene_has_translucency(const struct scene *scene);
