#include "api/scene/shapes.h"

#include "renderer/base/common.h"
#include "renderer/scene/shapes.h"

enum { A_MODEL = OBJECT_MESH + 1, A_GROUP };

bool object_check_keys(const struct object *object, struct error *error) {
    enum { LONG = 1 << OBJECT_CYLINDER | 1 << OBJECT_CAPSULE | 1 << OBJECT_CONE };
    static const struct {
        const char *key;
        int kinds;
        const char *owners;
    } rules[] = {
        {"size", 1 << OBJECT_PLANE | 1 << OBJECT_BOX, "a plane or a box"},
        {"radius", 1 << OBJECT_SPHERE | LONG, "a sphere, cylinder, capsule or cone"},
        {"radii", 1 << OBJECT_ELLIPSOID, "an ellipsoid"},
        {"length", LONG, "a cylinder, capsule or cone"},
        {"positions", 1 << OBJECT_MESH, "a mesh"},
        {"indices", 1 << OBJECT_MESH, "a mesh"},
        {"normals", 1 << OBJECT_MESH, "a mesh"},
        {"uvs", 1 << OBJECT_MESH, "a mesh"},
        {"up_axis", 1 << A_MODEL, "an asset or a file"},
        {"time", 1 << A_MODEL, "an asset or a file"},
        {"animation", 1 << A_MODEL, "an asset or a file"},
        {"nodes", 1 << A_MODEL, "an asset or a file"},
        {"material", ~(1 << A_GROUP), "a shape, an asset or a file"},
    };
    int kind = integer_or(object->shape, object->asset || object->file ? A_MODEL : A_GROUP);
    if (kind == A_GROUP && !object->children.items)
        return fail_at(error, BAD_VALUE, object->source,
                       "an object needs a shape, an asset, a file or children");
    for (const cJSON *member = object->source->child; member; member = member->next)
        for (size_t i = 0; i < COUNT_OF(rules); i++)
            if (!(rules[i].kinds >> kind & 1) && *rules[i].key == *member->string &&
                text_equals(rules[i].key, member->string))
                return fail_at(error, BAD_VALUE, member, "only %s takes \"%s\"", rules[i].owners,
                               rules[i].key);
    return true;
}

static bool check_lengths(const struct object *object, size_t *vertices, size_t *triangles,
                          struct error *error) {
    if (!object->positions)
        return fail_at(error, BAD_VALUE, object->source, "a mesh needs \"positions\"");
    size_t numbers = (size_t)cJSON_GetArraySize(object->positions);
    if (numbers == 0 || numbers % 3 != 0)
        return fail_at(error, BAD_VALUE, object->positions,
                       "expected three numbers a vertex, not %zu in all", numbers);
    *vertices = numbers / 3;
    size_t corners = object->indices ? (size_t)cJSON_GetArraySize(object->indices) : *vertices;
    if (corners == 0 || corners % 3 != 0)
        return fail_at(error, BAD_VALUE, object->indices ? object->indices : object->positions,
                       "expected three corners a triangle, not %zu in all", corners);
    *triangles = corners / 3;
    const cJSON *const per_vertex[] = {
        [ATTRIBUTE_NORMAL] = object->normals, [ATTRIBUTE_UV0] = object->uvs};
    for (int a = ATTRIBUTE_NORMAL; a <= ATTRIBUTE_UV0; a++)
        if (per_vertex[a] &&
            (size_t)cJSON_GetArraySize(per_vertex[a]) != *vertices * (size_t)attribute_floats[a])
            return fail_at(error, BAD_VALUE, per_vertex[a],
                           "expected %d numbers for each of %zu vertices, not %d in all",
                           attribute_floats[a], *vertices, cJSON_GetArraySize(per_vertex[a]));
    if (object->material.texture && !object->uvs)
        return fail_at(error, BAD_VALUE, object->source, "a mesh with a texture needs \"uvs\"");
    return true;
}

static void copy_floats(const cJSON *list, float *out) {
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        *out++ = (float)item->valuedouble;
}

