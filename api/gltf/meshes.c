#include "api/gltf/reader.h"

#include "renderer/base/common.h"

#include <stdlib.h>

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

struct primitive {
    const struct accessor *attributes[ATTRIBUTE_COUNT], *indices;
    size_t mode, corner_count, triangle_count;
    enum normals normals;
    struct model_part *part;
};

struct mesh_parts {
    struct model_part *parts;
    size_t count, triangle_count;
};

static bool read_attributes(struct reader *reader, const cJSON *json, struct primitive *primitive) {
    static const char *const names[ATTRIBUTE_COUNT] = {"POSITION", "NORMAL", "TEXCOORD_0",
                                                       "TEXCOORD_1", "COLOR_0"};
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        const struct accessor *accessor =
            read_accessor(reader, get_index(reader, json, names[a], LIST_accessors));
        primitive->attributes[a] = accessor;
        const struct accessor *positions = primitive->attributes[ATTRIBUTE_POSITION];
        if (!accessor || !positions)
            continue;
        int components = accessor->values.components;
        if (components != attribute_floats[a] && !(a == ATTRIBUTE_COLOR && components == 3))
            return fail_model(reader, json_member(json, names[a]), "its accessor must be VEC%d",
                              attribute_floats[a]);
        if (accessor->values.count != positions->values.count)
            return fail_model(reader, json_member(json, names[a]),
                              "it has %zu elements, but POSITION has %zu", accessor->values.count,
                              positions->values.count);
    }
    return !failed(reader->error);
}

// Leaves the triangle count at zero when there is nothing to draw.
static bool read_primitive(struct reader *reader, const cJSON *json, struct primitive *primitive) {
    primitive->mode = get_size(reader, json, "mode", MODE_TRIANGLES);
    if (primitive->mode > MODE_FAN)
        return fail_model(reader, json_member(json, "mode"), "%zu is not a primitive mode",
                          primitive->mode);
    if (!require(reader, json, "attributes") ||
        !read_attributes(reader, get_typed(reader, json, "attributes", cJSON_Object), primitive))
        return false;
    primitive->indices = read_accessor(reader, get_index(reader, json, "indices", LIST_accessors));
    if (primitive->indices && !holds_indices(&primitive->indices->values))
        return fail_model(reader, json_member(json, "indices"),
                          "its accessor must hold unsigned integer scalars");
    if (json_member(json, "targets"))
        model_note_ignored(reader->model, "morph targets");
    if (primitive->mode < MODE_TRIANGLES)
        return model_note_ignored(reader->model, "points and lines") && !failed(reader->error);

    const struct accessor *positions = primitive->attributes[ATTRIBUTE_POSITION];
    size_t corners =
        !positions ? 0 : (primitive->indices ? primitive->indices : positions)->values.count;
    if (primitive->mode == MODE_TRIANGLES && corners % 3 != 0)
        return fail_model(reader, json, "it has %zu corners, which is not three for each triangle",
                          corners);
    primitive->corner_count = corners;
    primitive->triangle_count =
        primitive->mode == MODE_TRIANGLES ? corners / 3 : MAX(corners, 2) - 2;
    return !failed(reader->error);
}

static const struct mesh_parts *read_parts(struct reader *reader, int index) {
    const cJSON *mesh = reader->entries[LIST_meshes][index];
    const cJSON *list = get_typed(reader, mesh, "primitives", cJSON_Array);
    struct mesh_parts *made = ARENA_NEW(&reader->work->arena, struct mesh_parts, 1);
    struct model_part *parts =
        ARENA_NEW(&reader->model->arena, struct model_part, (size_t)cJSON_GetArraySize(list));
    if (!made || !parts || !require(reader, mesh, "primitives"))
        return NULL;
    made->parts = parts;
    EACH_CHILD (json, list) {
        struct primitive primitive = {.part = &parts[made->count]};
        if (!read_primitive(reader, json, &primitive))
            return NULL;
        if (primitive.triangle_count == 0)
            continue;
        primitive.normals = primitive.attributes[ATTRIBUTE_NORMAL]  ? NORMALS_GIVEN
                            : index < reader->choices.smooth_meshes ? NORMALS_SMOOTH
                                                                    : NORMALS_FLAT;
        int material = get_index(reader, json, "material", LIST_materials);
        primitive.part->material = read_material(reader, material);
        primitive.part->has_default_material = material == ABSENT;
        reader->primitives =
            arena_grow(&reader->work->arena, reader->primitives, reader->primitive_count,
                       &reader->primitive_capacity, sizeof primitive);
        if (failed(reader->error))
            return NULL;
        reader->primitives[reader->primitive_count++] = primitive;
        made->count++;
        made->triangle_count += primitive.triangle_count;
    }
    return reader->made[LIST_meshes][index] = made;
}

