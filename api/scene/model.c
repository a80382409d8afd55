#include "api/scene/model.h"

#include "api/base/text.h"

#include <stdio.h>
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
        *model = (struct model){.resource.destroy = destroy, .arena.error = error};
    return model;
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const struct model_node *const *)a)->name,
                  (*(const struct model_node *const *)b)->name);
}

bool model_finish(struct model *model) {
    model->by_name = ARENA_NEW(&model->arena, const struct model_node *, model->node_count);
    if (!model->by_name)
        return false;
    for (const struct model_node *node = model->nodes; node < model->nodes + model->node_count;
         node++)
        if (node->name)
            model->by_name[model->named_count++] = node;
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

struct mesh *mesh_complete(struct mesh *mesh, struct finish finish) {
    mesh = mesh_finish(mesh, finish.normals);
    if (finish.welds && finish.normals == NORMALS_GIVEN)
        mesh = mesh_weld(mesh);
    return finish.tangent_uv_set == NO_TANGENTS ? mesh
                                                : mesh_add_tangents(mesh, finish.tangent_uv_set);
}

bool choice_means(const cJSON *choice, const char *name, size_t index) {
    if (!cJSON_IsString(choice))
        return choice->valuedouble == (double)index;
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", index);
    return text_equals(choice->valuestring, name) || text_equals(choice->valuestring, digits);
}
