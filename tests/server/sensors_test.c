#include "tests/support/scenes.h"

SERVER_SUITE(sensors);

// The point in the world that a pixel shows at a depth.
static void unproject(const cJSON *reply, int x, int y, double depth, double *point) {
    static const cJSON *known;
    static double m[3][4], fx, fy, cx, cy;
    if (reply != known) {
        for (int i = 0; i < 12; i++)
            m[i / 4][i % 4] = number_at(reply, text("camera.pose.matrix.%d.%d", i / 4, i % 4));
        fx = number_at(reply, "camera.fx"), fy = number_at(reply, "camera.fy");
        cx = number_at(reply, "camera.cx"), cy = number_at(reply, "camera.cy");
        known = reply;
    }
    for (int i = 0; i < 3; i++)
        point[i] = m[i][3] + depth * (m[i][0] * (x - cx) / fx + m[i][1] * (y - cy) / fy + m[i][2]);
}

Test(sensors, depth_is_within_a_tenth_of_a_millimetre_out_to_ten_metres) {
    for (int trial = 0; trial < 24; trial++) {
        double height = (double[]){0.1, 0.2, 1, 2.5}[trial % 4], size = trial % 3 ? 100 : 20;
        const char *scene =
            text("{'width': 320, 'height': 240, 'outputs': ['depth.npy'], 'camera': {'position': "
                 "[%g, %g, %g], 'look_at': [%g, %g, 0], "
                 "'up': [%g, 0, 1] %s}, 'objects': [{'shape': 'plane', 'size': %g, 'rpy_deg': [0, "
                 "0, %g]}]}",
                 random_between(-3, 3), random_between(-6, -3), height, random_between(-3, 3),
                 random_between(0, 4), random_between(-0.3, 0.3),
                 trial < 16 ? ", 'near': 0.001, 'far': 1000" : "", size, random_between(0, 90));
        const cJSON *reply = json_of(post("/v1/render", scene));
        struct pixels depth = image_in(reply, "images.depth");
        double worst = 0, point[3];
        int checked = 0;
        EACH_PIXEL (x, y, depth) {
            unproject(reply, x, y, 1, point);
            double exact = height / (height - point[2]);
            if (exact > 0 && exact <= 10 && isfinite(sample(depth, x, y, 0))) {
                worst = fmax(worst, fabs(sample(depth, x, y, 0) - exact));
                checked++;
            }
        }
        cr_expect_gt(checked, 15000);
        // At so flat an angle, GL's single-precision plane is the limit.
        cr_expect_lt(worst, height < 0.2 ? 2e-4 : 1e-4, "%g mm: %s", 1e3 * worst, scene);
    }
}

Test(sensors, every_labelled_pixel_unprojects_onto_its_object) {
    static const double spheres[][4] = {{0, 0, 0.5, 0.5}, {0.5, -0.2, 0.4, 0.4}};
    const cJSON *reply = json_of(
        post("/v1/render?outputs=color,label,depth.npy,normal.npy",
             "{'camera': {'position': [1, -3, 2], 'look_at': [0, 0, 0.3]}, 'objects': ["
             "{'shape': 'sphere', 'radius': 0.5, 'position': [0, 0, 0.5], 'label': 10}, "
             "{'shape': 'sphere', 'radius': 0.4, 'position': [0.5, -0.2, 0.4], 'label': 200}]}"));
    struct pixels label = image_in(reply, "images.label"), depth = image_in(reply, "images.depth"),
                  normal = image_in(reply, "images.normal");
    cr_expect(count_equal(label, 10) > 5000 && count_equal(label, 200) > 5000);
    cr_expect_eq(count_equal(label, 0) + count_equal(label, 10) + count_equal(label, 200),
                 640 * 480);
    cr_expect_eq(count_equal(depth, INFINITY), count_equal(label, 0));
    double worst_place = 0, worst_normal = 0, p[3];
    EACH_PIXEL (x, y, label) {
        if (sample(label, x, y, 0) == 0)
            continue;
        const double *sphere = spheres[sample(label, x, y, 0) == 200];
        unproject(reply, x, y, sample(depth, x, y, 0), p);
        worst_place = fmax(
            worst_place,
            fabs(hypot(hypot(p[0] - sphere[0], p[1] - sphere[1]), p[2] - sphere[2]) / sphere[3] -
                 1));
        for (int axis = 0; axis < 3; axis++)
            worst_normal = fmax(worst_normal, fabs(sample(normal, x, y, axis) -
                                                   (p[axis] - sphere[axis]) / sphere[3]));
    }
    cr_expect_lt(worst_place, 0.0025, "the facets of a sphere lie this far inside it");
    cr_expect_lt(worst_normal, 0.003);
}

