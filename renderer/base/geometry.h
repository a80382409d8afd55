// Points, transforms and boxes in double precision: a scene may lie far from its origin.
#pragma once

#include <math.h>
#include <stdbool.h>

struct vec3 {
    double x, y, z;
};

// The top three rows of a 4x4 matrix.
struct affine {
    double m[3][4];
};

struct box {
    struct vec3 min, max;
};

#define AFFINE_IDENTITY ((struct affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
#define BOX_EMPTY ((struct box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline double radians(double degrees) {
    return degrees * (M_PI / 180);
}

static inline struct vec3 vec3_of_floats(const float *v) {
    return (struct vec3){v[0], v[1], v[2]};
}

static inline void vec3_to_floats(struct vec3 v, float *out) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline struct vec3 vec3_add(struct vec3 a, struct vec3 b) {
    return (struct vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vec3 vec3_subtract(struct vec3 a, struct vec3 b) {
    return (struct vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vec3 vec3_scale(struct vec3 a, double s) {
    return (struct vec3){a.x * s, a.y * s, a.z * s};
}

static inline double vec3_dot(struct vec3 a, struct vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vec3 vec3_cross(struct vec3 a, struct vec3 b) {
    return (struct vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(struct vec3 a) {
    return sqrt(vec3_dot(a, a));
}

// The zero vector stays zero.
static inline struct vec3 vec3_unit(struct vec3 a) {
    double length = vec3_length(a);
    return length > 0 ? vec3_scale(a, 1 / length) : a;
}

static inline struct vec3 affine_column(const struct affine *a, int column) {
    return (struct vec3){a->m[0][column], a->m[1][column], a->m[2][column]};
}

static inline struct vec3 affine_row(const struct affine *a, int row) {
    return (struct vec3){a->m[row][0], a->m[row][1], a->m[row][2]};
}

static inline struct vec3 affine_direction(const struct affine *a, struct vec3 v) {
    return (struct vec3){vec3_dot(affine_row(a, 0), v), vec3_dot(affine_row(a, 1), v),
                         vec3_dot(affine_row(a, 2), v)};
}

static inline struct vec3 affine_point(const struct affine *a, struct vec3 p) {
    return vec3_add(affine_direction(a, p), affine_column(a, 3));
}

// The nine numbers of its linear part, row by row.
static inline void affine_to_floats(const struct affine *a, float *out) {
    for (int row = 0; row < 3; row++, out += 3)
        vec3_to_floats(affine_row(a, row), out);
}

struct affine affine_from_columns(struct vec3 x, struct vec3 y, struct vec3 z, struct vec3 origin);
// Scale, then rotation by a quaternion of any length but zero, then translation.
struct affine affine_from_parts(struct vec3 translation, const double xyzw[4], struct vec3 scale);
// Applies b first.
struct affine affine_multiply(const struct affine *a, const struct affine *b);
double affine_determinant(const struct affine *a);
// Turns normals as `a` turns surfaces. It exists even when `a` flattens them.
struct affine affine_for_normals(const struct affine *a);
struct affine affine_rigid_inverse(const struct affine *a);
// The rotation and translation that keep the z axis of `a`. False when `a` has none.
bool affine_rigid_part(const struct affine *a, struct affine *rigid);

static inline bool box_is_empty(struct box b) {
    return b.min.x > b.max.x;
}

static inline struct vec3 box_centre(struct box b) {
    return vec3_scale(vec3_add(b.min, b.max), 0.5);
}

static inline double box_diagonal(struct box b) {
    return box_is_empty(b) ? 0 : vec3_length(vec3_subtract(b.max, b.min));
}

static inline struct box box_union(struct box a, struct box b) {
    return (struct box){
        {a.min.x < b.min.x ? a.min.x : b.min.x, a.min.y < b.min.y ? a.min.y : b.min.y,
         a.min.z < b.min.z ? a.min.z : b.min.z},
        {a.max.x > b.max.x ? a.max.x : b.max.x, a.max.y > b.max.y ? a.max.y : b.max.y,
         a.max.z > b.max.z ? a.max.z : b.max.z}};
}

struct box box_transform(struct box b, const struct affine *a);
