// Turns a checked scene into pictures.
#pragma once

#include "renderer/base/cores.h"
#include "renderer/base/pool.h"
#include "renderer/gl/device.h"
#include "renderer/scene/look.h"
#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

// Where the screen passes run.
enum kernels { KERNELS_AUTO, KERNELS_SHADERS, KERNELS_VECTOR, KERNELS_AVX2, KERNELS_PORTABLE };

struct renderer_setup {
    int device; // see DEVICE_AUTO
    enum kernels kernels;
    size_t cache_bytes;
};

// One for the process. Any thread may render, and gets an EGL context of its own when it does.
struct renderer {
    struct device *device;
    struct pool *pool;
    struct cache *cache;
    struct cache *shadow_cache; // apart, so that moving scenes never crowd out meshes
    const struct vector_code *vector;
    bool uses_shaders;
    void *ray_device; // made when first needed
};

// On failure, says why in `problem`. Call it before the process has other threads.
bool renderer_open(struct renderer *renderer, struct renderer_setup setup, char *problem,
                   size_t problem_size);
// Each thread that rendered calls this before the renderer is closed.
void renderer_leave_thread(void);
void renderer_close(struct renderer *renderer);
const char *renderer_kernels_name(const struct renderer *renderer);

// One plane of 32-bit values for each channel, the top row first:
//   colour  bytes R, G, B and alpha if any    ao      float, 1 is open; no plane means all 1
//   depth   float metres, 0 or infinity       label   int32, -1 for the background
//   normal  three planes of float, all 0 for the background
// The others are three planes of float too.
struct picture {
    int width, height, stride;
    void *planes[BUFFER_COUNT][3];
    bool has_alpha;
};

enum render_status { RENDER_OK, RENDER_OUT_OF_MEMORY, RENDER_DEVICE_FAILED, RENDER_TIMED_OUT };

// Fills the buffers that the view asks for. Free the picture whatever the status.
enum render_status render_view(struct renderer *renderer, const struct scene *scene,
                               const struct look *look, const struct view *view,
                               const struct deadline *deadline, struct picture *picture);
void picture_free(struct picture *picture);

// Which of 16 sample sets a pixel takes. In Bayer's order, those of neighbours complete each other.
static inline int sample_set_of(int x, int y) {
    static const int sets[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    return sets[y % 4][x % 4];
}
