// Threads that take pieces from their jobs in turn, so that a long job never starves a short one.
#pragma once

#include "renderer/base/deadline.h"

struct pool;

typedef void pool_task(void *argument, int index);

// `on_exit`, if not NULL, runs on each thread as it ends. NULL when the threads cannot be started.
struct pool *pool_create(int threads, void (*on_exit)(void));
// Finishes everything that was submitted first.
void pool_destroy(struct pool *pool);

// Runs task(argument, 0 .. count - 1) here and on idle threads, and waits for them. Once
// `deadline` has passed, no more pieces start and the result is false.
bool pool_for(struct pool *pool, int count, pool_task *task, void *argument,
              const struct deadline *deadline);

// Queues task(argument, 0). False when memory has run out.
bool pool_submit(struct pool *pool, pool_task *task, void *argument);
