// The built-in shapes, centred on their origin with their axis along Z.
#pragma once

#include "renderer/scene/mesh.h"

// All but the capsule fill the cube from -1 to 1, and get their size from their transform.
enum shape { SHAPE_PLANE, SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_CONE, SHAPE_CAPSULE };

// A capsule has a radius of 1, and its straight part reaches `half_length` each way.
// The caller releases the mesh. NULL when out of memory.
struct mesh *shape_mesh(struct cache *cache, enum shape shape, double half_length);
