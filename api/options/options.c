// The option table.

#include "api/options/options.h"

#include "api/images/image.h"

enum { ROTATION = 1, PLACEMENT, PROJECTION, CAMERA_COUNT, PANORAMA };

#define IMAGE_SIDE FROM(1, INT_MAX)
#define MOST_PIXELS 1e7

#define AO_FINISH_FIELDS                                                                           \
    {KEY(intensity_scale, NUMBER), FROM(0, 1000), DEFAULT(1),                                      \
     .help = "occlusion = clamp((occlusion - shift) * scale, 0, 1)"},                              \
        {KEY(intensity_shift, NUMBER), FROM(-1, 1), DEFAULT(0),                                    \
         .help = "A positive shift clears faint occlusion; a negative one darkens every surface"}, \
        {KEY(blur, BOOLEAN), DEFAULT(true),                                                        \
         .help = "Smooths noise within a surface, never across a silhouette"},                     \
    {                                                                                              \
        KEY(share_samples, BOOLEAN), DEFAULT(true),                                                \
            .help = "With blur, neighbours share samples. False takes them all in every pixel"     \
    }

#define OWNER struct ray_options
static const struct field ray_fields[] = {
    {KEY(sample_count, INTEGER), FROM(1, 4096), DEFAULT(64),
     .help = "The least number of distinct rays behind each pixel's value"},
    {KEY(max_distance, NUMBER), SOME_METRES, .help = "Metres beyond which nothing occludes"},
    {KEY(axis, CHOICE), CHOICES("normal", "reflection"), DEFAULT(0),
     .help = "The direction around which rays are sent"},
    AO_FINISH_FIELDS,
};
static const struct schema ray_schema = SCHEMA("Raytraced", ray_fields);
#undef OWNER

#define OWNER struct bake_options
static const struct field bake_fields[] = {
    {KEY(size, INTEGER), FROM(4, 4096), DEFAULT(1024),
     .help = "Texels along each side of a baked texture"},
    {KEY(padding, INTEGER), FROM(0, 256), DEFAULT(16),
     .help = "Texels by which each UV island is extended"},
    {KEY(format, CHOICE), CHOICES("glb", "png"), .otherwise = "glb, unless Accept is image/png",
     .help = "What /v1/bake returns: the model, or only its texture"},
};
static const struct schema bake_schema = SCHEMA("Bake", bake_fields);
#undef OWNER

#define OWNER struct ssao_options
static const struct field ssao_fields[] = {
    {KEY(radius, NUMBER), SOME_METRES, OR_WORDS(radius_is_auto, "auto"),
     .otherwise = "0.25; auto when the scene is one model file, except on /render",
     .help = "Reach of the hemisphere, in metres. auto is a tenth of the scene's diagonal"},
    {KEY(bias, NUMBER), FROM(0, MOST_METRES), .otherwise = "0.01; a 25th of an auto radius",
     .help = "Metres by which a surface must lie in front of a sample to occlude it"},
    {KEY(sample_count, INTEGER), FROM(1, 4096), DEFAULT(128),
     .help = "The least number of distinct samples behind each pixel's value"},
    AO_FINISH_FIELDS,
};
static const struct schema ssao_schema = SCHEMA("Ssao", ssao_fields);
#undef OWNER

#define OWNER struct pose
static const struct field pose_fields[] = {
    {KEY(position, NUMBERS), VECTOR, WAY(ROTATION, 1 | 2 | 4), .otherwise = "0,0,0",
     .help = "Metres"},
    {KEY(rpy_deg, NUMBERS), VECTOR, WAY(ROTATION, 1),
     .help = "Roll, pitch and yaw about the fixed X, Y and Z, as in URDF"},
    {KEY(quaternion_wxyz, NUMBERS), COUNT(4, 4), ANY_METRES, WAY(ROTATION, 2),
     .help = "A rotation, as Drake and MuJoCo write it"},
    {KEY(quaternion_xyzw, NUMBERS), COUNT(4, 4), ANY_METRES, WAY(ROTATION, 4),
     .help = "A rotation, as ROS and glTF write it"},
    {KEY(scale, NUMBERS), COUNT(1, 3), ANY_METRES, WAY(ROTATION, 1 | 2 | 4), .otherwise = "1",
     .help = "One factor, or one for each axis; applied before the rotation"},
    {KEY(matrix, MATRIX), WAY(ROTATION, 8), .help = "The whole pose, in place of the other keys"},
};
const struct schema pose_schema = SCHEMA("Pose", pose_fields);
#undef OWNER

