// What the parts of the glTF loader share.
//
// The getters check what they return. After a failure they give their fallback, so a function can
// read all its members and then look at the error once.
#pragma once

#include "api/gltf/gltf.h"
#include "api/scene/motion.h"

#define GLTF_LISTS(X)                                                                              \
    X(scenes)                                                                                      \
    X(nodes)                                                                                       \
    X(meshes)                                                                                      \
    X(accessors)                                                                                   \
    X(bufferViews)                                                                                 \
    X(buffers)                                                                                     \
    X(materials) X(textures) X(images) X(samplers) X(cameras) X(skins) X(animations) X(lights)

#define GLTF_LIST_ENUM(name) LIST_##name,
enum gltf_list { GLTF_LISTS(GLTF_LIST_ENUM) LIST_COUNT };

enum { ABSENT = -1, COMPONENT_UNSIGNED_INT = 5125, COMPONENT_FLOAT };

#define DRACO "KHR_draco_mesh_compression"

struct reader {
    struct work *work;
    struct error *error;
    const struct document *document;
    struct gltf_choices choices;
    struct model *model;

    const cJSON **entries[LIST_COUNT];
    size_t counts[LIST_COUNT];
    // What has been made of each entry so far. Only what the scene uses is read.
    void **made[LIST_COUNT];

    // Queued as they are met, then loaded in parallel.
    struct accessor **accessors;
    struct primitive *primitives;
    struct image_use *images;
    size_t accessor_count, primitive_count, primitive_capacity, image_count;
    struct material *default_material;
};

#define EACH_CHILD(item, list)                                                                     \
    for (const cJSON *(item) = (list) ? (list)->child : NULL; item; (item) = (item)->next)

#define fail_model(reader, where, ...) fail_at((reader)->error, BAD_MODEL, where, __VA_ARGS__)

// A member of one of cJSON's types, or NULL.
const cJSON *get_typed(struct reader *reader, const cJSON *object, const char *key, int types);
// False, with an error, if the member is missing.
bool require(struct reader *reader, const cJSON *object, const char *key);
double get_number(struct reader *reader, const cJSON *object, const char *key, double fallback);
size_t get_size(struct reader *reader, const cJSON *object, const char *key, size_t fallback);
const char *get_text(struct reader *reader, const cJSON *object, const char *key);
bool get_flag(struct reader *reader, const cJSON *object, const char *key);
// Leaves `numbers` alone, and returns false, unless the member holds exactly `count` of them.
bool get_numbers(struct reader *reader, const cJSON *object, const char *key, double *numbers,
                 int count);
// An index into a list, or ABSENT.
int as_index(struct reader *reader, const cJSON *value, enum gltf_list list);
int get_index(struct reader *reader, const cJSON *object, const char *key, enum gltf_list list);

// The object's name, kept with the model, or NULL.
const char *keep_name(struct reader *reader, const cJSON *object);
const cJSON *extension_of(const cJSON *object, const char *name);
float unit_range(double value);

struct wanted_key {
    struct blob blob;
    struct key *key;
};

// Sorts the list and fills in its keys. Equal keys mean equal bytes.
bool hash_blobs(struct work *work, struct wanted_key *list, size_t count);

// Elements within a buffer.
struct elements {
    struct blob blob; // `stored` is NULL when all are zero
    size_t count, stride;
    int component_type, components;
};

struct accessor {
    const cJSON *json;
    struct elements values, sparse_indices, sparse_values;
    bool normalized;
    struct key key;
};

bool read_view(struct reader *reader, int view, struct blob *content);
struct accessor *read_accessor(struct reader *reader, int index);
bool hash_accessors(struct reader *reader);
// Elements first .. first + count - 1, each padded with ones to `width` floats.
bool decode_floats(const struct accessor *accessor, size_t first, size_t count, int width,
                   float *out, struct error *error);
bool decode_indices(const struct accessor *accessor, uint32_t *out, struct error *error);
bool holds_indices(const struct elements *elements);

// Replaces compressed `content` with what it holds.
bool expand_meshopt(struct reader *reader, const cJSON *extension, struct blob *content);
bool expand_draco(struct reader *reader);

struct material *read_material(struct reader *reader, int index);
bool load_images(struct reader *reader);

// Gives the node the parts of a mesh, which are filled in by load_primitives.
bool read_mesh(struct reader *reader, int index, struct model_node *node);
bool load_primitives(struct reader *reader);

bool read_nodes(struct reader *reader);
const struct model_camera *read_camera(struct reader *reader, int index);
const struct light *read_light(struct reader *reader, int index);

// NULL for a primitive with no joints and no targets.
struct deformer *read_deformer(struct reader *reader, const cJSON *primitive, size_t vertices);
bool read_weights(struct reader *reader, const cJSON *json, const cJSON *mesh,
                  struct model_node *node);
bool read_instances(struct reader *reader, const cJSON *json, struct model_node *node);
// These two need the nodes.
bool read_skins(struct reader *reader);
bool read_animations(struct reader *reader);
