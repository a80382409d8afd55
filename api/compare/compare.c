#include "api/compare/compare.h"

#include "api/compare/measure.h"
#include "api/images/decode.h"

#include <stdarg.h>

struct opening {
    struct work *work;
    const struct named_file *files;
    struct comparison *comparison;
};

// What cannot be seen does not count.
static void multiply_by_alpha(struct texture *image) {
    for (uint8_t *pixel = image->rgba, *end = pixel + 4 * pixels_in(image); pixel < end; pixel += 4)
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint8_t)((pixel[c] * pixel[3] + 127) / 255);
}

static bool open_image(void *argument, size_t side, struct error *error) {
    const struct opening *opening = argument;
    struct named_file file = opening->files[side];
    struct comparison *c = opening->comparison;
    if (bytes_begin_with(file.content, BYTES_OF("version https://git-lfs")))
        (void)fail(error, BAD_IMAGE, "the file is a Git LFS pointer; run git lfs pull");
    else
        c->images[side] = image_decode(opening->work, file.content, &c->holds_numbers[side], error);
    if (!c->images[side]) {
        error_name_file(error, file.name);
        return false;
    }
    if (c->images[side]->has_alpha && !c->holds_numbers[side])
        multiply_by_alpha(c->images[side]);
    return true;
}

static bool open_images(struct work *work, const struct named_file files[SIDES],
                        struct comparison *c) {
    bool are_same = bytes_equal(files[EXPECTED].content, files[ACTUAL].content);
    work_parallel(work, work->renderer->pool, are_same ? 1 : SIDES, open_image,
                  &(struct opening){work, files, c});
    for (int side = 0; side < SIDES; side++)
        if (c->images[side])
            arena_hold(&work->arena, c->images[side], resource_release);
    if (are_same) {
        c->images[ACTUAL] = c->images[EXPECTED];
        c->holds_numbers[ACTUAL] = c->holds_numbers[EXPECTED];
    }
    return !failed(&work->error);
}

// An optimiser saves 16-bit grey with 8 bits or fewer when each number's two bytes are equal.
static bool widen_to_numbers(struct texture *image) {
    uint8_t *end = image->rgba + 4 * pixels_in(image);
    for (const uint8_t *pixel = image->rgba; pixel < end; pixel += 4)
        if (pixel[0] != pixel[1] || pixel[1] != pixel[2] || pixel[3] != 255)
            return false;
    for (uint8_t *pixel = image->rgba; pixel < end; pixel += 4)
        pixel[2] = pixel[3] = 0;
    return true;
}

static enum image_kind kind_of_numbers(const struct named_file files[SIDES], int numbers) {
    bool named_depth = true;
    for (int side = 0; side < SIDES; side++)
        named_depth &= strcasestr(basename(files[side].name), "depth") != NULL;
    return numbers == NUMBERS_DEPTH || (numbers == UNSET && named_depth) ? IMAGE_DEPTH
                                                                         : IMAGE_LABEL;
}

PRINTF_LIKE(2) static void mismatch(struct comparison *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (c->matches)
        vsnprintf(c->reason, sizeof c->reason, format, arguments);
    va_end(arguments);
    c->matches = false;
}

static void judge_picture(struct comparison *c, struct thresholds limits) {
    const struct measures *m = &c->measures;
    if (limits.max_outliers == UNSET && limits.max_spot == UNSET && !is_set(limits.max_rmse) &&
        !is_set(limits.max_flip_mean)) {
        limits.max_outliers = (int)(DEFAULT_OUTLIER_SHARE * (double)pixels_in(*c->images));
        limits.max_spot = DEFAULT_MAX_SPOT;
    }
    if (m->outliers > (size_t)integer_or(limits.max_outliers, INT_MAX))
        mismatch(c, "%zu %s off by up to %d (max_outliers is %d)", m->outliers,
                 m->outliers == 1 ? "pixel is" : "pixels are", m->max_error, limits.max_outliers);
    if (m->largest_spot > (size_t)integer_or(limits.max_spot, INT_MAX))
        mismatch(c, "a spot of %zu changed (max_spot is %d pixels)", m->largest_spot,
                 limits.max_spot);
    if (m->rmse > limits.max_rmse)
        mismatch(c, "the RMSE is %.4g (max_rmse is %g)", m->rmse, limits.max_rmse);
    if (m->flip_mean > limits.max_flip_mean)
        mismatch(c, "the mean FLIP error is %.4g (max_flip_mean is %g)", m->flip_mean,
                 limits.max_flip_mean);
}

