#include "tests/support/scenes.h"

SERVER_SUITE(shadow);

#define DIRECT_ONLY "'ambient': {'intensity': 0}, 'tone_mapping': 'none', 'ao': 'off'"

// A square of 1 m, one metre over a floor, seen from just under the square.
static const char *under_a_square(const char *light, double floor_size) {
    return text("{" DIRECT_ONLY ", 'width': 400, 'height': 400, 'antialias': 'off', 'camera': "
                "{'position': [0, 0, 0.9], 'look_at': [0, 0, 0], "
                "'ortho_height': 4}, 'lights': [{%s}], 'objects': [{'shape': 'plane', 'size': %g}, "
                "{'shape': 'plane', 'position': [0, 0, 1]}]}",
                light, floor_size);
}

// The share of its light that each pixel keeps.
static struct pixels visibility_of(const char *scene) {
    struct pixels shadowed = render("color.png", scene),
                  open = render("color.png",
                                replace(scene, "'lights': [{", "'lights': [{'shadows': false, "));
    for (int i = 0; i < shadowed.width * shadowed.height * 3; i++)
        shadowed.values[i] =
            open.values[i] > 0
                ? powf((shadowed.values[i] / 255 + 0.055F) / (open.values[i] / 255 + 0.055F), 2.4F)
                : 1;
    return shadowed;
}

Test(shadow, falls_where_the_light_is_blocked) {
    static const struct {
        const char *light;
        double floor_size, left, right, half_height;
    } cases[] = {
        {"'direction': [0.5, 0, -1]", 6, 0, 1, 0.5},
        {"'direction': [0.5, 0, -1]", 500, 0, 1, 0.5},
        {"'type': 'spot', 'position': [0, 0, 3], 'cone_angle_deg': 50, 'intensity': 9", 6, -0.75,
         0.75, 0.75},
        {"'type': 'point', 'position': [-1, 0, 3], 'intensity': 9", 6, -0.25, 1.25, 0.75},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        struct pixels kept = visibility_of(
            under_a_square(text("%s, 'softness_deg': 0", cases[i].light), cases[i].floor_size));
        int wrong = 0;
        EACH_PIXEL (x, y, kept) {
            double across = (x - 199.5) / 100, along = fabs(y - 199.5) / 100;
            double outside = fmax(fmax(cases[i].left - across, across - cases[i].right),
                                  along - cases[i].half_height);
            wrong += outside > 0.05 ? sample(kept, x, y, 0) < 1
                                    : outside < -0.05 && sample(kept, x, y, 0) > 0.01;
        }
        cr_expect_eq(wrong, 0, "%d wrong with %s", wrong, cases[i].light);
    }
}

Test(shadow, a_point_light_casts_in_all_six_directions) {
    static const char *const sides[] = {"1, 0, 0", "-1, 0, 0", "0, 1, 0",      "0, -1, 0",
                                        "0, 0, 1", "0, 0, -1", "0.7, 0.7, 0.1"};
    for (int i = 0; i < LENGTH(sides); i++) {
        struct pixels color =
            render("color.png?width=64&height=64",
                   text("{" DIRECT_ONLY
                        ", 'lights': [{'type': 'point', 'intensity': 4}], 'camera': {'position': "
                        "[0, 0, 0], 'look_at': [%s], 'near': 1.3, 'fov_y_deg': 40}, "
                        "'objects': [{'shape': 'box', 'size': 4}, {'shape': 'sphere', 'radius': "
                        "0.15, 'position': [%s]}]}",
                        sides[i], sides[i]));
        cr_expect(centre(color) == 0 && sample(color, 32, 4, 0) > 100, "%s", sides[i]);
    }
}

Test(shadow, the_penumbra_is_as_wide_as_the_light_makes_it) {
    for (int degrees = 1; degrees <= 2; degrees++) {
        const char *scene = replace(under_a_square(text("'softness_deg': %d", degrees), 3.5),
                                    "'ortho_height': 4", "'ortho_height': 1.25");
        struct pixels kept = visibility_of(
            replace(scene, "'position': [0, 0, 1]", "'position': [1, 0, 1], 'size': 2"));
        for (int x = 180; x < 220; x += 3) {
            double t = fmin(fmax((x - 199.5) / 320 / tan(degrees * M_PI / 180), -1), 1), mean = 0;
            for (int y = 190; y < 210; y++)
                mean += sample(kept, x, y, 0) / 20;
            cr_expect_float_eq(mean, (acos(t) - t * sqrt(1 - t * t)) / M_PI, 0.12,
                               "%d degrees, column %d: %g", degrees, x, mean);
        }
    }
}

