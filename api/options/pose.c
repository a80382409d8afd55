#include "api/options/options.h"

bool pose_is_set(const struct pose *pose) {
    return is_set(pose->position[0]) || is_set(pose->rpy_deg[0]) ||
           is_set(pose->quaternion_wxyz[0]) || is_set(pose->quaternion_xyzw[0]) ||
           is_set(pose->scale[0]) || is_set(pose->matrix.m[0][0]);
}

struct quaternion {
    double xyzw[4];
};

static struct quaternion rotation_of(const struct pose *pose) {
    const double *q = pose->quaternion_wxyz;
    if (is_set(q[0]))
        return (struct quaternion){{q[1], q[2], q[3], q[0]}};
    q = pose->quaternion_xyzw;
    if (is_set(q[0]))
        return (struct quaternion){{q[0], q[1], q[2], q[3]}};
    if (!is_set(pose->rpy_deg[0]))
        return (struct quaternion){{0, 0, 0, 1}};
    double c[3], s[3];
    for (int i = 0; i < 3; i++)
        sincos(radians(pose->rpy_deg[i]) / 2, &s[i], &c[i]);
    return (struct quaternion){
        {s[0] * c[1] * c[2] - c[0] * s[1] * s[2], c[0] * s[1] * c[2] + s[0] * c[1] * s[2],
         c[0] * c[1] * s[2] - s[0] * s[1] * c[2], c[0] * c[1] * c[2] + s[0] * s[1] * s[2]}};
}

bool pose_resolve(const struct pose *pose, struct affine *transform, const char *path,
                  const cJSON *where, struct error *error) {
    if (is_set(pose->matrix.m[0][0])) {
        *transform = pose->matrix;
        return true;
    }
    struct quaternion rotation = rotation_of(pose);
    const double *q = rotation.xyzw, *scale = pose->scale;
    const char *problem = NULL;
    if (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] < 1e-12)
        problem = "the quaternion is zero, so it is no rotation";
    if (is_set(scale[1]) && !is_set(scale[2]))
        problem = "scale takes one number or three, not two";
    if (problem) {
        error_set(error, ERROR_BAD_VALUE, path, where, "%s", problem);
        return false;
    }
    double x = number_or(scale[0], 1);
    *transform =
        affine_from_parts(vec3_or(pose->position, (struct vec3){0}), q,
                          (struct vec3){x, number_or(scale[1], x), number_or(scale[2], x)});
    return true;
}
