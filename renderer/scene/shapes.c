#include "renderer/scene/shapes.h"

#include "renderer/base/common.h"

enum { SEGMENTS = 64, QUARTER_RINGS = 16, CONE_RINGS = 8 };

struct builder {
    struct mesh *mesh;
    size_t vertices, corners;
};

static void add_vertex(struct builder *builder, struct vec3 position, struct vec3 normal, double u,
                       double v) {
    float **attributes = builder->mesh->attributes;
    size_t index = builder->vertices++;
    vec3_to_floats(position, attributes[ATTRIBUTE_POSITION] + 3 * index);
    vec3_to_floats(normal, attributes[ATTRIBUTE_NORMAL] + 3 * index);
    attributes[ATTRIBUTE_UV0][2 * index] = (float)u;
    attributes[ATTRIBUTE_UV0][2 * index + 1] = (float)v;
}

static void add_triangle(struct builder *builder, size_t a, size_t b, size_t c) {
    builder->mesh->indices[builder->corners++] = (uint32_t)a;
    builder->mesh->indices[builder->corners++] = (uint32_t)b;
    builder->mesh->indices[builder->corners++] = (uint32_t)c;
}

// The first `faces` sides of a cube, the top first, each `offset` from the centre.
static struct mesh *squares(size_t faces, double offset) {
    static const struct vec3 normals[] = {{0, 0, 1},  {0, 0, -1}, {1, 0, 0},
                                          {-1, 0, 0}, {0, 1, 0},  {0, -1, 0}};
    struct builder builder = {
        .mesh = mesh_allocate(TRIANGLES, 4 * faces, 6 * faces, 1U << ATTRIBUTE_UV0)};
    for (size_t face = 0; builder.mesh && face < faces; face++) {
        struct vec3 normal = normals[face];
        struct vec3 up = face < 2 ? (struct vec3){0, 1, 0} : (struct vec3){0, 0, 1};
        struct vec3 right = vec3_cross(up, normal);
        for (int corner = 0; corner < 4; corner++) {
            int u = corner & 1, v = corner >> 1;
            struct vec3 within = vec3_add(vec3_scale(right, 2 * u - 1), vec3_scale(up, 1 - 2 * v));
            add_vertex(&builder, vec3_add(within, vec3_scale(normal, offset)), normal, u, v);
        }
        add_triangle(&builder, 4 * face, 4 * face + 2, 4 * face + 1);
        add_triangle(&builder, 4 * face + 1, 4 * face + 2, 4 * face + 3);
    }
    return builder.mesh;
}

// A point of an outline that is swept around Z. Two rings in one place make a sharp edge.
struct ring {
    double radius, z, normal_radius, normal_z;
};

static bool rings_coincide(struct ring a, struct ring b) {
    return a.radius == b.radius && a.z == b.z;
}

// The rings run from the top down.
static struct mesh *revolve(const struct ring *rings, size_t count) {
    size_t triangles = 0;
    double outline = 0;
    for (size_t i = 1; i < count; i++) {
        if (!rings_coincide(rings[i - 1], rings[i]))
            triangles += (size_t)SEGMENTS * ((rings[i - 1].radius > 0) + (rings[i].radius > 0));
        outline += hypot(rings[i].radius - rings[i - 1].radius, rings[i].z - rings[i - 1].z);
    }
    struct builder builder = {.mesh = mesh_allocate(TRIANGLES, count * (SEGMENTS + 1),
                                                    3 * triangles, 1U << ATTRIBUTE_UV0)};
    double travelled = 0;
    for (size_t i = 0; builder.mesh && i < count; i++) {
        struct ring ring = rings[i], above = rings[i > 0 ? i - 1 : 0];
        travelled += hypot(ring.radius - above.radius, ring.z - above.z);
        for (int segment = 0; segment <= SEGMENTS; segment++) {
            double angle = 2 * M_PI * (segment % SEGMENTS) / SEGMENTS, c = cos(angle),
                   s = sin(angle);
            size_t here = builder.vertices, up = here - (SEGMENTS + 1);
            add_vertex(&builder, (struct vec3){ring.radius * c, ring.radius * s, ring.z},
                       (struct vec3){ring.normal_radius * c, ring.normal_radius * s, ring.normal_z},
                       (double)segment / SEGMENTS, travelled / outline);
            if (segment == SEGMENTS || rings_coincide(above, ring))
                continue;
            if (ring.radius > 0)
                add_triangle(&builder, up, here, here + 1);
            if (above.radius > 0)
                add_triangle(&builder, up, here + 1, up + 1);
        }
    }
    return builder.mesh;
}

static struct mesh *capsule(double half_length) {
    struct ring rings[2 * (QUARTER_RINGS + 1)];
    for (size_t i = 0; i <= QUARTER_RINGS; i++) {
        double radius = sin(M_PI / 2 * (double)i / QUARTER_RINGS);
        double z = sin(M_PI / 2 * (double)(QUARTER_RINGS - i) / QUARTER_RINGS);
        rings[i] = (struct ring){radius, half_length + z, radius, z};
        rings[COUNT_OF(rings) - 1 - i] = (struct ring){radius, -half_length - z, radius, -z};
    }
    return revolve(rings, COUNT_OF(rings));
}

static struct mesh *cylinder(void) {
    static const struct ring rings[] = {{0, 1, 0, 1},  {1, 1, 0, 1},   {1, 1, 1, 0},
                                        {1, -1, 1, 0}, {1, -1, 0, -1}, {0, -1, 0, -1}};
    return revolve(rings, COUNT_OF(rings));
}

static struct mesh *cone(void) {
    struct ring rings[CONE_RINGS + 3] = {[CONE_RINGS + 1] = {1, -1, 0, -1}, {0, -1, 0, -1}};
    // Rings crowd towards the tip, where long triangles would shade in streaks.
    for (int i = 0; i <= CONE_RINGS; i++) {
        double radius = (double)(i * i) / (CONE_RINGS * CONE_RINGS);
        rings[i] = (struct ring){radius, 1 - 2 * radius, 2, 1};
    }
    return revolve(rings, COUNT_OF(rings));
}

static struct mesh *build(enum shape shape, double half_length) {
    switch (shape) {
    case SHAPE_PLANE:
        return squares(1, 0);
    case SHAPE_BOX:
        return squares(6, 1);
    case SHAPE_CYLINDER:
        return cylinder();
    case SHAPE_CONE:
        return cone();
    default:
        return capsule(half_length);
    }
}

struct mesh *shape_mesh(struct cache *cache, enum shape shape, double half_length) {
    double recipe[] = {shape, shape == SHAPE_CAPSULE ? half_length : 0};
    struct key key = key_extend(key_of_text("shape"), recipe, sizeof recipe);
    struct mesh *mesh = cache_find(cache, key);
    return mesh ? mesh
                : cache_insert(cache, key, mesh_finish(build(shape, recipe[1]), NORMALS_GIVEN));
}