Test(sensors, a_depth_range_marks_too_near_and_too_far_but_hides_nothing_less) {
    const char *scene =
        "{'width': 300, 'height': 100, 'depth': {'range': [0.5, 2]}, 'camera': {" AT_ORIGIN
        ", 'near': 0.01, 'fx': 100}, 'objects': ["
        "{'shape': 'box', 'size': 0.1, 'position': [-0.2, 0, 0.25]}, {'shape': 'box', 'size': [4, "
        "0.2, 0.1], 'position': [-1.8, 0, 1.05]}, "
        "{'shape': 'box', 'position': [3, 0, 3.5]}]}";
    struct pixels millimetres = render("depth.png", scene), metres = render("depth.tiff", scene);
    cr_expect_eq(millimetres.bits, 16);
    cr_expect(sample(millimetres, 50, 50, 0) == 0 && sample(millimetres, 150, 50, 0) == 1000 &&
              sample(millimetres, 250, 50, 0) == 65535);
    cr_expect(sample(metres, 50, 50, 0) == 0 && fabsf(sample(metres, 150, 50, 0) - 1) < 1e-6 &&
              sample(metres, 250, 50, 0) == INFINITY);
    cr_expect_eq(sample(render("label.png", scene), 250, 50, 0), 3);
}

Test(sensors, an_orthographic_camera_measures_a_wall_evenly) {
    struct summary depth = summarise(render(
        "depth.npy", "{'camera': {" AT_ORIGIN ", 'ortho_height': 2, 'near': 0.001, 'far': 1000}, "
                     "'objects': [{'shape': 'plane', 'size': 9, 'position': [0, 0, 1]}]}"));
    cr_expect(depth.min > 1 - 1e-6 && depth.max < 1 + 1e-6);
}

Test(sensors, translucent_surfaces_count_whatever_their_alpha_but_cast_no_occlusion) {
    static const char *const outputs[] = {"depth,normal,label", "depth,normal,label,color,ao"};
    for (int i = 0; i < 4; i++) {
        const char *scene = text(
            "{" FROM_ABOVE
            ", 'objects': [{'shape': 'plane', 'size': 4}, {'shape': 'cylinder', 'length': 0.2, "
            "'material': {'color': [1, 1, 1, %g]}}]}",
            i % 2 ? 0.498 : 0.502);
        const cJSON *reply = json_of(post(text("/v1/render?outputs=%s", outputs[i / 2]), scene));
        cr_expect(centre(image_in(reply, "images.depth")) == 4900 &&
                  centre(image_in(reply, "images.label")) == 2);
        cr_expect(sample(image_in(reply, "images.depth"), 2, 2, 0) == 5000 &&
                  sample(image_in(reply, "images.label"), 2, 2, 0) == 1);
        expect_color(image_in(reply, "images.normal"), 32, 32, RGB(128, 128, 255), 0);
        cr_expect_eq(summarise(render("ao.png", scene)).min, 255);
    }
}

Test(sensors, a_masked_surface_counts_only_where_it_is_solid) {
    struct data holed = encode_png(2, 1, (uint8_t[]){9, 9, 9, 255, 9, 9, 9, 0});
    const char *model = square_gltf(
        "{'alphaMode': 'MASK', 'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}",
        texture_members(data_uri(holed)));
    struct pixels depth = render("depth.png?" FROM_ABOVE_QUERY, model);
    cr_expect(sample(depth, 24, 32, 0) == 5000 && sample(depth, 40, 32, 0) == 65535);
    cr_expect_eq(count_equal(render("label.png?" FROM_ABOVE_QUERY, model), 1), 16 * 32);
}

