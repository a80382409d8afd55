#include "api/scene/job.h"

#include "renderer/base/common.h"

#define DEFAULT_MARGIN 0.06

struct setup {
    struct camera_options camera;
    const struct scene *scene;
    const char *path;
    struct view *view;
    struct error *error;
};

static bool is_placed(const struct camera_options *c) {
    return is_set(c->position[0]) || is_set(c->look_at[0]) || is_set(c->up[0]) ||
           pose_is_set(&c->pose.pose) || c->pose.convention != UNSET || is_set(c->azimuth_deg) ||
           is_set(c->elevation_deg) || is_set(c->margin);
}

static bool has_intrinsics(const struct camera_options *c) {
    return is_set(c->fx) || is_set(c->fy) || is_set(c->cx) || is_set(c->cy);
}

static const struct own_camera *find_own_camera(const struct stage *stage, const cJSON *choice) {
    for (const struct own_camera *own = stage->cameras;
         own && own < stage->cameras + stage->camera_count; own++) {
        size_t index = (size_t)own->node->camera->index_in_file;
        if (!choice || choice_means(choice, own->node->camera->name, index) ||
            choice_means(choice, own->node->name, index))
            return own;
    }
    return NULL;
}

static void adopt_own_camera(struct camera_options *c, const struct own_camera *placed) {
    const struct model_camera *own = placed->node->camera;
    if (!affine_rigid_part(&placed->to_world, &c->pose.pose.matrix)) {
        c->pose.pose.matrix.m[0][0] = NAN;
        return;
    }
    c->pose.convention = CONVENTION_OPENGL;
    if (!is_set(c->fov_y_deg) && !is_set(c->ortho_height) && !c->ortho_is_auto &&
        !has_intrinsics(c)) {
        c->fov_y_deg = own->fov_y_deg;
        c->ortho_height = own->ortho_height;
    }
    c->near = number_or(c->near, own->near);
    c->far = number_or(c->far, own->far < MOST_METRES ? own->far : NAN);
}

static bool set_projection(const struct setup *s) {
    const struct camera_options *c = &s->camera;
    struct view *view = s->view;
    view->orthographic = is_set(c->ortho_height) || c->ortho_is_auto;
    double focal = view->orthographic
                       ? view->height / number_or(c->ortho_height, 1)
                       : view->height / 2.0 / tan(radians(number_or(c->fov_y_deg, 45)) / 2);
    view->fx = number_or(c->fx, number_or(c->fy, focal));
    view->fy = number_or(c->fy, view->fx);
    view->cx = number_or(c->cx, (view->width - 1) / 2.0);
    view->cy = number_or(c->cy, (view->height - 1) / 2.0);
    if (is_set(c->distortion[0]) && view->orthographic)
        return fail_in(s->error, BAD_VALUE, s->path,
                       "an orthographic camera has no lens, so it takes no distortion");
    if (is_set(c->distortion[5]) && !is_set(c->distortion[7]))
        return fail_in(s->error, BAD_VALUE, s->path,
                       "distortion takes 4, 5 or 8 numbers, as in OpenCV");
    for (int i = 0; i < DISTORTION_TERMS; i++)
        view->distortion[i] = number_or(c->distortion[i], 0);
    return true;
}

static bool place_by_pose(const struct setup *s) {
    struct affine given;
    if (!pose_resolve(&s->camera.pose.pose, &given, s->path, NULL, s->error))
        return false;
    if (s->camera.pose.convention == CONVENTION_OPENGL)
        given =
            affine_multiply(&given, &(struct affine){{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}});
    double deviation = affine_rigid_part(&given, &s->view->to_world) ? 0 : 1;
    for (int i = 0; i < 3; i++)
        deviation +=
            vec3_length(vec3_subtract(affine_row(&given, i), affine_row(&s->view->to_world, i)));
    return deviation < 0.03 ||
           fail_in(s->error, BAD_VALUE, s->path,
                   "a camera's pose may only turn and move it, not scale, shear or mirror it");
}

static struct affine looking(struct vec3 position, struct vec3 forward, struct vec3 up) {
    struct vec3 right = vec3_unit(vec3_cross(forward, up));
    return affine_from_columns(right, vec3_cross(forward, right), forward, position);
}

// The side of a model that azimuth 0 faces.
static struct vec3 front_of(const struct scene *scene) {
    return vec3_cross((struct vec3){1, 0, 0}, scene->up);
}

