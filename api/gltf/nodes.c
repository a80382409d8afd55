#include "api/gltf/reader.h"

#include "renderer/base/common.h"

static bool read_transform(struct reader *reader, const cJSON *json, struct affine *transform) {
    double m[16], t[] = {0, 0, 0}, q[] = {0, 0, 0, 1}, s[] = {1, 1, 1};
    if (get_numbers(reader, json, "matrix", m, 16)) {
        for (int i = 0; i < 12; i++)
            transform->m[i % 3][i / 3] = m[i / 3 * 4 + i % 3];
        return true;
    }
    get_numbers(reader, json, "translation", t, 3);
    get_numbers(reader, json, "rotation", q, 4);
    get_numbers(reader, json, "scale", s, 3);
    if (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] < 1e-12)
        return fail_model(reader, json_member(json, "rotation"),
                          "the quaternion is zero, so it is no rotation");
    *transform =
        affine_from_parts((struct vec3){t[0], t[1], t[2]}, q, (struct vec3){s[0], s[1], s[2]});
    return true;
}

static bool read_camera(struct reader *reader, int index, struct model_camera *camera) {
    const cJSON *json = reader->entries[LIST_cameras][index];
    bool orthographic = text_equals(get_text(reader, json, "type"), "orthographic");
    const char *kind = orthographic ? "orthographic" : "perspective",
               *extent = orthographic ? "ymag" : "yfov";
    const cJSON *lens = get_typed(reader, json, kind, cJSON_Object);
    if (!require(reader, json, kind) || !require(reader, lens, extent))
        return false;
    double size = fabs(get_number(reader, lens, extent, 1));
    camera->ortho_height = orthographic ? 2 * size : NAN;
    camera->fov_y_deg = orthographic ? NAN : size * 180 / M_PI;
    camera->near = get_number(reader, lens, "znear", NAN);
    camera->far = get_number(reader, lens, "zfar", NAN);
    if (size < 1e-9 || size > (orthographic ? 1e9 : 3.14))
        return fail_model(reader, json_member(lens, extent),
                          "a camera cannot see %g from top to bottom", size);
    if (camera->near < 0 || camera->far <= camera->near || camera->far <= 0)
        return fail_model(reader, lens, "zfar must be above znear, and znear not negative");
    return true;
}

// A node that is yet to be read.
struct pending {
    int index, parent;
};

struct walk {
    struct pending *stack;
    size_t depth;
};

static bool push(struct reader *reader, struct walk *walk, const cJSON *list, int parent) {
    size_t first = walk->depth;
    EACH_CHILD (item, list) {
        int index = as_index(reader, item, LIST_nodes);
        if (index == ABSENT)
            return false;
        if (reader->made[LIST_nodes][index])
            return fail_model(reader, item, "nodes[%d] has two parents, or is its own ancestor",
                              index);
        reader->made[LIST_nodes][index] = walk;
        walk->stack[walk->depth++] = (struct pending){index, parent};
    }
    // Reversed, so that they come off the stack in the file's order.
    for (size_t last = walk->depth; first + 1 < last; first++, last--) {
        struct pending swapped = walk->stack[first];
        walk->stack[first] = walk->stack[last - 1];
        walk->stack[last - 1] = swapped;
    }
    return true;
}

// With no scene, every node that is nobody's child is a root.
static const cJSON *parentless_nodes(struct reader *reader) {
    size_t count = reader->counts[LIST_nodes];
    bool *is_child = ARENA_NEW(&reader->work->arena, bool, count);
    cJSON *roots = arena_hold_json(&reader->work->arena, cJSON_CreateArray());
    for (size_t i = 0; is_child && i < count; i++) {
        const cJSON *children =
            get_typed(reader, reader->entries[LIST_nodes][i], "children", cJSON_Array);
        EACH_CHILD (child, children) {
            int index = as_index(reader, child, LIST_nodes);
            if (index != ABSENT)
                is_child[index] = true;
        }
    }
    for (size_t i = 0; is_child && i < count; i++)
        if (!is_child[i] && !json_add(roots, NULL, cJSON_CreateNumber((double)i)))
            (void)fail_memory(reader->error);
    if (count > 0 && cJSON_GetArraySize(roots) == 0)
        (void)fail_in(reader->error, BAD_MODEL, "nodes",
                      "every node has a parent, so they form a cycle");
    return roots;
}

static bool read_node(struct reader *reader, struct walk *walk, struct pending pending) {
    struct model *model = reader->model;
    const cJSON *json = reader->entries[LIST_nodes][pending.index];
    int place = (int)model->node_count++;
    struct model_node *node = &model->nodes[place];
    const char *name = get_text(reader, json, "name");
    *node = (struct model_node){.name = name ? arena_text(&model->arena, name, strlen(name)) : NULL,
                                .index_in_file = pending.index,
                                .parent = pending.parent};
    int mesh = get_index(reader, json, "mesh", LIST_meshes),
        camera = get_index(reader, json, "camera", LIST_cameras);
    if (mesh != ABSENT && !read_mesh(reader, mesh, node))
        return false;
    if (camera != ABSENT && model->camera.node == NO_NODE &&
        read_camera(reader, camera, &model->camera))
        model->camera.node = place;
    if (json_member(json, "skin"))
        model_note_ignored(model, "skins");
    return read_transform(reader, json, &node->to_parent) &&
           push(reader, walk, get_typed(reader, json, "children", cJSON_Array), place) &&
           !failed(reader->error);
}

bool read_nodes(struct reader *reader) {
    size_t count = reader->counts[LIST_nodes];
    if (!check_objects(reader->work, count))
        return false;
    int scene = get_index(reader, reader->document->json.root, "scene", LIST_scenes);
    const cJSON *roots =
        reader->counts[LIST_scenes] > 0
            ? get_typed(reader, reader->entries[LIST_scenes][MAX(scene, 0)], "nodes", cJSON_Array)
            : parentless_nodes(reader);
    reader->model->nodes = ARENA_NEW(&reader->model->arena, struct model_node, count);
    struct walk walk = {.stack = ARENA_NEW(&reader->work->arena, struct pending, count)};
    if (failed(reader->error) || !push(reader, &walk, roots, NO_NODE))
        return false;
    while (walk.depth > 0)
        if (!read_node(reader, &walk, walk.stack[--walk.depth]))
            return false;
    return true;
}
