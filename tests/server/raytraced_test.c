#include "tests/support/scenes.h"

SERVER_SUITE(raytraced);

#define FLOOR "{'shape': 'plane', 'size': 40}"
#define TALL_WALL "{'shape': 'plane', 'size': 20000, 'position': [-2, 0, 0], 'rpy_deg': [0, 90, 0]}"
#define BALL "{'shape': 'sphere', 'radius': 0.5, 'position': [0, 0, 0.5]}"

static const char *from_above(const char *objects) {
    return text("{" FROM_ABOVE ", 'ao': 'raytraced', 'objects': [%s]}", objects);
}

static double open_floor(double x, double y) {
    return (void)x, (void)y, 1;
}

static double beside_wall(double x, double y) {
    return (void)x, (void)y, 0.5;
}

// Cosine-weighted rays project evenly onto a disc, of which the wall takes a segment.
static double within_3_metres_of_wall(double x, double y) {
    double near = fmin((x + 2) / 3, 1);
    return (void)y, 1 - (acos(near) - near * sqrt(1 - near * near)) / M_PI;
}

static double around_ball(double x, double y) {
    return 1 - pow(0.5 / sqrt(x * x + y * y + 0.25), 3);
}

static double inside_box(double x, double y) {
    return (void)x, (void)y, 0;
}

Test(raytraced, closed_forms_hold) {
    static const struct {
        const char *objects, *query;
        double (*truth)(double x, double y);
    } cases[] = {{FLOOR, "", open_floor},
                 {FLOOR "," TALL_WALL, "", beside_wall},
                 {FLOOR "," TALL_WALL, "raytraced.max_distance=3", within_3_metres_of_wall},
                 {FLOOR "," BALL, "", around_ball},
                 {"{'shape': 'box', 'size': 12}", "", inside_box}};
    static const struct {
        const char *query;
        double limit;
    } qualities[] = {{"", 0.012},
                     {"raytraced.sample_count=1024", 0.005},
                     {"raytraced.sample_count=1024&raytraced.blur=false", 0.005}};
    for (int c = 0; c < LENGTH(cases); c++) {
        for (int q = 0; q < LENGTH(qualities); q++) {
            const cJSON *reply =
                json_of(post(text("/v1/render?outputs=ao.npy,label&width=256&height=256&%s&%s",
                                  cases[c].query, qualities[q].query),
                             from_above(cases[c].objects)));
            struct pixels ao = image_in(reply, "images.ao"),
                          label = image_in(reply, "images.label");
            double squares = 0;
            EACH_PIXEL (x, y, ao) {
                double truth = cases[c].truth((x - 127.5) / 64, (127.5 - y) / 64);
                squares += sample(label, x, y, 0) == 1 ? pow(sample(ao, x, y, 0) - truth, 2) : 0;
            }
            cr_assert_gt(count_equal(label, 1), 60000);
            double rms = sqrt(squares / count_equal(label, 1));
            cr_expect_leq(rms, qualities[q].limit, "case %d, %s: %g", c, qualities[q].query, rms);
        }
    }
}

Test(raytraced, the_bent_normal_leans_away_from_a_wall) {
    struct pixels bent =
        render("bent_normal.npy?raytraced.sample_count=1024", from_above(FLOOR "," TALL_WALL));
    cr_expect_float_eq(atan2f(sample(bent, 8, 32, 0), sample(bent, 8, 32, 2)), atan(2 / M_PI),
                       0.01);
    cr_expect_float_eq(sample(bent, 8, 32, 1), 0, 0.01);
    bent =
        render("bent_normal.npy?ao=ssao&ssao.radius=1",
               from_above(FLOOR ", {'shape': 'box', 'size': [2, 9, 2], 'position': [-1, 0, 0]}"));
    cr_expect_gt(sample(bent, 33, 32, 0), 0.1);
    cr_expect_float_eq(sample(bent, 62, 32, 2), 1, 0.001);
}

