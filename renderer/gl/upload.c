#include "renderer/gl/upload.h"

#include "renderer/base/common.h"

static GLuint create_buffer(const struct mesh *mesh) {
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)mesh->data_bytes, mesh->data, 0);
    return buffer;
}

static GLuint create_texture(const struct texture *texture, bool as_srgb) {
    GLuint name;
    int levels = 1 + ilogb(MAX(texture->width, texture->height));
    glCreateTextures(GL_TEXTURE_2D, 1, &name);
    glTextureStorage2D(name, levels, as_srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, texture->width,
                       texture->height);
    glTextureSubImage2D(name, 0, 0, 0, texture->width, texture->height, GL_RGBA, GL_UNSIGNED_BYTE,
                        texture->rgba);
    glGenerateTextureMipmap(name);
    return name;
}

// Another context may use the object only after its data has arrived.
static void publish(struct device *device, struct device_copy *copy, enum device_object kind,
                    GLuint name) {
    glFinish();
    struct device_copy made = {device, name};
    if (glGetError() != GL_NO_ERROR) {
        device_copy_discard(&made, kind);
        return;
    }
    copy->device = device;
    copy->name = name;
}

GLuint upload_mesh(struct device *device, struct mesh *mesh) {
    if (!mesh->copy.name) {
        pthread_mutex_lock(&device->upload_lock);
        if (!mesh->copy.name)
            publish(device, &mesh->copy, DEVICE_BUFFER, create_buffer(mesh));
        pthread_mutex_unlock(&device->upload_lock);
    }
    return mesh->copy.name;
}

GLuint upload_texture(struct device *device, struct texture *texture, bool as_srgb) {
    struct device_copy *copy = &texture->copies[as_srgb];
    if (!copy->name) {
        pthread_mutex_lock(&device->upload_lock);
        if (!copy->name)
            publish(device, copy, DEVICE_TEXTURE, create_texture(texture, as_srgb));
        pthread_mutex_unlock(&device->upload_lock);
    }
    return copy->name;
}
