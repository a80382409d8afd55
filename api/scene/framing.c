// Fits a camera tightly around the subject's own vertices.

#include "api/scene/job.h"
#include "renderer/base/common.h"

// The subject, seen along `forward`, within the slopes `low` and `high` of one of the picture's
// axes.
struct wedge {
    struct vec3 axis, forward;
    double low, high;
    struct vec3 first, last; // the vertices that touch its two sides
    double offset, depth;    // of its tip, along the axis and forward
};

static void fit_wedge(const struct scene *scene, struct wedge *w) {
    struct vec3 out_low = vec3_subtract(vec3_scale(w->forward, w->low), w->axis);
    struct vec3 out_high = vec3_subtract(w->axis, vec3_scale(w->forward, w->high));
    w->first = scene_extreme(scene, out_low);
    w->last = scene_extreme(scene, out_high);
    double low = vec3_dot(w->first, out_low), high = vec3_dot(w->last, out_high);
    w->depth = (low + high) / (w->low - w->high);
    w->offset = high + w->high * w->depth;
}

// The picture's other axis decided the depth, so this wedge narrows until its tip is there too.
static void centre_wedge(const struct scene *scene, struct wedge *w, double depth) {
    double middle = (w->low + w->high) / 2;
    for (int round = 0; round < 3 && w->depth > depth; round++) {
        double first = vec3_dot(w->first, w->forward) - depth,
               last = vec3_dot(w->last, w->forward) - depth;
        double span = vec3_dot(vec3_subtract(w->last, w->first), w->axis) - middle * (last - first);
        double half = MAX(span / (first + last), 1e-9);
        w->low = middle - half;
        w->high = middle + half;
        fit_wedge(scene, w);
    }
    w->offset += middle * (depth - w->depth);
}

static struct wedge wedge_of(const struct view *view, int axis, double margin) {
    double size = axis ? view->height : view->width, focal = axis ? view->fy : view->fx;
    double centre = (axis ? view->cy : view->cx) + 0.5;
    return (struct wedge){affine_column(&view->to_world, axis), affine_column(&view->to_world, 2),
                          .low = (margin * size - centre) / focal,
                          .high = ((1 - margin) * size - centre) / focal};
}

static double reach(const struct scene *scene, struct vec3 direction) {
    return vec3_dot(scene_extreme(scene, direction), direction);
}

// How far forward a tip on the line through `target` may be.
static double depth_on_line(const struct wedge *w, struct vec3 target) {
    double offset = vec3_dot(target, w->axis), depth = INFINITY;
    if (w->low < 0)
        depth = vec3_dot(w->first, w->forward) - (vec3_dot(w->first, w->axis) - offset) / w->low;
    if (w->high > 0)
        depth = MIN(depth, vec3_dot(w->last, w->forward) -
                               (vec3_dot(w->last, w->axis) - offset) / w->high);
    return depth;
}

struct vec3 framing_position(const struct scene *scene, const struct view *view,
                             const struct vec3 *target, double margin) {
    struct wedge wedges[] = {wedge_of(view, 0, margin), wedge_of(view, 1, margin)};
    struct vec3 forward = wedges->forward;
    double size = box_diagonal(scene_subject_bounds(scene));
    double depth = -reach(scene, vec3_scale(forward, -1)) - (size > 0 ? 0.01 * size : 1);
    if (view->orthographic)
        depth = scene_bounds(scene, &(struct affine){{{0}, {0}, {forward.x, forward.y, forward.z}}})
                    .min.z -
                MAX(size, 1e-9);
    for (int i = 0; i < 2 && !view->orthographic; i++) {
        fit_wedge(scene, &wedges[i]);
        depth = MIN(depth, target ? depth_on_line(&wedges[i], *target) : wedges[i].depth);
    }
    struct vec3 position = vec3_scale(forward, depth);
    for (struct wedge *w = wedges; w < wedges + 2; w++) {
        if (target)
            w->offset = vec3_dot(*target, w->axis);
        else if (view->orthographic)
            w->offset = (reach(scene, w->axis) - reach(scene, vec3_scale(w->axis, -1))) / 2;
        else
            centre_wedge(scene, w, depth);
        position = vec3_add(position, vec3_scale(w->axis, w->offset));
    }
    return position;
}

double framing_height(const struct scene *scene, const struct view *view, double margin) {
    double half = 0;
    for (int side = 0; side < 4; side++) {
        struct vec3 out = vec3_scale(affine_column(&view->to_world, side / 2), side % 2 ? 1 : -1);
        double beyond = reach(scene, out) - vec3_dot(affine_column(&view->to_world, 3), out);
        half = MAX(half, side / 2 ? beyond : beyond * view->height / view->width);
    }
    return half > 0 ? 2 * half / (1 - 2 * margin) : 1;
}
