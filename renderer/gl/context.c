#include "renderer/gl/context.h"

#include "renderer/base/common.h"

#include <stdlib.h>
#include <string.h>

enum { COLOR_ATTACHMENTS = 8, KEPT_TARGET_PIXELS = 3840 * 2160 };

static _Thread_local struct context *current;

static void delete_targets(struct targets *targets) {
    glDeleteTextures(PLANE_COUNT, targets->textures);
    *targets = (struct targets){0};
}

static void destroy_current(void) {
    if (!current)
        return;
    device_begin_turn(current->device);
    for (int i = 0; i < TARGET_SIZES; i++)
        delete_targets(&current->targets[i]);
    for (int i = 0; i < SURFACE_PROGRAMS; i++)
        glDeleteProgram(current->surface_programs[i].name);
    for (int i = 0; i < SCREEN_PASS_COUNT; i++)
        glDeleteProgram(current->screen_programs[i]);
    glDeleteSamplers(SAMPLER_VARIANTS, current->samplers);
    glDeleteBuffers(4, (GLuint[]){current->index_buffer, current->instance_buffer,
                                  current->uniform_buffer, current->table_buffer});
    device_leave(current->device, current->egl);
    free(current);
    current = NULL;
}

static void describe_vertices(GLuint arrays, GLuint instance_buffer) {
    enum { INSTANCE_BINDING = ATTRIBUTE_COUNT, ROW_BYTES = 4 * sizeof(float) };
    for (GLuint a = 0; a < ATTRIBUTE_COUNT; a++)
        glVertexArrayAttribFormat(arrays, a, attribute_floats[a], GL_FLOAT, false, 0);
    for (GLuint row = 0; row < sizeof(struct instance) / ROW_BYTES; row++) {
        glVertexArrayAttribFormat(arrays, ATTRIBUTE_COUNT + row, 4, GL_FLOAT, false,
                                  row * ROW_BYTES);
        glVertexArrayAttribBinding(arrays, ATTRIBUTE_COUNT + row, INSTANCE_BINDING);
        glEnableVertexArrayAttrib(arrays, ATTRIBUTE_COUNT + row);
    }
    glVertexArrayBindingDivisor(arrays, INSTANCE_BINDING, 1);
    glVertexArrayVertexBuffer(arrays, INSTANCE_BINDING, instance_buffer, 0,
                              sizeof(struct instance));
}

struct context *context_of_thread(struct device *device) {
    if (current && current->generation == device->generation)
        return current;
    device_begin_turn(device);
    destroy_current();
    struct context *context = calloc(1, sizeof *context);
    EGLContext egl = context ? device_enter(device, &context->generation) : EGL_NO_CONTEXT;
    if (!egl) {
        free(context);
        return NULL;
    }
    context->device = device;
    context->egl = egl;
    glCreateFramebuffers(1, &context->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, context->framebuffer);
    glCreateBuffers(1, &context->index_buffer);
    glCreateBuffers(1, &context->instance_buffer);
    glCreateBuffers(1, &context->uniform_buffer);
    glCreateBuffers(1, &context->table_buffer);
    glCreateVertexArrays(1, &context->empty_arrays);
    glCreateVertexArrays(1, &context->mesh_arrays);
    describe_vertices(context->mesh_arrays, context->instance_buffer);
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glDepthFunc(GL_GREATER);
    glCreateQueries(GL_ANY_SAMPLES_PASSED, 1, &context->query);
    glDisable(GL_DITHER);
    return current = context;
}

void context_release_thread(void) {
    if (!current)
        return;
    struct device *device = current->device;
    destroy_current();
    device_end_turn(device);
}

void context_use_size(struct context *context, int width, int height) {
    struct targets *all = context->targets;
    int found = 0;
    while (found < TARGET_SIZES - 1 && (all[found].width != width || all[found].height != height))
        found++;
    struct targets chosen = all[found];
    if (chosen.width != width || chosen.height != height) {
        delete_targets(&chosen);
        chosen = (struct targets){.width = width, .height = height};
    }
    memmove(all + 1, all, (size_t)found * sizeof *all);
    all[0] = chosen;
    glViewport(0, 0, width, height);
}

bool context_end_frame(struct context *context, bool has_failed) {
    struct device *device = context->device;
    if (glGetGraphicsResetStatus() != GL_NO_ERROR)
        device_abandon(device, context->generation);
    bool is_sound = glGetError() == GL_NO_ERROR && context->generation == device->generation;
    if (has_failed || !is_sound) {
        destroy_current();
        return is_sound;
    }
    long pixels = 0;
    for (struct targets *t = context->targets; t < context->targets + TARGET_SIZES; t++) {
        pixels += (long)t->width * t->height;
        if (pixels > KEPT_TARGET_PIXELS) {
            device_begin_turn(device);
            delete_targets(t);
        }
    }
    device_delete_discarded(device, context->generation);
    return true;
}

