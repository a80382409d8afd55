// The shapes of scene JSON.
#pragma once

#include "api/options/objects.h"

// Refuses keys that do not belong to the object's kind.
bool object_check_keys(const struct object *object, struct error *error);
// The mesh of an object that has a shape, held by the work's arena, and the scale that sizes it.
struct mesh *object_mesh(struct work *work, const struct object *object, struct vec3 *scale);
