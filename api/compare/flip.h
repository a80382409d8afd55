// The LDR FLIP error: how different two pictures look to someone who flips between them.
// Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020.
#pragma once

#include "api/base/work.h"

// Writes each pixel's error, from 0 to 1, to `errors`, which starts as zeros. The pictures are of
// one size, with their colours already multiplied by alpha.
bool flip_errors(struct work *work, const struct texture *expected, const struct texture *actual,
                 float *errors);
