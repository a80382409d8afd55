#include "renderer/base/cache.h"
#include "tests/support/support.h"

#include <stdlib.h>

PLAIN_SUITE(cache);

static int alive;

static void destroy(struct resource *resource) {
    alive--;
    free(resource);
}

static struct resource *insert(struct cache *cache, const char *name) {
    struct resource *resource = malloc(sizeof *resource);
    *resource = (struct resource){.bytes = 10, .destroy = destroy};
    alive++;
    return cache_insert(cache, key_of_text(name), resource);
}

static bool holds(struct cache *cache, const char *name) {
    struct resource *found = cache_find(cache, key_of_text(name));
    resource_release(found);
    return found;
}

Test(cache, evicts_the_least_recently_used_and_nothing_in_use) {
    struct cache *cache = cache_create(30);
    struct resource *in_use = insert(cache, "in use");
    resource_release(insert(cache, "old"));
    resource_release(insert(cache, "older but looked at"));
    cr_expect(holds(cache, "old") && holds(cache, "older but looked at"));
    resource_release(insert(cache, "new"));
    cr_expect(!holds(cache, "old") && holds(cache, "older but looked at") &&
              holds(cache, "in use"));
    cr_expect_eq(alive, 3);
    resource_release(in_use);
    cache_destroy(cache);
    cr_expect_eq(alive, 0);
}

Test(cache, growth_counts_against_the_budget_and_leaves_the_makers_size_alone) {
    struct cache *cache = cache_create(30);
    struct resource *grown = insert(cache, "grown");
    resource_grow(grown, 25);
    cr_expect_eq(grown->bytes, 10);
    cr_expect_eq(cache_stats(cache).bytes, 35);
    resource_release(grown);
    cr_expect_eq(alive, 0);
    cr_expect_eq(cache_stats(cache).bytes, 0);
    cache_destroy(cache);
}

Test(cache, the_first_of_two_equal_resources_wins) {
    struct cache *cache = cache_create(0);
    struct resource *first = insert(cache, "same"), *second = insert(cache, "same");
    cr_expect(first == second && alive == 1);
    resource_release(first);
    cr_expect_eq(alive, 1);
    resource_release(second);
    cr_expect_eq(alive, 0);
    cache_destroy(cache);
}