static bool aim(const struct setup *s, struct vec3 position, struct vec3 target) {
    struct vec3 offset = vec3_subtract(target, position), forward = vec3_unit(offset);
    if (vec3_length(offset) <= 1e-12 * vec3_length(position) + 1e-30)
        return fail_in(
            s->error, BAD_VALUE, s->path, "the camera looks at itself: position equals %s",
            is_set(s->camera.look_at[0]) ? "look_at" : "the scene's centre, so give look_at");
    struct vec3 up = vec3_unit(vec3_or(s->camera.up, s->scene->up));
    if (vec3_length(vec3_cross(forward, up)) < 1e-9) {
        if (is_set(s->camera.up[0]))
            return fail_in(s->error, BAD_VALUE, s->path,
                           "\"up\" is zero, or lies along the line of sight");
        up = vec3_scale(front_of(s->scene), vec3_dot(forward, up));
    }
    s->view->to_world = looking(position, forward, up);
    return true;
}

static bool frame_subject(const struct setup *s, struct vec3 target) {
    struct view *view = s->view;
    double azimuth = radians(number_or(s->camera.azimuth_deg, 30));
    double elevation = radians(number_or(s->camera.elevation_deg, 20));
    struct vec3 up = s->scene->up;
    struct vec3 level =
        vec3_add(vec3_scale(front_of(s->scene), cos(azimuth)), (struct vec3){sin(azimuth), 0, 0});
    struct vec3 back = vec3_add(vec3_scale(level, cos(elevation)), vec3_scale(up, sin(elevation)));
    struct vec3 picture_up =
        vec3_subtract(vec3_scale(up, cos(elevation)), vec3_scale(level, sin(elevation)));
    struct vec3 forward = vec3_scale(back, -1);
    picture_up = vec3_or(s->camera.up, picture_up);
    view->to_world = looking(vec3_add(target, back), forward, picture_up);
    if (affine_determinant(&view->to_world) < 0.5)
        return fail_in(s->error, BAD_VALUE, s->path,
                       "\"up\" is zero, or lies along the line of sight");
    if (s->scene->item_count > 0)
        view->to_world =
            looking(framing_position(s->scene, view, is_set(s->camera.look_at[0]) ? &target : NULL,
                                     number_or(s->camera.margin, DEFAULT_MARGIN)),
                    forward, picture_up);
    return true;
}

static bool set_pose(const struct setup *s) {
    const struct camera_options *c = &s->camera;
    if (pose_is_set(&c->pose.pose) || c->pose.convention != UNSET)
        return place_by_pose(s);
    bool is_aimed = is_set(c->position[0]) && is_set(c->look_at[0]);
    struct box subject = is_aimed ? BOX_EMPTY : scene_subject_bounds(s->scene);
    struct vec3 target =
        vec3_or(c->look_at, box_is_empty(subject) ? (struct vec3){0} : box_centre(subject));
    return is_set(c->position[0]) ? aim(s, vec3_or(c->position, target), target)
                                  : frame_subject(s, target);
}

// Reversed-Z loses nothing to a close near plane, so the fit can be loose.
static bool set_clipping(const struct setup *s) {
    struct view *view = s->view;
    double near = s->camera.near, far = s->camera.far;
    if (near >= far)
        return fail_in(s->error, BAD_VALUE, s->path, "near (%g) must be less than far (%g)", near,
                       far);
    if (!is_set(near) || !is_set(far) || near == 0) {
        struct affine from_world = affine_rigid_inverse(&view->to_world);
        struct box bounds = scene_bounds(s->scene, &from_world);
        double furthest = bounds.max.z > 0 ? 1.01 * bounds.max.z : 1;
        far = number_or(far, MAX(furthest, 2 * number_or(near, 0)));
        double closest = view->orthographic ? 0 : MIN(1e-6 * MIN(furthest, far), 1e-3);
        near = MAX(number_or(near, box_is_empty(bounds) ? 0 : MIN(0.9 * bounds.min.z, far / 2)),
                   near > 0 ? 0 : closest);
    }
    view->near = near;
    view->far = far;
    return true;
}

bool camera_resolve(const struct camera_options *camera, const struct stage *stage,
                    bool may_use_own, const char *path, struct view *view, struct error *error) {
    struct setup setup = {*camera, &stage->scene, path, view, error};
    const struct own_camera *own = find_own_camera(stage, camera->from_file);
    if (camera->from_file && !own)
        return fail_in(error, BAD_VALUE, path,
                       "from_file is none of the %zu cameras that the file places",
                       stage->camera_count);
    if (own && (camera->from_file || (may_use_own && !is_placed(camera))))
        adopt_own_camera(&setup.camera, own);
    if (!set_projection(&setup) || !set_pose(&setup))
        return false;
    if (view->orthographic && !is_set(setup.camera.ortho_height) && stage->scene.item_count > 0)
        view->fx = view->fy =
            view->height /
            framing_height(&stage->scene, view, number_or(camera->margin, DEFAULT_MARGIN));
    return set_clipping(&setup);
}
