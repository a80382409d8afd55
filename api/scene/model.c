#include "api/scene/model.h"

#include "api/base/text.h"

#include <stdlib.h>

enum { MOST_IGNORED = 64 };

static void destroy(struct resource *resource) {
    struct model *model = (struct model *)resource;
    arena_free(&model->arena);
    free(model);
}

struct model *model_create(struct error *error) {
    struct model *model = malloc(sizeof *model);
    if (model)
        *model = (struct model){
            .resource.destroy = destroy, .arena.error = error, .camera.node = NO_NODE};
    return model;
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const struct model_node *const *)a)->name,
                  (*(const struct model_node *const *)b)->name);
}

bool model_finish(struct model *model) {
    model->by_name = ARENA_NEW(&model->arena, const struct model_node *, model->node_count);
    struct affine *to_root = malloc((model->node_count + 1) * sizeof *to_root);
    if (!model->by_name || !to_root) {
        free(to_root);
        return fail_memory(model->arena.error);
    }
    model->bounds = BOX_EMPTY;
    for (const struct model_node *node = model->nodes; node < model->nodes + model->node_count;
         node++) {
        if (node->name)
            model->by_name[model->named_count++] = node;
        struct affine *placed = &to_root[node - model->nodes];
        *placed = node->parent == NO_NODE
                      ? node->to_parent
                      : affine_multiply(&to_root[node->parent], &node->to_parent);
        for (size_t i = 0; i < node->part_count; i++)
            model->bounds =
                box_union(model->bounds, box_transform(node->parts[i].mesh->bounds, placed));
    }
    free(to_root);
    qsort(model->by_name, model->named_count, sizeof(const struct model_node *), compare_names);
    model->resource.bytes = sizeof *model + model->arena.bytes;
    model->arena.error = NULL;
    return true;
}

bool model_hold(struct model *model, void *resource) {
    if (!resource)
        return true;
    model->held_bytes += ((struct resource *)resource)->bytes;
    return arena_hold(&model->arena, resource, resource_release);
}

bool model_note_ignored(struct model *model, const char *feature) {
    for (size_t i = 0; i < model->ignored_count; i++)
        if (text_equals(model->ignored[i], feature))
            return true;
    if (model->ignored_count == MOST_IGNORED)
        return true;
    const char *copy = arena_format(&model->arena, "%.80s", feature);
    const char **list = arena_grow(&model->arena, model->ignored, model->ignored_count,
                                   &model->ignored_capacity, sizeof copy);
    if (!copy || !list)
        return false;
    model->ignored = list;
    list[model->ignored_count++] = copy;
    return true;
}

const struct model_node *model_find_node(const struct model *model, const char *name,
                                         size_t *matches) {
    size_t first = 0;
    for (size_t end = model->named_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(model->by_name[middle]->name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    *matches = 0;
    while (first + *matches < model->named_count &&
           text_equals(model->by_name[first + *matches]->name, name))
        ++*matches;
    return *matches > 0 ? model->by_name[first] : NULL;
}

struct affine model_node_to_root(const struct model *model, int node) {
    struct affine to_root = AFFINE_IDENTITY;
    for (; node != NO_NODE; node = model->nodes[node].parent)
        to_root = affine_multiply(&model->nodes[node].to_parent, &to_root);
    return to_root;
}
