#include "renderer/base/cache.h"

#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#endif

struct cache {
    pthread_mutex_t lock;
    void *tree;
    TAILQ_HEAD(, resource) idle; // least recently used first
    struct cache_stats stats;
};

static unsigned char secret[192];

__attribute__((constructor)) static void choose_secret(void) {
    if (getentropy(secret, sizeof secret) != 0)
        abort();
}

struct key key_of(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits_withSecret(data, size, secret, sizeof secret);
    return (struct key){hash.low64, hash.high64};
}

struct key key_extend(struct key key, const void *data, size_t size) {
    struct key pair[] = {key, key_of(data, size)};
    return key_of(pair, sizeof pair);
}

struct key key_of_text(const char *text) {
    return key_of(text, strlen(text));
}

static int compare_keys(const void *a, const void *b) {
    return memcmp(&((const struct resource *)a)->key, &((const struct resource *)b)->key,
                  sizeof(struct key));
}

struct cache *cache_create(size_t budget_bytes) {
    struct cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->idle);
    cache->stats.budget_bytes = budget_bytes;
    return cache;
}

// Destroying a resource may release others, so that happens outside the lock.
static void evict_and_unlock(struct cache *cache) {
    while (cache->stats.bytes > cache->stats.budget_bytes && !TAILQ_EMPTY(&cache->idle)) {
        struct resource *oldest = TAILQ_FIRST(&cache->idle);
        TAILQ_REMOVE(&cache->idle, oldest, idle_link);
        tdelete(oldest, &cache->tree, compare_keys);
        cache->stats.bytes -= oldest->bytes + oldest->grown_bytes;
        cache->stats.entries--;
        cache->stats.evictions++;
        pthread_mutex_unlock(&cache->lock);
        oldest->destroy(oldest);
        pthread_mutex_lock(&cache->lock);
    }
    pthread_mutex_unlock(&cache->lock);
}

void cache_destroy(struct cache *cache) {
    if (!cache)
        return;
    pthread_mutex_lock(&cache->lock);
    cache->stats.budget_bytes = 0;
    evict_and_unlock(cache);
    free(cache);
}

struct cache_stats cache_stats(struct cache *cache) {
    pthread_mutex_lock(&cache->lock);
    struct cache_stats stats = cache->stats;
    pthread_mutex_unlock(&cache->lock);
    return stats;
}

static struct resource *retain(struct cache *cache, struct resource *resource) {
    if (resource->users++ == 0)
        TAILQ_REMOVE(&cache->idle, resource, idle_link);
    return resource;
}

void *cache_find(struct cache *cache, struct key key) {
    pthread_mutex_lock(&cache->lock);
    struct resource **found = tfind(&(struct resource){.key = key}, &cache->tree, compare_keys);
    struct resource *resource = found ? retain(cache, *found) : NULL;
    *(found ? &cache->stats.hits : &cache->stats.misses) += 1;
    pthread_mutex_unlock(&cache->lock);
    return resource;
}

void *cache_insert(struct cache *cache, struct key key, void *resource) {
    struct resource *fresh = resource, *kept = NULL;
    if (!fresh)
        return NULL;
    fresh->key = key;
    pthread_mutex_lock(&cache->lock);
    struct resource **slot = tsearch(fresh, &cache->tree, compare_keys);
    if (slot && *slot == fresh) {
        kept = fresh;
        fresh->cache = cache;
        fresh->users = 1;
        cache->stats.bytes += fresh->bytes;
        cache->stats.entries++;
    } else if (slot) {
        kept = retain(cache, *slot);
    }
    evict_and_unlock(cache);
    if (kept != fresh)
        fresh->destroy(fresh);
    return kept;
}

void resource_grow(struct resource *resource, size_t bytes) {
    struct cache *cache = resource->cache;
    if (!cache)
        return;
    pthread_mutex_lock(&cache->lock);
    resource->grown_bytes += bytes;
    cache->stats.bytes += bytes;
    pthread_mutex_unlock(&cache->lock);
}

void resource_release(void *resource) {
    struct resource *held = resource;
    if (!held)
        return;
    struct cache *cache = held->cache;
    if (!cache) {
        held->destroy(held);
        return;
    }
    pthread_mutex_lock(&cache->lock);
    if (--held->users == 0)
        TAILQ_INSERT_TAIL(&cache->idle, held, idle_link);
    evict_and_unlock(cache);
}