Test(shadow, a_convex_object_has_no_acne_at_any_scale_or_angle) {
    static const char *const shapes[] = {"sphere", "box", "plane", "cylinder", "cone"};
    for (int i = 0; i < 30; i++) {
        double scale = pow(1000, i % 3 - 1), x = random_between(-1, 1), y = random_between(-1, 0.2),
               z = random_between(0.05, 1);
        const char *light =
            i % 2 ? text("'direction': [%g, %g, %g]", -x, -y, -z)
                  : text("'type': 'point', 'attenuation': [1, 0, 0], 'position': [%g, %g, %g]",
                         9 * scale * x, 9 * scale * y - 2 * scale, 9 * scale * z);
        const char *scene = text("{" DIRECT_ONLY ", 'width': 200, 'height': 200, 'lights': [{%s}], "
                                 "'objects': [{'shape': '%s', 'scale': %g}]}",
                                 light, shapes[i % LENGTH(shapes)], scale);
        struct pixels open =
            render("color.png", replace(scene, "'lights': [{", "'lights': [{'shadows': false, "));
        cr_expect_geq(share_within(render("color.png", scene), open, 3), 0.999, "%s", scene);
    }
}

Test(shadow, a_wider_picture_shares_its_centre) {
    const char *scene = "{'height': 480, 'camera': {'position': [0, -3, 2], 'look_at': [0, 0, "
                        "0.3], 'fx': 500}, 'lights': [{'direction': [1, 0.2, -1]}], "
                        "'objects': [{'shape': 'plane', 'size': 20}, {'shape': 'sphere', "
                        "'position': [0, 0, 0.6]}]}";
    struct pixels narrow = render("color.png?width=480", scene),
                  wide = render("color.png?width=960", scene);
    cr_expect_lt(sample(narrow, 350, 262, 0), sample(narrow, 100, 262, 0) - 30,
                 "the floor takes the shadow");
    int differing = 0;
    EACH_PIXEL (x, y, narrow)
        differing += fabsf(sample(narrow, x, y, 0) - sample(wide, x + 240, y, 0)) > 2;
    cr_expect_lt(differing, 50);
}

Test(shadow, follows_a_caster_that_moves_between_requests) {
    const char *scene = under_a_square("'softness_deg': 0", 6);
    cr_expect_eq(centre(render("color.png", scene)), 0);
    cr_expect_gt(centre(render("color.png", replace(scene, "[0, 0, 1]", "[0.6, 0, 1]"))), 100);
    cr_expect_gt(
        centre(render("color.png", replace(scene, "[0, 0, 1]",
                                           "[0, 0, 1], 'material': {'color': [1, 1, 1, 0.2]}"))),
        100);
}

Test(shadow, occlusion_smoothing_shadows_and_translucency_show_together) {
    const char *scene = "{" FROM_ABOVE ", 'lights': [{'direction': [1, 0, -1]}], 'ssao': "
                        "{'radius': 1}, 'objects': [{'shape': 'plane', 'size': 9}, "
                        "{'shape': 'box', 'position': [0, 0, 0.5], 'rpy_deg': [0, 0, 10]}, "
                        "{'shape': 'plane', 'size': 9, 'position': [0, 0, 3], 'material': "
                        "{'color': [0, 0, 1, 0.3], 'unlit': true}}]}";
    struct pixels all = render("color.png?antialias=fxaa", scene);
    cr_expect_gt(sample(all, 2, 2, 2), sample(all, 2, 2, 0) + 10, "the pane tints");
    cr_expect_lt(sample(all, 50, 32, 0), sample(all, 13, 32, 0) - 20, "the shadow");
    cr_expect_lt(sample(all, 22, 32, 0),
                 sample(render("color.png?antialias=fxaa&ao=off", scene), 22, 32, 0) - 3,
                 "the occlusion");
    cr_expect_lt(share_within(all, render("color.png", scene), 1), 0.998, "the smoothing");
}

Test(shadow, the_ground_shows_only_shadow_and_occlusion) {
    const char *scene =
        "{" FROM_ABOVE ", 'ground': true, 'background': 'c0d0e0', 'lights': [{'direction': [1, 0, "
        "-1]}], 'objects': [{'shape': 'box'}]}";
    struct pixels color = render("color.png", scene),
                  clear = render("color.png?background=transparent", scene);
    expect_color(color, 4, 32, RGB(0xc0, 0xd0, 0xe0), 0);
    cr_expect_lt(sample(color, 48, 32, 0), 0xc0 - 30);
    cr_expect_eq(sample(clear, 4, 32, 3), 0);
    cr_expect(sample(clear, 48, 32, 0) == 0 && sample(clear, 48, 32, 3) > 30 &&
              sample(clear, 32, 32, 3) == 255);
    cr_expect_lt(sample(render("ao.png?ssao.radius=1", scene), 23, 32, 0), 230);
    cr_expect_eq(count_equal(render("depth.png", scene), 65535), 64 * 64 - 16 * 16);
}
