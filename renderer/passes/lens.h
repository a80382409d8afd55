// OpenCV's lens distortion: a wider pinhole view is rendered, and then resampled.
#pragma once

#include "renderer/passes/frame.h"

struct lens;

// The ray of each of the frame's pixels, from the cache if it is there. Release it after use.
struct lens *lens_of(struct frame *frame);
// A pinhole view that holds all those rays, with `density` times the lens's resolution.
struct view lens_source_view(const struct lens *lens, const struct view *view, int density);

enum resampling { BLEND_COLOR, BLEND_AO, BLEND_NUMBER, NEAREST_WORD, NEAREST_DEPTH };

// Fills a plane of `frame` from `pixels`, a plane of `source`, which it frees. NEAREST kinds never
// mix two surfaces.
void lens_resample(struct frame *frame, const struct lens *lens, const struct frame *source,
                   void *pixels, enum plane plane, enum resampling resampling);
