// What differs between Embree 3 and 4, and the inside of a tracer.
#pragma once

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext RayContext;

static inline void begin_context(RayContext *context) {
    rtcInitRayQueryContext(context);
}

static inline void intersect(RTCScene scene, RayContext *context, struct RTCRayHit *ray) {
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = context;
    rtcIntersect1(scene, ray, &arguments);
}

static inline void occlude(RTCScene scene, RayContext *context, const int *valid,
                           struct RTCRay8 *rays) {
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = context;
    rtcOccluded8(valid, scene, rays, &arguments);
}
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext RayContext;

static inline void begin_context(RayContext *context) {
    rtcInitIntersectContext(context);
}

static inline void intersect(RTCScene scene, RayContext *context, struct RTCRayHit *ray) {
    rtcIntersect1(scene, context, ray);
}

static inline void occlude(RTCScene scene, RayContext *context, const int *valid,
                           struct RTCRay8 *rays) {
    rtcOccluded8(valid, scene, context, rays);
}
#endif

#include "renderer/rays/tracer.h"

struct instance {
    struct affine for_normals;
    double size; // of the numbers that its hits are computed from
};

struct tracer {
    const struct scene *scene;
    RTCScene top;
    struct instance *instances; // by item
    struct resource **bvhs;
};

// Lets the alpha test find the scene.
struct query {
    RayContext context;
    const struct tracer *tracer;
};
