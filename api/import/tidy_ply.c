// Assimp trusts a PLY's header, even into endless loops, and knows colours and UVs only by vertex.
// So it gets a checked binary copy, in which faces with their own have vertices of their own.

#include "api/import/ply.h"
#include "api/import/tidy.h"
#include "renderer/base/common.h"

#include <stdlib.h>

static void write_value(struct ply *ply, int type, double value) {
    // The low bytes of an integer serve for every width.
    union value v = type == FLOAT64   ? (union value){.float64 = value}
                    : type == FLOAT32 ? (union value){.float32 = (float)value}
                                      : (union value){.uint32 = (uint32_t)llrint(value)};
    fwrite_unlocked(&v, ply_types[type].size, 1, ply->out);
}

static int written_type(const struct property *property) {
    return property->axis != NONE ? FLOAT32 : property->type;
}

// The list at `renumbered`, unless that is NONE, counts up from *next_vertex instead.
static void write_record(struct ply *ply, const struct element *element,
                         const struct record *record, int renumbered, size_t *next_vertex) {
    for (int p = 0; p < element->property_count; p++) {
        const struct property *property = &element->properties[p];
        double value = record->values[p];
        if (property->length_type == NONE) {
            write_value(ply, written_type(property),
                        value - (property->axis != NONE ? ply->origin[property->axis] : 0));
            continue;
        }
        write_value(ply, UINT32, value);
        const char *at = record->items[p];
        for (size_t i = 0; i < (size_t)value; i++)
            if (p == renumbered)
                write_value(ply, UINT32, (double)(*next_vertex)++);
            else
                write_value(ply, property->type, ply_read_value(ply, &at, property->type));
    }
}

static void declare(struct ply *ply, const struct element *element, size_t count, int renumbered) {
    fprintf(ply->out, "element %s %zu\n", element->name, count);
    for (int p = 0; p < element->property_count; p++) {
        const struct property *property = &element->properties[p];
        fprintf(ply->out, "property %s%s %s\n", property->length_type != NONE ? "list uint " : "",
                ply_types[p == renumbered ? UINT32 : written_type(property)].name, property->name);
    }
}

struct layout {
    const struct element *vertices, *faces;
    int xyz[3], corners; // properties of the vertices, and of the faces
    int colors[3];       // of the faces, if those count
    int color_count;
    bool unshares;
    const char **vertex_data; // if it unshares
    size_t corner_count;
};

static const char *const color_names[] = {"red", "green", "blue"};

static bool find_layout(struct ply *ply, struct layout *l) {
    *l = (struct layout){ply_find_element(ply, "vertex"), ply_find_element(ply, "face"),
                         .color_count = 3};
    l->corners = MAX(ply_find_property(l->faces, "vertex_indices", true),
                     ply_find_property(l->faces, "vertex_index", true));
    for (int i = 0; i < 3; i++) {
        l->xyz[i] = ply_find_property(l->vertices, (char[]){(char)('x' + i), 0}, false);
        l->colors[i] = ply_find_property(l->faces, color_names[i], false);
        if (l->xyz[i] == NONE)
            return ply_refuse(ply, "it has no vertices with x, y and z");
        if (l->colors[i] == NONE || ply_find_property(l->vertices, color_names[i], false) != NONE)
            l->color_count = 0;
    }
    l->unshares = l->color_count > 0 || ply_find_property(l->faces, "texcoord", true) != NONE;
    return !l->faces || l->corners != NONE || ply_refuse(ply, "its faces have no vertex_indices");
}

