// One scene: renders it, compares each image with its baseline, and keeps what the reports show.

#include "server/check/check.h"

#include "api/base/files.h"
#include "api/compare/show.h"
#include "server/check/remote.h"

#include <errno.h>
#include <unistd.h>

struct judging {
    const struct check *check;
    struct checked_scene *scene;
    struct comparing options;
    struct work *work; // for one image
    struct checked_image *image;
};

static const char *keep_as_uri(const struct judging *j, struct bytes file) {
    const char *encoded = arena_base64(&j->work->arena, file);
    return encoded ? arena_format(&j->scene->kept, "data:image/png;base64,%s", encoded) : NULL;
}

static void keep_side(const struct judging *j, const struct comparison *comparison, int side,
                      struct bytes file) {
    if (!comparison->holds_numbers[side] || show_numbers(j->work, comparison, side, &file))
        j->image->shown[side] = keep_as_uri(j, file);
}

static struct rect bounds_of_outliers(const struct comparison *comparison) {
    const struct texture *image = *comparison->images;
    int left = image->width, top = image->height, right = 0, bottom = 0;
    const uint16_t *error = comparison->errors;
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            if (*error++ > comparison->tolerance) {
                left = MIN(left, x), right = MAX(right, x + 1);
                top = MIN(top, y), bottom = y + 1;
            }
        }
    }
    return (struct rect){left, top, right - left, bottom - top};
}

static bool judge_against(const struct judging *j, const struct named_file files[SIDES]) {
    struct checked_image *image = j->image;
    if (bytes_equal(files[EXPECTED].content, files[ACTUAL].content))
        return true;
    struct comparison comparison;
    if (!compare_files(j->work, files, &j->options, &comparison))
        return false;
    image->is_measured = comparison.is_measured;
    image->measures = comparison.measures;
    if (comparison.matches)
        return true;
    image->verdict = FAILED;
    image->reason = arena_format(&j->scene->kept, "%s", comparison.reason);
    image->width = comparison.images[ACTUAL]->width;
    image->height = comparison.images[ACTUAL]->height;
    for (int side = 0; side < SIDES; side++)
        keep_side(j, &comparison, side, files[side].content);
    struct bytes heatmap;
    if (comparison.is_measured && show_heatmap(j->work, &comparison, &heatmap))
        image->heatmap = keep_as_uri(j, heatmap);
    if (comparison.measures.outliers > 0)
        image->changed = bounds_of_outliers(&comparison);
    return !failed(&j->work->error);
}

static bool judge_alone(const struct judging *j, struct named_file actual, const char *reason) {
    struct comparison comparison;
    j->image->verdict = MISSING;
    j->image->reason = reason;
    if (compare_files(j->work, (struct named_file[]){actual, actual}, &j->options, &comparison))
        keep_side(j, &comparison, ACTUAL, actual.content);
    return !failed(&j->work->error);
}

static bool judge(const struct judging *j, const char *path, struct named_file actual) {
    struct work *work = j->work;
    bool updates = j->check->updates;
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return judge_alone(j, actual, updates ? "new" : "no baseline (--update writes it)");
    struct named_file files[SIDES] = {{.name = path}, actual};
    if (file_read(work, path, &files[EXPECTED].content) && judge_against(j, files))
        return true;
    if (!updates || work->error.code != ERROR_BAD_IMAGE)
        return false;
    work->error = (struct error){0};
    return judge_alone(j, actual, "the baseline could not be decoded");
}

static bool check_image(struct judging *j, struct named_file actual) {
    struct work *work = j->work;
    const char *path =
        arena_format(&work->arena, "%s/%s/%s", j->check->baselines, j->scene->name, actual.name);
    j->options.numbers =
        text_equals(basename(actual.name), "depth.png") ? NUMBERS_DEPTH : NUMBERS_LABEL;
    if (!path || !judge(j, path, actual))
        return false;
    if (j->image->verdict == PASSED || !j->check->updates)
        return true;
    j->image->verdict = UPDATED;
    return folder_create_for(path, &work->error) &&
           file_write(path, actual.content, true, &work->error);
}

// A baseline that cannot be read breaks the scene, but its other images are still checked.
static void check_images(struct judging *j, struct rendered rendered) {
    struct checked_scene *scene = j->scene;
    scene->images = ARENA_NEW(&scene->kept, struct checked_image, rendered.count);
    for (size_t i = 0; scene->images && i < rendered.count; i++) {
        struct work work;
        service_begin_work(&j->check->invocation->service, &work);
        j->work = &work;
        j->image = &scene->images[scene->image_count];
        *j->image = (struct checked_image){
            .name = arena_format(&scene->kept, "%s", rendered.files[i].name)};
        if (j->image->name && check_image(j, rendered.files[i])) {
            scene->verdict = MAX(scene->verdict, j->image->verdict);
            scene->image_count++;
        } else if (!failed(&scene->error)) {
            scene->error = work.error;
        }
        work_end(&work);
        j->work = NULL;
    }
}

static bool render_and_check(const struct check *check, struct checked_scene *scene,
                             struct work *work) {
    struct service *service = &check->invocation->service;
    const char *path = arena_format(&work->arena, "%s/%s", check->folder, scene->file_name);
    struct scene_request *request = ARENA_NEW(&work->arena, struct scene_request, 1);
    struct rendered rendered;
    if (!path || !request || !request_read(work, path, check->invocation->options, request))
        return false;
    struct judging judging = {check, scene, .options.thresholds = request->scene.compare};
    if (!schema_read_words(work, &thresholds_schema, check->thresholds,
                           &judging.options.thresholds) ||
        !(check->remote ? request_gather_files(work, service, request) &&
                              remote_render(work, check->remote, request, &rendered)
                        : request_render(work, service, request, &rendered)))
        return false;
    check_images(&judging, rendered);
    return true;
}

void check_scene(const struct check *check, struct checked_scene *scene) {
    struct service *service = &check->invocation->service;
    double start = seconds_now();
    struct work work;
    service_begin_work(service, &work);
    work.deadline.at = start + number_or(service->config.settings.timeout, INFINITY);
    scene->kept.error = &scene->error;
    if (!failed(&scene->error) && !render_and_check(check, scene, &work))
        scene->error = work.error;
    work_end(&work);
    if (failed(&scene->error))
        scene->verdict = BROKEN;
    scene->seconds = seconds_now() - start;
}
