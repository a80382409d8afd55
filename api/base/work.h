// What every step of one request needs.
#pragma once

#include "api/base/arena.h"
#include "api/base/blob.h"
#include "renderer/renderer.h"

enum { MEBIBYTE = 1 << 20, MOST_TEXTURE_SIDE = 16384 };

struct limits {
    int body_mb, image_side, megapixels, triangles, objects, lights, json_values, json_depth,
        texture_mb;
};

struct work {
    struct error error;
    struct arena arena;
    struct renderer *renderer;
    const struct limits *limits;
    struct deadline deadline;
    struct bytes surveyed; // see survey.h
    bool *is_plain;
    atomic_size_t texture_bytes, vertices; // loaded for this request so far
};

// With no deadline.
void work_begin(struct work *work, struct renderer *renderer, const struct limits *limits);
void work_end(struct work *work);

// Runs task(argument, 0 .. count - 1, error) on `pool`. Of several failures, the first counts.
typedef bool work_task(void *argument, size_t index, struct error *error);
bool work_parallel(struct work *work, struct pool *pool, size_t count, work_task *task,
                   void *argument);

// The same on the renderer's pool, for tasks that allocate. Each gets a work of its own, with no
// deadline, whose arena then joins this one's.
typedef bool work_share(void *argument, size_t index, struct work *own);
bool work_in_shares(struct work *work, size_t count, work_share *task, void *argument);

// False, with the error set, once the request is out of time.
bool check_deadline(struct work *work);

// False, with the error set, when a scene has more of them than the limits allow. One object may
// take long to place, so check_objects also checks the deadline.
bool check_triangles(struct work *work, size_t count);
bool check_objects(struct work *work, size_t count);
// These add to what the request has loaded so far, and are safe on any thread.
bool count_vertices(struct work *work, size_t count, struct error *error);
bool count_texels(struct work *work, size_t width, size_t height, size_t bytes_each,
                  const cJSON *where, struct error *error);
// False, with the error set, unless the status is RENDER_OK.
bool check_render_status(struct error *error, enum render_status status);
// blob_open, with its failures as errors at `where`.
bool open_blob(struct blob blob, struct opened_blob *opened, const cJSON *where,
               struct error *error);
