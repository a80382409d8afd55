// When a job must stop. Any thread may bring that forward, to drop a job that nobody awaits.
#pragma once

#include "renderer/base/common.h"

#include <stdbool.h>

struct deadline {
    _Atomic double at; // see seconds_now
};

// It is asked for every object, so it reads a quicker clock, which lags by milliseconds.
static inline bool deadline_has_passed(const struct deadline *deadline) {
    return seconds_on(CLOCK_MONOTONIC_COARSE) > deadline->at;
}
