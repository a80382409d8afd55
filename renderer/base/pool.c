#include "renderer/base/pool.h"

#include "renderer/base/common.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

// Passes follow each other closely, and waking a core takes longer than the gap between two.
#define SECONDS_AWAKE 100e-6

struct job {
    TAILQ_ENTRY(job) link;
    pool_task *task;
    void *argument;
    int count, started;
    atomic_int finished;
    const struct deadline *deadline;
    pthread_cond_t all_finished;
};

TAILQ_HEAD(job_list, job);

struct thread {
    SLIST_ENTRY(thread) link;
    struct pool *pool;
    pthread_t id;
    pthread_cond_t woken;
    atomic_int is_wanted;
};

struct pool {
    pthread_mutex_t lock;
    struct job_list queue; // these go first, since a loop has its own thread to work on it
    struct job_list loops;
    SLIST_HEAD(, thread) idle; // a stack: the thread that ran last has the warmest caches
    void (*on_exit)(void);
    bool stopping;
    int thread_count;
    struct thread threads[];
};

static void wake(struct pool *pool, int count) {
    for (; count > 0 && !SLIST_EMPTY(&pool->idle); count--) {
        struct thread *thread = SLIST_FIRST(&pool->idle);
        SLIST_REMOVE_HEAD(&pool->idle, link);
        thread->is_wanted = true;
        pthread_cond_signal(&thread->woken);
    }
}

// Called with the lock held, which it lets go meanwhile.
static void wait_for(struct pool *pool, pthread_cond_t *signal, const atomic_int *value, int wanted,
                     bool is_soon) {
    if (is_soon && *value != wanted) {
        pthread_mutex_unlock(&pool->lock);
        for (double end = seconds_now() + SECONDS_AWAKE; *value != wanted && seconds_now() < end;)
            sched_yield();
        pthread_mutex_lock(&pool->lock);
    }
    while (*value != wanted)
        pthread_cond_wait(signal, &pool->lock);
}

// Called with the lock held, which it lets go while the piece runs.
static void run_piece(struct pool *pool, struct job *job) {
    TAILQ_REMOVE(&pool->loops, job, link);
    if (deadline_has_passed(job->deadline)) {
        job->count = job->started;
    } else {
        int index = job->started++;
        if (job->started < job->count)
            TAILQ_INSERT_TAIL(&pool->loops, job, link);
        pthread_mutex_unlock(&pool->lock);
        job->task(job->argument, index);
        pthread_mutex_lock(&pool->lock);
        job->finished++;
    }
    if (job->finished == job->count)
        pthread_cond_signal(&job->all_finished);
}

static void run_queued(struct pool *pool, struct job *job) {
    TAILQ_REMOVE(&pool->queue, job, link);
    pthread_mutex_unlock(&pool->lock);
    job->task(job->argument, 0);
    pthread_mutex_lock(&pool->lock);
}

static void *thread_main(void *argument) {
    struct thread *thread = argument;
    struct pool *pool = thread->pool;
    pthread_mutex_lock(&pool->lock);
    for (bool has_run_piece = false;;) {
        struct job *queued = TAILQ_FIRST(&pool->queue);
        if (!queued && !TAILQ_EMPTY(&pool->loops)) {
            run_piece(pool, TAILQ_FIRST(&pool->loops));
            has_run_piece = true;
        } else if (queued) {
            run_queued(pool, queued); // NOLINT(*.Malloc): the analyser cannot follow TAILQ_REMOVE
            free(queued);
        } else if (pool->stopping) {
            break;
        } else {
            thread->is_wanted = false;
            SLIST_INSERT_HEAD(&pool->idle, thread, link);
            wait_for(pool, &thread->woken, &thread->is_wanted, true, has_run_piece);
            has_run_piece = false;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    if (pool->on_exit)
        pool->on_exit();
    return NULL;
}

struct pool *pool_create(int threads, void (*on_exit)(void)) {
    struct pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof *pool->threads);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    TAILQ_INIT(&pool->loops);
    TAILQ_INIT(&pool->queue);
    pool->on_exit = on_exit;
    for (; pool->thread_count < threads; pool->thread_count++) {
        struct thread *thread = &pool->threads[pool->thread_count];
        *thread = (struct thread){.pool = pool, .woken = PTHREAD_COND_INITIALIZER};
        if (pthread_create(&thread->id, NULL, thread_main, thread) != 0) {
            pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void pool_destroy(struct pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    wake(pool, pool->thread_count);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i].id, NULL);
    free(pool);
}

bool pool_for(struct pool *pool, int count, pool_task *task, void *argument,
              const struct deadline *deadline) {
    if (count <= 0)
        return true;
    struct job job = {.task = task,
                      .argument = argument,
                      .count = count,
                      .deadline = deadline,
                      .all_finished = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&pool->lock);
    TAILQ_INSERT_TAIL(&pool->loops, &job, link);
    wake(pool, count - 1);
    while (job.started < job.count)
        run_piece(pool, &job);
    wait_for(pool, &job.all_finished, &job.finished, job.count, true);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&job.all_finished);
    return job.count == count;
}

bool pool_submit(struct pool *pool, pool_task *task, void *argument) {
    struct job *job = malloc(sizeof *job);
    if (!job)
        return false;
    *job = (struct job){.task = task, .argument = argument};
    pthread_mutex_lock(&pool->lock);
    TAILQ_INSERT_TAIL(&pool->queue, job, link);
    wake(pool, 1);
    pthread_mutex_unlock(&pool->lock);
    return true;
}
