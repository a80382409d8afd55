// Gives meshes and textures to GL, once for all contexts.
#pragma once

#include "renderer/gl/context.h"
#include "renderer/scene/sheet.h"

#include <epoxy/gl.h>

// They return 0 when GL has no memory for it.
GLuint upload_mesh(const struct context *context, struct mesh *mesh);
GLuint upload_texture(const struct context *context, struct texture *texture, bool as_srgb);
GLuint upload_sheet(const struct context *context, struct sheet *sheet);
