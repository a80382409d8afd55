#include "renderer/gl/program.h"

#include "renderer/base/common.h"

#include <stdio.h>

EMBED(dialect_source, "shaders/dialect.glsl");
EMBED(interface_source, "shaders/interface.glsl");
EMBED(bindings_source, "shaders/bindings.glsl");
EMBED(common_source, "shaders/common.glsl");
EMBED(gbuffer_source, "shaders/gbuffer.glsl");
EMBED(linear_depth_source, "shaders/linear_depth.glsl");
EMBED(tone_source, "shaders/tone.glsl");
EMBED(lighting_source, "shaders/lighting.glsl");
EMBED(ssao_source, "shaders/ssao.glsl");
EMBED(blur_source, "shaders/blur.glsl");
EMBED(shadow_source, "shaders/shadow.glsl");
EMBED(environment_source, "shaders/environment.glsl");
EMBED(shade_source, "shaders/shade.glsl");
EMBED(fxaa_source, "shaders/fxaa.glsl");
EMBED(sensors_source, "shaders/sensors.glsl");
EMBED(bent_source, "shaders/bent.glsl");
EMBED(factors_source, "shaders/factors.glsl");
EMBED(surface_vertex_source, "shaders/surface.vert");
EMBED(surface_fragment_source, "shaders/surface.frag");
EMBED(screen_vertex_source, "shaders/screen.vert");
EMBED(screen_fragment_source, "shaders/screen.frag");

#define SHARED_SOURCES                                                                             \
    dialect_source, interface_source, bindings_source, common_source, gbuffer_source

enum { MAX_SOURCES = 20 };

static const struct {
    const char *vertex[MAX_SOURCES], *fragment[MAX_SOURCES];
} sources[] = {
    [PROGRAM_SURFACE] = {{SHARED_SOURCES, factors_source, surface_vertex_source},
                         {SHARED_SOURCES, factors_source, surface_fragment_source}},
    [PROGRAM_SCREEN] = {{screen_vertex_source},
                        {SHARED_SOURCES, linear_depth_source, tone_source, environment_source,
                         lighting_source, blur_source, ssao_source, shadow_source, shade_source,
                         fxaa_source, sensors_source, bent_source, screen_fragment_source}},
};

static void attach(GLuint program, GLenum stage, const char *defines, const char *const *files) {
    const char *parts[MAX_SOURCES + 2] = {"#version 450 core\n", defines};
    int count = 2;
    while (*files)
        parts[count++] = *files++;
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, parts, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[4096] = "";
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fprintf(stderr, "overcast: a shader does not compile:\n%s%s\n", defines, log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint program_build(enum program_kind kind, const char *defines) {
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, defines, sources[kind].vertex);
    attach(program, GL_FRAGMENT_SHADER, defines, sources[kind].fragment);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked)
        return program;
    char log[4096] = "";
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    fprintf(stderr, "overcast: a program does not link:\n%s%s\n", defines, log);
    glDeleteProgram(program);
    return 0;
}
