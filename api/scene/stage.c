#include "api/scene/stage.h"

#include "renderer/base/common.h"
#include "renderer/scene/shapes.h"

// Beyond this, squared distances leave the range of a float.
#define MOST_EXTENT 1e15

void stage_begin(struct stage *stage, int up_axis) {
    *stage =
        (struct stage){.up_axis = up_axis, .scene.up = {0, up_axis == AXIS_Y, up_axis == AXIS_Z}};
}

bool stage_add_item(struct work *work, struct stage *stage, struct item item) {
    struct scene *scene = &stage->scene;
    stage->triangle_count += mesh_element_count(item.mesh);
    if (!check_triangles(work, stage->triangle_count) ||
        !check_objects(work, scene->item_count + 1))
        return false;
    struct box bounds = box_transform(item.mesh->bounds, &item.to_world);
    if (!(vec3_length(bounds.min) + vec3_length(bounds.max) < MOST_EXTENT))
        return fail(&work->error, BAD_VALUE, "a mesh reaches further than %g m; check the scales",
                    MOST_EXTENT);
    scene->items = arena_grow(&work->arena, scene->items, scene->item_count, &stage->item_capacity,
                              sizeof item);
    if (!scene->items || !item.material)
        return false;
    scene->items[scene->item_count++] = item;
    return true;
}

bool stage_name_label(struct work *work, struct stage *stage, struct label_name label) {
    return STAGE_APPEND(work, stage, label, label);
}

bool stage_add_ground(struct work *work, struct stage *stage) {
    static const struct material ground = {
        .color = {1, 1, 1, 1}, .roughness = 1, .is_ground = true};
    const struct scene *scene = &stage->scene;
    if (scene->item_count == 0)
        return true;
    struct box subject = scene_subject_bounds(scene);
    struct vec3 up = scene->up, centre = box_centre(subject),
                lowest = scene_extreme(scene, vec3_scale(up, -1));
    // Wide enough for the shadows of a low sun, and just clear of what stands on it.
    double reach = 8 * box_diagonal(subject),
           drop = vec3_dot(vec3_subtract(lowest, centre), up) - 1e-5 * reach;
    struct vec3 right = {reach, 0, 0};
    struct item item = {.mesh = arena_hold(&work->arena,
                                           shape_mesh(work->renderer->cache, SHAPE_PLANE, 0),
                                           resource_release),
                        .material = &ground,
                        .to_world = affine_from_columns(right, vec3_cross(up, right), up,
                                                        vec3_add(centre, vec3_scale(up, drop))),
                        .is_backdrop = true};
    return item.mesh && stage_add_item(work, stage, item);
}

static void set_color(float *channels, int count, const double *given) {
    for (int i = 0; i < count; i++)
        channels[i] = (float)given[i];
}

struct material *material_override(struct work *work, const struct material *base,
                                   const struct material_options *options,
                                   struct texture *texture) {
    struct material *material = ARENA_NEW(&work->arena, struct material, 1);
    if (!material)
        return NULL;
    *material = *base;
    if (texture) {
        material->maps[MAP_COLOR] = (struct map){.texture = texture};
        set_color(material->color, 4, (double[]){1, 1, 1, 1});
    }
    if (is_set(options->color[0])) {
        set_color(material->color, 4, options->color);
        material->color_is_srgb = true;
    }
    if (is_set(options->emissive[0])) {
        set_color(material->emission, 3, options->emissive);
        material->emission_is_srgb = true;
    }
    if (options->color[3] < 1 || (texture && texture->has_alpha))
        material->alpha_mode = ALPHA_BLEND;
    material->is_specular_glossiness &= !is_set(options->metallic);
    material->metallic = (float)number_or(options->metallic, material->metallic);
    material->roughness = (float)number_or(options->roughness, material->roughness);
    material->unlit = integer_or(options->unlit, material->unlit);
    material->double_sided = integer_or(options->double_sided, material->double_sided);
    return material;
}
