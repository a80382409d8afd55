#include "renderer/gl/upload.h"

#include "renderer/base/common.h"

static GLuint create_buffer(const void *source) {
    const struct mesh *mesh = source;
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)mesh->data_bytes, mesh->data, 0);
    return buffer;
}

static GLuint create_mipmapped(const struct texture *texture, GLenum format) {
    GLuint name;
    glCreateTextures(GL_TEXTURE_2D, 1, &name);
    glTextureStorage2D(name, 1 + ilogb(MAX(texture->width, texture->height)), format,
                       texture->width, texture->height);
    glTextureSubImage2D(name, 0, 0, 0, texture->width, texture->height, GL_RGBA, GL_UNSIGNED_BYTE,
                        texture->rgba);
    glGenerateTextureMipmap(name);
    return name;
}

static GLuint create_plain_texture(const void *texture) {
    return create_mipmapped(texture, GL_RGBA8);
}

static GLuint create_srgb_texture(const void *texture) {
    return create_mipmapped(texture, GL_SRGB8_ALPHA8);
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

static GLuint upload_once(struct device *device, struct device_copy *copy, enum device_object kind,
                          GLuint (*create)(const void *source), const void *source) {
    if (copy->name)
        return copy->name;
    pthread_mutex_lock(&device->upload_lock);
    if (!copy->name) {
        struct device_copy made = {device, create(source)};
        glFinish(); // another context may use the object only after its data has arrived
        if (glGetError() == GL_NO_ERROR) {
            copy->device = device;
            copy->name = made.name;
        } else {
            device_copy_discard(&made, kind);
        }
    }
    pthread_mutex_unlock(&device->upload_lock);
    return copy->name;
}

GLuint upload_mesh(struct device *device, struct mesh *mesh) {
    return upload_once(device, &mesh->copy, DEVICE_BUFFER, create_buffer, mesh);
}

GLuint upload_texture(struct device *device, struct texture *texture, bool as_srgb) {
    return upload_once(device, &texture->copies[as_srgb], DEVICE_TEXTURE,
                       as_srgb ? create_srgb_texture : create_plain_texture, texture);
}

GLuint upload_sheet(struct device *device, struct sheet *sheet) {
    return upload_once(device, &sheet->copy, DEVICE_TEXTURE, create_sheet, sheet);
}
