#include "tests/support/scenes.h"

#include <stdlib.h>

SERVER_SUITE(environment);

#define PLAIN "'tone_mapping': 'none', 'ao': 'off', 'lights': []"

// An equirectangular picture of `light`, which takes a direction with Z up.
static struct data panorama_of(void (*light)(const double *direction, float *rgb)) {
    enum { WIDTH = 256, HEIGHT = 128 };
    float(*texels)[WIDTH][3] = keep(calloc(HEIGHT, sizeof *texels));
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            double around = 2 * M_PI * (0.5 - (x + 0.5) / WIDTH), down = M_PI * (y + 0.5) / HEIGHT;
            light((double[]){cos(around) * sin(down), sin(around) * sin(down), cos(down)},
                  texels[y][x]);
        }
    }
    return radiance_file(WIDTH, HEIGHT, **texels);
}

static void half_white(const double *direction, float *rgb) {
    (void)direction;
    rgb[0] = rgb[1] = rgb[2] = 0.5F;
}

// Red from +X, green from +Y and blue from +Z.
static void by_axis(const double *direction, float *rgb) {
    for (int i = 0; i < 3; i++)
        rgb[i] = direction[i] > 0 ? 1 : 0;
}

Test(environment, white_spheres_vanish_in_uniform_light) {
    const char *lights[] = {
        "'ambient': {'color': 'ffffff', 'intensity': 0.5}, 'background': 'environment'",
        text("'environment': {'asset': '%s'}, 'background': 'environment'",
             store_asset(panorama_of(half_white)))};
    for (int i = 0; i < 2 * 3 * 5; i++) {
        const char *material = text("'color': 'ffffff', 'metallic': %g, 'roughness': %g",
                                    i / 2 % 3 / 2.0, (int)(i / 6) / 4.0);
        struct summary levels =
            summarise(render("color.png?width=96&height=96",
                             text("{'tone_mapping': 'none', 'lights': [], %s, 'objects': "
                                  "[{'shape': 'sphere', 'material': {%s}}]}",
                                  lights[i % 2], material)));
        cr_expect(levels.min >= srgb_level(0.49) && levels.max <= srgb_level(0.51), "%s: %g to %g",
                  material, levels.min, levels.max);
    }
}

static struct pixels looking_along(const char *direction, const char *options) {
    return render("color.png?width=9&height=9",
                  text("{" PLAIN ", 'background': 'environment', 'camera': {'position': [0, 0, 0], "
                       "'look_at': [%s]}, %s}",
                       direction, options));
}

Test(environment, a_panorama_has_x_in_its_middle_and_turns_anticlockwise) {
    const char *id = store_asset(panorama_of(by_axis)),
               *plain = text("'environment': {'asset': '%s'}", id);
    expect_color(looking_along("1, -1, -1", plain), 4, 4, RGB(255, 0, 0), 0);
    expect_color(looking_along("-1, 1, -1", plain), 4, 4, RGB(0, 255, 0), 0);
    expect_color(looking_along("-1, -1, 1", plain), 4, 4, RGB(0, 0, 255), 0);
    expect_color(looking_along("-1, 1, 1", text("%s, 'up_axis': 'y'", plain)), 4, 4, RGB(0, 0, 255),
                 0);
    const char *turned =
        text("'environment': {'asset': '%s', 'rotation_deg': 90, 'intensity': 0.25}", id);
    expect_color(looking_along("1, 1, -1", turned), 4, 4, RGB(srgb_level(0.25), 0, 0), 1);
    const char *blurred =
        text("'environment': {'asset': '%s', 'blur': 1}, 'ambient': {'color': '00ffff'}", id);
    expect_color(looking_along("1, 0, 0", blurred), 4, 4, RGB(0, srgb_level(0.5), srgb_level(0.5)),
                 3);
}

Test(environment, a_matte_surface_takes_the_cosine_weighted_light_and_a_mirror_its_reflection) {
    const char *id = store_asset(panorama_of(by_axis));
    // Tilted 30 degrees about Y, so that its normal is (0.5, 0, 0.866) and it mirrors (0.866, 0,
    // 0.5).
    const char *scene =
        text("{" FROM_ABOVE ", " PLAIN
             ", 'environment': {'asset': '%s', 'rotation_deg': 0}, 'objects': [{'shape': 'plane', "
             "'rpy_deg': [0, 30, 0], 'material': {'color': 'ffffff', 'roughness': 1}}]}",
             id);
    expect_color(render("color.png", scene), 32, 32,
                 RGB(srgb_level(0.75), srgb_level(0.5), srgb_level(0.933)), 3);
    scene = replace(scene, "'roughness': 1", "'roughness': 0, 'metallic': 1");
    expect_color(render("color.png?environment.rotation_deg=20", scene), 32, 32, RGB(255, 0, 255),
                 1);
}

