#include "renderer/base/common.h"
#include "renderer/base/pool.h"
#include "tests/support/support.h"

#include <stdatomic.h>

PLAIN_SUITE(pool);

enum { LOOPS = 8, PIECES = 500 };

static struct pool *pool;
static atomic_int runs[LOOPS][PIECES];

static void count_run(void *loop, int piece) {
    ((atomic_int *)loop)[piece]++;
}

static void run_inner_loop(void *argument, int loop) {
    (void)argument;
    pool_for(pool, PIECES, count_run, runs[loop], &(struct deadline){INFINITY});
}

Test(pool, nested_loops_run_every_piece_once) {
    pool = pool_create(3, NULL);
    cr_expect(pool_for(pool, LOOPS, run_inner_loop, NULL, &(struct deadline){INFINITY}));
    int wrong = 0;
    for (int i = 0; i < LOOPS * PIECES; i++)
        wrong += runs[i / PIECES][i % PIECES] != 1;
    cr_expect_eq(wrong, 0);
    pool_destroy(pool);
}

Test(pool, nothing_starts_after_the_deadline) {
    pool = pool_create(2, NULL);
    cr_expect_not(
        pool_for(pool, PIECES, count_run, runs[0], &(struct deadline){seconds_now() - 1}));
    cr_expect_eq(runs[0][0], 0);
    pool_destroy(pool);
}
