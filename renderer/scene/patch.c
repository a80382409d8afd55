#include "renderer/scene/patch.h"

#include "renderer/base/common.h"
#include "renderer/scene/mesh.h"

#include <stdlib.h>
#include <string.h>

enum { TABLE_BITS = 10, CACHE_LINE = 64 };

// Takes triangles in the mesh's order, so that culling leaves the order of drawing as it is.
static void fill(const struct mesh *mesh, const uint32_t *indices, int most,
                 struct meshlet *meshlet, struct meshlet_outline *outline) {
    uint8_t slots[1 << TABLE_BITS] = {0}; // a clash only repeats a vertex
    uint32_t vertices[MESHLET_VERTICES + 3] = {*indices};
    int vertex_count = 1, count = 0;
    for (; count < MIN(most, MESHLET_TRIANGLES); count++) {
        int used = vertex_count;
        uint32_t corners = 0;
        for (int i = 0; i < 3; i++) {
            uint32_t vertex = *indices++;
            uint8_t *slot = &slots[vertex * 0x9e3779b1U >> (32 - TABLE_BITS)];
            bool is_new = vertices[*slot] != vertex;
            vertices[used] = vertex;
            *slot = is_new ? (uint8_t)used : *slot;
            used += is_new;
            corners |= (uint32_t)*slot << CORNER_BITS * i;
        }
        if (used > MESHLET_VERTICES)
            break;
        vertex_count = used;
        meshlet->triangles[count] = corners;
    }
    memset(meshlet->triangles + count, 0, (size_t)(MESHLET_TRIANGLES - count) * sizeof(uint32_t));
    for (int v = 0; v < MESHLET_VERTICES; v++) {
        const float *position =
            mesh->attributes[ATTRIBUTE_POSITION] + 3 * (size_t)vertices[v < vertex_count ? v : 0];
        meshlet->x[v] = position[0];
        meshlet->y[v] = position[1];
        meshlet->z[v] = position[2];
    }
    outline->vertex_count = (uint8_t)vertex_count;
    outline->triangle_count = (uint8_t)count;
}

static struct vec3 vertex_of(const struct meshlet *meshlet, uint32_t corners) {
    uint32_t v = corners % MESHLET_VERTICES;
    return (struct vec3){meshlet->x[v], meshlet->y[v], meshlet->z[v]};
}

static void find_sphere(const struct meshlet *meshlet, struct meshlet_outline *outline) {
    struct box box = BOX_EMPTY;
    for (uint32_t v = 0; v < outline->vertex_count; v++)
        box = box_union(box, (struct box){vertex_of(meshlet, v), vertex_of(meshlet, v)});
    vec3_to_floats(box_centre(box), outline->centre);
    double rounding = vec3_length(vec3_subtract(box_centre(box), vec3_of_floats(outline->centre)));
    outline->radius = (float)(0.501 * box_diagonal(box) + rounding);
}

static void find_cone(const struct meshlet *meshlet, struct meshlet_outline *outline) {
    struct vec3 normals[MESHLET_TRIANGLES], sum = {0};
    for (int t = 0; t < outline->triangle_count; t++) {
        uint32_t corners = meshlet->triangles[t];
        struct vec3 a = vertex_of(meshlet, corners);
        normals[t] = vec3_cross(vec3_subtract(vertex_of(meshlet, corners >> CORNER_BITS), a),
                                vec3_subtract(vertex_of(meshlet, corners >> 2 * CORNER_BITS), a));
        sum = vec3_add(sum, normals[t]);
    }
    struct vec3 axis = vec3_unit(sum);
    double cosine2 = vec3_dot(axis, axis); // with the cosine's sign
    for (int t = 0; t < outline->triangle_count; t++) {
        double along = vec3_dot(axis, normals[t]), length2 = vec3_dot(normals[t], normals[t]);
        cosine2 = length2 > 0 ? MIN(cosine2, along * fabs(along) / length2) : cosine2;
    }
    vec3_to_floats(axis, outline->axis);
    // Faces seen nearly edge-on are left to GL, whose rounding may turn them round.
    outline->sine = (float)(cosine2 > 0 ? sqrt(MAX(1 - cosine2, 0)) + 0.03 : 2);
}

const struct patch *patch_of(struct mesh *mesh, size_t number) {
    struct patch *patch = mesh->patches[number], *earlier = NULL;
    if (patch)
        return patch;
    const uint32_t *indices = mesh->indices + 3 * number * PATCH_TRIANGLES;
    int triangles = (int)MIN(mesh_element_count(mesh) - number * PATCH_TRIANGLES, PATCH_TRIANGLES);
    struct meshlet meshlets[PATCH_MESHLETS];
    struct meshlet_outline outlines[PATCH_MESHLETS];
    size_t count = 0;
    for (int first = 0; first < triangles; first += outlines[count++].triangle_count) {
        outlines[count].first_triangle = (uint16_t)first;
        fill(mesh, indices + 3 * (size_t)first, triangles - first, &meshlets[count],
             &outlines[count]);
        find_sphere(&meshlets[count], &outlines[count]);
        find_cone(&meshlets[count], &outlines[count]);
    }
    size_t head = roundup(sizeof *patch + count * sizeof *outlines, CACHE_LINE),
           bytes = head + count * sizeof *meshlets;
    patch = aligned_alloc(CACHE_LINE, bytes);
    if (!patch)
        return NULL;
    *patch = (struct patch){
        indices, memcpy((char *)patch + head, meshlets, count * sizeof *meshlets), (int)count};
    memcpy(patch->outlines, outlines, count * sizeof *outlines);
    if (!atomic_compare_exchange_strong(&mesh->patches[number], &earlier, patch)) {
        free(patch);
        return earlier;
    }
    resource_grow(&mesh->resource, bytes);
    return patch;
}
