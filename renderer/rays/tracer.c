#include "renderer/base/common.h"
#include "renderer/rays/embree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BVH_BYTES_A_TRIANGLE = 80 };

struct bvh {
    struct resource resource;
    RTCScene scene;
};

static RTCDevice device_of(struct renderer *renderer) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!renderer->ray_device) {
        char config[32];
        snprintf(config, sizeof config, "threads=%d", usable_cores());
        renderer->ray_device = rtcNewDevice(config);
    }
    RTCDevice device = renderer->ray_device;
    pthread_mutex_unlock(&lock);
    return device;
}

void tracer_close_device(struct renderer *renderer) {
    if (renderer->ray_device)
        rtcReleaseDevice(renderer->ray_device);
}

static void test_alpha(const struct RTCFilterFunctionNArguments *arguments) {
    const struct scene *scene = ((const struct query *)arguments->context)->tracer->scene;
    // Embree's accessors for a packet of hits are C++. Each field is a row of N words.
    enum { U = 3, V, TRIANGLE, INSTANCE = 7 };
    const float *floats = (const float *)arguments->hit;
    const unsigned *ids = (const unsigned *)arguments->hit;
    for (size_t i = 0, n = arguments->N; i < n; i++) {
        if (!arguments->valid[i])
            continue;
        const struct item *item = &scene->items[ids[INSTANCE * n + i]];
        float alpha =
            item_alpha_at(item, ids[TRIANGLE * n + i], floats[U * n + i], floats[V * n + i]);
        if (alpha < material_solid_alpha(item->material))
            arguments->valid[i] = 0;
    }
}

static void destroy_bvh(struct resource *resource) {
    rtcReleaseScene(((struct bvh *)resource)->scene);
    free(resource);
}

static bool is_in_time(void *deadline, double progress) {
    (void)progress;
    return !deadline_has_passed(deadline);
}

// Robust traversal would take 30% longer, to stop the odd ray in millions that slips along an edge.
static bool commit(RTCDevice device, RTCScene scene, const struct deadline *deadline) {
    rtcSetSceneProgressMonitorFunction(scene, is_in_time, (void *)deadline);
    rtcCommitScene(scene);
    rtcSetSceneProgressMonitorFunction(scene, NULL, NULL);
    return rtcGetDeviceError(device) == RTC_ERROR_NONE;
}

static struct bvh *build_bvh(RTCDevice device, const struct mesh *mesh, bool has_holes,
                             const struct deadline *deadline) {
    struct bvh *bvh = malloc(sizeof *bvh);
    if (!bvh)
        return NULL;
    size_t triangles = mesh_element_count(mesh),
           vertex_bytes = sizeof(float[3]) * mesh->vertex_count;
    *bvh = (struct bvh){
        {.bytes = 4096 + vertex_bytes + BVH_BYTES_A_TRIANGLE * triangles, .destroy = destroy_bvh},
        rtcNewScene(device)};
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void *positions =
        rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                sizeof(float[3]), mesh->vertex_count);
    void *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                            sizeof(uint32_t[3]), triangles);
    if (positions && indices) {
        memcpy(positions, mesh->attributes[ATTRIBUTE_POSITION], vertex_bytes);
        memcpy(indices, mesh->indices, mesh->index_count * sizeof *mesh->indices);
        rtcSetGeometryIntersectFilterFunction(geometry, has_holes ? test_alpha : NULL);
        rtcSetGeometryOccludedFilterFunction(geometry, has_holes ? test_alpha : NULL);
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(bvh->scene, geometry);
    }
    rtcReleaseGeometry(geometry);
    if (commit(device, bvh->scene, deadline))
        return bvh;
    resource_release(bvh);
    return NULL;
}

// Embree inverts the transform, so a shape that was scaled flat gets a hair of thickness.
static struct affine invertible(struct affine a) {
    for (int i = 0; i < 3; i++) {
        struct vec3 across =
            vec3_cross(affine_column(&a, (i + 1) % 3), affine_column(&a, (i + 2) % 3));
        struct vec3 hair = vec3_scale(vec3_unit(across), 1e-6 * sqrt(vec3_length(across)));
        if (vec3_length(affine_column(&a, i)) < 1e-3 * vec3_length(hair)) {
            a.m[0][i] = hair.x;
            a.m[1][i] = hair.y;
            a.m[2][i] = hair.z;
        }
    }
    return a;
}

