// Reads skins, morph targets, animations and instances.

#include "api/gltf/reader.h"

#include "renderer/base/common.h"

// All of an accessor's elements, kept with the model. It must have `components` and, unless that is
// 0, `count` elements.
static float *read_floats(struct reader *reader, const cJSON *owner, const char *key,
                          int components, size_t *count) {
    const struct accessor *accessor =
        read_accessor(reader, get_index(reader, owner, key, LIST_accessors));
    if (!accessor)
        return NULL;
    if (accessor->values.components != components || accessor->values.count == 0 ||
        (*count > 0 && accessor->values.count != *count)) {
        (void)fail_model(reader, json_member(owner, key),
                         "its accessor has %zu elements of %d numbers, and %zu of %d are needed",
                         accessor->values.count, accessor->values.components, MAX(*count, 1),
                         components);
        return NULL;
    }
    *count = accessor->values.count;
    if (!count_vertices(reader->work, *count * (size_t)howmany(components, 4), reader->error))
        return NULL;
    float *values = ARENA_NEW(&reader->model->arena, float, (size_t)components **count);
    return values && decode_floats(accessor, 0, *count, components, values, reader->error) ? values
                                                                                           : NULL;
}

static void read_influences(struct reader *reader, const cJSON *attributes, size_t vertices,
                            struct deformer *deformer) {
    static const char *const names[MOST_JOINT_SETS][2] = {{"JOINTS_0", "WEIGHTS_0"},
                                                          {"JOINTS_1", "WEIGHTS_1"}};
    for (int set = 0; set < MOST_JOINT_SETS && json_member(attributes, names[set][0]); set++) {
        const float *joints = deformer->joints[set] =
            read_floats(reader, attributes, names[set][0], 4, &vertices);
        const float *weights = deformer->weights[set] =
            read_floats(reader, attributes, names[set][1], 4, &vertices);
        if (!require(reader, attributes, names[set][1]) || !joints || !weights)
            return;
        for (size_t i = 0; i < 4 * vertices; i++)
            if (weights[i] > 0)
                deformer->joints_needed =
                    MAX(deformer->joints_needed, joints[i] < 0 ? SIZE_MAX : (size_t)joints[i] + 1);
    }
}

struct deformer *read_deformer(struct reader *reader, const cJSON *primitive, size_t vertices) {
    static const char *const names[MORPHED_ATTRIBUTES] = {"POSITION", "NORMAL", "TANGENT"};
    const cJSON *attributes = json_member(primitive, "attributes"),
                *targets = get_typed(reader, primitive, "targets", cJSON_Array);
    if (!json_member(attributes, "JOINTS_0") && cJSON_GetArraySize(targets) == 0)
        return NULL;
    struct deformer *deformer = ARENA_NEW(&reader->model->arena, struct deformer, 1);
    if (!deformer)
        return NULL;
    read_influences(reader, attributes, vertices, deformer);
    deformer->targets = arena_array(&reader->model->arena, (size_t)cJSON_GetArraySize(targets),
                                    sizeof *deformer->targets);
    EACH_CHILD (target, targets) {
        for (int i = 0; i < MORPHED_ATTRIBUTES && !failed(reader->error); i++)
            deformer->targets[deformer->target_count][i] =
                read_floats(reader, target, names[i], 3, &vertices);
        deformer->target_count++;
    }
    return deformer;
}

bool read_weights(struct reader *reader, const cJSON *json, const cJSON *mesh,
                  struct model_node *node) {
    for (size_t i = 0; i < node->part_count; i++)
        if (node->parts[i].deformer)
            node->weight_count = MAX(node->weight_count, node->parts[i].deformer->target_count);
    if (node->weight_count == 0)
        return true;
    node->rest.weights = count_vertices(reader->work, node->weight_count, reader->error)
                             ? ARENA_NEW(&reader->model->arena, double, node->weight_count)
                             : NULL;
    if (node->rest.weights)
        get_numbers(reader, json_member(json, "weights") ? json : mesh, "weights",
                    node->rest.weights, (int)node->weight_count);
    return !failed(reader->error);
}

bool read_instances(struct reader *reader, const cJSON *json, struct model_node *node) {
    const cJSON *attributes =
        json_member(extension_of(json, "EXT_mesh_gpu_instancing"), "attributes");
    size_t count = 0;
    EACH_CHILD (attribute, attributes) {
        int index = as_index(reader, attribute, LIST_accessors);
        if (index == ABSENT ||
            !check_objects(
                reader->work,
                reader->model->part_count +
                    get_size(reader, reader->entries[LIST_accessors][index], "count", 0)))
            return false;
    }
    const float *t = read_floats(reader, attributes, "TRANSLATION", 3, &count);
    const float *q = read_floats(reader, attributes, "ROTATION", 4, &count),
                *s = read_floats(reader, attributes, "SCALE", 3, &count);
    if (count == 0 || failed(reader->error))
        return !failed(reader->error);
    struct affine *instances = ARENA_NEW(&reader->model->arena, struct affine, count);
    for (size_t i = 0; instances && i < count; i++) {
        struct node_state state = {.rotation[3] = 1};
        for (size_t axis = 0; axis < 3; axis++) {
            state.translation[axis] = t ? t[3 * i + axis] : 0;
            state.scale[axis] = s ? s[3 * i + axis] : 1;
        }
        for (size_t axis = 0; q && axis < 4; axis++)
            state.rotation[axis] = q[4 * i + axis];
        instances[i] = node_state_transform(&state);
    }
    node->instances = instances;
    node->instance_count = count;
    return instances;
}

// The place in the model of a node of the file, or NO_NODE if the scene does not hold it.
static int place_of(const struct reader *reader, int index) {
    const struct model_node *node = index == ABSENT ? NULL : reader->made[LIST_nodes][index];
    return node ? (int)(node - reader->model->nodes) : NO_NODE;
}

