#include "api/gltf/reader.h"

#include "renderer/base/common.h"

#include <stdlib.h>

enum {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_STRIP,
    MODE_FAN
};

struct primitive {
    const struct accessor *attributes[ATTRIBUTE_COUNT], *indices;
    size_t mode, corner_count, element_count;
    enum topology topology;
    struct finish finish;
    bool keeps_vertices; // or else only the range in use is taken
    struct model_part *part;
};

struct mesh_parts {
    struct model_part *parts;
    size_t count, triangle_count;
};

static bool read_attributes(struct reader *reader, const cJSON *json, struct primitive *primitive) {
    static const char *const names[ATTRIBUTE_COUNT] = {"POSITION",   "NORMAL",  "TEXCOORD_0",
                                                       "TEXCOORD_1", "COLOR_0", "TANGENT"};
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

// Leaves the element count at zero when there is nothing to draw.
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

    const struct accessor *positions = primitive->attributes[ATTRIBUTE_POSITION];
    size_t corners =
        !positions ? 0 : (primitive->indices ? primitive->indices : positions)->values.count;
    size_t mode = primitive->mode, each = mode == MODE_POINTS     ? POINTS
                                          : mode < MODE_TRIANGLES ? LINES
                                                                  : TRIANGLES;
    bool is_list = mode == MODE_POINTS || mode == MODE_LINES || mode == MODE_TRIANGLES;
    if (is_list && corners % each != 0)
        return fail_model(reader, json, "it has %zu corners, which is not %zu for each element",
                          corners, each);
    primitive->topology = each;
    primitive->corner_count = corners;
    primitive->element_count = is_list          ? corners / each
                               : corners < each ? 0
                                                : corners - each + 1 + (mode == MODE_LINE_LOOP);
    return !failed(reader->error);
}

// Tangents are dropped where no normal map needs them, and glTF ignores them without normals.
static void choose_finish(const struct reader *reader, int mesh, const struct material *material,
                          struct primitive *primitive) {
    const struct accessor **attributes = primitive->attributes;
    const struct map *bumps = &material->maps[MAP_NORMAL];
    if (!bumps->is_named || !attributes[ATTRIBUTE_NORMAL])
        attributes[ATTRIBUTE_TANGENT] = NULL;
    bool makes_tangents = bumps->is_named && !attributes[ATTRIBUTE_TANGENT] &&
                          attributes[ATTRIBUTE_UV0 + bumps->uv_set] &&
                          primitive->topology == TRIANGLES;
    primitive->finish = (struct finish){
        .normals = attributes[ATTRIBUTE_NORMAL]           ? NORMALS_GIVEN
                   : reader->document->is_imported        ? NORMALS_CREASED
                   : mesh < reader->choices.smooth_meshes ? NORMALS_SMOOTH
                                                          : NORMALS_FLAT,
        .tangent_uv_set = makes_tangents ? bumps->uv_set : NO_TANGENTS,
        .welds = reader->document->is_imported,
    };
    if (reader->choices.keeps_vertices)
        primitive->finish = (struct finish){
            attributes[ATTRIBUTE_NORMAL] ? NORMALS_GIVEN : NORMALS_SMOOTH, NO_TANGENTS, false};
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
    int place = 0;
    EACH_CHILD (json, list) {
        struct primitive primitive = {.part = &parts[made->count]};
        primitive.part->index_in_mesh = place++;
        if (!read_primitive(reader, json, &primitive))
            return NULL;
        if (primitive.element_count == 0)
            continue;
        int material = get_index(reader, json, "material", LIST_materials);
        primitive.part->material = read_material(reader, material);
        primitive.part->has_default_material = material == ABSENT;
        reader->primitives =
            arena_grow(&reader->work->arena, reader->primitives, reader->primitive_count,
                       &reader->primitive_capacity, sizeof primitive);
        if (failed(reader->error))
            return NULL;
        choose_finish(reader, index, primitive.part->material, &primitive);
        primitive.part->deformer =
            read_deformer(reader, json, primitive.attributes[ATTRIBUTE_POSITION]->values.count);
        if (primitive.part->deformer) {
            primitive.part->deformer->finish = primitive.finish;
            primitive.finish = (struct finish){NORMALS_GIVEN, NO_TANGENTS, false};
        }
        primitive.keeps_vertices = primitive.part->deformer || reader->choices.keeps_vertices;
        reader->primitives[reader->primitive_count++] = primitive;
        made->count++;
        made->triangle_count += primitive.element_count;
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
    size_t copies = node->instances ? node->instance_count : 1;
    reader->model->triangle_count += copies * made->triangle_count;
    // Instances take memory even if their mesh is empty.
    reader->model->part_count += copies * MAX(made->count, 1);
    return check_triangles(reader->work, reader->model->triangle_count) &&
           check_objects(reader->work, reader->model->part_count);
}

static size_t corner_of_element(const struct primitive *primitive, size_t element, size_t corner) {
    switch (primitive->mode) {
    case MODE_LINE_LOOP:
    case MODE_LINE_STRIP:
        return (element + corner) % primitive->corner_count;
    case MODE_STRIP:
        return element + (element % 2 && corner > 0 ? 3 - corner : corner);
    case MODE_FAN:
        return corner == 2 ? 0 : element + corner + 1;
    default:
        return element * primitive->topology + corner;
    }
}

static void assemble(const struct primitive *primitive, const uint32_t *corners, uint32_t base,
                     uint32_t *out) {
    for (size_t element = 0; element < primitive->element_count; element++)
        for (size_t corner = 0; corner < primitive->topology; corner++)
            *out++ = corners[corner_of_element(primitive, element, corner)] - base;
}

// Takes only the range of vertices in use, since many primitives may share one long array.
static struct mesh *build_from_corners(struct work *work, const struct primitive *primitive,
                                       const uint32_t *corners, struct error *error) {
    uint32_t first = UINT32_MAX, last = 0;
    for (size_t i = 0; i < primitive->corner_count; i++) {
        first = MIN(first, corners[i]);
        last = MAX(last, corners[i]);
    }
    size_t available = primitive->attributes[ATTRIBUTE_POSITION]->values.count;
    if (last >= available && primitive->indices) {
        (void)fail_at(error, BAD_MODEL, primitive->indices->json,
                      "it holds the index %u, but the primitive has only %zu vertices", last,
                      available);
        return NULL;
    }
    first = primitive->keeps_vertices ? 0 : first;
    size_t used = (primitive->keeps_vertices ? available - 1 : last) - first + 1;
    if (!count_vertices(work, used, error))
        return NULL;
    unsigned attributes = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        attributes |= primitive->attributes[a] ? 1U << a : 0;
    struct mesh *mesh = mesh_allocate(primitive->topology, used,
                                      primitive->element_count * primitive->topology, attributes);
    for (int a = 0; mesh && a < ATTRIBUTE_COUNT; a++) {
        if (primitive->attributes[a] &&
            !decode_floats(primitive->attributes[a], first, used, attribute_floats[a],
                           mesh->attributes[a], error)) {
            resource_release(mesh);
            return NULL;
        }
    }
    if (mesh)
        assemble(primitive, corners, first, mesh->indices);
    return mesh_complete(mesh, primitive->finish);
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
    const int how[] = {(int)primitive->mode, (int)primitive->finish.normals,
                       primitive->finish.tangent_uv_set, primitive->finish.welds,
                       primitive->keeps_vertices};
    struct key recipe[ATTRIBUTE_COUNT + 2] = {key_of(how, sizeof how)};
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
