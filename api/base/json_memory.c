#include "api/base/json_memory.h"

#include "renderer/base/common.h"

#include <stdint.h>
#include <stdlib.h>

// Our addresses are odd multiples of this, which none of malloc's are.
enum {
    ALIGNMENT = 16,
    MARK = ALIGNMENT / 2,
    LEAST_BLOCK_BYTES = 4 << 10,
    MOST_BLOCK_BYTES = 64 << 10
};
_Static_assert(_Alignof(max_align_t) == ALIGNMENT, "malloc must align to 16 bytes");

static _Thread_local struct {
    struct arena *arena;
    char *last, *next;
    size_t room, block_bytes;
} supply;

void json_allocate_from(struct arena *arena) {
    supply = (__typeof__(supply)){arena, .block_bytes = LEAST_BLOCK_BYTES};
}

static void *allocate(size_t size) {
    if (!supply.arena)
        return malloc(size);
    size = roundup(size, ALIGNMENT);
    if (size > supply.room) {
        size_t bytes = MAX(size, supply.block_bytes);
        char *block = arena_hold(supply.arena, malloc(bytes + MARK), free);
        if (!block)
            return NULL;
        supply.next = block + MARK;
        supply.room = bytes;
        supply.block_bytes = MIN(2 * supply.block_bytes, MOST_BLOCK_BYTES);
    }
    supply.last = supply.next;
    supply.next += size;
    supply.room -= size;
    return supply.last;
}

static void release(void *memory) {
    if (!((uintptr_t)memory & MARK)) {
        free(memory);
    } else if (memory == supply.last) { // cJSON takes a buffer for each number, and gives it back
        supply.room += (size_t)(supply.next - supply.last);
        supply.next = supply.last;
    }
}

__attribute__((constructor)) static void install_hooks(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}
