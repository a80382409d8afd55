// Makes a stage of a request's files.
#pragma once

#include "api/scene/sources.h"
#include "api/scene/stage.h"

bool stage_from_model(struct work *work, const struct model *model, const struct options *options,
                      struct stage *stage);
bool stage_from_objects(struct work *work, struct sources *sources,
                        const struct scene_document *scene, struct stage *stage);
// Adds the environment and the ground, and fails if any asset was unknown.
bool stage_finish(struct work *work, struct sources *sources, const struct options *options,
                  struct stage *stage);