#define OWNER struct camera_pose
static const struct field camera_pose_fields[] = {
    {KEY(pose, MEMBERS), .schema = &pose_schema},
    {KEY(convention, CHOICE), CHOICES("opencv", "opengl"), .otherwise = "opencv",
     .help = "opencv: x right, y down, z forward. opengl (MuJoCo, glTF): x right, y up, z back"},
};
static const struct schema camera_pose_schema = SCHEMA("CameraPose", camera_pose_fields);
#undef OWNER

#define OWNER struct camera_options
static const struct field camera_fields[] = {
    {KEY(position, NUMBERS), VECTOR, WAY(PLACEMENT, 1), .help = "Where the camera stands"},
    {KEY(look_at, NUMBERS), VECTOR, WAY(PLACEMENT, 1), .otherwise = "the scene's centre",
     .help = "The point on its axis"},
    {KEY(up, NUMBERS), VECTOR, WAY(PLACEMENT, 1), .otherwise = "the up axis",
     .help = "The direction that points up in the picture"},
    {KEY(pose, OBJECT), .schema = &camera_pose_schema, WAY(PLACEMENT, 2),
     .help = "Camera to world"},
    {KEY(azimuth_deg, NUMBER), FROM(-1e6, 1e6), WAY(PLACEMENT, 4), .otherwise = "30",
     .help = "Around the framed scene: 0 faces its front, and it grows anticlockwise from above"},
    {KEY(elevation_deg, NUMBER), FROM(-90, 90), WAY(PLACEMENT, 4), .otherwise = "20",
     .help = "Above the framed scene"},
    {KEY(margin, NUMBER), FROM(0, 0.45), WAY(PLACEMENT, 4), .otherwise = "0.06",
     .help = "The share of the picture that framing leaves free on each side"},
    {KEY(from_file, NAME), WAY(PLACEMENT, 8), .otherwise = "the first in its scene",
     .help = "Which of a bare glTF's cameras to use"},
    {KEY(fov_y_deg, NUMBER), FROM(0.01, 179), WAY(PROJECTION, 1), .otherwise = "45",
     .help = "The vertical field of view"},
    {KEY(fx, NUMBER), FROM(1e-3, MOST_PIXELS), WAY(PROJECTION, 2), .otherwise = "fy",
     .help = "Focal length in pixels"},
    {KEY(fy, NUMBER), FROM(1e-3, MOST_PIXELS), WAY(PROJECTION, 2), .otherwise = "fx",
     .help = "Focal length in pixels"},
    {KEY(cx, NUMBER), FROM(-MOST_PIXELS, MOST_PIXELS), WAY(PROJECTION, 2),
     .otherwise = "(width - 1) / 2",
     .help = "Principal point, with pixel centres on integers as in OpenCV"},
    {KEY(cy, NUMBER), FROM(-MOST_PIXELS, MOST_PIXELS), WAY(PROJECTION, 2),
     .otherwise = "(height - 1) / 2", .help = "Principal point, from the top"},
    {KEY(ortho_height, NUMBER), SOME_METRES, OR_WORDS(ortho_is_auto, "auto"), WAY(PROJECTION, 4),
     .help = "Makes the camera orthographic, seeing this many metres from top to bottom. auto fits "
             "the scene"},
    {KEY(distortion, NUMBERS), COUNT(4, DISTORTION_TERMS), FROM(-1e4, 1e4),
     .help = "OpenCV's k1, k2, p1, p2, and optionally k3, or k3 to k6"},
    {KEY(near, NUMBER), FROM(0, MOST_METRES), .otherwise = "fits the scene",
     .help = "Nothing nearer is drawn"},
    {KEY(far, NUMBER), SOME_METRES, .otherwise = "fits the scene",
     .help = "Nothing further is drawn"},
};
static const struct schema camera_schema = SCHEMA("Camera", camera_fields);
#undef OWNER

#define OWNER struct named_camera
static const struct field named_camera_fields[] = {
    {KEY(name, TEXT), .help = "Required: up to 64 letters, digits, dots, dashes and underscores"},
    {KEY(width, INTEGER), IMAGE_SIDE, .otherwise = "the request's", .help = "Pixels"},
    {KEY(height, INTEGER), IMAGE_SIDE, .otherwise = "the request's", .help = "Pixels"},
    {KEY(outputs, CHOICES), .choices = output_names, .otherwise = "the request's",
     .help = "This camera's buffers"},
    {KEY(camera, MEMBERS), .schema = &camera_schema},
};
static const struct schema named_camera_schema = SCHEMA("NamedCamera", named_camera_fields);
#undef OWNER

#define OWNER struct ambient_options
static const struct field ambient_fields[] = {
    {KEY(color, COLOR), .otherwise = "a studio; white with shading=drake",
     .help = "Tints an environment. Without one, makes the ambient light uniform"},
    {KEY(intensity, NUMBER), FROM(0, 1e6),
     .otherwise = "1; 0 with shading=drake and no colour or environment",
     .help = "White at 1 gives a white matte surface a radiance of 1"},
};
static const struct schema ambient_schema = SCHEMA("Ambient", ambient_fields);
#undef OWNER

