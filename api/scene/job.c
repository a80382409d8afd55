#include "api/scene/job.h"

#include "renderer/base/common.h"

#include <ctype.h>

enum { LONGEST_NAME = 64 };

static bool outputs_want_color(uint64_t outputs) {
    struct output output;
    for (int i = 0; output_names[i]; i++)
        if (outputs >> i & 1 && (output_of_index(i, &output), LIT_BUFFERS >> output.buffer & 1))
            return true;
    return false;
}

bool options_want_color(const struct options *options) {
    const struct named_camera *cameras = options->cameras.items;
    for (size_t i = 0; i < options->cameras.count; i++)
        if (outputs_want_color(cameras[i].outputs ? cameras[i].outputs : options->outputs))
            return true;
    return !cameras && outputs_want_color(options->outputs);
}

static bool set_outputs(const struct options *options, uint64_t outputs, struct shot *shot,
                        struct error *error) {
    for (int i = 0; output_names[i]; i++) {
        struct output output;
        if (!(outputs >> i & 1))
            continue;
        if (!output_of_index(i, &output) && output.buffer == BUFFER_DEPTH)
            output.format = integer_or(options->depth.format, FORMAT_PNG);
        if (view_wants(&shot->view, output.buffer))
            return fail_in(error, BAD_VALUE, "outputs",
                           "\"%s\" is listed twice; ask for each buffer in one format",
                           output_names[output.buffer]);
        shot->view.buffers |= 1U << output.buffer;
        shot->formats[output.buffer] = output.format;
    }
    return true;
}

static bool set_depth(const struct depth_options *depth, struct view *view, struct error *error) {
    view->depth_min = number_or(depth->range[0], 0);
    view->depth_max = number_or(depth->range[1], INFINITY);
    view->noise_seed = (unsigned)depth->seed;
    for (int i = 0; i < 3; i++)
        view->noise_sigma[i] = number_or(depth->noise[i], 0);
    return view->depth_min < view->depth_max ||
           fail_in(error, BAD_VALUE, "depth.range", "the second number must be above the first");
}

// Names become folders and multipart headers.
static bool check_name(const struct job *job, const struct shot *shot, const char *path,
                       struct error *error) {
    const char *name = shot->name;
    bool is_plain = name && *name && *name != '.' && strlen(name) <= LONGEST_NAME;
    for (const char *c = name; is_plain && *c; c++)
        is_plain = isalnum((unsigned char)*c) || strchr("._-", *c);
    if (!is_plain)
        return fail_in(
            error, BAD_VALUE, path,
            "a camera needs a name of up to %d letters, digits, dots, dashes and underscores, "
            "with no dot first",
            LONGEST_NAME);
    for (const struct shot *earlier = job->shots; earlier < shot; earlier++)
        if (text_equals(earlier->name, name))
            return fail_in(error, BAD_VALUE, path, "two cameras are named \"%s\"", name);
    return true;
}

static bool check_size(struct work *work, const struct view *view) {
    return MAX(view->width, view->height) <= work->limits->image_side ||
           fail_in(&work->error, TOO_LARGE, view->width > view->height ? "width" : "height",
                   "an image may have %d pixels a side; raise --max-image-side",
                   work->limits->image_side);
}

static bool check_labels(const struct stage *stage, struct error *error) {
    for (size_t i = 0; i < stage->label_count; i++)
        if (stage->labels[i].label > MOST_LABEL)
            return fail(error, TOO_LARGE,
                        "the label buffer holds numbers up to %d; give objects a shared \"label\"",
                        MOST_LABEL);
    return true;
}

static bool check_color(const struct look *look, const struct shot *shot, struct error *error) {
    if (!view_wants(&shot->view, BUFFER_COLOR))
        return true;
    if (look->behind == BEHIND_NOTHING && shot->formats[BUFFER_COLOR] == FORMAT_JPEG)
        return fail_in(error, BAD_VALUE, "background",
                       "JPEG cannot be transparent; ask for PNG or WebP");
    return MAX(shot->view.width, shot->view.height) * supersampling_of(look) <= MOST_TEXTURE_SIDE ||
           fail_in(error, TOO_LARGE, "antialias", "a supersampled side may have at most %d samples",
                   MOST_TEXTURE_SIDE);
}

bool job_resolve(struct work *work, const struct options *options, const struct stage *stage,
                 struct job *job) {
    struct error *error = &work->error;
    struct named_camera only = {.width = UNSET, .height = UNSET, .camera = options->camera};
    bool are_named = options->cameras.items;
    *job = (struct job){.stage = stage, .shot_count = are_named ? options->cameras.count : 1};
    job->shots = ARENA_NEW(&work->arena, struct shot, job->shot_count);
    if (!job->shots || !look_resolve(work, options, stage, &job->look))
        return false;

    double pixels = 0;
    for (size_t i = 0; i < job->shot_count; i++) {
        struct shot *shot = &job->shots[i];
        const struct named_camera *camera =
            are_named ? (const struct named_camera *)options->cameras.items + i : &only;
        char path[32] = "camera";
        if (are_named)
            snprintf(path, sizeof path, "cameras[%zu]", i);
        shot->name = cJSON_GetStringValue(camera->name);
        shot->view.width = integer_or(camera->width, options->width);
        shot->view.height = integer_or(camera->height, options->height);
        if (!check_deadline(work) || !check_size(work, &shot->view) ||
            (are_named && !check_name(job, shot, path, error)) ||
            !set_outputs(options, camera->outputs ? camera->outputs : options->outputs, shot,
                         error) ||
            !set_depth(&options->depth, &shot->view, error) ||
            !camera_resolve(&camera->camera, stage, !options->camera_is_auto && !are_named, path,
                            &shot->view, error) ||
            (view_wants(&shot->view, BUFFER_LABEL) && !check_labels(stage, error)) ||
            !check_color(&job->look, shot, error))
            return false;
        int fineness = view_wants(&shot->view, BUFFER_COLOR) ? supersampling_of(&job->look) : 1;
        pixels += (double)shot->view.width * shot->view.height * fineness * fineness;
    }
    return pixels <= 1e6 * work->limits->megapixels ||
           fail(error, TOO_LARGE,
                "the pictures have %.0f samples in all, and the most is %d million; raise "
                "--max-megapixels",
                pixels, work->limits->megapixels);
}
