// One view on its way through the passes.
#pragma once

#include "renderer/base/common.h"
#include "renderer/gl/context.h"
#include "renderer/renderer.h"

enum { MOST_TILES = 6 };

struct shadow {
    const struct light *light;
    struct sheet *map; // NULL when nothing can cast
    struct view tiles[MOST_TILES];
    double least_caster_widths[MOST_TILES];
    int tile_count;
};

struct frame {
    struct renderer *renderer;
    struct context *context;
    const struct scene *scene;
    struct traits traits;
    const struct look *look;
    int magnification; // over the picture that it is for
    struct view view;
    struct affine from_world;
    struct Uniforms uniforms;

    bool uses_shaders;         // then planes are the context's textures until they are taken
    void *planes[PLANE_COUNT]; // in host memory
    int stride;
    bool bends_normals;
    bool has_joins;          // for the G-buffer as it is now
    float unfinished_pixels; // given to GL since it was last waited for
    struct sheet *sheets[SHEET_COUNT];
    struct shadow shadows[MOST_SHADOWS];

    const struct deadline *deadline;
    enum render_status status; // once it is not RENDER_OK, every pass does nothing
};

// Rows that are a power of two apart would all compete for the same few lines of the CPU's cache.
static inline int padded_width(int width) {
    int padded = roundup(width, 16);
    return padded % 128 == 0 ? padded + 16 : padded;
}

// A frame of another view, for the same request.
struct frame frame_derive(const struct frame *parent, const struct view *view);
// For a frame that only runs screen passes, while it has no planes.
void frame_set_size(struct frame *frame, int width, int height);
void frame_free(struct frame *frame);

static inline bool frame_is_well(const struct frame *frame) {
    return frame->status == RENDER_OK;
}

// Records a failure in the frame, and returns whether all is well.
static inline bool frame_require(struct frame *frame, bool condition,
                                 enum render_status otherwise) {
    if (!condition && frame_is_well(frame))
        frame->status = otherwise;
    return condition && frame_is_well(frame);
}

// pool_for, which ends this thread's turn at GL. Returns whether all is well.
bool frame_parallel(struct frame *frame, int count, pool_task *task, void *argument);

// The plane's host memory, allocated on first use. NULL on failure.
void *frame_plane(struct frame *frame, enum plane plane);
// Makes what GL has drawn into these planes visible to the screen passes. PLANE_COUNT is skipped.
void frame_collect(struct frame *frame, const enum plane *planes, int count);
// Hands over a finished plane, to be freed by the caller.
void *frame_take(struct frame *frame, enum plane plane);
void frame_swap(struct frame *frame, enum plane a, enum plane b);
// Says that no later pass reads the plane, so that its memory serves the next one.
void frame_drop(struct frame *frame, enum plane plane);

// Lets the next passes run as vector code, with these planes. Returns whether shaders ran before,
// in which case the second function resumes them with the planes that were made.
bool frame_move_to_host(struct frame *frame, const enum plane *planes, int count);
void frame_move_to_device(struct frame *frame, const enum plane *planes, int count);
