// Small things that every layer uses.
#pragma once

#include <stddef.h>
#include <sys/param.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double seconds_now(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

// Defines `name` as the NUL-terminated text of a file of this tree.
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");       \
    extern const char name[] __attribute__((visibility("hidden"))) // NOLINT(*-macro-parentheses)
