#include "tests/support/support.h"

#include <stdlib.h>

SERVER_SUITE(compare);
PLAIN_SUITE(compare_command);

enum { WIDTH = 320, HEIGHT = 250, ALLOWED_OUTLIERS = 24 };

typedef uint8_t canvas[HEIGHT][WIDTH][4];

static canvas *blank(int level, int alpha) {
    canvas *made = keep(malloc(sizeof *made));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        memcpy((*made)[i / WIDTH][i % WIDTH], (uint8_t[]){level, level, level, alpha}, 4);
    return made;
}

static canvas *paint(canvas *onto, int x, int y, int width, int height, int channel, int level) {
    for (int i = 0; i < width * height; i++)
        (*onto)[y + i / width][x + i % width][channel] = (uint8_t)level;
    return onto;
}

static struct data png_of(canvas *picture) {
    return encode_png(WIDTH, HEIGHT, (uint8_t *)picture);
}

static struct response post_pair(const char *query, struct data expected, struct data actual) {
    return post_form(text("/v1/compare%s", query), {"expected", "a.png", expected},
                     {"actual", "b.png", actual});
}

static const cJSON *compare(const char *query, canvas *expected, canvas *actual) {
    return json_of(post_pair(query, png_of(expected), png_of(actual)));
}

static bool matches(const char *query, canvas *actual) {
    return cJSON_IsTrue(find(compare(query, blank(100, 255), actual), "match"));
}

Test(compare, measures_a_known_change_and_shows_where_it_is) {
    const cJSON *reply =
        compare("", blank(100, 255), paint(blank(100, 255), 60, 61, 10, 5, 1, 140));
    cr_expect(cJSON_IsFalse(find(reply, "match")));
    cr_expect_eq(number_at(reply, "differing_pixels"), 50);
    cr_expect_eq(number_at(reply, "largest_spot"), 50);
    cr_expect_eq(number_at(reply, "max_error"), 40);
    cr_expect_float_eq(number_at(reply, "rmse"), 40 * sqrt(50.0 / (3 * WIDTH * HEIGHT)), 1e-9);
    struct pixels heat = image_in(reply, "heatmap");
    EACH_PIXEL (x, y, heat)
        if (x < 50 || x >= 80 || y < 51 || y >= 76)
            cr_assert_eq(sample(heat, x, y, 0), 0, "%d, %d", x, y);
    cr_expect_gt(sample(heat, 65, 63, 0), 150);
}

Test(compare, flip_does_not_depend_on_where_tiles_meet) {
    double first = 0;
    for (int at = 40; at < 80; at += 3) {
        double flip = number_at(
            compare("", blank(100, 255), paint(blank(100, 255), at, at + 5, 2, 2, 2, 255)),
            "flip_mean");
        first = first > 0 ? first : flip;
        cr_assert(flip > 0 && flip == first, "at %d: %g, not %g", at, flip, first);
    }
}

Test(compare, passes_rounding_and_strays_but_not_a_faint_spot) {
    cr_expect(matches("", blank(101, 255)));
    cr_expect_not(matches("?tolerance=0", blank(101, 255)));
    cr_expect_not(matches("", paint(blank(100, 255), 0, 0, 3, 3, 2, 102)));
    cr_expect(matches("", paint(blank(100, 255), 0, 0, 4, 2, 2, 200)));
    canvas *diagonal = blank(100, 255), *scattered = blank(100, 255);
    for (int i = 0; i < 9; i++)
        paint(diagonal, WIDTH - 1 - i, HEIGHT - 9 + i, 1, 1, 0, 110);
    cr_expect_not(matches("", diagonal));
    for (int i = 0; i < ALLOWED_OUTLIERS - 1; i++)
        paint(scattered, i % 2 * (WIDTH - 1), i, 1, 1, 0, 110);
    cr_expect(matches("", scattered));
    cr_expect_not(matches("", paint(scattered, 99, 99, 2, 1, 0, 110)));
}