Test(sensors, labels_skip_given_numbers_and_are_inherited) {
    const cJSON *reply =
        json_of(post("/v1/render?outputs=label",
                     "{" FROM_ABOVE ", 'objects': ["
                     "{'shape': 'plane', 'position': [-1.5, 0, 0], 'name': 'a\\'<b>'}, "
                     "{'position': [-0.5, 0, 0], 'children': [{'shape': 'plane'}, {'shape': "
                     "'plane', 'position': [1, 0, 0], 'label': 2, 'name': 'tip'}]}, "
                     "{'shape': 'plane', 'position': [1.5, 0, 0], 'label': 65535}]}"));
    struct pixels label = image_in(reply, "images.label");
    cr_expect(sample(label, 8, 32, 0) == 1 && sample(label, 24, 32, 0) == 3 &&
              sample(label, 40, 32, 0) == 2 && sample(label, 56, 32, 0) == 65535);
    cr_expect_str_eq(keep(cJSON_PrintUnformatted(find(reply, "labels"))),
                     text("{'1':'a\\'<b>','3':'objects[1]','2':'tip','65535':'objects[2]'}"));
}

Test(sensors, each_format_holds_the_same_picture) {
    static const struct {
        const char *name;
        double scale, offset;
    } buffers[] = {{"color", 1, 0},
                   {"ao", 255, 0},
                   {"depth", 1000, 0},
                   {"label", 1, 0},
                   {"normal", 127.5, 127.5}};
    for (int i = 0; i < LENGTH(buffers); i++) {
        const char *size = "width=101&height=75";
        struct pixels png = render(text("%s.png?%s", buffers[i].name, size), still_life());
        struct pixels npy = render(text("%s.npy?%s", buffers[i].name, size), still_life());
        cr_expect_eq(
            share_within(npy, render(text("%s.tiff?%s", buffers[i].name, size), still_life()), 0),
            1, "%s", buffers[i].name);
        for (int v = 0; v < npy.width * npy.height * npy.channels; v++)
            npy.values[v] = (float)(npy.values[v] * buffers[i].scale + buffers[i].offset);
        cr_expect_eq(share_within(png, npy, 0.53), 1, "%s", buffers[i].name);
    }
    cr_expect_lt(
        rms_difference(render("color.jpg", still_life()), render("color.png", still_life())), 2);
}

Test(sensors, outlines_agree_between_buffers_in_any_order) {
    const char *model = replace(
        square_gltf("{'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0, 1]}, " UNLIT "}", ""),
        "'mesh': 0", "'mesh': 0, 'rotation': [0.1, 0.2, 0.3, 0.9], 'scale': [2, 0.6, 2]");
    static const char *const order[] = {"label", "color", "depth", "color", "label", "depth"};
    struct pixels first = render("label.png?antialias=off", model);
    cr_assert_gt(count_equal(first, 1), 10000);
    for (int i = 0; i < LENGTH(order); i++) {
        struct pixels picture = render(text("%s.png?antialias=off", order[i]), model);
        int differing = 0;
        EACH_PIXEL (x, y, first)
            differing += (sample(first, x, y, 0) > 0) !=
                         (sample(picture, x, y, 0) != sample(picture, 0, 0, 0));
        cr_expect_eq(differing, 0, "%s", order[i]);
    }
}

Test(sensors, depth_noise_is_seeded_gaussian_and_grows_with_range) {
    for (int z = 1; z <= 4; z += 3) {
        const char *wall =
            text("{'depth': {'noise': [0.001, 0.002, 0.003]}, 'camera': {" AT_ORIGIN "}, "
                 "'objects': [{'shape': 'plane', 'size': 9, 'position': [0, 0, %d]}]}",
                 z);
        struct pixels noisy = render("depth.npy", wall),
                      clean = render("depth.npy?depth.noise=0,0,0", wall);
        double sigma = 0.001 + 0.002 * z + 0.003 * z * z;
        cr_expect_float_eq(rms_difference(noisy, clean), sigma, 0.01 * sigma);
        cr_expect_float_eq(summarise(noisy).mean, z, 0.01 * sigma);
        cr_expect_float_eq(share_within(noisy, clean, 2 * sigma), 0.9545, 0.003);
        cr_expect_eq(share_within(noisy, render("depth.npy", wall), 0), 1);
        cr_expect_float_eq(rms_difference(noisy, render("depth.npy?depth.seed=1", wall)),
                           sqrt(2) * sigma, 0.02 * sigma);
    }
}
