// How far two images may differ and still match.
#pragma once

#include "api/options/schema.h"

struct thresholds {
    int tolerance, max_outliers, max_spot;
    double max_rmse, max_flip_mean;
    int depth_tolerance, max_wrong_pixels;
};

// Other CPUs and Mesa versions move only scattered pixels by more than a level, and change whole
// 2x2 quads of a texture. docs/regression.md has the measurements.
#define DEFAULT_OUTLIER_SHARE 0.0003
enum { DEFAULT_MAX_SPOT = 8 };

// What a 16-bit grey image holds.
enum numbers { NUMBERS_DEPTH, NUMBERS_LABEL };

// The options of one comparison.
struct comparing {
    struct thresholds thresholds;
    int numbers;
};

extern const struct schema thresholds_schema, comparing_schema;