Test(raytraced, a_lone_convex_object_is_open_at_any_scale_and_place) {
    static const char *const shapes[] = {"box", "sphere", "cylinder", "capsule", "cone"};
    static const double scales[] = {1e-4, 1, 1e4};
    for (int i = 0; i < LENGTH(shapes); i++) {
        for (int s = 0; s < LENGTH(scales); s++) {
            const char *scene =
                text("{'width': 160, 'height': 120, 'objects': [{'shape': '%s', 'scale': %g, "
                     "'position': [%g, 0, 0], 'rpy_deg': [20, 30, 0]}]}",
                     shapes[i], scales[s], 1000 * scales[s]);
            cr_expect_geq(summarise(render("ao.png?ao=raytraced", scene)).min, 254, "%s x%g",
                          shapes[i], scales[s]);
        }
    }
}

Test(raytraced, a_roof_behind_the_camera_counts_only_where_it_is_solid) {
    const uint8_t half_solid[] = {9, 9, 9, 255, 9, 9, 9, 0};
    const char *roof = square_gltf(
        "{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}, 'alphaMode': 'MASK'}",
        texture_members(data_uri(encode_png(2, 1, half_solid))));
    const char *id = store_asset(data_of_text(roof));
    const char *scene = from_above(
        text(FLOOR ", {'asset': '%s', 'up_axis': 'z', 'scale': 2000, 'position': [0, 0, 20]}", id));
    cr_expect_float_eq(summarise(render("ao.npy", scene)).mean, 0.5, 0.01);
}

Test(raytraced, the_reflection_axis_follows_the_mirror_direction) {
    const char *scene = "{'width': 16, 'height': 16, 'ao': 'raytraced', 'camera': {'position': "
                        "[3, 0, 3], 'look_at': [0, 0, 0], 'ortho_height': 1}, 'objects': [" FLOOR
                        "," TALL_WALL "]}";
    // A cosine lobe that leans by 45 degrees has (1 - sin 45) / 2 of its rays on the far side.
    cr_expect_float_eq(summarise(render("ao.npy?raytraced.axis=reflection", scene)).mean,
                       (1 - M_SQRT1_2) / 2, 0.01);
}

static double composited(const char *mode, double direct, double ambient, double ao) {
    double d = srgb_level(fmin(direct, 1)) / 255, a = srgb_level(fmin(ambient, 1)) / 255;
    if (strcmp(mode, "physical") == 0)
        return srgb_level(fmin(direct + ambient * ao, 1));
    if (strcmp(mode, "multiply") == 0)
        return srgb_level(fmin(direct + ambient, 1)) * ao;
    if (strcmp(mode, "screen") == 0)
        return 255 * (1 - (1 - d) * (1 - a)) * ao;
    return 255 * (d < 0.5 ? 2 * d * a : 1 - 2 * (1 - d) * (1 - a)) * ao;
}

Test(raytraced, the_passes_composite_to_the_colour) {
    static const char *const modes[] = {"physical", "multiply", "screen", "overlay"};
    for (int i = 0; i < 2 * LENGTH(modes); i++) {
        const char *mode = modes[i / 2];
        const cJSON *reply = json_of(post(
            text("/v1/render?outputs=color,label,ao.npy,diffuse.npy,ambient.npy,shadow.npy&width="
                 "160&height=120&antialias=off&tone_mapping=none&composite=%s&ao=%s",
                 mode, i % 2 ? "ssao" : "raytraced"),
            still_life()));
        struct pixels color = image_in(reply, "images.color"), ao = image_in(reply, "images.ao"),
                      label = image_in(reply, "images.label"),
                      diffuse = image_in(reply, "images.diffuse"),
                      ambient = image_in(reply, "images.ambient"),
                      shadow = image_in(reply, "images.shadow");
        double worst = 0;
        EACH_PIXEL (x, y, color) {
            for (int c = 0; c < 3 && sample(label, x, y, 0) > 0; c++) {
                double level = composited(mode, sample(diffuse, x, y, c) * sample(shadow, x, y, c),
                                          sample(ambient, x, y, c), sample(ao, x, y, 0));
                worst = fmax(worst, fabs(level - sample(color, x, y, c)));
            }
        }
        cr_expect_lt(summarise(shadow).min, 0.1);
        cr_expect_leq(worst, 2, "%s: %g", mode, worst);
    }
}
