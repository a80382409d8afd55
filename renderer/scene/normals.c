// Normals and tangents for meshes that come without.

#include "renderer/base/common.h"
#include "renderer/scene/mesh.h"

#include <stdlib.h>
#include <string.h>

// Faces that meet at more than 30 degrees keep a sharp edge.
#define CREASE_COSINE 0.86
// Where more faces than this meet, they stay flat, which bounds the time.
enum { MOST_FACES_A_PLACE = 256 };

static void add_to(float *sum, struct vec3 v) {
    vec3_to_floats(vec3_add(vec3_of_floats(sum), v), sum);
}

static void average_face_normals(struct mesh *mesh) {
    float *normals = mesh->attributes[ATTRIBUTE_NORMAL];
    double size = box_diagonal(mesh->bounds);
    memset(normals, 0, 3 * mesh->vertex_count * sizeof *normals);
    for (size_t t = 0; t < mesh_element_count(mesh); t++) {
        struct vec3 face = mesh_face_normal(mesh, t);
        // The collapsed triangles at a sphere's poles point anywhere.
        if (vec3_length(face) <= 1e-14 * size * size)
            continue;
        for (size_t corner = 3 * t; corner < 3 * t + 3; corner++)
            add_to(normals + 3 * (size_t)mesh->indices[corner], vec3_unit(face));
    }
}

// Gives each corner a vertex of its own, with its face's normal.
static struct mesh *separate_faces(struct mesh *shared) {
    struct mesh *mesh = mesh_rearrange(shared, shared->indices, shared->index_count, 0);
    for (size_t corner = 0; mesh && corner < mesh->index_count; corner++)
        mesh->indices[corner] = (uint32_t)corner;
    if (mesh)
        average_face_normals(mesh);
    return mesh;
}

// Copies a vertex's `attributes` end to end, and returns their size.
static size_t gather(const struct mesh *mesh, unsigned attributes, size_t vertex, float *out) {
    size_t count = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        for (size_t i = 0, floats = (size_t)attribute_floats[a]; attributes >> a & 1 && i < floats;
             i++)
            out[count++] = mesh->attributes[a][floats * vertex + i];
    return count * sizeof *out;
}

// Numbers the vertices so that those with equal `attributes` get equal numbers, and returns how
// many differ, or 0 when out of memory. meshoptimizer's version aborts unless they come in threes.
static size_t number_alike(const struct mesh *mesh, unsigned attributes, uint32_t *numbers) {
    size_t slots = 2, distinct = 0;
    while (slots < mesh->vertex_count + mesh->vertex_count / 2)
        slots *= 2;
    uint32_t *firsts = calloc(slots, sizeof *firsts); // a vertex plus one, or 0 where free
    for (uint32_t v = 0; firsts && v < mesh->vertex_count; v++) {
        float own[4 * ATTRIBUTE_COUNT], other[4 * ATTRIBUTE_COUNT];
        size_t size = gather(mesh, attributes, v, own), slot = key_of(own, size).low & (slots - 1);
        while (firsts[slot] &&
               memcmp(own, other, gather(mesh, attributes, firsts[slot] - 1, other)) != 0)
            slot = (slot + 1) & (slots - 1);
        numbers[v] = firsts[slot] ? numbers[firsts[slot] - 1] : (uint32_t)distinct++;
        firsts[slot] = firsts[slot] ? firsts[slot] : v + 1;
    }
    free(firsts);
    return distinct;
}

struct mesh *mesh_weld(struct mesh *mesh) {
    uint32_t *numbers = mesh ? malloc((2 * mesh->vertex_count + 1) * sizeof *numbers) : NULL;
    size_t distinct = numbers ? number_alike(mesh, mesh_attributes(mesh), numbers) : 0;
    if (distinct == 0) {
        free(numbers);
        resource_release(mesh);
        return NULL;
    }
    uint32_t *sources = numbers + mesh->vertex_count;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        sources[numbers[v]] = v;
    for (size_t i = 0; i < mesh->index_count; i++)
        mesh->indices[i] = numbers[mesh->indices[i]];
    mesh = mesh_rearrange(mesh, sources, distinct, 0);
    free(numbers);
    return mesh;
}

// Large faces count for more, so that a flat side stays flat up to its fillet.
static void smooth_place(const struct mesh *mesh, const uint32_t *corners, size_t count) {
    struct vec3 faces[MOST_FACES_A_PLACE], units[MOST_FACES_A_PLACE];
    for (size_t i = 0; i < count; i++) {
        faces[i] = mesh_face_normal(mesh, corners[i] / 3);
        units[i] = vec3_unit(faces[i]);
    }
    for (size_t i = 0; i < count; i++) {
        struct vec3 sum = {0};
        for (size_t j = 0; j < count; j++)
            if (vec3_dot(units[i], units[j]) > CREASE_COSINE)
                sum = vec3_add(sum, faces[j]);
        vec3_to_floats(vec3_unit(sum), mesh->attributes[ATTRIBUTE_NORMAL] + 3 * (size_t)corners[i]);
    }
}

