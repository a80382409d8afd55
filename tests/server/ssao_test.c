#include "tests/support/scenes.h"

SERVER_SUITE(ssao);

static const char *const modes[] = {"ssao.blur=true", "ssao.blur=false",
                                    "ssao.share_samples=false&ssao.sample_count=32"};

// A floor and a wall that meet along the X axis, scaled about the origin.
static const char *crease(double scale) {
    return text(
        "{'width': 160, 'height': 120, 'camera': {'position': [0, %g, %g], 'look_at': [0, 0, 0]}, "
        "'objects': ["
        "{'shape': 'plane', 'size': %g}, {'shape': 'plane', 'size': %g, 'rpy_deg': [90, 0, 0]}]}",
        -scale, scale, 8 * scale, 8 * scale);
}

static double darkness(const char *query) {
    return 1 - summarise(render(text("ao.npy?%s", query), crease(1))).mean;
}

Test(ssao, a_bare_floor_is_open_from_every_angle_out_to_50_metres) {
    static const char *const cameras[] = {
        "'position': [0, 0, 2], 'look_at': [0, 0, 0]",
        "'position': [1, -2, 1.5], 'look_at': [0, 0, 0]",
        "'position': [0, 0, 1], 'look_at': [3, 50, 0]",
        "'position': [0, 0, 0.1], 'look_at': [20, 40, 0], 'up': [0.3, 0, 1]",
        "'position': [0, 0, 1.5], 'look_at': [0, 45, 0], 'fov_y_deg': 3",
        "'position': [0, -60, 4], 'look_at': [0, 0, 0], 'ortho_height': 8"};
    for (int c = 0; c < LENGTH(cameras); c++) {
        const char *scene =
            text("{'camera': {%s}, 'objects': [{'shape': 'plane', 'size': 100}]}", cameras[c]);
        cr_expect_gt(count_equal(render("label.png", scene), 1), 20000, "the floor is in view");
        cr_expect_eq(summarise(render("ao.png?ssao.bias=0", scene)).min, 255, "%s", cameras[c]);
        for (int m = 0; m < LENGTH(modes); m++)
            cr_expect_eq(
                summarise(render(text("ao.png?width=320&height=240&%s", modes[m]), scene)).min, 255,
                "%s", cameras[c]);
    }
}

Test(ssao, a_lone_convex_object_is_open) {
    static const char *const shapes[] = {
        "box",     "sphere", "cylinder",
        "capsule", "cone",   "ellipsoid', 'radii': [1, 0.3, 0.5], 'name': 'egg"};
    static const double scales[] = {0.1, 1, 10};
    for (int i = 0; i < LENGTH(shapes); i++) {
        for (int s = 0; s < LENGTH(scales); s++) {
            const char *scene = text("{'width': 320, 'height': 240, 'objects': [{'shape': '%s', "
                                     "'scale': %g, 'rpy_deg': [20, 30, 0]}]}",
                                     shapes[i], scales[s]);
            for (int m = 0; m < 2; m++)
                cr_expect_eq(summarise(render(text("ao.png?%s", modes[m]), scene)).min, 255,
                             "%s x%g %s", shapes[i], scales[s], modes[m]);
        }
    }
}

// The share of VTK's samples that lie more than `distance` to one side, by direct simulation.
static double share_beyond(double distance, double radius) {
    int beyond = 0, total = 0;
    while (total < 200000) {
        double x = random_between(-1, 1), y = random_between(-1, 1), z = random_between(0, 1),
               t = random_between(0, 1);
        if (x * x + y * y + z * z > 1)
            continue;
        total++;
        beyond += x * (0.1 + 0.9 * t * t) * radius > distance;
    }
    return (double)beyond / total;
}