static const struct skin *read_skin(struct reader *reader, int index) {
    if (reader->made[LIST_skins][index])
        return reader->made[LIST_skins][index];
    const cJSON *json = reader->entries[LIST_skins][index],
                *joints = get_typed(reader, json, "joints", cJSON_Array);
    size_t count = (size_t)cJSON_GetArraySize(joints), matrix_count = 0;
    const float *matrices = read_floats(reader, json, "inverseBindMatrices", 16, &matrix_count);
    if (count == 0 || (matrices && matrix_count < count))
        (void)fail_model(reader, json, "it has %zu joints and %zu inverse bind matrices", count,
                         matrix_count);
    struct arena *arena = &reader->model->arena;
    struct skin *skin = ARENA_NEW(arena, struct skin, 1);
    struct skin made = {ARENA_NEW(arena, int, count), ARENA_NEW(arena, struct affine, count), 0};
    EACH_CHILD (joint, joints) {
        int place = place_of(reader, as_index(reader, joint, LIST_nodes));
        if (place == NO_NODE)
            (void)fail_model(reader, joint, "this joint is not part of the scene");
        if (failed(reader->error))
            return NULL;
        made.joints[made.joint_count] = place;
        made.from_rest[made.joint_count] = AFFINE_IDENTITY;
        for (size_t i = 0; matrices && i < 12; i++)
            made.from_rest[made.joint_count].m[i % 3][i / 3] =
                matrices[16 * made.joint_count + i / 3 * 4 + i % 3];
        made.joint_count++;
    }
    if (failed(reader->error))
        return NULL;
    *skin = made;
    return reader->made[LIST_skins][index] = skin;
}

bool read_skins(struct reader *reader) {
    const struct model *model = reader->model;
    for (struct model_node *node = model->nodes;
         node < model->nodes + model->node_count && !failed(reader->error); node++) {
        const cJSON *json = reader->entries[LIST_nodes][node->index_in_file];
        int index = get_index(reader, json, "skin", LIST_skins);
        node->skin = index == ABSENT ? NULL : read_skin(reader, index);
        for (size_t i = 0; node->skin && i < node->part_count; i++)
            if (node->parts[i].deformer &&
                node->parts[i].deformer->joints_needed > node->skin->joint_count)
                return fail_model(reader, json,
                                  "its mesh uses more joints than the %zu of its skin",
                                  node->skin->joint_count);
    }
    return !failed(reader->error);
}

static int index_among(const char *text, const char *const *names, int count) {
    while (count-- > 0 && !text_equals(text, names[count]))
        continue;
    return count;
}

// False too for a channel that moves nothing in the scene.
static bool read_channel(struct reader *reader, const cJSON *json, const cJSON *const *samplers,
                         size_t sampler_count, struct channel *channel) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"},
                             *const kinds[] = {"LINEAR", "STEP", "CUBICSPLINE"};
    const cJSON *target = get_typed(reader, json, "target", cJSON_Object);
    int path = index_among(get_text(reader, target, "path"), paths, COUNT_OF(paths));
    channel->node = place_of(reader, get_index(reader, target, "node", LIST_nodes));
    size_t index = get_size(reader, json, "sampler", SIZE_MAX);
    if (index >= sampler_count)
        return fail_model(reader, json, "its sampler is not one of the animation's %zu",
                          sampler_count);
    if (path < 0 || channel->node == NO_NODE)
        return false;
    const cJSON *sampler = samplers[index];
    channel->path = path;
    channel->width = path == PATH_WEIGHTS    ? reader->model->nodes[channel->node].weight_count
                     : path == PATH_ROTATION ? 4
                                             : 3;
    channel->interpolation =
        MAX(index_among(get_text(reader, sampler, "interpolation"), kinds, COUNT_OF(kinds)),
            KEYS_LINEAR);
    if (channel->width == 0 || !require(reader, sampler, "input") ||
        !require(reader, sampler, "output"))
        return false;
    channel->times = read_floats(reader, sampler, "input", 1, &channel->key_count);
    size_t count = channel->key_count * (channel->interpolation == KEYS_CUBIC ? 3 : 1) *
                   (path == PATH_WEIGHTS ? channel->width : 1);
    channel->values = read_floats(reader, sampler, "output",
                                  path == PATH_WEIGHTS ? 1 : (int)channel->width, &count);
    return !failed(reader->error);
}

bool read_animations(struct reader *reader) {
    struct model *model = reader->model;
    model->animations = ARENA_NEW(&model->arena, struct animation, reader->counts[LIST_animations]);
    for (size_t i = 0; i < reader->counts[LIST_animations] && !failed(reader->error); i++) {
        const cJSON *json = reader->entries[LIST_animations][i];
        const cJSON *channels = get_typed(reader, json, "channels", cJSON_Array),
                    *list = get_typed(reader, json, "samplers", cJSON_Array);
        const cJSON **samplers =
            ARENA_NEW(&reader->work->arena, const cJSON *, (size_t)cJSON_GetArraySize(list));
        struct animation *animation = &model->animations[model->animation_count++];
        animation->name = keep_name(reader, json);
        animation->channels =
            ARENA_NEW(&model->arena, struct channel, (size_t)cJSON_GetArraySize(channels));
        if (failed(reader->error))
            return false;
        size_t sampler_count = 0;
        EACH_CHILD (sampler, list)
            samplers[sampler_count++] = sampler;
        EACH_CHILD (json_channel, channels) {
            struct channel channel = {0};
            if (read_channel(reader, json_channel, samplers, sampler_count, &channel))
                animation->channels[animation->channel_count++] = channel;
        }
    }
    return !failed(reader->error);
}
