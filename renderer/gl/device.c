#include "renderer/gl/device.h"

#include "renderer/base/common.h"

#include <epoxy/gl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct discarded {
    struct discarded *next;
    enum device_object kind;
    struct device_name made;
};

enum { MOST_YIELDS = 200 };

static _Thread_local bool has_turn;

void device_begin_turn(struct device *device) {
    if (!device->takes_turns || has_turn)
        return;
    device->waiting++;
    pthread_mutex_lock(&device->turn);
    device->waiting--;
    has_turn = true;
}

void device_begin_long_turn(struct device *device) {
    if (!device->takes_turns || (has_turn && device->waiting == 0))
        return;
    device_end_turn(device);
    // A mutex lets whoever has just left it back in first.
    for (int i = 0; i < MOST_YIELDS && device->waiting > 0; i++)
        sched_yield();
    pthread_mutex_lock(&device->turn);
    has_turn = true;
}

void device_end_turn(struct device *device) {
    if (has_turn)
        pthread_mutex_unlock(&device->turn);
    has_turn = false;
}

void device_finish(struct device *device) {
    device_begin_turn(device);
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    device_end_turn(device);
    glClientWaitSync(fence, 0, GL_TIMEOUT_IGNORED);
    device_begin_turn(device);
    glDeleteSync(fence);
}

static EGLContext create_context(const struct device *device) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 4,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 5,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                 device->reports_resets ? EGL_LOSE_CONTEXT_ON_RESET
                                                        : EGL_NO_RESET_NOTIFICATION,
                                 EGL_NONE};
    eglBindAPI(EGL_OPENGL_API);
    return eglCreateContext(device->display, EGL_NO_CONFIG_KHR, device->share_group, attributes);
}

EGLContext device_enter(struct device *device, unsigned *generation) {
    pthread_mutex_lock(&device->lock);
    if (!device->share_group)
        device->share_group = create_context(device);
    EGLContext context = device->share_group ? create_context(device) : EGL_NO_CONTEXT;
    *generation = device->generation;
    pthread_mutex_unlock(&device->lock);
    if (context && !eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        eglDestroyContext(device->display, context);
        return EGL_NO_CONTEXT;
    }
    return context;
}

void device_abandon(struct device *device, unsigned generation) {
    pthread_mutex_lock(&device->lock);
    if (device->generation == generation && device->share_group) {
        eglDestroyContext(device->display, device->share_group);
        device->share_group = EGL_NO_CONTEXT;
        device->generation++;
    }
    pthread_mutex_unlock(&device->lock);
}

static void release_current(struct device *device) {
    eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

void device_leave(struct device *device, EGLContext context) {
    release_current(device);
    eglDestroyContext(device->display, context);
    eglReleaseThread();
}

static bool is_software(EGLDeviceEXT candidate) {
    const char *extensions = eglQueryDeviceStringEXT(candidate, EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static void drop_display(struct device *device) {
    eglDestroyContext(device->display, device->share_group);
    device->share_group = EGL_NO_CONTEXT;
    eglTerminate(device->display);
}

static bool try_device(struct device *device, EGLDeviceEXT candidate) {
    device->display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, candidate, NULL);
    if (!device->display || !eglInitialize(device->display, NULL, NULL))
        return false;
    device->reports_resets =
        epoxy_has_egl_extension(device->display, "EGL_EXT_create_context_robustness");
    device->share_group = create_context(device);
    if (!device->share_group ||
        !eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, device->share_group)) {
        drop_display(device);
        return false;
    }
    snprintf(device->name, sizeof device->name, "%s", glGetString(GL_RENDERER));
    snprintf(device->gl_version, sizeof device->gl_version, "%s", glGetString(GL_VERSION));
    // Mesa also falls back to llvmpipe on display adapters that cannot render.
    device->is_cpu = is_software(candidate) || strstr(device->name, "llvmpipe");
    const char *mesa = strstr(device->gl_version, "Mesa ");
    device->takes_turns = device->is_cpu && mesa && strtol(mesa + strlen("Mesa "), NULL, 10) < 25;
    release_current(device);
    return true;
}

static bool choose(struct device *device, int choice, EGLDeviceEXT *candidates, int count) {
    if (choice >= 0)
        return choice < count && try_device(device, candidates[choice]);
    for (int i = 0; choice != DEVICE_CPU && i < count; i++) {
        if (is_software(candidates[i]) || !try_device(device, candidates[i]))
            continue;
        if (!device->is_cpu)
            return true;
        drop_display(device);
    }
    for (int i = 0; choice != DEVICE_GPU && i < count; i++)
        if (is_software(candidates[i]) && try_device(device, candidates[i]))
            return true;
    return false;
}

struct device *device_open(int choice, int cpu_threads, char *problem, size_t problem_size) {
    // llvmpipe counts the machine's cores, not the container's share of them.
    char threads[16];
    snprintf(threads, sizeof threads, "%d", cpu_threads > 1 ? cpu_threads : 0);
    setenv("LP_NUM_THREADS", threads, 0);

    EGLDeviceEXT candidates[64];
    EGLint count = 0;
    if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(COUNT_OF(candidates), candidates, &count);
    struct device *device = calloc(1, sizeof *device);
    if (device && choose(device, choice, candidates, count)) {
        pthread_mutex_init(&device->lock, NULL);
        pthread_mutex_init(&device->turn, NULL);
        return device;
    }
    free(device);
    if (choice == DEVICE_GPU)
        snprintf(problem, problem_size,
                 "a GPU was asked for, but EGL offers none with OpenGL 4.5; check its driver, or "
                 "use --device auto to render on the CPU with llvmpipe");
    else if (choice >= 0)
        snprintf(problem, problem_size, "device %d %s; EGL lists %d, numbered from 0", choice,
                 choice < count ? "does not offer OpenGL 4.5" : "does not exist", count);
    else
        snprintf(problem, problem_size,
                 "EGL offers no device with OpenGL 4.5; install Mesa (on Debian: libegl-mesa0 and "
                 "libgl1-mesa-dri)");
    return NULL;
}

void device_close(struct device *device) {
    if (!device)
        return;
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, device->share_group);
    device_delete_discarded(device, device->share_group ? device->generation : UINT_MAX);
    device_end_turn(device);
    release_current(device);
    // The display stays open: the process is ending, and unloading the driver only takes time.
    eglDestroyContext(device->display, device->share_group);
    eglReleaseThread();
    free(device);
}

void device_copy_discard(struct device_copy *copy, enum device_object kind) {
    struct device_name made = copy->made;
    struct discarded *entry = made.name ? malloc(sizeof *entry) : NULL;
    if (!entry)
        return;
    *entry = (struct discarded){copy->device->discarded, kind, made};
    while (!atomic_compare_exchange_weak(&copy->device->discarded, &entry->next, entry))
        continue;
}

void device_delete_discarded(struct device *device, unsigned generation) {
    struct discarded *entry = atomic_exchange(&device->discarded, NULL);
    while (entry) {
        struct discarded *next = entry->next;
        device_begin_turn(device);
        if (entry->made.generation == generation)
            (entry->kind == DEVICE_BUFFER ? glDeleteBuffers : glDeleteTextures)(1,
                                                                                &entry->made.name);
        free(entry);
        entry = next;
    }
}
