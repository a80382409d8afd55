#include "renderer/gl/upload.h"

#include "renderer/base/common.h"

#include <stdlib.h>

static GLuint create_buffer(const void *source) {
    const struct mesh *mesh = source;
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)mesh->data_bytes, mesh->data, 0);
    return buffer;
}

static GLuint create_first_level(const struct texture *texture, GLenum format) {
    GLuint name;
    glCreateTextures(GL_TEXTURE_2D, 1, &name);
    glTextureStorage2D(name, 1 + ilogb(MAX(texture->width, texture->height)), format,
                       texture->width, texture->height);
    glTextureSubImage2D(name, 0, 0, 0, texture->width, texture->height, GL_RGBA, GL_UNSIGNED_BYTE,
                        texture->rgba);
    return name;
}

static GLuint create_plain_texture(const void *texture) {
    GLuint name = create_first_level(texture, GL_RGBA8);
    glGenerateTextureMipmap(name);
    return name;
}

// llvmpipe encodes sRGB with approximate instructions, so its mipmaps would differ between CPUs.
static GLuint create_srgb_texture(const void *source) {
    const struct texture *texture = source;
    int width = texture->width, height = texture->height;
    uint8_t *levels = malloc(4 * (size_t)width * (size_t)height), *next = levels;
    if (!levels)
        return 0;
    GLuint name = create_first_level(texture, GL_SRGB8_ALPHA8);
    const uint8_t *last = texture->rgba;
    for (int level = 1; width > 1 || height > 1; level++) {
        texels_halve_srgb(last, width, height, next);
        width = MAX(width / 2, 1);
        height = MAX(height / 2, 1);
        glTextureSubImage2D(name, level, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, next);
        last = next;
        next += 4 * (size_t)width * (size_t)height;
    }
    free(levels);
    return name;
}

static GLuint create_sheet(const void *source) {
    const struct sheet *sheet = source;
    GLuint name;
    glCreateTextures(GL_TEXTURE_2D, 1, &name);
    glTextureStorage2D(name, 1, GL_R32I, sheet->width, sheet->height);
    glTextureSubImage2D(name, 0, 0, 0, sheet->width, sheet->height, GL_RED_INTEGER, GL_INT,
                        sheet->words);
    glTextureParameteri(name, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return name;
}

static GLuint name_in(const struct context *context, const struct device_copy *copy) {
    struct device_name made = copy->made;
    return made.generation == context->generation ? made.name : 0;
}

static GLuint upload_once(const struct context *context, struct device_copy *copy,
                          enum device_object kind, GLuint (*create)(const void *source),
                          const void *source) {
    struct device *device = context->device;
    GLuint name = name_in(context, copy);
    if (name)
        return name;
    pthread_mutex_lock(&device->lock);
    if (!name_in(context, copy) && context->generation == device->generation) {
        struct device_name made = {create(source), context->generation};
        glFinish(); // another context may use the object only after its data has arrived
        if (glGetError() == GL_NO_ERROR) {
            copy->device = device;
            copy->made = made;
        } else {
            device_copy_discard(&(struct device_copy){device, made}, kind);
        }
    }
    pthread_mutex_unlock(&device->lock);
    return name_in(context, copy);
}

GLuint upload_mesh(const struct context *context, struct mesh *mesh) {
    return upload_once(context, &mesh->copy, DEVICE_BUFFER, create_buffer, mesh);
}

GLuint upload_texture(const struct context *context, struct texture *texture, bool as_srgb) {
    return upload_once(context, &texture->copies[as_srgb], DEVICE_TEXTURE,
                       as_srgb ? create_srgb_texture : create_plain_texture, texture);
}

GLuint upload_sheet(const struct context *context, struct sheet *sheet) {
    return upload_once(context, &sheet->copy, DEVICE_TEXTURE, create_sheet, sheet);
}
