// Where the GPU finds the names that C kernels get from renderer/vector/dialect.h.

layout(std430, binding = 0) readonly buffer UniformBlock { Uniforms u; };
layout(std430, binding = 1) readonly buffer TableBlock { float table[]; };

#define float_sampler sampler2D
#define int_sampler isampler2D
#define DECLARE_PLANE(name, unit, type) layout(binding = unit) uniform type##_sampler name##_plane;
PLANES(DECLARE_PLANE)
layout(binding = FIRST_SHADOW_UNIT) uniform sampler2D shadow_planes[MOST_SHADOWS];

#define DECLARE_SHEET(name, index) layout(binding = FIRST_SHEET_UNIT + index) uniform isampler2D name##_sheet;
SHEETS(DECLARE_SHEET)
