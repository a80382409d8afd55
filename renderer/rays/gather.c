// Sends rays from surfaces.

#include "renderer/base/common.h"
#include "renderer/rays/embree.h"

#include <stdlib.h>

// A few roundings of a float, relative to the numbers that went into a hit.
#define CLEARANCE 1.5e-6

struct probe tracer_lift(const struct tracer *tracer, size_t item, struct vec3 point,
                         struct vec3 face) {
    double lift = CLEARANCE * (tracer->instances[item].size + vec3_length(point));
    return (struct probe){vec3_add(point, vec3_scale(face, lift)), face, face};
}

// The G-buffer's depth is too coarse to start rays from, and it lacks the triangle's own normal.
struct probe tracer_land(const struct tracer *tracer, struct vec3 origin, struct vec3 direction,
                         double distance, struct vec3 normal) {
    const double window = 1e-3;
    struct RTCRayHit ray = {
        .ray = {(float)origin.x, (float)origin.y, (float)origin.z, (float)(distance * (1 - window)),
                (float)direction.x, (float)direction.y, (float)direction.z, 0,
                (float)(distance * (1 + window)), ~0U, 0, 0},
        .hit = {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    struct query query = {.tracer = tracer};
    begin_context(&query.context);
    intersect(tracer->top, &query.context, &ray);
    if (ray.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        struct vec3 point = vec3_add(origin, vec3_scale(direction, distance * (1 - window / 10)));
        return (struct probe){vec3_add(point, vec3_scale(normal, distance * window / 10)), normal,
                              normal};
    }
    size_t item = ray.hit.instID[0];
    struct vec3 face = vec3_unit(
        affine_direction(&tracer->instances[item].for_normals, vec3_of_floats(&ray.hit.Ng_x)));
    return tracer_lift(tracer, item, vec3_add(origin, vec3_scale(direction, ray.ray.tfar)),
                       vec3_scale(face, vec3_dot(face, direction) > 0 ? -1 : 1));
}

// A lattice. With 16 sets, its step is such that every 16th point forms a Fibonacci lattice.
bool hemisphere_create(struct hemisphere *hemisphere, int sets, int count) {
    *hemisphere =
        (struct hemisphere){sets, count, malloc((size_t)sets * (size_t)count * sizeof(float[3]))};
    double golden = (sqrt(5) - 1) / 2, step = sets == 1 ? golden : (golden + 6) / sets;
    for (int i = 0; hemisphere->directions && i < sets * count; i++) {
        double area = (i + 0.5) / (sets * count), angle = 2 * M_PI * fmod(i * step, 1);
        vec3_to_floats(
            (struct vec3){sqrt(area) * cos(angle), sqrt(area) * sin(angle), sqrt(1 - area)},
            hemisphere->directions[i % sets * count + i / sets]);
    }
    return hemisphere->directions;
}

// For each component, for each ray of a packet.
typedef float packed_vectors[3][PACKET];

static void put(packed_vectors vectors, int lane, struct vec3 v) {
    vectors[0][lane] = (float)v.x;
    vectors[1][lane] = (float)v.y;
    vectors[2][lane] = (float)v.z;
}

struct frames {
    packed_vectors origin, face, tangent, bitangent, axis;
};

static void set_frames(struct frames *frames, const struct probe *probes, int count, double turns) {
    double sine, cosine;
    sincos(2 * M_PI * turns, &sine, &cosine);
    for (int lane = 0; lane < PACKET; lane++) {
        const struct probe *probe = &probes[MIN(lane, count - 1)];
        struct vec3 n = probe->axis;
        // Any direction that surfaces rarely face will do; frames jump only around it.
        struct vec3 across = vec3_cross(n, (struct vec3){0.36, 0.48, 0.8});
        struct vec3 right = vec3_unit(
            vec3_dot(across, across) > 1e-12 ? across : vec3_cross(n, (struct vec3){1, 0, 0}));
        struct vec3 tangent =
            vec3_add(vec3_scale(right, cosine), vec3_scale(vec3_cross(n, right), sine));
        put(frames->origin, lane, probe->origin);
        put(frames->face, lane, probe->face);
        put(frames->tangent, lane, tangent);
        put(frames->bitangent, lane, vec3_cross(n, tangent));
        put(frames->axis, lane, n);
    }
}

// A smooth normal leans some rays into their own triangle. Those are mirrored back out, which is
// what leaves no dark terminator.
static void aim(const struct frames *restrict f, const float *restrict local, float reach,
                struct RTCRay8 *restrict rays) {
    for (int i = 0; i < PACKET; i++) {
        float d[3], below = 0;
        for (int c = 0; c < 3; c++) {
            d[c] = f->tangent[c][i] * local[0] + f->bitangent[c][i] * local[1] +
                   f->axis[c][i] * local[2];
            below += d[c] * f->face[c][i];
        }
        float mirror = 2 * MIN(below, 0);
        rays->dir_x[i] = d[0] - mirror * f->face[0][i];
        rays->dir_y[i] = d[1] - mirror * f->face[1][i];
        rays->dir_z[i] = d[2] - mirror * f->face[2][i];
        rays->tfar[i] = reach;
    }
}

void tracer_gather(const struct tracer *tracer, const struct probe *probes, int probe_count,
                   const struct hemisphere *hemisphere, int set, double turns, double max_distance,
                   struct openness *found) {
    struct frames frames;
    set_frames(&frames, probes, probe_count, turns);
    struct RTCRay8 rays = {0};
    _Alignas(32) int valid[PACKET];
    for (int i = 0; i < PACKET; i++) {
        valid[i] = -(i < probe_count);
        rays.org_x[i] = frames.origin[0][i];
        rays.org_y[i] = frames.origin[1][i];
        rays.org_z[i] = frames.origin[2][i];
        rays.mask[i] = ~0U;
    }
    struct query query = {.tracer = tracer};
    begin_context(&query.context);
    float escapes[PACKET] = {0};
    packed_vectors escaped = {{0}}, sent = {{0}};
    for (int sample = 0; sample < hemisphere->count; sample++) {
        aim(&frames, hemisphere->directions[set * hemisphere->count + sample], (float)max_distance,
            &rays);
        occlude(tracer->top, &query.context, valid, &rays);
        const float *const directions[] = {rays.dir_x, rays.dir_y, rays.dir_z};
        for (int i = 0; i < PACKET; i++) {
            float is_free = rays.tfar[i] >= 0 ? 1.0F : 0.0F;
            escapes[i] += is_free;
            for (int c = 0; c < 3; c++) {
                escaped[c][i] += is_free * directions[c][i];
                sent[c][i] += directions[c][i];
            }
        }
    }
    // All rays together should average two thirds of the axis. Taking out their error leaves an
    // open surface with its own normal exactly.
    float count = (float)hemisphere->count;
    for (int i = 0; i < probe_count; i++) {
        found[i].visibility = escapes[i] / count;
        for (int c = 0; c < 3; c++)
            found[i].bent[c] =
                escaped[c][i] / count -
                found[i].visibility * (sent[c][i] / count - frames.axis[c][i] * (2.0F / 3));
    }
}
