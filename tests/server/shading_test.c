#include "tests/support/scenes.h"

SERVER_SUITE(shading);

static struct pixels floor_with(const char *material, const char *options) {
    return render("color.png",
                  text("{" FROM_ABOVE
                       ", 'objects': [{'shape': 'plane', 'size': 3, 'material': {%s}}], %s}",
                       material, options));
}

#define GREY(level) RGB(level, level, level)
#define DRAKE "'shading': 'drake'"
#define ONLY_AMBIENT                                                                               \
    "'lights': [], 'tone_mapping': 'none', 'ambient': {'color': 'ffffff', 'intensity': %g}"

Test(shading, unlit_colours_and_the_background_come_out_exactly) {
    char *objects = "";
    for (int level = 0; level < 256; level++)
        objects = text("%s%s{'shape': 'plane', 'size': 0.25, 'position': [%g, %g, 0], 'material': "
                       "{'unlit': true, 'color': '%02x%02x%02x'}}",
                       objects, level ? ", " : "", (level & 15) / 4.0 - 1.875,
                       1.875 - (level >> 4) / 4.0, level, 255 - level, level);
    static const char *const looks[] = {"exposure=3", "shading=drake"};
    for (int look = 0; look < LENGTH(looks); look++) {
        struct pixels color = render(text("color.png?%s", looks[look]),
                                     text("{" FROM_ABOVE ", 'objects': [%s]}", objects));
        for (int level = 0; level < 256; level++)
            expect_color(color, level % 16 * 4 + 2, level / 16 * 4 + 2,
                         RGB(level, 255 - level, level), 0);
    }
    expect_color(render("color.png?background=12a4fe&exposure=0.2", "{}"), 0, 0,
                 RGB(0x12, 0xa4, 0xfe), 0);
}

Test(shading, white_in_uniform_light_has_that_lights_radiance) {
    static const double intensities[] = {0.1, 0.5, 1};
    for (int i = 0; i < LENGTH(intensities); i++)
        expect_color(floor_with("'color': 'ffffff'", text(ONLY_AMBIENT, intensities[i])), 32, 32,
                     GREY(srgb_level(intensities[i])), 1);
    expect_color(floor_with("'color': 'ffffff'", text(ONLY_AMBIENT ", 'exposure': 2", 0.2)), 32, 32,
                 GREY(srgb_level(0.4)), 1);
}

Test(shading, neutral_tone_mapping_follows_its_curve) {
    static const double radiances[] = {0.02, 0.5, 1, 4};
    for (int i = 0; i < LENGTH(radiances); i++) {
        double x = radiances[i], peak = x < 0.08 ? 6.25 * x * x : x - 0.04;
        double expected = peak < 0.76 ? peak : 1 - 0.24 * 0.24 / (peak + 0.24 - 0.76);
        const char *options = replace(text(ONLY_AMBIENT, x), "none", "neutral");
        expect_color(floor_with("'color': 'ffffff'", options), 32, 32, GREY(srgb_level(expected)),
                     1);
    }
}

Test(shading, a_point_light_falls_with_the_square_of_distance) {
    for (int height = 1; height <= 3; height++) {
        const char *options =
            text("'ambient': {'intensity': 0}, 'tone_mapping': 'none', "
                 "'lights': [{'type': 'point', 'position': [0.03125, -0.03125, %d]}]",
                 height);
        // Head on, 96% enters the matte layer, and a roughness of 1 reflects a quarter of the rest.
        expect_color(floor_with("'color': 'ffffff', 'roughness': 1", options), 32, 32,
                     GREY(srgb_level(0.97 / height / height)), 1);
    }
}

Test(shading, drake_phong_is_colour_times_cosine) {
    expect_color(floor_with("'color': [0.8, 0.4, 0.2]", DRAKE), 32, 32, RGB(204, 102, 51), 0);
    expect_color(floor_with("", DRAKE), 0, 0, RGB(204, 229, 255), 0);
    const char *slanted = DRAKE ", 'lights': [{'direction': [1.7320508, 0, -1]}]";
    expect_color(floor_with("'color': [0.8, 0.4, 0.2]", slanted), 32, 32, RGB(102, 51, 25.5), 0.6);
    expect_color(floor_with("", DRAKE ", 'lights': []"), 32, 32, GREY(0), 0);
}

