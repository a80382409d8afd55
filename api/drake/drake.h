// The protocol of Drake's RenderEngineGltfClient.
#pragma once

#include "api/service.h"

enum { IMAGE_COLOR, IMAGE_DEPTH, IMAGE_LABEL };

// Turns the form of POST /render into a job with one shot and one buffer.
bool drake_prepare(const struct service *service, struct work *work, const char *content_type,
                   struct bytes body, struct words query, struct job *job);

// What Drake's glTF says, once its quirks are undone.
struct drake_scene {
    struct stage stage;
    bool has_merged_assets;
    bool has_camera;
    struct affine camera; // to the world, in glTF's convention
};

bool drake_read_scene(struct work *work, struct document *document, int image_type, int up_axis,
                      struct drake_scene *scene);
