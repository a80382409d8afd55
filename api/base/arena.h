// Memory and other holdings that all end together.
#pragma once

#include "api/base/error.h"
#include "api/base/text.h"

// Starts as all zeros, but for `error`, where it reports that memory ran out.
struct arena {
    struct error *error;
    struct holding *holdings;
    char *free_space;
    size_t free_bytes, bytes;
};

// Zeroed, and not NULL even for no elements, unless memory ran out.
void *arena_array(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))
// The array, moved if need be, with room for one element after its first `count`.
void *arena_grow(struct arena *arena, void *array, size_t count, size_t *capacity, size_t size);
// A NUL-terminated copy.
char *arena_text(struct arena *arena, const void *text, size_t length);
PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);
char *arena_base64(struct arena *arena, struct bytes bytes);

// Returns `thing` and releases it with the arena. A NULL thing counts as memory running out.
void *arena_hold(struct arena *arena, void *thing, void (*release)(void *thing));
cJSON *arena_hold_json(struct arena *arena, cJSON *json);
// Moves all that `from` holds into the arena.
void arena_adopt(struct arena *arena, struct arena *from);
void arena_free(struct arena *arena);