// Embree takes rays into a mesh's frame in floats, and aborts if they then pass 1.8e18. What would
// take them there is too small or too thin to occlude.
static bool keeps_rays_in_range(const struct affine *placed, double reach) {
    double volume = fabs(affine_determinant(placed)), upright_volume = 1, faces = 0;
    for (int i = 0; i < 3; i++) {
        upright_volume *= vec3_length(affine_column(placed, i));
        faces +=
            vec3_length(vec3_cross(affine_column(placed, i), affine_column(placed, (i + 1) % 3)));
    }
    return isnormal((float)volume) && volume > 1e-6 * upright_volume && faces < 1e30 &&
           faces / volume * (reach + 1) < 1e17;
}

static double reach_of(const struct scene *scene, const struct affine *from_world) {
    double reach = 0;
    for (size_t i = 0; i < scene->item_count; i++) {
        struct affine placed = affine_multiply(from_world, &scene->items[i].to_world);
        struct box box = box_transform(scene->items[i].mesh->bounds, &placed);
        reach = MAX(reach, vec3_length(box.min) + vec3_length(box.max) +
                               vec3_length(affine_column(&placed, 3)));
    }
    return reach;
}

static bool add_instance(struct renderer *renderer, struct tracer *tracer, size_t index,
                         const struct affine *from_world, double reach,
                         const struct deadline *deadline) {
    const struct item *item = &tracer->scene->items[index];
    struct affine placed = invertible(affine_multiply(from_world, &item->to_world)),
                  turned = placed;
    turned.m[0][3] = turned.m[1][3] = turned.m[2][3] = 0;
    struct box own = box_transform(item->mesh->bounds, &turned);
    tracer->instances[index] = (struct instance){affine_for_normals(&placed),
                                                 MAX(vec3_length(own.min), vec3_length(own.max)) +
                                                     vec3_length(affine_column(&placed, 3))};
    float least_alpha = material_solid_alpha(item->material);
    if (item->mesh->topology != TRIANGLES || least_alpha > 1 ||
        !keeps_rays_in_range(&placed, reach))
        return true;
    bool has_holes = least_alpha > 0;
    struct key key = key_extend(item->mesh->resource.key, has_holes ? "BVH+" : "BVH-", 4);
    struct bvh *bvh = cache_find(renderer->cache, key);
    bvh = bvh ? bvh
              : cache_insert(renderer->cache, key,
                             build_bvh(renderer->ray_device, item->mesh, has_holes, deadline));
    if (!bvh)
        return false;
    tracer->bvhs[index] = &bvh->resource;
    float rows[12];
    for (int i = 0; i < 12; i++)
        rows[i] = (float)placed.m[i / 4][i % 4];
    RTCGeometry instance = rtcNewGeometry(renderer->ray_device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, bvh->scene);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, rows);
    rtcCommitGeometry(instance);
    rtcAttachGeometryByID(tracer->top, instance, (unsigned)index);
    rtcReleaseGeometry(instance);
    return true;
}

enum render_status tracer_create(struct renderer *renderer, const struct scene *scene,
                                 const struct affine *from_world, const struct deadline *deadline,
                                 struct tracer **created) {
    RTCDevice device = device_of(renderer);
    struct tracer *tracer = *created = device ? malloc(sizeof *tracer) : NULL;
    if (!tracer)
        return RENDER_OUT_OF_MEMORY;
    *tracer = (struct tracer){scene, rtcNewScene(device),
                              calloc(scene->item_count + 1, sizeof(struct instance)),
                              calloc(scene->item_count + 1, sizeof(struct resource *))};
    double reach = reach_of(scene, from_world);
    bool is_built = tracer->top && tracer->instances && tracer->bvhs;
    for (size_t i = 0; is_built && i < scene->item_count; i++)
        is_built = add_instance(renderer, tracer, i, from_world, reach, deadline);
    if (is_built && commit(device, tracer->top, deadline))
        return RENDER_OK;
    tracer_destroy(tracer);
    *created = NULL;
    return deadline_has_passed(deadline) ? RENDER_TIMED_OUT : RENDER_OUT_OF_MEMORY;
}

void tracer_destroy(struct tracer *tracer) {
    if (!tracer)
        return;
    if (tracer->top)
        rtcReleaseScene(tracer->top);
    for (size_t i = 0; tracer->bvhs && i < tracer->scene->item_count; i++)
        resource_release(tracer->bvhs[i]);
    free(tracer->bvhs);
    free(tracer->instances);
    free(tracer);
}
