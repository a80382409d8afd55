// A comparison as PNG files, which belong to the work's arena.
#pragma once

#include "api/compare/compare.h"

// Of a comparison that is measured. It is black where the images are equal, and runs through violet
// and orange to pale yellow.
bool show_heatmap(struct work *work, const struct comparison *comparison, struct bytes *png);
// Of a side that holds numbers: labels get colours, and depths a ramp that both sides share.
bool show_numbers(struct work *work, const struct comparison *comparison, int side,
                  struct bytes *png);