Test(compare, a_limit_that_is_given_replaces_the_default_ones) {
    canvas *spotted = paint(blank(100, 255), 9, 9, 10, 10, 0, 110);
    const char *passing[] = {"tolerance=10", "max_outliers=100", "max_spot=100", "max_rmse=0.21",
                             "max_flip_mean=0.01"},
               *failing[] = {"tolerance=9", "max_outliers=99", "max_spot=99", "max_rmse=0.2",
                             "max_flip_mean=0.00001"};
    for (int i = 0; i < LENGTH(passing); i++) {
        cr_expect(matches(text("?%s", passing[i]), spotted), "%s", passing[i]);
        cr_expect_not(matches(text("?%s", failing[i]), spotted), "%s", failing[i]);
    }
}

Test(compare, alpha_counts_and_what_it_hides_does_not) {
    cr_expect_eq(number_at(compare("", blank(0, 0), blank(255, 0)), "differing_pixels"), 0);
    const cJSON *reply = compare("", blank(0, 255), blank(0, 55));
    cr_expect(cJSON_IsFalse(find(reply, "match")));
    cr_expect_eq(number_at(reply, "max_error"), 200);
    cr_expect_eq(number_at(reply, "rmse"), 100);
    cr_expect_float_eq(number_at(reply, "flip_mean"),
                       number_at(compare("", blank(0, 255), blank(200, 255)), "flip_mean"), 1e-9);
}

Test(compare, another_size_is_a_mismatch) {
    canvas *grey = blank(9, 255);
    const cJSON *reply =
        json_of(post_pair("", png_of(grey), encode_png(HEIGHT, WIDTH, (uint8_t *)grey)));
    cr_expect(cJSON_IsFalse(find(reply, "match")) && cJSON_IsNull(find(reply, "rmse")));
    cr_expect_str_eq(text_at(reply, "reason"), "the size is 250x320, not 320x250");
}

Test(compare, bad_requests_name_their_cause) {
    struct data png = png_of(blank(0, 255)), junk = data_of_text("junk");
    expect_error(post_data("/v1/compare", png), 400, "bad_request", NULL, "multipart");
    expect_error(post_form("/v1/compare", {"expected", NULL, png}), 400, "bad_request", NULL,
                 "actual");
    expect_error(post_form("/v1/compare", {"tolerance", NULL, junk}), 400, "bad_request",
                 "tolerance", "query");
    expect_error(post_pair("", png, junk), 400, "bad_image", NULL, "actual");
    expect_error(post_pair("", junk, junk), 400, "bad_image", NULL, "expected");
    expect_error(post_pair("?tolerence=1", png, png), 400, "unknown_key", "tolerence", "tolerance");
    start_server("--max-megapixels 1");
    png = encode_png(1001, 1000, keep(calloc(1001000, 4)));
    expect_error(post_pair("", png, png), 413, "too_large", NULL, "--max-megapixels");
}

Test(compare_command, exits_with_the_verdict_and_needs_no_device) {
    write_scratch("a=1.png", png_of(blank(100, 255)));
    write_scratch("b.PNG", png_of(blank(104, 255)));
    const struct {
        const char *arguments;
        int status;
    } cases[] = {{"a=1.png a=1.png", 0},
                 {"a=1.png b.PNG -o new/heat.png", 1},
                 {"a=1.png b.PNG --tolerance 4 --device 99", 0},
                 {"a=1.png b.PNG max_rmse=4", 0},
                 {"a=1.png absent.png", 2},
                 {"a=1.png", 2}};
    for (int i = 0; i < LENGTH(cases); i++) {
        struct outcome run =
            run_shell(text("cd %s && $OVERCAST compare %s", scratch_folder(), cases[i].arguments));
        cr_expect_eq(run.status, cases[i].status, "%s: %s", cases[i].arguments, run.errors);
        cr_expect_eq(strstr(run.output, "\"match\":true") != NULL, run.status == 0);
    }
    cr_expect_gt(centre(decode(read_whole(text("%s/new/heat.png", scratch_folder())))), 0);
}
