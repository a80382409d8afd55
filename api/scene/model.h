// A model file, loaded: a tree of nodes that scenes place as often as they like.
#pragma once

#include "api/base/arena.h"
#include "renderer/scene/scene.h"

enum { NO_NODE = -1 };

struct model_part {
    struct mesh *mesh;
    struct material *material;
    bool has_default_material;
};

struct model_node {
    const char *name; // may be NULL
    int index_in_file, parent;
    struct affine to_parent;
    const struct model_part *parts;
    size_t part_count;
};

struct model_camera {
    int node;                                  // NO_NODE when the file has no camera
    double fov_y_deg, ortho_height, near, far; // NaN where not given
};

struct model {
    struct resource resource;
    struct arena arena;       // holds everything below, and the meshes and textures
    struct model_node *nodes; // parents before their children
    size_t node_count;
    const struct model_node **by_name; // the named ones, sorted
    size_t named_count;
    struct model_camera camera;
    const char **ignored; // what the file holds and we do not draw
    size_t ignored_count, ignored_capacity;
    size_t part_count, triangle_count; // with every copy counted
    struct box bounds;
    size_t held_bytes; // of its meshes and textures
};

// The arena reports to `error` until model_finish. NULL when out of memory.
struct model *model_create(struct error *error);
bool model_finish(struct model *model);
// Keeps a mesh or texture, which may be NULL, for as long as the model.
bool model_hold(struct model *model, void *resource);
bool model_note_ignored(struct model *model, const char *feature);

// The first of the nodes with this name, or NULL. `matches` is their number.
const struct model_node *model_find_node(const struct model *model, const char *name,
                                         size_t *matches);
struct affine model_node_to_root(const struct model *model, int node);