struct format {
    GLenum storage, layout, type;
};

static struct format format_of(enum plane plane) {
    if (plane <= PLANE_peeled_window_depth)
        return (struct format){GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT};
    return plane_is_float(plane) ? (struct format){GL_R32F, GL_RED, GL_FLOAT}
                                 : (struct format){GL_R32I, GL_RED_INTEGER, GL_INT};
}

GLuint context_target(struct context *context, enum plane plane) {
    struct targets *targets = context->targets;
    GLuint *texture = &targets->textures[plane];
    if (!*texture) {
        glCreateTextures(GL_TEXTURE_2D, 1, texture);
        glTextureStorage2D(*texture, 1, format_of(plane).storage, targets->width, targets->height);
        glTextureParameteri(*texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTextureParameteri(*texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    return *texture;
}

void context_swap_targets(struct context *context, enum plane a, enum plane b) {
    GLuint *textures = context->targets->textures, swapped = textures[a];
    textures[a] = textures[b];
    textures[b] = swapped;
}

void context_draw_into(struct context *context, const enum plane *planes, int count,
                       bool with_depth) {
    GLenum locations[COLOR_ATTACHMENTS];
    int used = 0;
    for (int i = 0; i < COLOR_ATTACHMENTS; i++) {
        bool attached = i < count && planes[i] != PLANE_COUNT;
        glNamedFramebufferTexture(context->framebuffer, GL_COLOR_ATTACHMENT0 + i,
                                  attached ? context_target(context, planes[i]) : 0, 0);
        locations[i] = attached ? GL_COLOR_ATTACHMENT0 + i : GL_NONE;
        used = attached ? i + 1 : used;
    }
    glNamedFramebufferTexture(context->framebuffer, GL_DEPTH_ATTACHMENT,
                              with_depth ? context_target(context, PLANE_window_depth) : 0, 0);
    glNamedFramebufferDrawBuffers(context->framebuffer, MAX(used, 1), locations);
}

void context_read(struct context *context, enum plane plane, void *pixels, int stride) {
    struct format format = format_of(plane);
    glPixelStorei(GL_PACK_ROW_LENGTH, stride);
    glGetTextureImage(context_target(context, plane), 0, format.layout, format.type, INT_MAX,
                      pixels);
}

void context_write(struct context *context, enum plane plane, const void *pixels, int stride) {
    struct format format = format_of(plane);
    device_begin_turn(context->device);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, stride);
    glTextureSubImage2D(context_target(context, plane), 0, 0, 0, context->targets->width,
                        context->targets->height, format.layout, format.type, pixels);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void context_set_inputs(struct context *context, const struct Uniforms *uniforms,
                        struct table table) {
    // llvmpipe 22.3 would overwrite these buffers while the last pass still reads them.
    if (context->device->is_cpu)
        device_finish(context->device);
    glNamedBufferData(context->uniform_buffer, sizeof *uniforms, uniforms, GL_STREAM_DRAW);
    glNamedBufferData(context->table_buffer, (GLsizeiptr)(MAX(table.count, 1) * sizeof(float)),
                      table.count ? table.values : NULL, GL_STREAM_DRAW);
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, 2,
                      (GLuint[]){context->uniform_buffer, context->table_buffer});
}

GLuint context_sampler(struct context *context, struct sampler sampler) {
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint minify[][2] = {
        [MIPMAPS_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
        [MIPMAPS_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
        [MIPMAPS_NONE] = {GL_LINEAR, GL_NEAREST}};
    unsigned variant = (sampler.wrap_u * 3 + sampler.wrap_v) * 3 + sampler.mipmaps;
    GLuint *name =
        &context->samplers[variant * 4 + sampler.magnify_nearest * 2 + sampler.minify_nearest];
    if (!*name) {
        glCreateSamplers(1, name);
        glSamplerParameteri(*name, GL_TEXTURE_WRAP_S, wraps[sampler.wrap_u]);
        glSamplerParameteri(*name, GL_TEXTURE_WRAP_T, wraps[sampler.wrap_v]);
        glSamplerParameteri(*name, GL_TEXTURE_MIN_FILTER,
                            minify[sampler.mipmaps][sampler.minify_nearest]);
        glSamplerParameteri(*name, GL_TEXTURE_MAG_FILTER,
                            sampler.magnify_nearest ? GL_NEAREST : GL_LINEAR);
    }
    return *name;
}

GLuint *context_surface_program(struct context *context, unsigned variant) {
    for (unsigned i = 0; i < MIN(context->surface_programs_made, SURFACE_PROGRAMS); i++)
        if (context->surface_programs[i].variant == variant)
            return &context->surface_programs[i].name;
    unsigned slot = context->surface_programs_made++ % SURFACE_PROGRAMS;
    glDeleteProgram(context->surface_programs[slot].name);
    context->surface_programs[slot].variant = variant;
    context->surface_programs[slot].name = 0;
    return &context->surface_programs[slot].name;
}