// Takes a mesh with separate faces.
static struct mesh *smooth_within_creases(struct mesh *mesh) {
    size_t count = mesh->vertex_count;
    uint32_t *numbers = calloc(3 * count + 1, sizeof *numbers);
    size_t places = numbers ? number_alike(mesh, 1U << ATTRIBUTE_POSITION, numbers) : 0;
    if (places == 0) {
        free(numbers);
        resource_release(mesh);
        return NULL;
    }
    // A counting sort of the corners by place.
    uint32_t *sorted = numbers + count, *ends = sorted + count;
    for (size_t i = 0; i < count; i++)
        ends[numbers[i] + 1]++;
    for (size_t place = 1; place < places; place++)
        ends[place] += ends[place - 1];
    for (size_t i = 0; i < count; i++)
        sorted[ends[numbers[i]]++] = (uint32_t)i;
    for (size_t place = 0, start = 0; place < places; start = ends[place++])
        if (ends[place] - start <= MOST_FACES_A_PLACE)
            smooth_place(mesh, sorted + start, ends[place] - start);
    free(numbers);
    return mesh_weld(mesh);
}

struct mesh *mesh_make_normals(struct mesh *mesh, enum normals normals) {
    if (normals == NORMALS_SMOOTH) {
        average_face_normals(mesh);
        return mesh;
    }
    mesh = separate_faces(mesh);
    return mesh && normals == NORMALS_CREASED ? smooth_within_creases(mesh) : mesh;
}

struct face_tangent {
    struct vec3 direction; // in which u grows
    bool is_mirrored;
};

// glTF's v runs down the picture, and its bitangent up.
static struct face_tangent tangent_of_face(const struct mesh *mesh, const float *uvs,
                                           size_t triangle) {
    const uint32_t *corners = mesh->indices + 3 * triangle;
    double du[2], dv[2];
    struct vec3 edges[2];
    for (size_t i = 0; i < 2; i++) {
        du[i] = uvs[2 * (size_t)corners[i + 1]] - uvs[2 * (size_t)corners[0]];
        dv[i] = uvs[2 * (size_t)corners[i + 1] + 1] - uvs[2 * (size_t)corners[0] + 1];
        edges[i] =
            vec3_subtract(mesh_corner(mesh, 3 * triangle + i + 1), mesh_corner(mesh, 3 * triangle));
    }
    double area = du[0] * dv[1] - du[1] * dv[0];
    struct vec3 along_u = vec3_subtract(vec3_scale(edges[0], dv[1]), vec3_scale(edges[1], dv[0]));
    return (struct face_tangent){vec3_scale(vec3_unit(along_u), (area > 0) - (area < 0)), area > 0};
}

// A vertex on the seam of mirrored UVs needs a tangent for each side, so it is doubled.
static struct mesh *split_mirror_seams(struct mesh *mesh, int uv_set) {
    enum { PLAIN = 1, MIRRORED = 2 };
    size_t count = mesh->vertex_count;
    uint32_t *sources = calloc(3 * count + 1, sizeof *sources);
    if (!sources) {
        resource_release(mesh);
        return NULL;
    }
    uint32_t *sides = sources + 2 * count;
    const float *uvs = mesh->attributes[ATTRIBUTE_UV0 + uv_set];
    for (size_t t = 0; t < mesh_element_count(mesh); t++) {
        uint32_t side = tangent_of_face(mesh, uvs, t).is_mirrored ? MIRRORED : PLAIN;
        for (size_t corner = 3 * t; corner < 3 * t + 3; corner++)
            sides[mesh->indices[corner]] |= side;
    }
    uint32_t *mirrored_twin = sides;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        sources[v] = v;
        mirrored_twin[v] = sides[v] == (PLAIN | MIRRORED) ? (uint32_t)count++ : v;
        sources[mirrored_twin[v]] = v;
    }
    for (size_t t = 0; t < mesh_element_count(mesh); t++)
        if (tangent_of_face(mesh, uvs, t).is_mirrored)
            for (size_t corner = 3 * t; corner < 3 * t + 3; corner++)
                mesh->indices[corner] = mirrored_twin[mesh->indices[corner]];
    mesh = mesh_rearrange(mesh, sources, count, 1U << ATTRIBUTE_TANGENT);
    free(sources);
    return mesh;
}

struct mesh *mesh_add_tangents(struct mesh *mesh, int uv_set) {
    mesh = mesh ? split_mirror_seams(mesh, uv_set) : NULL;
    if (!mesh)
        return NULL;
    float *tangents = mesh->attributes[ATTRIBUTE_TANGENT];
    memset(tangents, 0, 4 * mesh->vertex_count * sizeof *tangents);
    for (size_t t = 0; t < mesh_element_count(mesh); t++) {
        struct face_tangent face =
            tangent_of_face(mesh, mesh->attributes[ATTRIBUTE_UV0 + uv_set], t);
        for (size_t corner = 3 * t; corner < 3 * t + 3; corner++) {
            float *tangent = tangents + 4 * (size_t)mesh->indices[corner];
            add_to(tangent, face.direction);
            tangent[3] = face.is_mirrored ? -1 : 1;
        }
    }
    return mesh;
}