#define OWNER struct light_options
static const struct field light_fields[] = {
    {KEY(type, CHOICE), CHOICES("directional", "point", "spot"), DEFAULT(LIGHT_DIRECTIONAL),
     .help = "The kind of light"},
    {KEY(frame, CHOICE), CHOICES("world", "camera"), DEFAULT(FRAME_WORLD),
     .help = "Of the position and direction. The camera's is x right, y down, z forward"},
    {KEY(color, COLOR), .otherwise = "white", .help = "Its colour"},
    {KEY(intensity, NUMBER), FROM(0, 1e9), DEFAULT(1),
     .help = "At 1, a white matte surface that faces the light has a radiance of about 1"},
    {KEY(position, NUMBERS), VECTOR, .otherwise = "0,0,0", .help = "Of a point or spot light"},
    {KEY(direction, NUMBERS), VECTOR, .otherwise = "down; forward in the camera frame",
     .help = "The way the light travels"},
    {KEY(attenuation, NUMBERS), COUNT(3, 3), FROM(0, 1e9),
     .otherwise = "0,0,1; 1,0,0 with shading=drake",
     .help = "A point or spot light is divided by k0 + k1 d + k2 d^2 at distance d"},
    {KEY(cone_angle_deg, NUMBER), FROM(0, 180), DEFAULT(30), .help = "Half the angle of a spot"},
    {KEY(inner_cone_angle_deg, NUMBER), FROM(0, 180), .otherwise = "0.8 of the cone's",
     .help = "Where a spot begins to fade. With shading=drake it ends sharply"},
    {KEY(range, NUMBER), SOME_METRES,
     .help = "Metres at which a point or spot light has faded to nothing"},
    {KEY(shadows, BOOLEAN),
     .otherwise = "true while fewer than 8 lights do; false with shading=drake",
     .help = "Whether it casts shadows"},
    {KEY(softness_deg, NUMBER), FROM(0, 30), DEFAULT(3),
     .help = "The light's angular radius, by which shadows widen"},
};
static const struct schema light_schema = SCHEMA("Light", light_fields);
#undef OWNER

#define OWNER struct environment_options
static const struct field environment_fields[] = {
    {KEY(asset, TEXT), WAY(PANORAMA, 1),
     .help = "The id of an equirectangular HDR, PNG, JPEG or WebP"},
    {KEY(file, TEXT), WAY(PANORAMA, 2), .help = "Such a picture among the side files"},
    {KEY(faces, TEXTS), COUNT(6, 6), WAY(PANORAMA, 4),
     .help = "Side files or asset ids for a cube: +X, -X, +Y, -Y, +Z, -Z"},
    {KEY(intensity, NUMBER), FROM(0, 1e6), DEFAULT(1), .help = "Scales its light"},
    {KEY(rotation_deg, NUMBER), FROM(-1e6, 1e6), DEFAULT(0),
     .help = "Turns it, or else the studio and its key light, anticlockwise from above"},
    {KEY(lookup, CHOICE), CHOICES("normal", "bent_normal", "reflection"),
     .otherwise = "bent_normal with ao=raytraced around the normal, else normal",
     .help = "The direction from which a matte surface takes its ambient light"},
    {KEY(blur, NUMBER), FROM(0, 1), DEFAULT(0),
     .help = "The least roughness with which it is seen, also as the background"},
};
static const struct schema environment_schema = SCHEMA("Environment", environment_fields);
#undef OWNER

#define OWNER struct moment
static const struct field moment_fields[] = {
    {KEY(time, NUMBER), ANY_METRES, .otherwise = "the rest pose",
     .help = "Seconds into a model's animation"},
    {KEY(animation, NAME), .otherwise = "the first", .help = "Which of a model's animations plays"},
};
const struct schema moment_schema = SCHEMA("Moment", moment_fields);
#undef OWNER

#define OWNER struct depth_options
static const struct field depth_fields[] = {
    {KEY(range, NUMBERS), COUNT(2, 2), FROM(0, MOST_METRES),
     .help = "Metres. Nearer surfaces read as too near and further ones as too far"},
    {KEY(noise, NUMBERS), COUNT(3, 3), FROM(0, 1e3),
     .help = "a, b, c: Gaussian noise with a deviation of a + b z + c z^2 metres at depth z"},
    {KEY(seed, INTEGER), FROM(0, INT_MAX), DEFAULT(0), .help = "Equal seeds give equal noise"},
    {KEY(format, CHOICE), CHOICES("png", "tiff", "npy"), .otherwise = "png; tiff on /render",
     .help = "For a depth output that names no format"},
};
static const struct schema depth_schema = SCHEMA("Depth", depth_fields);
#undef OWNER

