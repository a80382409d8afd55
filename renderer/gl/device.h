// A headless EGL display, with one share group for all its contexts.
#pragma once

#include "renderer/gl/device_copy.h"

#include <epoxy/egl.h>
#include <pthread.h>
#include <stdbool.h>

// A device is chosen by one of these, or by its index in EGL's list.
enum { DEVICE_AUTO = -1, DEVICE_CPU = -2, DEVICE_GPU = -3 };

struct device {
    EGLDisplay display;
    EGLContext share_group;
    char name[128], gl_version[128];
    bool is_cpu, reports_resets, takes_turns;
    pthread_mutex_t lock;   // for uploads, and for the share group
    pthread_mutex_t turn;   // see device_begin_turn
    atomic_int waiting;     // for a short turn
    atomic_uint generation; // counts the share groups that were lost
    _Atomic(struct discarded *) discarded;
};

// On failure, returns NULL and says why in `problem`.
struct device *device_open(int choice, int cpu_threads, char *problem, size_t problem_size);
void device_close(struct device *device);

// Before Mesa 25, each llvmpipe context reads the others' scenes while they change, and now and
// then crashes. There, only the thread whose turn it is may draw, bind, read back or delete.
// Elsewhere these do nothing. Turns do not nest: one end undoes any number of beginnings.
void device_begin_turn(struct device *device);
// Called before each of many draws, it lets those who wait in device_begin_turn go first.
void device_begin_long_turn(struct device *device);
void device_end_turn(struct device *device);
// Like glFinish, and lets others have their turns meanwhile. Returns within a turn.
void device_finish(struct device *device);

// Makes a new context current on this thread. EGL_NO_CONTEXT on failure.
EGLContext device_enter(struct device *device, unsigned *generation);
void device_leave(struct device *device, EGLContext context);

// Gives up a share group that a reset has destroyed, with every copy in it.
void device_abandon(struct device *device, unsigned generation);

// Deletes what device_copy_discard left. Needs a current context of this generation.
void device_delete_discarded(struct device *device, unsigned generation);
