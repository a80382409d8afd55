// The EGL context of one thread, and the GL objects that it keeps between requests.
#pragma once

#include "renderer/gl/device.h"
#include "renderer/passes/planes.h"
#include "renderer/scene/scene.h"

#include <epoxy/gl.h>

enum { SURFACE_PROGRAMS = 128, SAMPLER_VARIANTS = 3 * 3 * 3 * 2 * 2, TARGET_SIZES = 4 };

// What surface.vert reads once for each copy of a mesh.
struct instance {
    float to_clip[4][4], for_normals[3][4];
    union {
        float factors[3][4], for_tangents[3][4];
    };
};

// Textures for the planes of one size, each made when first needed.
struct targets {
    int width, height;
    GLuint textures[PLANE_COUNT];
};

struct context {
    struct device *device;
    EGLContext egl;
    unsigned generation; // the device's, when this was made
    GLuint framebuffer, mesh_arrays, empty_arrays;
    GLuint index_buffer, instance_buffer, uniform_buffer, table_buffer;
    struct targets targets[TARGET_SIZES]; // the current size first
    struct {
        unsigned variant;
        GLuint name;
    } surface_programs[SURFACE_PROGRAMS];
    unsigned surface_programs_made;
    GLuint screen_programs[SCREEN_PASS_COUNT], query;
    GLuint samplers[SAMPLER_VARIANTS];
};

// This thread's context, made on first use. NULL on failure.
struct context *context_of_thread(struct device *device);
void context_release_thread(void);

// Chooses the size of the planes. A few sizes are kept, since cameras take turns.
void context_use_size(struct context *context, int width, int height);
// Lets go of targets that are too large to keep or, after any failure, of the whole context, whose
// state is then unknown. False if GL had an error or was reset.
bool context_end_frame(struct context *context, bool has_failed);
GLuint context_target(struct context *context, enum plane plane);
void context_swap_targets(struct context *context, enum plane a, enum plane b);
// Draws into `planes`, by output location, where PLANE_COUNT skips a location.
void context_draw_into(struct context *context, const enum plane *planes, int count,
                       bool with_depth);
// Call device_finish first.
void context_read(struct context *context, enum plane plane, void *pixels, int stride);
void context_write(struct context *context, enum plane plane, const void *pixels, int stride);
void context_set_inputs(struct context *context, const struct Uniforms *uniforms,
                        struct table table);
GLuint context_sampler(struct context *context, struct sampler sampler);
// Where a variant's program is kept; 0 until it is built. The oldest makes room for a new one.
GLuint *context_surface_program(struct context *context, unsigned variant);
