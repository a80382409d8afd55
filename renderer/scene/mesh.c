#include "renderer/scene/mesh.h"

#include <stdlib.h>
#include <string.h>

const int attribute_floats[ATTRIBUTE_COUNT] = {3, 3, 2, 2, 4};

static void destroy(struct resource *resource) {
    struct mesh *mesh = (struct mesh *)resource;
    device_copy_discard(&mesh->copy, DEVICE_BUFFER);
    free(mesh);
}

struct mesh *mesh_allocate(size_t vertex_count, size_t triangle_count, unsigned attributes) {
    attributes |= 1U << ATTRIBUTE_POSITION | 1U << ATTRIBUTE_NORMAL;
    size_t starts[ATTRIBUTE_COUNT], floats = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        starts[a] = floats;
        floats += attributes >> a & 1 ? vertex_count * (size_t)attribute_floats[a] : 0;
    }
    size_t data_bytes = floats * sizeof(float) + 3 * triangle_count * sizeof(uint32_t);
    struct mesh *mesh = malloc(sizeof *mesh + data_bytes);
    if (!mesh)
        return NULL;
    *mesh = (struct mesh){
        .resource = {.bytes = sizeof *mesh + 2 * data_bytes, .destroy = destroy}, // GL has a copy
        .vertex_count = vertex_count,
        .triangle_count = triangle_count,
        .indices = (uint32_t *)(mesh->data + floats),
        .data_bytes = data_bytes,
    };
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        mesh->attributes[a] = attributes >> a & 1 ? mesh->data + starts[a] : NULL;
    return mesh;
}

static struct vec3 corner_of(const struct mesh *mesh, size_t corner) {
    return vec3_of_floats(mesh->attributes[ATTRIBUTE_POSITION] + 3 * (size_t)mesh->indices[corner]);
}

// As long as twice the triangle's area.
static struct vec3 face_normal(const struct mesh *mesh, size_t triangle) {
    struct vec3 a = corner_of(mesh, 3 * triangle);
    return vec3_cross(vec3_subtract(corner_of(mesh, 3 * triangle + 1), a),
                      vec3_subtract(corner_of(mesh, 3 * triangle + 2), a));
}

static void average_face_normals(struct mesh *mesh) {
    float *normals = mesh->attributes[ATTRIBUTE_NORMAL];
    memset(normals, 0, 3 * mesh->vertex_count * sizeof *normals);
    double size = box_diagonal(mesh->bounds);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        struct vec3 face = face_normal(mesh, t);
        // The collapsed triangles at a sphere's poles point anywhere.
        if (vec3_length(face) <= 1e-14 * size * size)
            continue;
        face = vec3_unit(face);
        for (size_t corner = 3 * t; corner < 3 * t + 3; corner++) {
            float *normal = normals + 3 * (size_t)mesh->indices[corner];
            vec3_to_floats(vec3_add(vec3_of_floats(normal), face), normal);
        }
    }
}

// Gives each corner a vertex of its own, so that no normal is shared between faces.
static struct mesh *separate_faces(struct mesh *shared) {
    unsigned attributes = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        attributes |= shared->attributes[a] ? 1U << a : 0;
    struct mesh *mesh =
        mesh_allocate(3 * shared->triangle_count, shared->triangle_count, attributes);
    for (size_t corner = 0; mesh && corner < mesh->vertex_count; corner++) {
        mesh->indices[corner] = (uint32_t)corner;
        for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
            size_t floats = (size_t)attribute_floats[a];
            if (shared->attributes[a] && a != ATTRIBUTE_NORMAL)
                memcpy(mesh->attributes[a] + floats * corner,
                       shared->attributes[a] + floats * shared->indices[corner],
                       floats * sizeof(float));
        }
    }
    resource_release(shared);
    return mesh;
}

static uint64_t mix_bits(uint64_t x) {
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9U;
    return x ^ x >> 32;
}

// Equal for the copies of a vertex along a seam, which may differ by rounding.
static uint64_t place_of(struct vec3 from_centre, double size) {
    struct vec3 cell = vec3_scale(from_centre, 1e6 / size);
    return mix_bits((uint64_t)(cell.x + 1000000.5) << 42 | (uint64_t)(cell.y + 1000000.5) << 21 |
                    (uint64_t)(cell.z + 1000000.5));
}

// True when every face looks away from the centre and every edge has its reverse, as in any convex
// shape. Such a mesh can lose its back faces even if its material is double-sided.
static bool is_solid(const struct mesh *mesh) {
    struct vec3 centre = box_centre(mesh->bounds);
    double size = box_diagonal(mesh->bounds), volume = 0;
    uint64_t unmatched_edges = 0;
    for (size_t t = 0; size > 0 && t < mesh->triangle_count; t++) {
        double cone = vec3_dot(face_normal(mesh, t), vec3_subtract(corner_of(mesh, 3 * t), centre));
        if (cone < -1e-14 * size * size * size)
            return false;
        volume += cone;
        uint64_t places[3];
        for (size_t i = 0; i < 3; i++)
            places[i] = place_of(vec3_subtract(corner_of(mesh, 3 * t + i), centre), size);
        for (int i = 0; i < 3; i++) {
            uint64_t from = places[i], to = places[(i + 1) % 3];
            unmatched_edges += mix_bits(from + 3 * to) - mix_bits(to + 3 * from);
        }
    }
    return volume > 0 && unmatched_edges == 0;
}

struct mesh *mesh_finish(struct mesh *mesh, enum normals normals) {
    if (mesh && normals == NORMALS_FLAT)
        mesh = separate_faces(mesh);
    if (!mesh)
        return NULL;
    // Meshes may share one large array of vertices, so only those in use count.
    mesh->bounds = BOX_EMPTY;
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        struct vec3 point = corner_of(mesh, corner);
        mesh->bounds = box_union(mesh->bounds, (struct box){point, point});
    }
    if (normals != NORMALS_GIVEN)
        average_face_normals(mesh);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        float *normal = mesh->attributes[ATTRIBUTE_NORMAL] + 3 * v;
        vec3_to_floats(vec3_unit(vec3_of_floats(normal)), normal);
    }
    mesh->solid = is_solid(mesh);
    return mesh;
}
