// Immutable, counted resources, found by their content and kept within a byte budget.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

struct key {
    uint64_t low, high;
};

// Keys depend on a secret of this process, so that no client can forge another's.
struct key key_of(const void *data, size_t size);
struct key key_extend(struct key key, const void *data, size_t size);
struct key key_of_text(const char *text);

struct cache;

// The first member of whatever is cached. Its maker sets `bytes` and `destroy`.
struct resource {
    size_t bytes;
    void (*destroy)(struct resource *resource);
    struct cache *cache;
    struct key key;
    size_t users;
    size_t grown_bytes; // apart from `bytes`, which any thread may read without the lock
    TAILQ_ENTRY(resource) idle_link;
};

struct cache_stats {
    size_t budget_bytes, bytes, entries, hits, misses, evictions;
};

struct cache *cache_create(size_t budget_bytes);
// Every resource must have been released.
void cache_destroy(struct cache *cache);
struct cache_stats cache_stats(struct cache *cache);

// Both return a resource to release later, or NULL.
void *cache_find(struct cache *cache, struct key key);
// Takes `resource`, which may be NULL. If another thread was first, returns that thread's instead.
void *cache_insert(struct cache *cache, struct key key, void *resource);

// Counts memory that a resource in use has taken since it was inserted.
void resource_grow(struct resource *resource, size_t bytes);
// Resources in use are never evicted. One that was never inserted is destroyed here.
void resource_release(void *resource);
