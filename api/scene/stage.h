// A scene, with what the reply says about it.
#pragma once

#include "api/input/upload.h"
#include "api/options/objects.h"
#include "api/scene/model.h"

struct label_name {
    int label;
    const char *name; // if NULL, the name is list[index]
    const char *list;
    size_t index;
};

struct stage {
    struct scene scene;
    int up_axis;
    const struct model *bare_model; // the body was this one file, so its camera counts
    bool is_one_model;

    struct label_name *labels;
    size_t label_count, label_capacity;
    const struct model **models; // those that ignore something
    size_t model_count, model_capacity;
    size_t item_capacity, object_count, triangle_count;
};

// One use of a model.
struct placement {
    const struct model *model;
    struct affine to_world;
    int label;                               // UNSET numbers the nodes that have meshes
    const struct material_options *material; // NULL keeps the model's
    struct texture *texture;
    struct list nodes;
};

void stage_begin(struct stage *stage, int up_axis);
bool stage_add_item(struct work *work, struct stage *stage, struct item item);
bool stage_add_model(struct work *work, struct stage *stage, const struct placement *placement);
bool stage_name_label(struct work *work, struct stage *stage, struct label_name label);

// `base`, with the keys that were given laid over it. It lives in the work's arena.
struct material *material_override(struct work *work, const struct material *base,
                                   const struct material_options *options, struct texture *texture);
