// Puts one use of a model on the stage.

#include "api/scene/motion.h"
#include "api/scene/stage.h"
#include "renderer/base/common.h"

struct placed_node {
    const struct node_options *options;
    struct node_state *state; // if an animation moves it
    struct affine to_world;
    int label;
};

struct placing {
    struct work *work;
    struct stage *stage;
    const struct placement *placement;
    const struct model *model;
    struct placed_node *nodes;
};

static bool attach_options(const struct placing *p) {
    const struct model *model = p->model;
    struct error *error = &p->work->error;
    const struct node_options *all = p->placement->nodes.items;
    for (size_t n = 0; n < p->placement->nodes.count; n++) {
        const cJSON *where = all[n].source;
        size_t matches;
        const struct model_node *node = model_find_node(model, where->string, &matches);
        if (matches > 1)
            return fail_at(error, BAD_VALUE, where, "%zu nodes of the model have this name",
                           matches);
        if (!node) {
            struct suggestion suggestion = {.typed = where->string};
            for (size_t i = 0; i < model->named_count && check_deadline(p->work); i++)
                suggestion_consider(&suggestion, model->by_name[i]->name);
            return fail_at(error, UNKNOWN_KEY, where, "the model has no node \"%.80s\"%s",
                           where->string, suggestion_text(&suggestion));
        }
        if (p->nodes[node - model->nodes].options)
            return fail_at(error, BAD_VALUE, where, "this key is given twice");
        p->nodes[node - model->nodes].options = &all[n];
    }
    return true;
}

static struct node_state *state_of(const struct placing *p, int index) {
    const struct model_node *node = &p->model->nodes[index];
    struct placed_node *placed = &p->nodes[index];
    if (placed->state)
        return placed->state;
    if (!count_vertices(p->work, node->weight_count, &p->work->error))
        return NULL;
    double *weights = ARENA_NEW(&p->work->arena, double, node->weight_count);
    placed->state = weights ? ARENA_NEW(&p->work->arena, struct node_state, 1) : NULL;
    if (placed->state) {
        *placed->state = node->rest;
        placed->state->weights = weights;
        for (size_t i = 0; i < node->weight_count; i++)
            weights[i] = node->rest.weights[i];
    }
    return placed->state;
}

static bool animate(const struct placing *p) {
    const struct model *model = p->model;
    struct moment moment = p->placement->moment;
    if (!moment.animation && (!is_set(moment.time) || model->animation_count == 0))
        return true;
    size_t chosen = 0;
    const char *typed = cJSON_GetStringValue(moment.animation);
    struct suggestion suggestion = {.typed = typed ? typed : ""};
    for (; moment.animation && chosen < model->animation_count; chosen++) {
        const char *name = model->animations[chosen].name;
        if (choice_means(moment.animation, name, chosen))
            break;
        suggestion_consider(&suggestion, name ? name : "0");
    }
    if (chosen == model->animation_count)
        return fail_in(&p->work->error, BAD_VALUE, "animation",
                       "it is none of the model's %zu animations%s", model->animation_count,
                       suggestion_text(&suggestion));
    const struct animation *animation = &model->animations[chosen];
    for (size_t i = 0; i < animation->channel_count; i++) {
        struct node_state *state = state_of(p, animation->channels[i].node);
        if (!state || !check_deadline(p->work))
            return false;
        channel_apply(&animation->channels[i], number_or(moment.time, 0), state);
    }
    return true;
}

static bool place_node(const struct placing *p, const struct model_node *node,
                       struct placed_node *placed) {
    const struct node_options *options = placed->options;
    bool is_root = node->parent == NO_NODE,
         in_world = options && options->frame == NODE_FRAME_WORLD;
    struct affine local =
        placed->state && !node->has_matrix ? node_state_transform(placed->state) : node->to_parent;
    if (options && (pose_is_set(&options->pose) || in_world) &&
        !pose_resolve(&options->pose, &local, "", options->source, &p->work->error))
        return false;
    const struct affine *parent =
        is_root ? &p->placement->to_world : &p->nodes[node->parent].to_world;
    placed->to_world = in_world ? local : affine_multiply(parent, &local);

    placed->label = is_root ? p->placement->label : p->nodes[node->parent].label;
    if (p->placement->label == UNSET && node->part_count > 0)
        placed->label = (int)p->stage->label_count + 1;
    else if (options && options->label != UNSET)
        placed->label = options->label;
    else
        return true;
    return stage_name_label(
        p->work, p->stage,
        (struct label_name){placed->label, node->label_name, "nodes", (size_t)node->index_in_file});
}

