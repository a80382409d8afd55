// Triangle meshes. One is built, finished, and from then on never changes.
#pragma once

#include "renderer/base/cache.h"
#include "renderer/base/geometry.h"
#include "renderer/gl/device_copy.h"

// In the order of the vertex shader's inputs.
enum attribute {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_UV0,
    ATTRIBUTE_UV1,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_COUNT
};

extern const int attribute_floats[ATTRIBUTE_COUNT];

struct mesh {
    struct resource resource;
    size_t vertex_count, triangle_count;
    float *attributes[ATTRIBUTE_COUNT]; // NULL where the mesh has none
    uint32_t *indices;
    struct box bounds;
    bool solid; // from outside its bounds, no back face can be seen
    struct device_copy copy;
    size_t data_bytes;
    float data[]; // the attributes, then the indices
};

enum normals { NORMALS_GIVEN, NORMALS_FLAT, NORMALS_SMOOTH };

// Room for positions, normals and the attributes whose bits are set. NULL when out of memory.
struct mesh *mesh_allocate(size_t vertex_count, size_t triangle_count, unsigned attributes);
// Takes a filled mesh with valid indices and finite positions. NULL when out of memory.
struct mesh *mesh_finish(struct mesh *mesh, enum normals normals);
