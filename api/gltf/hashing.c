// Any number of accessors and images may lie over the same bytes, so blobs that overlap are joined
// into a run, which is hashed once.

#include "api/gltf/reader.h"

#include "renderer/base/common.h"

#include <stdlib.h>

struct run {
    struct blob blob;
    const struct wanted_key *first, *end;
};

static int compare_places(const void *a, const void *b) {
    const struct blob *x = &((const struct wanted_key *)a)->blob,
                      *y = &((const struct wanted_key *)b)->blob;
    if (x->stored != y->stored)
        return (uintptr_t)x->stored < (uintptr_t)y->stored ? -1 : 1;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

static bool hash_run(void *runs, size_t index, struct error *error) {
    (void)error;
    const struct run *run = (const struct run *)runs + index;
    struct key whole = blob_key(run->blob);
    for (const struct wanted_key *wanted = run->first; wanted < run->end; wanted++) {
        const size_t place[] = {wanted->blob.offset - run->blob.offset, wanted->blob.size};
        *wanted->key =
            wanted->blob.size == run->blob.size ? whole : key_extend(whole, place, sizeof place);
    }
    return true;
}

bool hash_blobs(struct work *work, struct wanted_key *list, size_t count) {
    struct run *runs = ARENA_NEW(&work->arena, struct run, count), *run = NULL;
    if (!runs)
        return false;
    qsort(list, count, sizeof *list, compare_places);
    size_t run_count = 0;
    for (const struct wanted_key *wanted = list; wanted < list + count; wanted++) {
        struct blob blob = wanted->blob;
        if (!run || blob.stored != run->blob.stored ||
            blob.offset >= run->blob.offset + run->blob.size) {
            run = &runs[run_count++];
            *run = (struct run){blob, .first = wanted};
        }
        run->blob.size = MAX(run->blob.size, blob.offset + blob.size - run->blob.offset);
        run->end = wanted + 1;
    }
    return work_parallel(work, work->renderer->pool, run_count, hash_run, runs);
}
