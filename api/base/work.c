#include "api/base/work.h"

#include "renderer/base/common.h"

void work_begin(struct work *work, struct renderer *renderer, const struct limits *limits) {
    *work = (struct work){.renderer = renderer, .limits = limits, .deadline = {INFINITY}};
    work->arena.error = &work->error;
}

void work_end(struct work *work) {
    arena_free(&work->arena);
    cJSON_Delete(work->error.ids);
    work->error.ids = NULL;
}

struct parallel {
    work_task *task;
    void *argument;
    pthread_mutex_t lock;
    atomic_int first_failure;
    struct error *error;
};

static void run_task(void *argument, int index) {
    struct parallel *parallel = argument;
    struct error error = {0};
    if (index > parallel->first_failure ||
        parallel->task(parallel->argument, (size_t)index, &error))
        return;
    pthread_mutex_lock(&parallel->lock);
    if (index < parallel->first_failure) {
        parallel->first_failure = index;
        *parallel->error = error;
    }
    pthread_mutex_unlock(&parallel->lock);
}

bool work_parallel(struct work *work, struct pool *pool, size_t count, work_task *task,
                   void *argument) {
    if (failed(&work->error))
        return false;
    struct parallel parallel = {task, argument, PTHREAD_MUTEX_INITIALIZER, (int)count,
                                &work->error};
    bool in_time = pool_for(pool, (int)count, run_task, &parallel, &work->deadline);
    return !failed(&work->error) &&
           check_render_status(&work->error, in_time ? RENDER_OK : RENDER_TIMED_OUT);
}

struct shares {
    struct work *work;
    work_share *task;
    void *argument;
    pthread_mutex_t lock;
};

static bool run_share(void *argument, size_t index, struct error *error) {
    struct shares *shares = argument;
    struct work own;
    work_begin(&own, shares->work->renderer, shares->work->limits);
    bool succeeded = shares->task(shares->argument, index, &own);
    *error = own.error;
    pthread_mutex_lock(&shares->lock);
    arena_adopt(&shares->work->arena, &own.arena);
    pthread_mutex_unlock(&shares->lock);
    return succeeded;
}

bool work_in_shares(struct work *work, size_t count, work_share *task, void *argument) {
    if (count > 1 && work->renderer->pool) // the config is read before there is one
        return work_parallel(work, work->renderer->pool, count, run_share,
                             &(struct shares){work, task, argument, PTHREAD_MUTEX_INITIALIZER});
    for (size_t i = 0; i < count; i++)
        if (!task(argument, i, work))
            return false;
    return true;
}

bool check_triangles(struct work *work, size_t count) {
    return count <= (size_t)work->limits->triangles ||
           fail(&work->error, TOO_LARGE,
                "the scene has more than %d triangles; raise --max-triangles",
                work->limits->triangles);
}

bool check_deadline(struct work *work) {
    return !deadline_has_passed(&work->deadline) ||
           check_render_status(&work->error, RENDER_TIMED_OUT);
}

bool check_objects(struct work *work, size_t count) {
    if (!check_deadline(work))
        return false;
    return count <= (size_t)work->limits->objects ||
           fail(&work->error, TOO_LARGE, "the scene has more than %d objects; raise --max-objects",
                work->limits->objects);
}

bool count_vertices(struct work *work, size_t count, struct error *error) {
    return atomic_fetch_add(&work->vertices, count) + count <=
               3 * (size_t)work->limits->triangles ||
           fail(error, TOO_LARGE,
                "the meshes have more than three times %d vertices; raise --max-triangles",
                work->limits->triangles);
}

bool count_texels(struct work *work, size_t width, size_t height, size_t bytes_each,
                  const cJSON *where, struct error *error) {
    if (width > MOST_TEXTURE_SIDE || height > MOST_TEXTURE_SIDE)
        return fail_at(error, TOO_LARGE, where, "the picture is %zux%zu, and the most is %d a side",
                       width, height, MOST_TEXTURE_SIDE);
    size_t bytes = bytes_each * width * height;
    return atomic_fetch_add(&work->texture_bytes, bytes) + bytes <=
               (size_t)work->limits->texture_mb * MEBIBYTE ||
           fail_at(error, TOO_LARGE, where,
                   "the textures decode to more than %d MiB; raise --max-texture-mb",
                   work->limits->texture_mb);
}

bool check_render_status(struct error *error, enum render_status status) {
    switch (status) {
    case RENDER_OK:
        return true;
    case RENDER_OUT_OF_MEMORY:
        return fail_memory(error);
    case RENDER_TIMED_OUT:
        return fail(error, TIMED_OUT,
                    "the request ran out of time; ask for less, or raise --timeout");
    default:
        return fail(error, DEVICE_FAILED,
                    "OpenGL reported an error; the server's log may say more");
    }
}

bool open_blob(struct blob blob, struct opened_blob *opened, const cJSON *where,
               struct error *error) {
    enum blob_status status = blob_open(blob, opened);
    if (status == BLOB_NOT_BASE64)
        return fail_at(error, BAD_MODEL, where,
                       "its data: URI is not plain base64; it may hold no spaces or line breaks");
    return status == BLOB_OK || fail_memory(error);
}