static void judge_numbers(struct comparison *c, struct thresholds limits) {
    size_t wrong = c->measures.outliers;
    if (wrong <= (size_t)limits.max_wrong_pixels)
        return;
    if (c->kind == IMAGE_DEPTH)
        mismatch(c, "%zu %s off by up to %d mm (max_wrong_pixels is %d)", wrong,
                 wrong == 1 ? "pixel is" : "pixels are", c->measures.max_error,
                 limits.max_wrong_pixels);
    else
        mismatch(c, "%zu %s another number (max_wrong_pixels is %d)", wrong,
                 wrong == 1 ? "pixel has" : "pixels have", limits.max_wrong_pixels);
}

static bool are_comparable(struct comparison *c) {
    const struct texture *expected = c->images[EXPECTED], *actual = c->images[ACTUAL];
    if (expected->width != actual->width || expected->height != actual->height)
        mismatch(c, "the size is %dx%d, not %dx%d", actual->width, actual->height, expected->width,
                 expected->height);
    for (int side = 0; side < SIDES && c->kind != IMAGE_PICTURE; side++) {
        c->holds_numbers[side] = c->holds_numbers[side] || widen_to_numbers(c->images[side]);
        if (!c->holds_numbers[side])
            mismatch(c, "one image holds 16-bit numbers, and the other colours");
    }
    return c->matches;
}

bool compare_files(struct work *work, const struct named_file files[SIDES],
                   const struct comparing *options, struct comparison *comparison) {
    struct comparison *c = comparison;
    *c = (struct comparison){.matches = true};
    if (!open_images(work, files, c))
        return false;
    if (c->holds_numbers[EXPECTED] || c->holds_numbers[ACTUAL])
        c->kind = kind_of_numbers(files, options->numbers);
    c->tolerance = c->kind == IMAGE_PICTURE ? options->thresholds.tolerance
                   : c->kind == IMAGE_DEPTH ? options->thresholds.depth_tolerance
                                            : 0;
    c->is_measured = are_comparable(c);
    if (!c->is_measured)
        return true;
    if (!measure_difference(work, c))
        return false;
    (c->kind == IMAGE_PICTURE ? judge_picture : judge_numbers)(c, options->thresholds);
    return true;
}

bool compare_open_pool(struct work *work) {
    work->renderer->pool = pool_create(usable_cores() - 1, NULL);
    return work->renderer->pool || fail(&work->error, OUT_OF_MEMORY, "cannot start threads");
}

cJSON *describe_comparison(const struct comparison *comparison) {
    static const char *const kinds[] = {"picture", "depth", "label"};
    const struct measures *m = &comparison->measures;
    const struct {
        const char *key;
        double value;
    } numbers[] = {{"differing_pixels", (double)m->differing_pixels},
                   {"outliers", (double)m->outliers},
                   {"largest_spot", (double)m->largest_spot},
                   {"max_error", m->max_error},
                   {"rmse", m->rmse},
                   {"flip_mean", m->flip_mean}};
    cJSON *json = cJSON_CreateObject();
    json_put(&json, "match", cJSON_CreateBool(comparison->matches));
    if (!comparison->matches)
        json_put_text(&json, "reason", comparison->reason);
    json_put_text(&json, "kind", kinds[comparison->kind]);
    json_put_number(&json, "width", comparison->images[EXPECTED]->width);
    json_put_number(&json, "height", comparison->images[EXPECTED]->height);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_put(&json, numbers[i].key,
                 comparison->is_measured && is_set(numbers[i].value)
                     ? cJSON_CreateNumber(numbers[i].value)
                     : cJSON_CreateNull());
    return json;
}
