// Builds GL programs from the embedded shaders.
#pragma once

#include <epoxy/gl.h>

enum program_kind { PROGRAM_SURFACE, PROGRAM_SCREEN };

// Returns 0, after logging the driver's words, if the program does not build.
GLuint program_build(enum program_kind kind, const char *defines);
