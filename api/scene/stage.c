#include "api/scene/stage.h"

#include "renderer/base/common.h"

// Beyond this, squared distances leave the range of a float.
#define MOST_EXTENT 1e15

void stage_begin(struct stage *stage, int up_axis) {
    *stage =
        (struct stage){.up_axis = up_axis, .scene.up = {0, up_axis == AXIS_Y, up_axis == AXIS_Z}};
}

bool stage_add_item(struct work *work, struct stage *stage, struct item item) {
    struct scene *scene = &stage->scene;
    stage->triangle_count += item.mesh->triangle_count;
    if (!check_triangles(work, stage->triangle_count) ||
        !check_objects(work, scene->item_count + 1))
        return false;
    struct box bounds = box_transform(item.mesh->bounds, &item.to_world);
    if (!(vec3_length(bounds.min) + vec3_length(bounds.max) < MOST_EXTENT))
        return fail(&work->error, BAD_VALUE, "a mesh reaches further than %g m; check the scales",
                    MOST_EXTENT);
    scene->items = arena_grow(&work->arena, scene->items, scene->item_count, &stage->item_capacity,
                              sizeof item);
    if (!scene->items || !item.material)
        return false;
    scene->items[scene->item_count++] = item;
    return true;
}

bool stage_name_label(struct work *work, struct stage *stage, struct label_name label) {
    stage->labels = arena_grow(&work->arena, stage->labels, stage->label_count,
                               &stage->label_capacity, sizeof label);
    if (stage->labels)
        stage->labels[stage->label_count++] = label;
    return stage->labels;
}

static void set_color(float *channels, int count, const double *given) {
    for (int i = 0; i < count; i++)
        channels[i] = (float)given[i];
}

struct material *material_override(struct work *work, const struct material *base,
                                   const struct material_options *options,
                                   struct texture *texture) {
    struct material *material = ARENA_NEW(&work->arena, struct material, 1);
    if (!material)
        return NULL;
    *material = *base;
    if (texture) {
        material->maps[MAP_COLOR] = (struct map){.texture = texture};
        set_color(material->color, 4, (double[]){1, 1, 1, 1});
    }
    if (is_set(options->color[0])) {
        set_color(material->color, 4, options->color);
        material->color_is_srgb = true;
    }
    if (is_set(options->emissive[0])) {
        set_color(material->emission, 3, options->emissive);
        material->emission_is_srgb = true;
    }
    if (options->color[3] < 1 || (texture && texture->has_alpha))
        material->alpha_mode = ALPHA_BLEND;
    material->metallic = (float)number_or(options->metallic, material->metallic);
    material->roughness = (float)number_or(options->roughness, material->roughness);
    material->unlit = integer_or(options->unlit, material->unlit);
    material->double_sided = integer_or(options->double_sided, material->double_sided);
    return material;
}

struct placed_node {
    const struct node_options *options;
    struct affine to_world;
    int label;
};

static bool attach_options(struct work *work, const struct placement *placement,
                           struct placed_node *placed) {
    const struct model *model = placement->model;
    const struct node_options *all = placement->nodes.items;
    for (const struct node_options *options = all; options < all + placement->nodes.count;
         options++) {
        const cJSON *where = options->source;
        size_t matches;
        const struct model_node *node = model_find_node(model, where->string, &matches);
        if (matches > 1)
            return fail_at(&work->error, BAD_VALUE, where, "%zu nodes of the model have this name",
                           matches);
        if (!node) {
            struct suggestion suggestion = {.typed = where->string};
            for (size_t i = 0; i < model->named_count; i++)
                suggestion_consider(&suggestion, model->by_name[i]->name);
            return fail_at(&work->error, UNKNOWN_KEY, where, "the model has no node \"%.80s\"%s",
                           where->string, suggestion_text(&suggestion));
        }
        if (placed[node - model->nodes].options)
            return fail_at(&work->error, BAD_VALUE, where, "this key is given twice");
        placed[node - model->nodes].options = options;
    }
    return true;
}

static bool place_node(struct work *work, struct stage *stage, const struct placement *placement,
                       const struct model_node *node, struct placed_node *all) {
    struct placed_node *placed = &all[node - placement->model->nodes];
    const struct node_options *options = placed->options;
    bool is_root = node->parent == NO_NODE;
    const struct affine *parent = is_root ? &placement->to_world : &all[node->parent].to_world;
    struct affine local = node->to_parent;
    if (options && (pose_is_set(&options->pose) || options->frame == NODE_FRAME_WORLD) &&
        !pose_resolve(&options->pose, &local, "", options->source, &work->error))
        return false;
    placed->to_world =
        options && options->frame == NODE_FRAME_WORLD ? local : affine_multiply(parent, &local);

    placed->label = is_root ? placement->label : all[node->parent].label;
    bool is_numbered = placement->label == UNSET && node->part_count > 0;
    if (is_numbered)
        placed->label = (int)stage->label_count + 1;
    else if (options && options->label != UNSET)
        placed->label = options->label;
    else
        return true;
    return stage_name_label(
        work, stage,
        (struct label_name){placed->label, node->name, "nodes", (size_t)node->index_in_file});
}

static bool note_model(struct work *work, struct stage *stage, const struct model *model) {
    if (model->ignored_count == 0 ||
        (stage->model_count > 0 && stage->models[stage->model_count - 1] == model))
        return true;
    stage->models = arena_grow(&work->arena, stage->models, stage->model_count,
                               &stage->model_capacity, sizeof(const struct model *));
    if (stage->models)
        stage->models[stage->model_count++] = model;
    return stage->models;
}

bool stage_add_model(struct work *work, struct stage *stage, const struct placement *placement) {
    const struct model *model = placement->model;
    stage->object_count += model->node_count;
    if (!check_objects(work, stage->object_count) ||
        !check_objects(work, stage->scene.item_count + model->part_count))
        return false;
    struct placed_node *placed = ARENA_NEW(&work->arena, struct placed_node, model->node_count);
    if (!placed || !attach_options(work, placement, placed) || !note_model(work, stage, model))
        return false;
    for (size_t i = 0; i < model->node_count; i++) {
        const struct model_node *node = &model->nodes[i];
        if (!place_node(work, stage, placement, node, placed))
            return false;
        for (const struct model_part *part = node->parts; part < node->parts + node->part_count;
             part++) {
            struct item item = {part->mesh, part->material, placed[i].to_world, placed[i].label,
                                false};
            if (placement->material)
                item.material = material_override(work, part->material, placement->material,
                                                  placement->texture);
            if (!stage_add_item(work, stage, item))
                return false;
        }
    }
    return true;
}