static bool copy_indices(const cJSON *list, struct mesh *mesh, struct error *error) {
    const cJSON *item = list ? list->child : NULL;
    for (size_t i = 0; i < mesh->index_count; i++) {
        mesh->indices[i] = item ? (uint32_t)item->valueint : (uint32_t)i;
        if (item && (item->valuedouble != item->valueint || mesh->indices[i] >= mesh->vertex_count))
            return fail_at(error, BAD_VALUE, item,
                           "expected the index of one of %zu vertices, not %g", mesh->vertex_count,
                           item->valuedouble);
        item = item ? item->next : NULL;
    }
    return true;
}

static struct mesh *inline_mesh(struct work *work, const struct object *object) {
    size_t vertices, triangles;
    if (!check_lengths(object, &vertices, &triangles, &work->error))
        return NULL;
    struct mesh *mesh =
        mesh_allocate(TRIANGLES, vertices, 3 * triangles, object->uvs ? 1U << ATTRIBUTE_UV0 : 0);
    if (!mesh || !copy_indices(object->indices, mesh, &work->error)) {
        resource_release(mesh);
        return NULL;
    }

    copy_floats(object->positions, mesh->attributes[ATTRIBUTE_POSITION]);
    copy_floats(object->normals, mesh->attributes[ATTRIBUTE_NORMAL]);
    copy_floats(object->uvs, mesh->attributes[ATTRIBUTE_UV0]);

    size_t layout[] = {vertices, triangles, object->normals != NULL, object->uvs != NULL};
    struct key key = key_extend(key_extend(key_of_text("inline mesh"), layout, sizeof layout),
                                mesh->data, mesh->data_bytes);
    struct mesh *cached = cache_find(work->renderer->cache, key);
    if (!cached)
        return cache_insert(work->renderer->cache, key,
                            mesh_finish(mesh, object->normals ? NORMALS_GIVEN : NORMALS_FLAT));
    resource_release(mesh);
    return cached;
}

static bool half_extents(const struct object *object, struct vec3 *half, struct error *error) {
    const double *size = object->size;
    bool is_plane = object->shape == OBJECT_PLANE;
    if (is_set(size[1]) && is_set(size[2]) == is_plane)
        return fail_at(error, BAD_VALUE, json_member(object->source, "size"), "the size of %s",
                       is_plane ? "a plane is two numbers" : "a box is three numbers");
    double x = number_or(size[0], 1);
    *half = (struct vec3){x / 2, number_or(size[1], x) / 2, number_or(size[2], x) / 2};
    return true;
}

struct mesh *object_mesh(struct work *work, const struct object *object, struct vec3 *scale) {
    static const enum shape shapes[] = {
        [OBJECT_PLANE] = SHAPE_PLANE,       [OBJECT_BOX] = SHAPE_BOX,
        [OBJECT_SPHERE] = SHAPE_SPHERE,     [OBJECT_ELLIPSOID] = SHAPE_SPHERE,
        [OBJECT_CYLINDER] = SHAPE_CYLINDER, [OBJECT_CAPSULE] = SHAPE_CAPSULE,
        [OBJECT_CONE] = SHAPE_CONE};
    int kind = object->shape;
    double radius = kind == OBJECT_MESH ? 1 : number_or(object->radius, 0.5);
    double half_length = number_or(object->length, 1) / 2;
    *scale = vec3_or(object->radii, (struct vec3){radius, radius, radius});
    if (kind == OBJECT_CYLINDER || kind == OBJECT_CONE)
        scale->z = half_length;
    if ((kind == OBJECT_PLANE || kind == OBJECT_BOX) && !half_extents(object, scale, &work->error))
        return NULL;
    struct mesh *mesh = kind == OBJECT_MESH
                            ? inline_mesh(work, object)
                            : shape_mesh(work->renderer->cache, shapes[kind], half_length / radius);
    return arena_hold(&work->arena, mesh, resource_release);
}