#define OWNER struct options
static const struct field option_fields[] = {
    {KEY(defaults, CHOICE), CHOICES("config", "builtin"), .otherwise = "config",
     .help = "What a request starts from. builtin skips the options of the server's config"},
    {KEY(width, INTEGER), IMAGE_SIDE, DEFAULT(640), .help = "Pixels, up to --max-image-side"},
    {KEY(height, INTEGER), IMAGE_SIDE, DEFAULT(480), .help = "Pixels, up to --max-image-side"},
    {KEY(outputs, CHOICES), .choices = output_names, DEFAULT(1 << BUFFER_COLOR | 1 << BUFFER_AO),
     .help = "The buffers to return, each as PNG unless it names a format"},
    {KEY(ao, CHOICE), CHOICES("ssao", "raytraced", "off"), DEFAULT(AO_SSAO),
     .help = "How ambient occlusion is found. When off, the ao buffer is all 255"},
    {KEY(ssao, OBJECT), .schema = &ssao_schema, .help = "Screen-space ambient occlusion"},
    {KEY(raytraced, OBJECT), .schema = &ray_schema,
     .help = "Ray-traced ambient occlusion, also for baking"},
    {KEY(bake, OBJECT), .schema = &bake_schema, .help = "Baking"},
    {KEY(shading, CHOICE), CHOICES("pbr", "drake"), .otherwise = "pbr; drake on /render",
     .help = "Physically based, or the look of Drake's RenderEngineVtk"},
    {KEY(force_to_pbr, BOOLEAN),
     .otherwise = "false; on /render, whether there is a glTF mesh; true with an environment",
     .help = "With shading=drake, chooses RenderEngineVtk's PBR mode over its Phong mode"},
    {KEY(composite, CHOICE), CHOICES("physical", "multiply", "screen", "overlay"),
     .otherwise = "physical; multiply with shading=drake",
     .help = "physical: direct + ambient x AO. multiply: the finished colour x AO. screen, "
             "overlay: ambient over direct, then x AO"},
    {KEY(tone_mapping, CHOICE), CHOICES("none", "neutral", "filmic"),
     .otherwise = "neutral; with shading=drake, filmic if exposure is given and else none",
     .help = "neutral is Khronos PBR Neutral, and filmic is Drake's curve"},
    {KEY(exposure, NUMBER), FROM(0, 1e6), .otherwise = "1",
     .help = "Scales the light before tone mapping"},
    {KEY(antialias, CHOICE), CHOICES("off", "fxaa", "ssaa2", "ssaa3", "ssaa4"),
     DEFAULT(ANTIALIAS_FXAA),
     .help = "ssaaN averages N x N samples a pixel. Only the color buffer is touched"},
    {KEY(background, COLOR), OR_WORDS(background_word, "transparent", "environment"),
     .otherwise = "a light grey; with shading=drake, the environment or else cce5ff",
     .help = "What shows where there is no surface"},
    {KEY(ambient, OBJECT), .schema = &ambient_schema, .help = "Light from all around"},
    {KEY(environment, OBJECT), .schema = &environment_schema,
     .help = "A picture of the surroundings"},
    {KEY(lights, LIST), .schema = &light_schema,
     .otherwise = "the models' own; else, without an environment, a key light (a headlight with "
                  "shading=drake)",
     .help = "Up to --max-lights; [] means none"},
    {KEY(shadow_map_size, INTEGER), FROM(256, 4096), DEFAULT(1024),
     .help = "Texels along each side of a shadow map"},
    {KEY(ground, BOOLEAN), DEFAULT(false),
     .help = "A floor under the scene that shows only shadow and occlusion"},
    {KEY(moment, MEMBERS), .schema = &moment_schema},
    {KEY(scene, NAME), .otherwise = "the file's own choice",
     .help = "Which of a glTF file's scenes to show"},
    {KEY(up_axis, CHOICE), CHOICES("y", "z"),
     .otherwise = "z; y for a bare glTF, except on /render",
     .help = "Which way is up, for cameras and the sky"},
    {KEY(camera, OBJECT), .schema = &camera_schema, OR_WORDS(camera_is_auto, "auto"),
     WAY(CAMERA_COUNT, 1), .otherwise = "the file's own, else framed automatically",
     .help = "auto ignores the file's own"},
    {KEY(cameras, LIST), .schema = &named_camera_schema, FROM(1, MOST_CAMERAS),
     WAY(CAMERA_COUNT, 2), .help = "Several named cameras, in place of camera"},
    {KEY(depth, OBJECT), .schema = &depth_schema, .help = "The depth buffer"},
};
const struct schema options_schema = SCHEMA("Options", option_fields);
