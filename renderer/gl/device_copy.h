// The GL object that mirrors a mesh or texture. It is made on first use, and shared by all
// contexts.
#pragma once

#include <stdatomic.h>

struct device_copy {
    struct device *device;
    atomic_uint name;
};

enum device_object { DEVICE_BUFFER, DEVICE_TEXTURE };

// Needs no context: the next thread that renders deletes the object.
void device_copy_discard(struct device_copy *copy, enum device_object kind);
