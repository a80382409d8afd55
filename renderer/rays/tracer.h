// A scene as Embree sees it. Each mesh's BVH is cached, so only the top level is built for a pose.
#pragma once

#include "renderer/renderer.h"

enum { PACKET = 8 };

struct tracer;

// Rays are given in the frame that `from_world` leads to, which should lie near them, since they
// are floats. What occludes is what the opaque pass draws, from both sides.
enum render_status tracer_create(struct renderer *renderer, const struct scene *scene,
                                 const struct affine *from_world, const struct deadline *deadline,
                                 struct tracer **created);
void tracer_destroy(struct tracer *tracer);
// After the cache is gone.
void tracer_close_device(struct renderer *renderer);

// A point of a surface, from which rays leave.
struct probe {
    struct vec3 origin; // lifted clear of the surface
    struct vec3 face;   // the triangle's own normal, on the side that the rays take
    struct vec3 axis;   // of the hemisphere
};

// The probe just off a triangle of the scene's item, on the side of `face`.
struct probe tracer_lift(const struct tracer *tracer, size_t item, struct vec3 point,
                         struct vec3 face);
// The probe where a ray meets the surface that lies about `distance` along it. `normal` serves if
// the ray grazes past.
struct probe tracer_land(const struct tracer *tracer, struct vec3 origin, struct vec3 direction,
                         double distance, struct vec3 normal);

// Cosine-weighted directions around +Z. There are `sets` of them, each evenly spread, and so are
// all together.
struct hemisphere {
    int sets, count; // in each set
    float (*directions)[3];
};

// False when out of memory. Free its directions.
bool hemisphere_create(struct hemisphere *hemisphere, int sets, int count);

struct openness {
    float visibility;
    float bent[3]; // the mean of the directions that escaped, times their share
};

// Sends one set from each of up to PACKET probes, turned by `turns` about their axes. Probes that
// are close together and face alike are traced fastest.
void tracer_gather(const struct tracer *tracer, const struct probe *probes, int probe_count,
                   const struct hemisphere *hemisphere, int set, double turns, double max_distance,
                   struct openness *found);

// Turns that differ as much as they can between neighbouring cells of a grid.
static inline double turns_of_cell(int x, int y) {
    return fmod(x * 0.7548776662466927 + y * 0.5698402909980532, 1);
}
