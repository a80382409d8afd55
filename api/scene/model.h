// A model file, loaded: a tree of nodes that scenes place as often as they like.
#pragma once

#include "api/base/arena.h"
#include "api/base/blob.h"
#include "renderer/scene/look.h"
#include "renderer/scene/scene.h"

enum { NO_NODE = -1, NO_TANGENTS = -1 };
enum { AXIS_Y, AXIS_Z };

// What a mesh still needs once its vertices are where they belong.
struct finish {
    enum normals normals;
    int tangent_uv_set; // or NO_TANGENTS
    bool welds;
};

// Morph targets move positions, normals and tangents, by three floats a vertex.
enum { MORPHED_ATTRIBUTES = 3, MOST_JOINT_SETS = 2 };

struct deformer {
    struct finish finish;
    float *joints[MOST_JOINT_SETS], *weights[MOST_JOINT_SETS]; // four a vertex
    size_t joints_needed;
    float *(*targets)[MORPHED_ATTRIBUTES]; // each may be NULL
    size_t target_count;
};

struct model_part {
    struct mesh *mesh;
    struct material *material;
    bool has_default_material;
    int index_in_mesh;
    struct deformer *deformer; // if not NULL, the mesh is only the input of part_deform
};

struct skin {
    int *joints; // nodes
    struct affine *from_rest;
    size_t joint_count;
};

struct model_camera {
    const char *name; // may be NULL
    int index_in_file;
    double fov_y_deg, ortho_height, near, far; // NaN where not given
};

// What an animation can change.
struct node_state {
    double translation[3], rotation[4], scale[3];
    double *weights;
};

struct model_node {
    const char *name, *label_name; // may be NULL
    int index_in_file, parent;
    struct affine to_parent;
    bool has_matrix; // then no animation moves it
    struct node_state rest;
    size_t weight_count;
    const struct model_part *parts;
    size_t part_count;
    const struct affine *instances; // of the parts, within the node; NULL for just one
    size_t instance_count;
    const struct skin *skin;
    const struct model_camera *camera;
    const struct light *light; // in the node's frame
};

struct channel {
    int node;
    enum { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS } path;
    enum { KEYS_LINEAR, KEYS_STEP, KEYS_CUBIC } interpolation;
    const float *times, *values;
    size_t key_count, width;
};

struct animation {
    const char *name; // may be NULL
    struct channel *channels;
    size_t channel_count;
};

struct model {
    struct resource resource;
    struct arena arena;       // holds everything below, and the meshes and textures
    struct model_node *nodes; // parents before their children
    size_t node_count;
    const struct model_node **by_name; // the named ones, sorted
    size_t named_count;
    struct animation *animations;
    size_t animation_count;
    int up_axis;
    const char **ignored; // what the file holds and we do not draw
    size_t ignored_count, ignored_capacity;
    size_t part_count, triangle_count; // with every copy counted
    size_t held_bytes;                 // of its meshes and textures

    // An asset that is a picture is a model with only these.
    struct blob image;
    struct key image_key;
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

// Takes the mesh. NULL when out of memory.
struct mesh *mesh_complete(struct mesh *mesh, struct finish finish);
// Whether a user's choice, a name or an index, means this entry.
bool choice_means(const cJSON *choice, const char *name, size_t index);