Test(ssao, a_crease_darkens_by_the_share_of_samples_inside_the_wall) {
    // Seen at 45 degrees, a sample is hidden just when it is behind the wall.
    const char *scene =
        "{'width': 64, 'height': 400, 'ssao': {'bias': 0, 'sample_count': 512}, "
        "'camera': {'position': [0, -3, 3], 'look_at': [0, 0, 0], 'ortho_height': 0.8}, 'objects': "
        "["
        "{'shape': 'plane', 'size': 8}, {'shape': 'plane', 'size': 8, 'rpy_deg': [90, 0, 0]}]}";
    for (int m = 0; m < 2; m++) {
        struct pixels ao = render(text("ao.npy?%s", modes[m]), scene);
        for (int row = 204; row < 300; row += 12) {
            double distance = (row - 199.5) * 0.002 * sqrt(2);
            cr_expect_float_eq(1 - sample(ao, 32, row, 0), share_beyond(distance, 0.25), 0.02,
                               "%g m out: %g", distance, sample(ao, 32, row, 0));
        }
        cr_expect_lt(sample(ao, 32, 201, 0), 0.6);
        cr_expect_eq(sample(ao, 32, 300, 0), 1);
    }
}

Test(ssao, a_larger_radius_darkens_and_a_larger_bias_lightens) {
    cr_expect_gt(darkness("ssao.radius=0.5"), 1.6 * darkness("ssao.radius=0.25"));
    cr_expect_lt(darkness("ssao.bias=0.05"), 0.7 * darkness("ssao.bias=0.01"));
    cr_expect_eq(darkness("ssao.bias=1"), 0);
    cr_expect_eq(darkness("ao=off"), 0);
}

Test(ssao, more_samples_and_blur_each_lower_the_noise) {
    struct pixels truth = render("ao.npy?ssao.blur=false&ssao.sample_count=4096", crease(1));
    double previous = INFINITY;
    for (int count = 1; count <= 256; count *= 4) {
        double noise = rms_difference(
            truth, render(text("ao.npy?ssao.blur=false&ssao.sample_count=%d", count), crease(1)));
        cr_expect_lt(noise, 0.7 * previous, "%d samples", count);
        if (count <= 16)
            cr_expect_lt(rms_difference(
                             truth, render(text("ao.npy?ssao.sample_count=%d", count), crease(1))),
                         noise, "%d samples", count);
        previous = noise;
    }
    cr_expect_lt(
        rms_difference(truth,
                       render("ao.npy?ssao.share_samples=false&ssao.sample_count=16", crease(1))),
        rms_difference(truth, render("ao.npy?ssao.sample_count=16", crease(1))));
}

Test(ssao, one_sample_without_blur_is_all_or_nothing) {
    struct pixels ao =
        render("ao.png?ssao.blur=false&ssao.sample_count=1&ssao.radius=0.1", crease(1));
    cr_expect_gt(count_equal(ao, 0), 50);
    cr_expect_eq(count_equal(ao, 0) + count_equal(ao, 255), 160 * 120);
}

Test(ssao, a_part_too_thin_to_share_still_gets_every_sample) {
    // One pixel of ledge, beside a wall that hides about a third of its samples.
    const char *scene = "{" FROM_ABOVE ", 'ssao': {'radius': 1}, 'objects': ["
                        "{'shape': 'box', 'size': [0.05, 3, 1], 'position': [0.03, 0, 0]}, "
                        "{'shape': 'box', 'size': [1.9, 4, 2], 'position': [1.02, 0, 0]}]}";
    struct pixels shared = render("ao.npy", scene),
                  truth = render("ao.npy?ssao.blur=false&ssao.sample_count=4096", scene);
    double squares = 0;
    for (int y = 12; y < 52; y++)
        squares += pow(sample(shared, 32, y, 0) - sample(truth, 32, y, 0), 2);
    cr_expect_lt(sample(truth, 32, 32, 0), 0.8);
    cr_expect_lt(sqrt(squares / 40), 0.02);
}

