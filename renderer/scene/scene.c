#include "renderer/scene/scene.h"

#include "renderer/base/common.h"

struct box scene_bounds(const struct scene *scene, const struct affine *from_world) {
    struct box bounds = BOX_EMPTY;
    for (size_t i = 0; i < scene->item_count; i++) {
        struct affine to_frame = affine_multiply(from_world, &scene->items[i].to_world);
        bounds = box_union(bounds, box_transform(scene->items[i].mesh->bounds, &to_frame));
    }
    return bounds;
}

static bool has_only_backdrops(const struct scene *scene) {
    for (size_t i = 0; i < scene->item_count; i++)
        if (!scene->items[i].is_backdrop)
            return false;
    return true;
}

struct box scene_subject_bounds(const struct scene *scene) {
    bool backdrops_count = has_only_backdrops(scene);
    struct box bounds = BOX_EMPTY;
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++)
        if (backdrops_count || !item->is_backdrop)
            bounds = box_union(bounds, box_transform(item->mesh->bounds, &item->to_world));
    return bounds;
}

double scene_fit(const struct scene *scene, const struct affine *from_world, double tangent_x,
                 double tangent_y) {
    bool backdrops_count = has_only_backdrops(scene);
    double distance = 0;
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++) {
        if (item->is_backdrop && !backdrops_count)
            continue;
        struct affine to_frame = affine_multiply(from_world, &item->to_world);
        for (int corner = 0; corner < 8; corner++) {
            struct vec3 p = affine_point(&to_frame, box_corner(item->mesh->bounds, corner));
            double needed = MAX(fabs(p.x) / tangent_x, fabs(p.y) / tangent_y) - p.z;
            distance = MAX(distance, needed);
        }
    }
    return distance;
}

double srgb_to_linear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}