// Joints lead to a frame at the first of them, where floats are precise enough.
static const struct affine *joints_of(const struct placing *p, const struct skin *skin,
                                      struct affine *to_world) {
    struct affine *joints = ARENA_NEW(&p->work->arena, struct affine, skin->joint_count);
    struct affine from_world = *to_world = AFFINE_IDENTITY;
    for (int axis = 0; axis < 3; axis++)
        from_world.m[axis][3] =
            -(to_world->m[axis][3] = p->nodes[skin->joints[0]].to_world.m[axis][3]);
    for (size_t j = 0; joints && j < skin->joint_count; j++) {
        struct affine joint = affine_multiply(&from_world, &p->nodes[skin->joints[j]].to_world);
        joints[j] = affine_multiply(&joint, &skin->from_rest[j]);
    }
    return joints;
}

static bool add_part(const struct placing *p, const struct model_node *node,
                     const struct model_part *part) {
    const struct placed_node *placed = &p->nodes[node - p->model->nodes];
    struct item item = {part->mesh, part->material, placed->to_world, placed->label, false};
    if (p->placement->material)
        item.material = material_override(p->work, part->material, p->placement->material,
                                          p->placement->texture);
    if (part->deformer) {
        bool is_skinned = node->skin && part->deformer->joints[0];
        if (!count_vertices(
                p->work, part->mesh->vertex_count + (is_skinned ? 4 * node->skin->joint_count : 0),
                &p->work->error))
            return false;
        const struct affine *joints = is_skinned ? joints_of(p, node->skin, &item.to_world) : NULL;
        const double *weights = placed->state ? placed->state->weights : node->rest.weights;
        struct mesh *mesh =
            part_deform(part, weights, joints, joints && affine_determinant(joints) < 0);
        item.mesh = arena_hold(&p->work->arena, mesh, resource_release);
    }
    struct affine whole = item.to_world;
    for (size_t i = 0; i < (node->instances ? node->instance_count : 1) && !failed(&p->work->error);
         i++) {
        item.to_world = node->instances ? affine_multiply(&whole, &node->instances[i]) : whole;
        stage_add_item(p->work, p->stage, item);
    }
    return !failed(&p->work->error);
}

static bool add_fixtures(const struct placing *p, const struct model_node *node,
                         const struct affine *to_world) {
    struct stage *stage = p->stage;
    if (node->light && !STAGE_APPEND(p->work, stage, light, *node->light))
        return false;
    if (node->light) {
        struct light *light = &stage->lights[stage->light_count - 1];
        light->position = affine_point(to_world, light->position);
        light->direction = affine_direction(to_world, light->direction);
        // A light that is scaled to nothing, or out of all bounds, is off.
        stage->light_count -=
            !(vec3_length(light->direction) > 0 &&
              vec3_length(light->position) + vec3_length(light->direction) < 1e15);
    }
    return !node->camera || p->placement->label != UNSET ||
           STAGE_APPEND(p->work, stage, camera, ((struct own_camera){node, *to_world}));
}

bool stage_add_model(struct work *work, struct stage *stage, const struct placement *placement) {
    const struct model *model = placement->model;
    stage->object_count += model->node_count;
    if (!check_objects(work, stage->object_count) ||
        !check_objects(work, stage->scene.item_count + model->part_count))
        return false;
    struct placing p = {work, stage, placement, model,
                        ARENA_NEW(&work->arena, struct placed_node, model->node_count)};
    bool is_noted = model->ignored_count == 0 ||
                    (stage->model_count > 0 && stage->models[stage->model_count - 1] == model);
    if (!p.nodes || !attach_options(&p) || !animate(&p) ||
        (!is_noted && !STAGE_APPEND(work, stage, model, model)))
        return false;
    // All nodes first, because a skin's joints may come after its mesh.
    for (size_t i = 0; i < model->node_count; i++)
        if (!place_node(&p, &model->nodes[i], &p.nodes[i]) ||
            !add_fixtures(&p, &model->nodes[i], &p.nodes[i].to_world))
            return false;
    for (const struct model_node *node = model->nodes; node < model->nodes + model->node_count;
         node++)
        for (size_t i = 0; i < node->part_count; i++)
            if (!add_part(&p, node, &node->parts[i]))
                return false;
    return true;
}