Test(environment, a_small_sun_keeps_its_power) {
    enum { WIDTH = 512, HEIGHT = 256, ROW = 64 };
    float(*texels)[WIDTH][3] = keep(calloc(HEIGHT, sizeof *texels));
    texels[ROW][100][0] = texels[ROW][100][1] = texels[ROW][100][2] = 16384;
    double down = M_PI * (ROW + 0.5) / HEIGHT,
           expected = 16384 * (2 * M_PI / WIDTH) * (M_PI / HEIGHT) * sin(down) * cos(down) / M_PI;
    const char *scene = text("{" FROM_ABOVE ", " PLAIN
                             ", 'environment': {'asset': '%s'}, 'objects': [{'shape': 'plane', "
                             "'material': {'color': 'ffffff', 'roughness': 1}}]}",
                             store_asset(radiance_file(WIDTH, HEIGHT, **texels)));
    float level = centre(render("color.png", scene));
    cr_expect(level > srgb_level(0.9 * expected) && level < srgb_level(1.1 * expected),
              "%g, not %g", level, srgb_level(expected));
}

Test(environment, each_face_of_a_cube_lies_on_its_axis) {
    static const char *const directions[] = {"1, 0, 0",  "-1, 0, 0", "0, 1, 0",
                                             "0, -1, 0", "0, 0, 1",  "0, 0, -1"};
    char *faces = "";
    for (int i = 0; i < 6; i++)
        faces =
            text("%s%s'%s'", faces, i ? ", " : "",
                 store_asset(encode_png(1, 1, (uint8_t[]){(uint8_t)(40 * i + 40), 99, 0, 255})));
    for (int i = 0; i < 12; i++) {
        const char *options =
            text("'environment': {'faces': [%s]}, 'up_axis': '%c'", faces, "yz"[i % 2]);
        expect_color(looking_along(directions[i / 2], options), 4, 4,
                     RGB(40 * (int)(i / 2) + 40, 99, 0), 1);
    }
}

Test(environment, an_error_names_the_file_of_the_face) {
    static const uint8_t black[8];
    struct data scene =
        data_of_text(text("{'environment': {'faces': ['a', 'a', 'a', 'b.png', 'a', 'a']}}"));
    struct data wrong[] = {data_of_text("no picture"), encode_png(2, 1, black)};
    for (int i = 0; i < LENGTH(wrong); i++)
        expect_error(post_form("/v1/render", {"scene", NULL, scene},
                               {"file", "a", encode_png(1, 1, black)}, {"file", "b.png", wrong[i]}),
                     400, "bad_image", "environment.faces", "(in b.png)");
}

Test(environment, comes_from_a_part_or_from_the_config) {
    struct data file = panorama_of(half_white);
    struct response sent = post_form(
        "/v1/render/color.png?environment.file=Sky.HDR&background=environment&tone_mapping=none",
        {"scene", NULL, data_of_text("{}")}, {"sky", "Sky.HDR", file});
    cr_expect_float_eq(centre(pixels_of(sent)), srgb_level(0.5), 1);
    const char *path = write_scratch("sky.hdr", file);
    start_server(text(
        "--config %s",
        write_scratch("config.json", data_of_text(text("{'environment': {'file': 'sky.hdr'}}")))));
    cr_expect_float_eq(centre(render("color.png?background=environment&tone_mapping=none", "{}")),
                       srgb_level(0.5), 1);
    expect_error(post(text("/v1/render?environment.file=%s", path), "{}"), 400, "missing_file",
                 "environment.file", "sky.hdr");
}

Test(environment, a_broken_one_is_refused) {
    struct data file = panorama_of(half_white);
    for (size_t size = 10; size < file.size; size *= 3)
        expect_error(post_data("/v1/assets", (struct data){file.bytes, size}), 400, "bad_image",
                     NULL, "HDR");
    expect_error(post(text("/v1/render?environment.asset=sha256:%064d", 0), "{}"), 404,
                 "unknown_asset", NULL, NULL);
    const char *model = store_asset(data_of_text(square_gltf("{}", "")));
    expect_error(post(text("/v1/render?environment.asset=%s", model), "{}"), 400, "bad_value",
                 "environment.asset", "not a picture");
    expect_error(post("/v1/render", text("{'objects': [{'asset': '%s'}]}", store_asset(file))), 400,
                 "bad_value", "objects[0].asset", "not a model");
}
