#include "api/base/survey.h"

#include "renderer/base/common.h"

enum { BLOCK_BYTES = 8192, BLOCKS_A_PIECE = 64 };

static bool is_surveyed(const struct work *work, const uint8_t *from) {
    return (uintptr_t)from - (uintptr_t)work->surveyed.data < work->surveyed.size;
}

static void survey_piece(void *argument, int piece) {
    const struct work *work = argument;
    size_t first = (size_t)piece * BLOCKS_A_PIECE,
           end = MIN(first + BLOCKS_A_PIECE, work->surveyed.size / BLOCK_BYTES);
    for (size_t block = first; block < end; block++) {
        const uint8_t *data = work->surveyed.data + block * BLOCK_BYTES;
        work->is_plain[block] = !memchr(data, '"', BLOCK_BYTES) &&
                                !memchr(data, '\\', BLOCK_BYTES) &&
                                !memchr(data, '\r', BLOCK_BYTES);
    }
}

void survey_text(struct work *work, struct bytes text) {
    size_t blocks = text.size / BLOCK_BYTES;
    // The config is read before there is a pool.
    if (blocks <= BLOCKS_A_PIECE || !work->renderer->pool || is_surveyed(work, text.data))
        return;
    work->is_plain = ARENA_NEW(&work->arena, bool, blocks);
    work->surveyed = (struct bytes){text.data, work->is_plain ? blocks * BLOCK_BYTES : 0};
    pool_for(work->renderer->pool, (int)howmany(blocks, BLOCKS_A_PIECE), survey_piece, work,
             &work->deadline);
}

const uint8_t *survey_find(const struct work *work, const uint8_t *from, const uint8_t *end,
                           char wanted) {
    while (from < end && is_surveyed(work, from)) {
        size_t block = (size_t)(from - work->surveyed.data) / BLOCK_BYTES;
        const uint8_t *next = MIN(work->surveyed.data + (block + 1) * BLOCK_BYTES, end);
        const uint8_t *found =
            work->is_plain[block] ? NULL : memchr(from, wanted, (size_t)(next - from));
        if (found)
            return found;
        from = next;
    }
    return from < end ? memchr(from, wanted, (size_t)(end - from)) : NULL;
}
