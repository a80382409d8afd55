// A stretch of a mesh's triangles, laid out for culling: in meshlets, whose few vertices fit the
// CPU's registers.
#pragma once

#include "renderer/base/common.h"

#include <stdint.h>

struct mesh;

enum {
    PATCH_TRIANGLES = 2048,
    MESHLET_VERTICES = 64,
    MESHLET_TRIANGLES = 96,
    PATCH_MESHLETS = PATCH_TRIANGLES / (MESHLET_VERTICES / 3) + 1,
    CORNER_BITS = 6,
};

struct meshlet {
    float x[MESHLET_VERTICES], y[MESHLET_VERTICES], z[MESHLET_VERTICES];
    uint32_t triangles[MESHLET_TRIANGLES]; // three corners of CORNER_BITS each
};

// A sphere around a meshlet, and a cone around the normals of its faces.
struct meshlet_outline {
    float centre[3], radius;
    float axis[3], sine; // of the cone's half angle; above 1 when there is no such cone
    uint16_t first_triangle;
    uint8_t vertex_count, triangle_count;
};

struct patch {
    const uint32_t *indices; // the mesh's, from the first triangle here
    const struct meshlet *meshlets;
    int count; // of meshlets
    struct meshlet_outline outlines[];
};

static inline size_t patch_count(size_t index_count) {
    return howmany(index_count / 3, PATCH_TRIANGLES);
}

// Made on first use, by any thread, and kept with the mesh. NULL when out of memory.
const struct patch *patch_of(struct mesh *mesh, size_t number);
