// Assimp is loaded only in the child, so that it costs nothing at start-up.
#pragma once

#include "api/base/text.h"
#include "renderer/base/geometry.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>

#define ASSIMP_FUNCTIONS(X)                                                                        \
    X(aiImportFileExWithProperties)                                                                \
    X(aiGetErrorString)                                                                            \
    X(aiCreatePropertyStore)                                                                       \
    X(aiSetImportPropertyInteger) X(aiGetMaterialFloatArray) X(aiGetMaterialString)

#define ASSIMP_POINTER(name) __typeof__(name) *(name);
struct assimp {
    ASSIMP_FUNCTIONS(ASSIMP_POINTER)
};

// A GLB of the scene, or no data when memory ran out. It changes the scene's arrays. `origin`
// is put back on every vertex.
struct bytes assimp_to_glb(const struct assimp *assimp, const struct aiScene *scene,
                           const char *extension, struct vec3 origin);
