// glTF 2.0 and GLB.
#pragma once

#include "api/input/upload.h"
#include "api/scene/model.h"

// A file, parsed but not yet understood. Scene JSON is opened in the same way.
struct document {
    struct upload *upload;
    const struct upload_file *file;
    struct json json;
    struct bytes binary; // of a GLB
    bool is_gltf, is_imported;
    int up_axis;
};

bool document_open(struct work *work, struct upload *upload, const struct upload_file *file,
                   struct document *document);

struct gltf_choices {
    const cJSON *scene;  // a name or an index, or NULL
    bool keeps_vertices; // meshes then have just the file's vertices, in its order
    bool without_color;  // skips the textures that do not shape a surface
    int smooth_meshes;   // this many of the first meshes get smooth normals if they have none
};

// The caller releases the model, which is not in the cache, though its meshes and textures are.
struct model *gltf_load(struct work *work, const struct document *document,
                        struct gltf_choices choices);
