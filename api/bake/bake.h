// Baking a model file, for HTTP and the command line alike.
#pragma once

#include "api/service.h"
#include "renderer/bake.h"

struct bake_job {
    struct document document;
    const struct model *model;
    struct stage stage;
    struct bake bake;
    int format;

    struct bytes file; // belongs to the work
    const char *media_type;
};

// `format` serves where the options name none. The job belongs to the work.
struct bake_job *bake_prepare(struct service *service, struct work *work,
                              const struct upload *upload, struct words words, int format);
bool bake_run(struct work *work, struct bake_job *job);
// How many meshes went into textures, and which were baked for each vertex and why.
cJSON *describe_bake(const struct bake_job *job);

// The model's own glTF with the occlusion added and every side file embedded.
bool write_baked_glb(struct work *work, struct bake_job *job);
