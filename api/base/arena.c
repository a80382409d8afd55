#include "api/base/arena.h"

#include "renderer/base/common.h"

#include <nettle/base64.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 8192, ALIGNMENT = 16 };

struct holding {
    struct holding *next;
    void *thing;
    void (*release)(void *thing);
};

void *arena_hold(struct arena *arena, void *thing, void (*release)(void *thing)) {
    struct holding *holding = thing ? malloc(sizeof *holding) : NULL;
    if (!holding) {
        if (thing)
            release(thing);
        (void)fail_memory(arena->error);
        return NULL;
    }
    *holding = (struct holding){arena->holdings, thing, release};
    arena->holdings = holding;
    arena->bytes += sizeof *holding;
    return thing;
}

static void delete_json(void *json) {
    cJSON_Delete(json);
}

cJSON *arena_hold_json(struct arena *arena, cJSON *json) {
    return arena_hold(arena, json, delete_json);
}

void *arena_array(struct arena *arena, size_t count, size_t size) {
    if (size > 0 && count > PTRDIFF_MAX / size)
        return arena_hold(arena, NULL, free);
    size_t bytes = roundup(MAX(count * size, 1), ALIGNMENT);
    if (bytes > BLOCK_BYTES / 4) {
        arena->bytes += bytes;
        return arena_hold(arena, calloc(1, bytes), free);
    }
    if (bytes > arena->free_bytes) {
        char *block = arena_array(arena, 1, BLOCK_BYTES);
        if (!block)
            return NULL;
        arena->free_space = block;
        arena->free_bytes = BLOCK_BYTES;
    }
    arena->free_space += bytes;
    arena->free_bytes -= bytes;
    return arena->free_space - bytes;
}

void *arena_grow(struct arena *arena, void *array, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return array;
    *capacity = 2 * count + 16;
    void *larger = arena_array(arena, *capacity, size);
    return larger && count > 0 ? memcpy(larger, array, count * size) : larger;
}

char *arena_text(struct arena *arena, const void *text, size_t length) {
    char *copy = arena_array(arena, length + 1, 1);
    return copy && length > 0 ? memcpy(copy, text, length) : copy;
}

char *arena_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    arena->bytes += (size_t)MAX(length, 0);
    return arena_hold(arena, length < 0 ? NULL : text, free);
}

char *arena_base64(struct arena *arena, struct bytes bytes) {
    char *text = ARENA_NEW(arena, char, BASE64_ENCODE_RAW_LENGTH(bytes.size) + 1);
    if (text)
        base64_encode_raw(text, bytes.size, bytes.data);
    return text;
}

void arena_adopt(struct arena *arena, struct arena *from) {
    struct holding **end = &from->holdings;
    while (*end)
        end = &(*end)->next;
    *end = arena->holdings;
    arena->holdings = from->holdings;
    arena->bytes += from->bytes;
    *from = (struct arena){.error = from->error};
}

void arena_free(struct arena *arena) {
    while (arena->holdings) {
        struct holding *holding = arena->holdings;
        arena->holdings = holding->next;
        holding->release(holding->thing);
        free(holding);
    }
    *arena = (struct arena){.error = arena->error};
}
