// Fits shadow maps to the scene, never to a camera: every view then has the same shadows, and a map
// serves for as long as its light and the poses stand still.

#include "renderer/base/common.h"
#include "renderer/passes/passes.h"

#include <stdlib.h>

enum { MOST_CASCADES = 3 };

// An item this much smaller than a cascade may get a finer one.
#define SMALL_ITEM 0.25
#define WIDEST_SPOT_RAD 1.0

static struct view tile_looking(struct vec3 origin, struct vec3 forward, int side) {
    struct vec3 other = fabs(forward.z) < 0.9 ? (struct vec3){0, 0, 1} : (struct vec3){1, 0, 0};
    struct vec3 right = vec3_unit(vec3_cross(forward, other));
    return (struct view){
        .width = side,
        .height = side,
        .to_world = affine_from_columns(right, vec3_cross(forward, right), forward, origin),
        .cx = (side - 1) / 2.0,
        .cy = (side - 1) / 2.0};
}

static double width_of(struct box b) {
    return box_is_empty(b) ? 0 : MAX(b.max.x - b.min.x, b.max.y - b.min.y);
}

static struct box bounds_in(const struct item *item, const struct affine *from_world) {
    struct affine to_light = affine_multiply(from_world, &item->to_world);
    return box_transform(item->mesh->bounds, &to_light);
}

static struct box bounds_of_items_within(const struct scene *scene, const struct affine *from_world,
                                         double widest) {
    struct box all = BOX_EMPTY;
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++) {
        struct box bounds = bounds_in(item, from_world);
        if (!item->material->is_ground && width_of(bounds) <= widest)
            all = box_union(all, bounds);
    }
    return all;
}

// One cascade holds everything. Small things on a wide floor get finer ones too.
static void fit_cascades(const struct scene *scene, struct vec3 direction, int side,
                         struct shadow *shadow) {
    struct view along = tile_looking((struct vec3){0}, direction, side);
    struct affine from_world = affine_rigid_inverse(&along.to_world);
    struct box all = bounds_of_items_within(scene, &from_world, INFINITY), cascades[MOST_CASCADES];
    for (struct box next = all; shadow->tile_count < MOST_CASCADES && width_of(next) > 0;) {
        double width = width_of(next);
        cascades[shadow->tile_count++] = next;
        next = bounds_of_items_within(scene, &from_world, SMALL_ITEM * width);
        if (width_of(next) > width / 2)
            break;
    }
    double margin = 0.01 * box_diagonal(all);
    for (int i = 0; i < shadow->tile_count; i++) {
        struct box cascade = cascades[shadow->tile_count - 1 - i];
        struct vec3 origin = {box_centre(cascade).x, box_centre(cascade).y, all.min.z - margin};
        struct view *tile = &shadow->tiles[i];
        *tile = tile_looking(affine_point(&along.to_world, origin), direction, side);
        tile->orthographic = true;
        // Two margins: a penumbra reaches past its caster, and its samples past that.
        tile->fx = tile->fy = (side - 4 * SHADOW_REACH) / width_of(cascade);
        // The shadows of small items lie wholly within the finer cascade, and would only smear
        // here.
        shadow->least_caster_widths[i] = i > 0 ? 0.999 * SMALL_ITEM * width_of(cascade) : 0;
        tile->far = all.max.z - all.min.z + 2 * margin;
    }
}

static void fit_frustums(const struct scene *scene, const struct light *light, int side,
                         struct shadow *shadow) {
    static const struct vec3 faces[] = {{0, 0, -1}, {1, 0, 0},  {-1, 0, 0},
                                        {0, 1, 0},  {0, -1, 0}, {0, 0, 1}};
    bool is_narrow = light->type == LIGHT_SPOT && light->cone_half_angle_rad <= WIDEST_SPOT_RAD;
    struct box all = bounds_of_items_within(scene, &AFFINE_IDENTITY, INFINITY);
    if (box_is_empty(all))
        return;
    double far =
        1.01 * box_diagonal(box_union(all, (struct box){light->position, light->position})) + 1e-9;
    shadow->tile_count = is_narrow ? 1 : COUNT_OF(faces);
    for (int i = 0; i < shadow->tile_count; i++) {
        struct view *tile = &shadow->tiles[i];
        *tile = tile_looking(light->position, is_narrow ? light->direction : faces[i], side);
        tile->fx = tile->fy = (side / 2.0 - SHADOW_REACH - 2) /
                              (is_narrow ? tan(MAX(light->cone_half_angle_rad, 1e-3)) : 1);
        tile->near = 1e-5 * far;
        tile->far = far;
    }
}

