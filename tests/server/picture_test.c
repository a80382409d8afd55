#include "tests/support/scenes.h"

SERVER_SUITE(picture);

static const char *slanted_square(const char *color) {
    return text("{" FROM_ABOVE ", 'objects': [{'shape': 'plane', 'size': 2, 'rpy_deg': [0, 0, 17], "
                "'material': {'color': %s, 'unlit': true}}]}",
                color);
}

static double sum_of_channel(struct pixels picture, int channel) {
    double sum = 0;
    EACH_PIXEL (x, y, picture)
        sum += sample(picture, x, y, channel) / 255;
    return sum;
}

Test(picture, transparent_edges_keep_the_objects_own_colour) {
    static const char *const ways[] = {"antialias=fxaa", "antialias=ssaa2", "antialias=ssaa3",
                                       "antialias=ssaa4"};
    for (int i = 0; i < 2 * LENGTH(ways); i++) {
        struct pixels color = render(text("color.png?background=transparent&%s", ways[i / 2]),
                                     slanted_square(i % 2 ? "'000000'" : "'e08020'"));
        cr_assert_eq(color.channels, 4);
        int partial = 0;
        EACH_PIXEL (x, y, color) {
            partial += sample(color, x, y, 3) > 0 && sample(color, x, y, 3) < 255;
            if (sample(color, x, y, 3) > 0)
                expect_color(color, x, y, i % 2 ? RGB(0, 0, 0) : RGB(0xe0, 0x80, 0x20), 1);
        }
        cr_expect_gt(partial, 50, "%s", ways[i / 2]);
        cr_expect_float_eq(sum_of_channel(color, 3), 1024, 4, "%s", ways[i / 2]);
    }
    struct pixels veil =
        render("color.tiff?background=transparent", slanted_square("[0.2, 0.4, 0.6, 0.25]"));
    expect_color(veil, 32, 32, RGB(51, 102, 153), 1);
    cr_expect_float_eq(sample(veil, 32, 32, 3), 63.75, 1);
}

Test(picture, supersampling_averages_light_and_touches_only_colour) {
    const char *scene =
        "{" FROM_ABOVE
        ", 'background': '000000', 'objects': [{'shape': 'plane', 'size': [1.03125, 1], "
        "'position': [0.484375, 0, 0], 'material': {'color': 'ffffff', 'unlit': true}}]}";
    struct pixels color = render("color.png?antialias=ssaa4", scene);
    cr_expect(sample(color, 30, 32, 0) == 0 && sample(color, 32, 32, 0) == 255);
    cr_expect_float_eq(sample(color, 31, 32, 0), srgb_level(0.5), 1);
    const cJSON *plain =
        json_of(post("/v1/render?outputs=color,ao,depth&width=160&height=120", still_life()));
    const cJSON *fine = json_of(post(
        "/v1/render?outputs=color,ao,depth&width=160&height=120&antialias=ssaa3", still_life()));
    cr_expect_str_eq(text_at(plain, "images.ao"), text_at(fine, "images.ao"));
    cr_expect_str_eq(text_at(plain, "images.depth"), text_at(fine, "images.depth"));
    cr_expect_lt(rms_difference(image_in(plain, "images.color"), image_in(fine, "images.color")),
                 5);
    expect_error(post("/v1/render?width=8000&height=8&antialias=ssaa3", "{}"), 413, "too_large",
                 "antialias", NULL);
}

Test(picture, crossing_panes_blend_in_the_right_order_on_both_sides) {
    struct pixels color =
        render("color.png", "{" FROM_ABOVE ", 'background': '000000', 'objects': ["
                            "{'shape': 'plane', 'size': 3, 'rpy_deg': [0, 20, 0], 'material': "
                            "{'color': [1, 0, 0, 0.5], 'unlit': true}}, "
                            "{'shape': 'plane', 'size': 3, 'rpy_deg': [0, -20, 0], 'material': "
                            "{'color': [0, 1, 0, 0.5], 'unlit': true}}]}");
    expect_color(color, 20, 32, RGB(srgb_level(0.5), srgb_level(0.25), 0), 1);
    expect_color(color, 44, 32, RGB(srgb_level(0.25), srgb_level(0.5), 0), 1);
}

Test(picture, nested_translucent_shells_each_count_twice) {
    const char *shell = "'material': {'color': [0, 0, 0, 0.2], 'unlit': true}";
    struct pixels color =
        render("color.png",
               text("{" FROM_ABOVE ", 'background': 'ffffff', 'objects': [{'shape': 'sphere', %s}, "
                    "{'shape': 'box', 'size': 3, %s}, {'shape': 'sphere', 'radius': 1, %s}]}",
                    shell, shell, shell));
    for (int shells = 1; shells <= 3; shells++)
        cr_expect_float_eq(sample(color, 4 + 8 * shells, 32, 0), srgb_level(pow(0.8, 2 * shells)),
                           1);
}

Test(picture, webp_keeps_colour_and_alpha_and_jpeg_refuses_transparency) {
    struct pixels color = render("color.webp?background=transparent", slanted_square("'e08020'"));
    expect_color(color, 32, 32, RGB(0xe0, 0x80, 0x20), 4);
    cr_expect(sample(color, 32, 32, 3) == 255 && sample(color, 0, 0, 3) == 0);
    cr_expect_eq(sum_of_channel(render("color.webp", slanted_square("'e08020'")), 3), 64 * 64);
    expect_error(post("/v1/render/color.jpg?background=transparent", "{}"), 400, "bad_value",
                 "background", "JPEG");
}
