// The options of a render, as users give them. api/scene/job.h resolves them.
#pragma once

#include "api/options/schema.h"
#include "api/scene/model.h"

enum { LOOK_PBR, LOOK_DRAKE };
enum { CONVENTION_OPENCV, CONVENTION_OPENGL };
enum { MOST_CAMERAS = 64 };

struct pose {
    double position[3], rpy_deg[3], quaternion_wxyz[4], quaternion_xyzw[4], scale[3];
    struct affine matrix;
};

struct camera_pose {
    struct pose pose;
    int convention;
};

struct camera_options {
    double position[3], look_at[3], up[3];
    struct camera_pose pose;
    double azimuth_deg, elevation_deg, margin;
    const cJSON *from_file;
    int ortho_is_auto;
    double fov_y_deg, fx, fy, cx, cy, ortho_height;
    double distortion[DISTORTION_TERMS];
    double near, far;
};

struct named_camera {
    const cJSON *source, *name;
    int width, height;
    uint64_t outputs;
    struct camera_options camera;
};

struct ssao_options {
    double radius, bias, intensity_scale, intensity_shift;
    int radius_is_auto;
    int sample_count, blur, share_samples;
};

struct ray_options {
    int sample_count, axis, blur, share_samples;
    double max_distance, intensity_scale, intensity_shift;
};

enum { BAKE_GLB, BAKE_PNG };

struct bake_options {
    int size, padding, format;
};

struct ambient_options {
    double color[4], intensity;
};

struct light_options {
    const cJSON *source;
    int type, frame;
    double color[4], intensity, position[3], direction[3], attenuation[3];
    double cone_angle_deg, inner_cone_angle_deg, range, softness_deg;
    int shadows;
};

struct environment_options {
    const cJSON *asset, *file, *faces;
    double intensity, rotation_deg, blur;
    int lookup;
};

// A point in an animation.
struct moment {
    double time;
    const cJSON *animation;
};

struct depth_options {
    double range[2], noise[3];
    int seed, format;
};

struct options {
    int defaults; // see service_defaults
    int width, height;
    uint64_t outputs;
    int ao;
    struct ssao_options ssao;
    struct ray_options raytraced;
    struct bake_options bake;
    int shading, force_to_pbr, composite, tone_mapping, antialias;
    double exposure, background[4];
    int background_word; // an enum behind
    struct ambient_options ambient;
    struct environment_options environment;
    int shadow_map_size, ground;
    struct moment moment;
    const cJSON *scene;
    struct list lights;
    int up_axis;
    struct camera_options camera;
    int camera_is_auto;
    struct list cameras;
    struct depth_options depth;
};

extern const struct schema options_schema, pose_schema, moment_schema;

bool pose_is_set(const struct pose *pose);
// `path` names the pose in an error, unless `where` does.
bool pose_resolve(const struct pose *pose, struct affine *transform, const char *path,
                  const cJSON *where, struct error *error);