// Everything that decides which texels a scene covers.
static struct key key_of_casters(const struct frame *frame) {
    struct key key = key_of(&frame->look->shading, sizeof frame->look->shading);
    for (const struct item *item = frame->scene->items;
         item < frame->scene->items + frame->scene->item_count; item++) {
        const struct material *material = item->material;
        struct {
            struct key before, mesh;
            struct affine to_world;
            double material[5];
        } caster = {key,
                    item->mesh->resource.key,
                    item->to_world,
                    {material->alpha_mode, material->alpha_cutoff, material->color[3],
                     material->transmission, material->is_ground}};
        key = key_of(&caster, sizeof caster);
        const struct map *map = &material->maps[MAP_COLOR];
        if (material->alpha_mode != ALPHA_OPAQUE && map->texture) {
            const int sampling[] = {
                map->uv_set,          map->sampler.wrap_u,          map->sampler.wrap_v,
                map->sampler.mipmaps, map->sampler.magnify_nearest, map->sampler.minify_nearest,
                map->is_moved};
            key = key_extend(key_extend(key, sampling, sizeof sampling), map->uv_transform,
                             sizeof map->uv_transform);
            key = key_extend(key, &map->texture->resource.key, sizeof key);
        }
    }
    return key;
}

static void choose_casters(const struct scene *scene, const struct view *tile, double least_width,
                           struct scene *casters) {
    struct affine from_world = affine_rigid_inverse(&tile->to_world);
    casters->item_count = 0;
    for (const struct item *item = scene->items; item < scene->items + scene->item_count; item++)
        if (least_width == 0 || width_of(bounds_in(item, &from_world)) >= least_width)
            casters->items[casters->item_count++] = *item;
}

static struct sheet *draw_map(struct frame *frame, const struct shadow *shadow) {
    int side = shadow->tiles->width;
    struct sheet *map = sheet_allocate(padded_width(side), side * shadow->tile_count);
    struct scene casters = {.items = malloc(frame->scene->item_count * sizeof *casters.items)};
    for (int i = 0;
         i < shadow->tile_count && frame_require(frame, map && casters.items, RENDER_OUT_OF_MEMORY);
         i++) {
        struct frame tile = frame_derive(frame, &shadow->tiles[i]);
        choose_casters(frame->scene, &shadow->tiles[i], shadow->least_caster_widths[i], &casters);
        tile.scene = &casters;
        geometry_pass(&tile, SHADOWING_SURFACES, 0);
        void *depth = frame_take(&tile, PLANE_depth);
        if (frame_require(frame, frame_is_well(&tile), tile.status))
            sheet_paste(map, 0, i * side, depth, tile.stride, side);
        free(depth);
        frame_free(&tile);
    }
    free(casters.items);
    if (frame_is_well(frame))
        return map;
    resource_release(map);
    return NULL;
}

static void find_map(struct frame *frame, struct light light, struct key casters,
                     struct shadow *shadow) {
    const struct affine *to_world =
        light.frame == FRAME_CAMERA ? &frame->view.to_world : &AFFINE_IDENTITY;
    light.position =
        light.type == LIGHT_DIRECTIONAL ? (struct vec3){0} : affine_point(to_world, light.position);
    light.direction = vec3_unit(affine_direction(to_world, light.direction));
    int side = frame->look->shadow_map_size;
    if (light.type == LIGHT_DIRECTIONAL)
        fit_cascades(frame->scene, light.direction, side, shadow);
    else
        fit_frustums(frame->scene, &light, side, shadow);
    if (shadow->tile_count == 0)
        return;
    const double recipe[] = {light.type,
                             side,
                             light.cone_half_angle_rad,
                             light.position.x,
                             light.position.y,
                             light.position.z,
                             light.direction.x,
                             light.direction.y,
                             light.direction.z};
    struct key key = key_extend(casters, recipe, sizeof recipe);
    struct cache *cache = frame->renderer->shadow_cache;
    shadow->map = cache_find(cache, key);
    shadow->map = shadow->map ? shadow->map : cache_insert(cache, key, draw_map(frame, shadow));
    frame_require(frame, shadow->map, RENDER_OUT_OF_MEMORY);
}

void shadow_maps_pass(struct frame *frame) {
    const struct look *look = frame->look;
    struct key casters = {0};
    for (size_t i = 0, used = 0;
         i < look->light_count && used < MOST_SHADOWS && frame_is_well(frame); i++) {
        if (!look->lights[i].casts_shadows)
            continue;
        casters = used == 0 ? key_of_casters(frame) : casters;
        struct shadow *shadow = &frame->shadows[used++];
        shadow->light = &look->lights[i];
        find_map(frame, look->lights[i], casters, shadow);
    }
}
