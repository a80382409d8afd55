#include "api/gltf/reader.h"

#include "renderer/base/common.h"

static bool read_transform(struct reader *reader, const cJSON *json, struct model_node *node) {
    double m[16], *q = node->rest.rotation;
    node->has_matrix = get_numbers(reader, json, "matrix", m, 16);
    for (int i = 0; node->has_matrix && i < 12; i++)
        node->to_parent.m[i % 3][i / 3] = m[i / 3 * 4 + i % 3];
    if (node->has_matrix)
        return true;
    get_numbers(reader, json, "translation", node->rest.translation, 3);
    get_numbers(reader, json, "rotation", q, 4);
    get_numbers(reader, json, "scale", node->rest.scale, 3);
    node->to_parent = node_state_transform(&node->rest);
    return q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] > 1e-12 ||
           fail_model(reader, json_member(json, "rotation"),
                      "the quaternion is zero, so it is no rotation");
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
        reader->made[LIST_nodes][index] = walk; // any mark will do until read_node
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

// An imported file has no nodes[3] to point to, so a node with no name goes by the one above it.
static const char *label_name_of(struct reader *reader, const struct model_node *node) {
    if (node->name || !reader->document->is_imported)
        return node->name;
    const char *file = basename(reader->document->file->name);
    return node->parent != NO_NODE ? reader->model->nodes[node->parent].label_name
                                   : arena_text(&reader->model->arena, file, strlen(file));
}

static bool read_node(struct reader *reader, struct walk *walk, struct pending pending) {
    struct model *model = reader->model;
    const cJSON *json = reader->entries[LIST_nodes][pending.index];
    int place = (int)model->node_count++;
    struct model_node *node = &model->nodes[place];
    *node = (struct model_node){.name = keep_name(reader, json),
                                .index_in_file = pending.index,
                                .parent = pending.parent,
                                .rest = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}};
    node->label_name = label_name_of(reader, node);
    reader->made[LIST_nodes][pending.index] = node;
    int mesh = get_index(reader, json, "mesh", LIST_meshes),
        camera = get_index(reader, json, "camera", LIST_cameras);
    int light = get_index(reader, extension_of(json, "KHR_lights_punctual"), "light", LIST_lights);
    if (mesh != ABSENT && !(read_instances(reader, json, node) && read_mesh(reader, mesh, node) &&
                            read_weights(reader, json, reader->entries[LIST_meshes][mesh], node)))
        return false;
    node->camera = camera == ABSENT ? NULL : read_camera(reader, camera);
    node->light = light == ABSENT ? NULL : read_light(reader, light);
    return read_transform(reader, json, node) &&
           push(reader, walk, get_typed(reader, json, "children", cJSON_Array), place) &&
           !failed(reader->error);
}

static int choose_scene(struct reader *reader) {
    const cJSON *choice = reader->choices.scene;
    if (!choice)
        return get_index(reader, reader->document->json.root, "scene", LIST_scenes);
    for (size_t i = 0; i < reader->counts[LIST_scenes]; i++)
        if (choice_means(choice, get_text(reader, reader->entries[LIST_scenes][i], "name"), i))
            return (int)i;
    (void)fail_in(reader->error, BAD_VALUE, "scene", "it is none of the file's %zu scenes",
                  reader->counts[LIST_scenes]);
    return ABSENT;
}

bool read_nodes(struct reader *reader) {
    size_t count = reader->counts[LIST_nodes];
    if (!check_objects(reader->work, count))
        return false;
    int scene = choose_scene(reader);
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
