// Gives meshes and textures to GL, once for all contexts.
#pragma once

#include "renderer/gl/device.h"
#include "renderer/scene/scene.h"
#include "renderer/scene/sheet.h"

#include <epoxy/gl.h>

// They return 0 when GL has no memory for it.
GLuint upload_mesh(struct device *device, struct mesh *mesh);
GLuint upload_texture(struct device *device, struct texture *texture, bool as_srgb);
GLuint upload_sheet(struct device *device, struct sheet *sheet);
