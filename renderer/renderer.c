#include "renderer/renderer.h"

#include "renderer/gl/context.h"
#include "renderer/rays/tracer.h"
#include "renderer/vector/vector.h"

#include <stdio.h>

enum { SHADOW_CACHE_BYTES = 64 << 20 };

static const struct vector_code *choose_vector_code(enum kernels kernels) {
#ifdef __x86_64__
    // Every CPU with VBMI2 has the parts that we use, and runs them without slowing its clock.
    if (kernels < KERNELS_AVX2 && __builtin_cpu_supports("avx512vbmi2"))
        return &vector_code_avx512;
    if (kernels < KERNELS_PORTABLE && __builtin_cpu_supports("avx2"))
        return &vector_code_avx2;
#endif
    (void)kernels;
    return &vector_code_portable;
}

bool renderer_open(struct renderer *renderer, struct renderer_setup setup, char *problem,
                   size_t problem_size) {
    int cores = usable_cores();
    *renderer =
        (struct renderer){.device = device_open(setup.device, cores, problem, problem_size)};
    if (!renderer->device)
        return false;
    renderer->vector = choose_vector_code(setup.kernels);
    renderer->uses_shaders = setup.kernels == KERNELS_SHADERS ||
                             (setup.kernels == KERNELS_AUTO && !renderer->device->is_cpu);
    renderer->cache = cache_create(setup.cache_bytes);
    renderer->shadow_cache = cache_create(SHADOW_CACHE_BYTES);
    renderer->pool = pool_create(cores - 1, NULL); // whoever asks for work joins in
    if (renderer->cache && renderer->shadow_cache && renderer->pool)
        return true;
    snprintf(problem, problem_size, "cannot start the render threads");
    renderer_close(renderer);
    return false;
}

void renderer_leave_thread(void) {
    context_release_thread();
}

void renderer_close(struct renderer *renderer) {
    pool_destroy(renderer->pool);
    cache_destroy(renderer->cache);
    cache_destroy(renderer->shadow_cache);
    tracer_close_device(renderer);
    device_close(renderer->device);
    *renderer = (struct renderer){0};
}

const char *renderer_kernels_name(const struct renderer *renderer) {
    return renderer->uses_shaders ? "shaders" : renderer->vector->name;
}