static bool survey(struct ply *ply, const char *at, struct layout *l) {
    struct box bounds = BOX_EMPTY;
    struct record record;
    for (struct element *e = ply->elements; e < ply->elements + ply->element_count; e++) {
        e->data = at;
        if (e->count > (size_t)(ply->end - at))
            return ply_refuse(ply, CUT_SHORT);
        if (e == l->vertices && l->unshares && !(l->vertex_data = calloc(e->count, sizeof at)))
            abort();
        for (size_t i = 0; i < e->count && e->property_count > 0; i++) {
            if (e == l->vertices && l->unshares)
                l->vertex_data[i] = at;
            if (!ply_read_record(ply, e, &at, &record))
                return false;
            const double *v = record.values;
            if (e == l->faces)
                l->corner_count += (size_t)v[l->corners];
            if (e != l->vertices)
                continue;
            struct vec3 position = {v[l->xyz[0]], v[l->xyz[1]], v[l->xyz[2]]};
            bounds = box_union(bounds, (struct box){position, position});
        }
    }
    struct vec3 origin = origin_for(bounds);
    memcpy(ply->origin, (double[]){origin.x, origin.y, origin.z}, sizeof ply->origin);
    return true;
}

static void write_element(struct ply *ply, const struct element *element, int renumbered) {
    struct record record;
    const char *at = element->data;
    for (size_t i = 0, next = 0; i < element->count && ply_read_record(ply, element, &at, &record);
         i++)
        write_record(ply, element, &record, renumbered, &next);
}

static void write_corners(struct ply *ply, const struct layout *l) {
    struct record face, vertex;
    const char *at = l->faces->data;
    for (size_t f = 0; f < l->faces->count && ply_read_record(ply, l->faces, &at, &face); f++) {
        const char *corner = face.items[l->corners];
        for (size_t i = 0; i < (size_t)face.values[l->corners]; i++) {
            double index = ply_read_value(ply, &corner, l->faces->properties[l->corners].type);
            if (!(index >= 0 && index < (double)l->vertices->count)) {
                ply_refuse(ply, "a face names a vertex that it does not have");
                return;
            }
            ply_read_record(ply, l->vertices, (const char *[]){l->vertex_data[(size_t)index]},
                            &vertex);
            write_record(ply, l->vertices, &vertex, NONE, NULL);
            for (int c = 0; c < l->color_count; c++)
                write_value(ply, l->faces->properties[l->colors[c]].type,
                            face.values[l->colors[c]]);
        }
    }
}

static void write_ply(struct ply *ply, const struct layout *l) {
    const struct element *others[] = {l->faces,
                                      l->faces ? NULL : ply_find_element(ply, "tristrips"),
                                      ply_find_element(ply, "material")};
    fputs("ply\nformat binary_little_endian 1.0\n", ply->out);
    if (ply->texture)
        fprintf(ply->out, "comment TextureFile %s\n", ply->texture);
    declare(ply, l->vertices, l->unshares ? l->corner_count : l->vertices->count, NONE);
    for (int c = 0; l->faces && c < l->color_count; c++)
        fprintf(ply->out, "property %s %s\n",
                ply_types[l->faces->properties[l->colors[c]].type].name, color_names[c]);
    int renumbered[COUNT_OF(others)] = {l->unshares ? l->corners : NONE, NONE, NONE};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            declare(ply, others[i], others[i]->count, renumbered[i]);
    fputs("end_header\n", ply->out);
    if (l->unshares)
        write_corners(ply, l);
    else
        write_element(ply, l->vertices, NONE);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            write_element(ply, others[i], renumbered[i]);
}

struct tidied tidy_ply(struct bytes file) {
    struct ply ply = {.end = (const char *)file.data + file.size};
    struct layout layout = {0};
    struct tidied tidied = {0};
    const char *data = ply_read_header(&ply, (char *)file.data);
    if (data && find_layout(&ply, &layout) && survey(&ply, data, &layout)) {
        if (!(ply.out = open_memstream(&tidied.to_free, &tidied.file.size)))
            abort();
        write_ply(&ply, &layout);
        if (ferror(ply.out) || fclose(ply.out) != 0)
            abort();
    }
    free((void *)layout.vertex_data);
    tidied.file.data = (const uint8_t *)tidied.to_free;
    tidied.origin = (struct vec3){ply.origin[0], ply.origin[1], ply.origin[2]};
    tidied.problem = ply.problem;
    return tidied;
}
