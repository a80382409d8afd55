// Options, resolved against a stage into what the renderer takes.
#pragma once

#include "api/images/image.h"
#include "api/scene/stage.h"

// One camera's part of a job.
struct shot {
    const char *name; // NULL when the request has `camera` and not `cameras`
    struct view view;
    enum format formats[BUFFER_COUNT];
    struct encoded files[BUFFER_COUNT];
    double render_seconds, encode_seconds;
};

struct job {
    const struct stage *stage;
    struct look look;
    struct shot *shots;
    size_t shot_count;
    bool for_drake; // colour and labels are then both RGBA
};

bool job_resolve(struct work *work, const struct options *options, const struct stage *stage,
                 struct job *job);
bool options_want_color(const struct options *options);

struct rays rays_resolve(const struct ray_options *given);
struct ssao ssao_resolve(const struct ssao_options *given, const struct stage *stage);
bool look_resolve(struct work *work, const struct options *options, const struct stage *stage,
                  struct look *look);

// Sets the pose, projection and clipping of a view that has its size. `path` names the camera in
// errors. With `may_use_own`, a bare model's camera fills in what the options leave open.
bool camera_resolve(const struct camera_options *camera, const struct stage *stage,
                    bool may_use_own, const char *path, struct view *view, struct error *error);

// Where a camera with the view's axes and intrinsics stands to show the subject, centred unless it
// must look at `target`, with `margin` of the picture free on each side. A scene must have items.
struct vec3 framing_position(const struct scene *scene, const struct view *view,
                             const struct vec3 *target, double margin);
// The height in metres that an orthographic view needs for that.
double framing_height(const struct scene *scene, const struct view *view, double margin);
