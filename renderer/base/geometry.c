#include "renderer/base/geometry.h"

struct affine affine_from_columns(struct vec3 x, struct vec3 y, struct vec3 z, struct vec3 origin) {
    return (struct affine){
        {{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

struct affine affine_from_parts(struct vec3 translation, const double xyzw[4], struct vec3 scale) {
    double x = xyzw[0], y = xyzw[1], z = xyzw[2], w = xyzw[3];
    double s = 2 / (x * x + y * y + z * z + w * w);
    struct vec3 x_axis = {1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)};
    struct vec3 y_axis = {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)};
    struct vec3 z_axis = {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)};
    return affine_from_columns(vec3_scale(x_axis, scale.x), vec3_scale(y_axis, scale.y),
                               vec3_scale(z_axis, scale.z), translation);
}

struct affine affine_multiply(const struct affine *a, const struct affine *b) {
    return affine_from_columns(
        affine_direction(a, affine_column(b, 0)), affine_direction(a, affine_column(b, 1)),
        affine_direction(a, affine_column(b, 2)), affine_point(a, affine_column(b, 3)));
}

double affine_determinant(const struct affine *a) {
    return vec3_dot(affine_column(a, 0), vec3_cross(affine_column(a, 1), affine_column(a, 2)));
}

struct affine affine_for_normals(const struct affine *a) {
    struct vec3 x = affine_column(a, 0), y = affine_column(a, 1), z = affine_column(a, 2);
    struct vec3 yz = vec3_cross(y, z), zx = vec3_cross(z, x), xy = vec3_cross(x, y);
    double size = sqrt(vec3_dot(yz, yz) + vec3_dot(zx, zx) + vec3_dot(xy, xy));
    double scale = size > 0 ? copysign(1 / size, vec3_dot(x, yz)) : 0;
    return affine_from_columns(vec3_scale(yz, scale), vec3_scale(zx, scale), vec3_scale(xy, scale),
                               (struct vec3){0});
}

struct affine affine_rigid_inverse(const struct affine *a) {
    struct affine inverse =
        affine_from_columns(affine_row(a, 0), affine_row(a, 1), affine_row(a, 2), (struct vec3){0});
    struct vec3 origin = vec3_scale(affine_direction(&inverse, affine_column(a, 3)), -1);
    return affine_from_columns(affine_row(a, 0), affine_row(a, 1), affine_row(a, 2), origin);
}

bool affine_rigid_part(const struct affine *a, struct affine *rigid) {
    struct vec3 z = vec3_unit(affine_column(a, 2));
    struct vec3 x = vec3_unit(vec3_cross(affine_column(a, 1), z));
    *rigid = affine_from_columns(x, vec3_cross(z, x), z, affine_column(a, 3));
    return vec3_length(x) > 0.5;
}

struct box box_transform(struct box b, const struct affine *a) {
    if (box_is_empty(b))
        return b;
    struct vec3 centre = affine_point(a, box_centre(b));
    struct vec3 half = vec3_scale(vec3_subtract(b.max, b.min), 0.5);
    double reach[3];
    for (int i = 0; i < 3; i++)
        reach[i] =
            fabs(a->m[i][0]) * half.x + fabs(a->m[i][1]) * half.y + fabs(a->m[i][2]) * half.z;
    struct vec3 extent = {reach[0], reach[1], reach[2]};
    return (struct box){vec3_subtract(centre, extent), vec3_add(centre, extent)};
}
