#include "renderer/scene/mesh.h"

#include "renderer/base/common.h"

#include <stdlib.h>
#include <string.h>

const int attribute_floats[ATTRIBUTE_COUNT] = {3, 3, 2, 2, 4, 4};

static void destroy(struct resource *resource) {
    struct mesh *mesh = (struct mesh *)resource;
    device_copy_discard(&mesh->copy, DEVICE_BUFFER);
    for (size_t i = 0; i < patch_count(mesh->index_count); i++)
        free(mesh->patches[i]);
    free(mesh);
}

struct mesh *mesh_allocate(enum topology topology, size_t vertex_count, size_t index_count,
                           unsigned attributes) {
    attributes |= 1U << ATTRIBUTE_POSITION | 1U << ATTRIBUTE_NORMAL;
    size_t starts[ATTRIBUTE_COUNT], floats = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        starts[a] = floats;
        floats += attributes >> a & 1 ? vertex_count * (size_t)attribute_floats[a] : 0;
    }
    size_t data_bytes = floats * sizeof(float) + index_count * sizeof(uint32_t);
    size_t clusters_start = roundup(sizeof(struct mesh) + data_bytes, sizeof(double));
    size_t patches_start =
        clusters_start + howmany(index_count, CLUSTER_INDICES) * sizeof(struct box);
    size_t bytes = patches_start + patch_count(index_count) * sizeof(void *);
    struct mesh *mesh = malloc(bytes);
    if (!mesh)
        return NULL;
    *mesh = (struct mesh){
        .resource = {.bytes = bytes + data_bytes, .destroy = destroy}, // GL has a copy
        .topology = topology,
        .vertex_count = vertex_count,
        .index_count = index_count,
        .indices = (uint32_t *)(mesh->data + floats),
        .clusters = (struct box *)((char *)mesh + clusters_start),
        .patches = memset((char *)mesh + patches_start, 0, bytes - patches_start),
        .data_bytes = data_bytes,
    };
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        mesh->attributes[a] = attributes >> a & 1 ? mesh->data + starts[a] : NULL;
    memset(mesh->attributes[ATTRIBUTE_NORMAL], 0, 3 * vertex_count * sizeof(float));
    return mesh;
}

unsigned mesh_attributes(const struct mesh *mesh) {
    unsigned attributes = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        attributes |= mesh->attributes[a] ? 1U << a : 0;
    return attributes;
}

struct mesh *mesh_rearrange(struct mesh *mesh, const uint32_t *sources, size_t vertex_count,
                            unsigned attributes) {
    struct mesh *made = mesh_allocate(mesh->topology, vertex_count, mesh->index_count,
                                      attributes | mesh_attributes(mesh));
    for (int a = 0; made && a < ATTRIBUTE_COUNT; a++) {
        size_t floats = (size_t)attribute_floats[a];
        for (size_t v = 0; mesh->attributes[a] && v < vertex_count; v++)
            memcpy(made->attributes[a] + floats * v, mesh->attributes[a] + floats * sources[v],
                   floats * sizeof(float));
    }
    if (made) {
        memcpy(made->indices, mesh->indices, mesh->index_count * sizeof *mesh->indices);
        memcpy(made->clusters, mesh->clusters,
               howmany(mesh->index_count, CLUSTER_INDICES) * sizeof *mesh->clusters);
        made->bounds = mesh->bounds;
        made->has_normals = mesh->has_normals;
        made->is_faceted = mesh->is_faceted;
        made->solid = mesh->solid;
    }
    resource_release(mesh);
    return made;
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
    for (size_t t = 0; size > 0 && t < mesh_element_count(mesh); t++) {
        double cone =
            vec3_dot(mesh_face_normal(mesh, t), vec3_subtract(mesh_corner(mesh, 3 * t), centre));
        if (cone < -1e-14 * size * size * size)
            return false;
        volume += cone;
        uint64_t places[3];
        for (size_t i = 0; i < 3; i++)
            places[i] = place_of(vec3_subtract(mesh_corner(mesh, 3 * t + i), centre), size);
        for (int i = 0; i < 3; i++) {
            uint64_t from = places[i], to = places[(i + 1) % 3];
            unmatched_edges += mix_bits(from + 3 * to) - mix_bits(to + 3 * from);
        }
    }
    return volume > 0 && unmatched_edges == 0;
}

static bool is_faceted(const struct mesh *mesh) {
    const float *normals = mesh->attributes[ATTRIBUTE_NORMAL];
    for (size_t corner = 0; corner < mesh->index_count; corner++) {
        const float *own = normals + 3 * (size_t)mesh->indices[corner],
                    *first = normals + 3 * (size_t)mesh->indices[corner - corner % 3];
        if (own[0] != first[0] || own[1] != first[1] || own[2] != first[2])
            return false;
    }
    return true;
}

// Meshes may share one large array of vertices, so only those in use count.
static void measure(struct mesh *mesh) {
    mesh->bounds = BOX_EMPTY;
    for (size_t first = 0; first < mesh->index_count; first += CLUSTER_INDICES) {
        struct box cluster = BOX_EMPTY;
        for (size_t corner = first; corner < MIN(first + CLUSTER_INDICES, mesh->index_count);
             corner++)
            cluster = box_union(cluster,
                                (struct box){mesh_corner(mesh, corner), mesh_corner(mesh, corner)});
        mesh->clusters[first / CLUSTER_INDICES] = cluster;
        mesh->bounds = box_union(mesh->bounds, cluster);
    }
}

struct mesh *mesh_finish(struct mesh *mesh, enum normals normals) {
    if (!mesh)
        return NULL;
    measure(mesh);
    mesh->has_normals = mesh->topology == TRIANGLES || normals == NORMALS_GIVEN;
    mesh->solid = mesh->topology == TRIANGLES && is_solid(mesh);
    if (mesh->topology == TRIANGLES && normals != NORMALS_GIVEN)
        mesh = mesh_make_normals(mesh, normals);
    for (size_t v = 0; mesh && v < mesh->vertex_count; v++) {
        float *normal = mesh->attributes[ATTRIBUTE_NORMAL] + 3 * v;
        struct vec3 given = vec3_of_floats(normal);
        if (fabs(vec3_dot(given, given) - 1) > 1e-6)
            vec3_to_floats(vec3_unit(given), normal);
    }
    if (mesh)
        mesh->is_faceted = mesh->topology == TRIANGLES && is_faceted(mesh);
    return mesh;
}
