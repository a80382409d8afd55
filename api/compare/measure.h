// The measures of a comparison.
#pragma once

#include "api/compare/compare.h"

// From its images, kind and tolerance. Also sets its errors and its FLIP errors.
bool measure_difference(struct work *work, struct comparison *comparison);
