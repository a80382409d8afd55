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

static bool is_subject(const struct item *item, bool backdrops_count) {
    return !item->is_backdrop || (backdrops_count && !item->material->is_ground);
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
        if (is_subject(item, backdrops_count))
            bounds = box_union(bounds, box_transform(item->mesh->bounds, &item->to_world));
    return bounds;
}

static double furthest_in(struct box b, struct vec3 d) {
    return d.x * (d.x > 0 ? b.max.x : b.min.x) + d.y * (d.y > 0 ? b.max.y : b.min.y) +
           d.z * (d.z > 0 ? b.max.z : b.min.z);
}

struct search {
    struct vec3 direction, best;
    double reach;
};

static void search_item(const struct item *item, struct search *search) {
    const struct mesh *mesh = item->mesh;
    struct vec3 d = search->direction;
    struct vec3 local = {vec3_dot(affine_column(&item->to_world, 0), d),
                         vec3_dot(affine_column(&item->to_world, 1), d),
                         vec3_dot(affine_column(&item->to_world, 2), d)};
    double offset = vec3_dot(affine_column(&item->to_world, 3), d);
    if (offset + furthest_in(mesh->bounds, local) < search->reach)
        return;
    size_t clusters = howmany(mesh->index_count, CLUSTER_INDICES);
    // First one corner of each cluster, which raises the bar; then all of those that may pass it.
    for (size_t length = 1; length <= CLUSTER_INDICES; length += CLUSTER_INDICES - 1) {
        for (size_t c = 0; c < clusters; c++) {
            if (offset + furthest_in(mesh->clusters[c], local) < search->reach)
                continue;
            for (size_t corner = c * CLUSTER_INDICES;
                 corner < MIN(c * CLUSTER_INDICES + length, mesh->index_count); corner++) {
                double reach = offset + vec3_dot(mesh_corner(mesh, corner), local);
                if (reach > search->reach)
                    *search = (struct search){
                        d, affine_point(&item->to_world, mesh_corner(mesh, corner)), reach};
            }
        }
    }
}

struct vec3 scene_extreme(const struct scene *scene, struct vec3 direction) {
    bool backdrops_count = has_only_backdrops(scene);
    struct search search = {.direction = direction, .reach = -INFINITY};
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++) {
        struct vec3 point = affine_point(&item->to_world, mesh_corner(item->mesh, 0));
        if (is_subject(item, backdrops_count) && vec3_dot(point, direction) > search.reach)
            search = (struct search){direction, point, vec3_dot(point, direction)};
    }
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++)
        if (is_subject(item, backdrops_count))
            search_item(item, &search);
    return search.best;
}

struct traits scene_traits(const struct scene *scene) {
    struct traits traits = {0};
    for (size_t i = 0; i < scene->item_count; i++) {
        const struct material *material = scene->items[i].material;
        traits.has_translucency |= material_is_translucent(material);
        traits.has_emission |=
            material->emission[0] + material->emission[1] + material->emission[2] > 0;
        traits.has_normal_maps |= material->maps[MAP_NORMAL].texture != NULL;
        traits.has_ground |= material->is_ground;
        traits.has_unlit |= item_is_unlit(&scene->items[i]);
        traits.has_occlusion_maps |= material->maps[MAP_OCCLUSION].texture != NULL;
        traits.has_several_finishes |= material->maps[MAP_METALLIC_ROUGHNESS].texture ||
                                       material->is_specular_glossiness ||
                                       material->metallic != scene->items->material->metallic ||
                                       material->roughness != scene->items->material->roughness;
    }
    return traits;
}
