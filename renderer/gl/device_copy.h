// The GL object that mirrors a mesh or texture. It is made on first use, and shared by all
// contexts.
#pragma once

#include <stdatomic.h>

// A name means something only in the share group that it was made in.
struct device_name {
    _Alignas(8) unsigned name;
    unsigned generation;
};

struct device_copy {
    struct device *device;
    _Atomic struct device_name made;
};

enum device_object { DEVICE_BUFFER, DEVICE_TEXTURE };

// Needs no context: the next thread that renders deletes the object.
void device_copy_discard(struct device_copy *copy, enum device_object kind);