bool read_mesh(struct reader *reader, int index, struct model_node *node) {
    const struct mesh_parts *made = reader->made[LIST_meshes][index];
    made = made ? made : read_parts(reader, index);
    if (!made)
        return false;
    node->parts = made->parts;
    node->part_count = made->count;
    reader->model->triangle_count += made->triangle_count;
    reader->model->part_count += made->count;
    return check_triangles(reader->work, reader->model->triangle_count) &&
           check_objects(reader->work, reader->model->part_count);
}

static void assemble_triangles(const struct primitive *primitive, const uint32_t *corners,
                               uint32_t base, uint32_t *out) {
    for (size_t t = 0; t < primitive->triangle_count; t++) {
        size_t picks[][3] = {
            {3 * t, 3 * t + 1, 3 * t + 2}, {t, t + 1 + t % 2, t + 2 - t % 2}, {t + 1, t + 2, 0}};
        for (int i = 0; i < 3; i++)
            *out++ = corners[picks[primitive->mode - MODE_TRIANGLES][i]] - base;
    }
}

// Takes only the range of vertices in use, since many primitives may share one long array.
static struct mesh *build_from_corners(struct work *work, const struct primitive *primitive,
                                       const uint32_t *corners, struct error *error) {
    uint32_t first = UINT32_MAX, last = 0;
    for (size_t i = 0; i < primitive->corner_count; i++) {
        first = MIN(first, corners[i]);
        last = MAX(last, corners[i]);
    }
    size_t available = primitive->attributes[ATTRIBUTE_POSITION]->values.count,
           used = (size_t)last - first + 1;
    if (last >= available && primitive->indices) {
        (void)fail_at(error, BAD_MODEL, primitive->indices->json,
                      "it holds the index %u, but the primitive has only %zu vertices", last,
                      available);
        return NULL;
    }
    if (atomic_fetch_add(&work->vertices, used) + used > 3 * (size_t)work->limits->triangles) {
        (void)fail(error, TOO_LARGE,
                   "the meshes have more than three times %d vertices; raise --max-triangles",
                   work->limits->triangles);
        return NULL;
    }
    unsigned attributes = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        attributes |= primitive->attributes[a] ? 1U << a : 0;
    struct mesh *mesh = mesh_allocate(used, primitive->triangle_count, attributes);
    for (int a = 0; mesh && a < ATTRIBUTE_COUNT; a++) {
        if (primitive->attributes[a] &&
            !decode_floats(primitive->attributes[a], first, used, attribute_floats[a],
                           mesh->attributes[a], error)) {
            resource_release(mesh);
            return NULL;
        }
    }
    if (mesh)
        assemble_triangles(primitive, corners, first, mesh->indices);
    return mesh_finish(mesh, primitive->normals);
}

static struct mesh *build_mesh(struct work *work, const struct primitive *primitive,
                               struct error *error) {
    uint32_t *corners = malloc(primitive->corner_count * sizeof *corners);
    for (size_t i = 0; corners && !primitive->indices && i < primitive->corner_count; i++)
        corners[i] = (uint32_t)i;
    struct mesh *mesh = NULL;
    if (corners && (!primitive->indices || decode_indices(primitive->indices, corners, error)))
        mesh = build_from_corners(work, primitive, corners, error);
    free(corners);
    return mesh;
}

static bool load_primitive(void *argument, size_t index, struct error *error) {
    struct reader *reader = argument;
    const struct primitive *primitive = &reader->primitives[index];
    struct key recipe[ATTRIBUTE_COUNT + 2] = {{primitive->mode, primitive->normals}};
    if (primitive->indices)
        recipe[1] = primitive->indices->key;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        if (primitive->attributes[a])
            recipe[2 + a] = primitive->attributes[a]->key;
    struct key key = key_extend(key_of_text("glTF primitive"), recipe, sizeof recipe);
    struct cache *cache = reader->work->renderer->cache;
    struct mesh *mesh = cache_find(cache, key);
    primitive->part->mesh =
        mesh ? mesh : cache_insert(cache, key, build_mesh(reader->work, primitive, error));
    return primitive->part->mesh || fail_memory(error);
}

bool load_primitives(struct reader *reader) {
    work_parallel(reader->work, reader->work->renderer->pool, reader->primitive_count,
                  load_primitive, reader);
    for (size_t i = 0; i < reader->primitive_count; i++)
        model_hold(reader->model, reader->primitives[i].part->mesh);
    return !failed(reader->error);
}
