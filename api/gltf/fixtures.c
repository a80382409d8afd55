// Reads cameras and lights.

#include "api/gltf/reader.h"

#include "renderer/base/common.h"

const struct model_camera *read_camera(struct reader *reader, int index) {
    if (reader->made[LIST_cameras][index])
        return reader->made[LIST_cameras][index];
    const cJSON *json = reader->entries[LIST_cameras][index];
    bool orthographic = text_equals(get_text(reader, json, "type"), "orthographic");
    const char *kind = orthographic ? "orthographic" : "perspective",
               *extent = orthographic ? "ymag" : "yfov";
    const cJSON *lens = get_typed(reader, json, kind, cJSON_Object);
    struct model_camera *camera = ARENA_NEW(&reader->model->arena, struct model_camera, 1);
    if (!camera || !require(reader, json, kind) || !require(reader, lens, extent))
        return NULL;
    double size = fabs(get_number(reader, lens, extent, 1));
    *camera = (struct model_camera){.name = keep_name(reader, json),
                                    .index_in_file = index,
                                    .ortho_height = orthographic ? 2 * size : NAN,
                                    .fov_y_deg = orthographic ? NAN : size * 180 / M_PI,
                                    .near = get_number(reader, lens, "znear", NAN),
                                    .far = get_number(reader, lens, "zfar", NAN)};
    if (size < 1e-9 || size > (orthographic ? 1e9 : 3.14))
        (void)fail_model(reader, json_member(lens, extent),
                         "a camera cannot see %g from top to bottom", size);
    if (camera->near < 0 || camera->far <= camera->near || camera->far <= 0)
        (void)fail_model(reader, lens, "zfar must be above znear, and znear not negative");
    return reader->made[LIST_cameras][index] = camera;
}

const struct light *read_light(struct reader *reader, int index) {
    const cJSON *json = reader->entries[LIST_lights][index],
                *spot = get_typed(reader, json, "spot", cJSON_Object);
    const char *type = get_text(reader, json, "type");
    struct light *light = ARENA_NEW(&reader->model->arena, struct light, 1);
    if (!light)
        return NULL;
    double color[] = {1, 1, 1};
    get_numbers(reader, json, "color", color, 3);
    // A white matte surface turns pi lux into a radiance of 1.
    double strength = MAX(get_number(reader, json, "intensity", 1), 0) / M_PI;
    *light = (struct light){
        .type = text_equals(type, "directional") ? LIGHT_DIRECTIONAL
                : text_equals(type, "spot")      ? LIGHT_SPOT
                                                 : LIGHT_POINT,
        .color = vec3_scale(
            (struct vec3){unit_range(color[0]), unit_range(color[1]), unit_range(color[2])},
            strength),
        .direction = {0, 0, -1},
        .attenuation = {0, 0, 1},
        .range = get_number(reader, json, "range", 0),
        .cone_half_angle_rad = get_number(reader, spot, "outerConeAngle", M_PI / 4),
        .inner_half_angle_rad = get_number(reader, spot, "innerConeAngle", 0),
    };
    return light;
}
