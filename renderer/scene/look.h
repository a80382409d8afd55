// How a scene is lit and finished. Every value is resolved: none means "default".
#pragma once

#include "renderer/base/geometry.h"

#include <stddef.h>

enum shading { SHADING_PBR, SHADING_DRAKE_PHONG, SHADING_DRAKE_PBR };
enum ao_method { AO_SSAO, AO_OFF };
enum composite { COMPOSITE_PHYSICAL, COMPOSITE_MULTIPLY };
enum tone_mapping { TONE_NONE, TONE_NEUTRAL, TONE_FILMIC };
enum antialias { ANTIALIAS_OFF, ANTIALIAS_FXAA };
enum light_type { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT };
enum light_frame { FRAME_WORLD, FRAME_CAMERA };

struct ssao {
    double radius, bias;
    int sample_count;
    double intensity_scale, intensity_shift;
    bool blur, share_samples;
};

struct light {
    enum light_type type;
    enum light_frame frame;
    struct vec3 color; // times its intensity
    struct vec3 position, direction;
    struct vec3 attenuation; // constant, linear, quadratic
    double cone_half_angle_rad;
};

// Colours are linear for SHADING_PBR, and as the user wrote them for Drake's looks.
struct look {
    enum shading shading;
    enum ao_method ao;
    struct ssao ssao;
    enum composite composite;
    enum tone_mapping tone_mapping;
    double exposure;
    enum antialias antialias;
    struct vec3 background, sky, ground;
    const struct light *lights;
    size_t light_count;
};
