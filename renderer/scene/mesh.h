// Meshes of triangles, lines or points. One is built, finished, and from then on never changes.
#pragma once

#include "renderer/base/cache.h"
#include "renderer/base/geometry.h"
#include "renderer/gl/device_copy.h"
#include "renderer/scene/patch.h"

// In the order of the vertex shader's inputs.
enum attribute {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_UV0,
    ATTRIBUTE_UV1,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_TANGENT,
    ATTRIBUTE_COUNT
};

extern const int attribute_floats[ATTRIBUTE_COUNT];

enum topology { POINTS = 1, LINES, TRIANGLES }; // their numbers of corners

// Consecutive indices that share a box.
enum { CLUSTER_INDICES = 3 * 256 };

struct mesh {
    struct resource resource;
    enum topology topology;
    size_t vertex_count, index_count;
    float *attributes[ATTRIBUTE_COUNT]; // NULL where the mesh has none
    uint32_t *indices;
    struct box bounds, *clusters;
    _Atomic(struct patch *) *patches; // see patch_of
    bool has_normals;                 // points and lines may have none, and are then unlit
    bool is_faceted;                  // each triangle has one normal all over
    bool solid;                       // from outside its bounds, no back face can be seen
    struct device_copy copy;
    size_t data_bytes;
    float data[]; // the attributes, then the indices
};

enum normals {
    NORMALS_GIVEN,
    NORMALS_FLAT,
    NORMALS_SMOOTH,  // over the faces that share a vertex
    NORMALS_CREASED, // over the faces that share a place, unless they meet at a sharp angle
};

// Room for positions, normals and the attributes whose bits are set. NULL when out of memory.
struct mesh *mesh_allocate(enum topology topology, size_t vertex_count, size_t index_count,
                           unsigned attributes);
unsigned mesh_attributes(const struct mesh *mesh);

// These take a mesh, which may be NULL, and give one, which is NULL when out of memory.

// Takes a filled mesh with valid indices and finite positions.
struct mesh *mesh_finish(struct mesh *mesh, enum normals normals);
// Takes a finished mesh of triangles that has the UV set, and gives it tangents for a normal map.
struct mesh *mesh_add_tangents(struct mesh *mesh, int uv_set);

// Joins vertices that are equal.
struct mesh *mesh_weld(struct mesh *mesh);

// For those above: a mesh with the same indices and further attributes, whose vertex i is
// sources[i].
struct mesh *mesh_rearrange(struct mesh *mesh, const uint32_t *sources, size_t vertex_count,
                            unsigned attributes);
struct mesh *mesh_make_normals(struct mesh *mesh, enum normals normals);

static inline size_t mesh_element_count(const struct mesh *mesh) {
    return mesh->index_count / mesh->topology;
}

static inline struct vec3 mesh_corner(const struct mesh *mesh, size_t corner) {
    return vec3_of_floats(mesh->attributes[ATTRIBUTE_POSITION] + 3 * (size_t)mesh->indices[corner]);
}

// As long as twice the triangle's area.
static inline struct vec3 mesh_face_normal(const struct mesh *mesh, size_t triangle) {
    struct vec3 a = mesh_corner(mesh, 3 * triangle);
    return vec3_cross(vec3_subtract(mesh_corner(mesh, 3 * triangle + 1), a),
                      vec3_subtract(mesh_corner(mesh, 3 * triangle + 2), a));
}