Test(ssao, shift_and_scale_follow_the_formula_on_surfaces_only) {
    static const double cases[][2] = {{0, 2},      {0.1, 1}, {-0.2, 1}, {0.05, 3},
                                      {-0.1, 0.5}, {0, 0},   {-1, 1}};
    const char *scene =
        replace(replace(crease(1), "'size': 8", "'size': 1"), "'size': 8", "'size': 1");
    struct pixels label = render("label.png", scene);
    cr_assert_gt(count_equal(label, 0), 1000);
    for (int m = 0; m < LENGTH(modes); m++) {
        struct pixels plain = render(text("ao.npy?%s", modes[m]), scene);
        for (int i = 0; i < LENGTH(cases); i++) {
            struct pixels ao =
                render(text("ao.png?%s&ssao.intensity_shift=%g&ssao.intensity_scale=%g", modes[m],
                            cases[i][0], cases[i][1]),
                       scene);
            double worst = 0;
            EACH_PIXEL (x, y, ao) {
                double occlusion =
                    fmin(fmax((1 - sample(plain, x, y, 0) - cases[i][0]) * cases[i][1], 0), 1);
                worst =
                    fmax(worst, fabs(sample(ao, x, y, 0) -
                                     (sample(label, x, y, 0) > 0 ? 255 * (1 - occlusion) : 255)));
            }
            cr_expect_leq(worst, 0.51, "shift %g, scale %g", cases[i][0], cases[i][1]);
        }
    }
}

Test(ssao, scaling_scene_radius_and_bias_together_changes_nothing) {
    static const double scales[] = {0.001, 0.1, 4, 1000};
    struct pixels unscaled = render("ao.png", crease(1));
    for (int i = 0; i < LENGTH(scales); i++) {
        const char *query =
            text("ao.png?ssao.radius=%g&ssao.bias=%g", 0.25 * scales[i], 0.01 * scales[i]);
        cr_expect_geq(share_within(unscaled, render(query, crease(scales[i])), 1), 0.999, "x%g",
                      scales[i]);
    }
}

Test(ssao, blur_stops_at_silhouettes) {
    const char *scene = "{" FROM_ABOVE ", 'ssao': {'radius': 1}, 'objects': [{'shape': 'plane', "
                        "'size': [2.5, 2.5]}, {'shape': 'box'}]}";
    struct pixels ao = render("ao.png", scene), label = render("label.png", scene);
    cr_expect_lt(sample(ao, 23, 32, 0), 200, "the floor beside the box");
    int darkened = 0;
    EACH_PIXEL (x, y, ao)
        darkened += sample(label, x, y, 0) != 1 && sample(ao, x, y, 0) < 255;
    cr_expect_eq(darkened, 0, "neither the box's top nor the sky takes any of it");
}

Test(ssao, the_reply_states_the_values_used) {
    const cJSON *reply =
        json_of(post("/v1/render?ssao.bias=0.02", "{'ssao': {'bias': 0.5, 'sample_count': 7}}"));
    cr_expect_eq(number_at(reply, "ssao.radius"), 0.25);
    cr_expect_eq(number_at(reply, "ssao.bias"), 0.02);
    cr_expect_eq(number_at(reply, "ssao.sample_count"), 7);
    cr_expect_not_null(strstr(post("/v1/render/ao.png?ssao.radius=0.5", "{}").headers,
                              "Overcast-SSAO: {\"radius\":0.5,"));
}

Test(ssao, an_automatic_radius_is_a_tenth_of_the_diagonal) {
    const cJSON *shapes = json_of(
        post("/v1/render?ssao.radius=auto", "{'objects': [{'shape': 'box', 'size': [3, 4, 12]}]}"));
    cr_expect_float_eq(number_at(shapes, "ssao.radius"), 1.3, 1e-9);
    cr_expect_float_eq(number_at(shapes, "ssao.bias"), 0.052, 1e-9);
    cr_expect_float_eq(number_at(json_of(post("/v1/render", square_gltf("{}", ""))), "ssao.radius"),
                       sqrt(8) / 10, 1e-9);
    const cJSON *given = json_of(post("/v1/render?ssao.radius=2", square_gltf("{}", "")));
    cr_expect(number_at(given, "ssao.radius") == 2 && number_at(given, "ssao.bias") == 0.01);
}
