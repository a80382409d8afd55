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

struct own_camera {
    const struct model_node *node;
    struct affine to_world;
};

struct stage {
    struct scene scene;
    int up_axis;
    bool is_one_model;
    struct sheet *environment;

    struct own_camera *cameras; // of a bare model
    size_t camera_count, camera_capacity;
    struct light *lights; // of the models
    size_t light_count, light_capacity;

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
    struct moment moment;
};

// Adds a value to the list `things`, and is false when memory runs out.
#define STAGE_APPEND(work, stage, thing, value)                                                    \
    (((stage)->thing##s =                                                                          \
          arena_grow(&(work)->arena, (stage)->thing##s, (stage)->thing##_count,                    \
                     &(stage)->thing##_capacity, sizeof(__typeof__(*(stage)->thing##s)))) &&       \
     ((stage)->thing##s[(stage)->thing##_count++] = (value), true))

void stage_begin(struct stage *stage, int up_axis);
bool stage_add_item(struct work *work, struct stage *stage, struct item item);
bool stage_add_model(struct work *work, struct stage *stage, const struct placement *placement);
// A floor under everything so far.
bool stage_add_ground(struct work *work, struct stage *stage);
bool stage_name_label(struct work *work, struct stage *stage, struct label_name label);

// `base`, with the keys that were given laid over it. It lives in the work's arena.
struct material *material_override(struct work *work, const struct material *base,
                                   const struct material_options *options, struct texture *texture);