Test(shading, drake_spots_end_sharply_and_attenuate) {
    struct pixels color = floor_with("'color': 'ffffff'",
                                     DRAKE ", 'lights': [{'type': 'spot', 'position': [0, 0, 2], "
                                           "'cone_angle_deg': 20, 'attenuation': [1, 0.5, 0]}]");
    for (int x = 32; x < 50; x++) {
        double offset = hypot((x - 31.5) / 16, 0.5 / 16), range = hypot(offset, 2),
               cosine = 2 / range;
        expect_color(
            color, x, 32,
            GREY(cosine > cos(20 * M_PI / 180) ? 255 * cosine * cosine / (1 + 0.5 * range) : 0),
            0.6);
    }
}

Test(shading, drake_pbr_and_exposure_follow_vtk) {
    double r4 = pow(0.05 + 0.95 * 0.5, 4), radiance = 0.96 / M_PI + 0.04 * 0.25 / (M_PI * r4);
    expect_color(floor_with("'color': 'ffffff'", DRAKE ", 'force_to_pbr': true"), 32, 32,
                 GREY(255 * pow(radiance, 1 / 2.2)), 1);
    double x = 2 * pow(0.4, 2.2), mapped = pow(x, 1.1759) / (0.9848 * pow(x, 1.14603) + 0.60161);
    struct pixels exposed = floor_with("'color': [0.4, 0.4, 0.4]",
                                       DRAKE ", 'exposure': 2, 'background': [0.4, 0.4, 0.4]");
    expect_color(exposed, 32, 32, GREY(255 * pow(mapped, 1 / 2.2)), 1);
    expect_color(exposed, 0, 0, GREY(255 * pow(mapped, 1 / 2.2)), 1);
}

Test(shading, physical_darkens_only_ambient_light_and_multiply_darkens_all) {
    const char *half = "'ssao': {'intensity_shift': -0.5}";
    expect_color(floor_with("'color': 'ffffff'", text(ONLY_AMBIENT ", %s", 0.8, half)), 32, 32,
                 GREY(srgb_level(0.4)), 1);
    const char *direct = "'ambient': {'intensity': 0}, 'lights': [{'intensity': 0.5}]";
    float lit = centre(floor_with("", direct));
    cr_expect_eq(centre(floor_with("", text("%s, %s", direct, half))), lit);
    cr_expect_float_eq(
        centre(floor_with("", text("%s, %s, 'composite': 'multiply'", direct, half))), lit / 2, 1);
    expect_color(floor_with("'color': 'c8c8c8'", text(DRAKE ", %s", half)), 32, 32, GREY(100), 0);
}

Test(shading, a_cube_shows_through_a_pane_tinted) {
    const char *scene = "{" FROM_ABOVE ", 'objects': ["
                        "{'shape': 'plane', 'size': 3, 'position': [0, 0, 2], 'material': "
                        "{'color': [0, 0, 1, 0.3], 'unlit': true}}, "
                        "{'shape': 'box', 'material': {'color': 'ff0000', 'unlit': true}}, "
                        "{'shape': 'plane', 'size': 3, 'position': [0, 0, -2], 'material': "
                        "{'color': [0, 1, 0, 0.5], 'unlit': true}}]}";
    struct pixels color = render("color.png?background=000000", scene);
    expect_color(color, 32, 32, RGB(srgb_level(0.7), 0, srgb_level(0.3)), 1);
    expect_color(color, 12, 32, RGB(0, srgb_level(0.35), srgb_level(0.3)), 1);
    expect_color(render("color.png?shading=drake", scene), 32, 32, RGB(178.5, 0, 76.5), 1);
}

Test(shading, fxaa_brings_a_slanted_edge_closer_to_its_true_coverage) {
    const char *scene =
        "{" FROM_ABOVE
        ", 'shading': 'drake', 'background': '000000', 'objects': [{'shape': 'plane', 'size': 40, "
        "'rpy_deg': [0, 0, 10], 'position': [3.472964, -19.696155, 0], 'material': {'color': "
        "'ffffff'}}]}";
    struct pixels hard = render("color.png", scene),
                  smooth = render("color.png?antialias=fxaa", scene);
    double hard_error = 0, smooth_error = 0;
    EACH_PIXEL (x, y, hard) {
        double covered = 255 * fmin(fmax(y - 31.5 + (x - 31.5) * tan(M_PI / 18) + 0.5, 0), 1);
        hard_error += pow(sample(hard, x, y, 0) - covered, 2);
        smooth_error += pow(sample(smooth, x, y, 0) - covered, 2);
    }
    cr_expect_lt(sqrt(smooth_error), 0.35 * sqrt(hard_error), "%g against %g", sqrt(smooth_error),
                 sqrt(hard_error));
}
