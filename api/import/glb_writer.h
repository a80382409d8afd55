// Builds a GLB. Running out of memory shows only at the end.
#pragma once

#include "api/base/json.h"

#include <stdio.h>

struct glb_writer {
    cJSON *root;
    bool has_failed;
    FILE *binary;
    char *data;
    size_t size;
    size_t copied_bytes; // from another file; see api/bake/embed.h
    int view_count, accessor_count;
};

enum { GLB_INDEX = 0 };

void glb_begin(struct glb_writer *glb);
// Appends to one of the lists at the top level.
void glb_add(struct glb_writer *glb, const char *list, cJSON *entry);
// Returns where in the buffer they begin.
size_t glb_add_bytes(struct glb_writer *glb, const void *data, size_t size);
// These return the index of what they add.
int glb_add_view(struct glb_writer *glb, const void *data, size_t size);
// Elements of `floats` floats or, for GLB_INDEX, of one 32-bit index.
int glb_add_accessor(struct glb_writer *glb, const void *data, size_t count, int floats);
// The file, to be freed, or no data.
struct bytes glb_finish(struct glb_writer *glb);
