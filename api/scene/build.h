// Makes a stage of a request's files.
#pragma once

#include "api/gltf/gltf.h"
#include "api/scene/stage.h"

// A model among the files, held by the work's arena. The first gives NULL, and no error, unless the
// cache has it; the second loads it into the cache.
const struct model *find_cached_model(struct work *work, struct upload *upload,
                                      struct upload_file *file, bool without_color);
const struct model *load_model(struct work *work, const struct document *document,
                               struct upload_file *file, bool without_color);

bool stage_from_model(struct work *work, const struct model *model, int up_axis,
                      struct stage *stage);
bool stage_from_objects(struct work *work, const struct document *document,
                        const struct scene_document *scene, const char *asset_dir,
                        bool without_color, struct stage *stage);
