// Bytes and users' text.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

#define BYTES_OF(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static inline bool bytes_begin_with(struct bytes bytes, struct bytes prefix) {
    return bytes.size >= prefix.size && memcmp(bytes.data, prefix.data, prefix.size) == 0;
}

static inline bool bytes_equal(struct bytes a, struct bytes b) {
    return a.size == b.size && bytes_begin_with(a, b);
}

static inline struct bytes bytes_after(struct bytes bytes, size_t skipped) {
    return (struct bytes){bytes.data + skipped, bytes.size - skipped};
}

static inline bool text_equals(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

// Replaces what is not UTF-8 with question marks.
void text_make_valid(char *text);
// Also replaces control characters, for a log or a terminal.
void text_make_printable(char *text);

// Finds the candidate that a mistyped word most resembles.
struct suggestion {
    const char *typed, *best;
    int distance;
    char text[160];
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);
// "; did you mean ...?", or "" when nothing is close.
const char *suggestion_text(struct suggestion *suggestion);
