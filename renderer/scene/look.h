// How a scene is lit and finished. Every value is resolved: none means "default".
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/scene/sheet.h"

#include <stddef.h>

enum shading { SHADING_PBR, SHADING_DRAKE_PHONG, SHADING_DRAKE_PBR };
enum ao_method { AO_SSAO, AO_RAYTRACED, AO_OFF };
enum composite { COMPOSITE_PHYSICAL, COMPOSITE_MULTIPLY, COMPOSITE_SCREEN, COMPOSITE_OVERLAY };
enum lookup { LOOKUP_NORMAL, LOOKUP_BENT_NORMAL, LOOKUP_REFLECTION };
enum tone_mapping { TONE_NONE, TONE_NEUTRAL, TONE_FILMIC };
enum antialias { ANTIALIAS_OFF, ANTIALIAS_FXAA, ANTIALIAS_SSAA2, ANTIALIAS_SSAA3, ANTIALIAS_SSAA4 };
enum behind { BEHIND_COLOR, BEHIND_NOTHING, BEHIND_ENVIRONMENT };
enum light_type { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT };
enum light_frame { FRAME_WORLD, FRAME_CAMERA };

struct ssao {
    double radius, bias;
    int sample_count;
    double intensity_scale, intensity_shift;
    bool blur, share_samples;
};

struct rays {
    int sample_count;
    double max_distance; // may be infinite
    double intensity_scale, intensity_shift;
    bool around_reflection, blur, share_samples;
};

struct light {
    enum light_type type;
    enum light_frame frame;
    struct vec3 color; // times its intensity
    struct vec3 position, direction;
    struct vec3 attenuation; // constant, linear, quadratic
    double range;            // 0 for no end
    double cone_half_angle_rad, inner_half_angle_rad;
    bool casts_shadows;
    double softness_rad; // the light's angular radius
};

// Light from all around, in a frame where +Y is up and +Z the front.
struct surroundings {
    struct affine from_world;
    struct sheet *map;       // from environment_prepare, or NULL for the studio
    struct vec3 sky, ground; // the studio's walls; `sky` also tints a map
    double softbox_strength, blur;
    enum lookup lookup;
};

// Colours are linear for SHADING_PBR, and as the user wrote them for Drake's looks.
struct look {
    enum shading shading;
    enum ao_method ao;
    struct ssao ssao;
    struct rays rays;
    enum composite composite;
    enum tone_mapping tone_mapping;
    double exposure;
    enum antialias antialias;
    enum behind behind;
    struct vec3 background;
    struct surroundings surroundings;
    int shadow_map_size;
    const struct light *lights;
    size_t light_count;
};

// How many times finer than the picture its colour is rendered.
static inline int supersampling_of(const struct look *look) {
    return look->antialias >= ANTIALIAS_SSAA2 ? 2 + (int)(look->antialias - ANTIALIAS_SSAA2) : 1;
}
