#include "tests/support/scenes.h"

SERVER_SUITE(camera);

Test(camera, opencv_intrinsics_put_a_cube_where_they_say) {
    struct extent e = extent_of(render(
        "label.png",
        "{'camera': {" AT_ORIGIN ", 'fx': 536.47, 'fy': 536.86, 'cx': 314.01, 'cy': 246.74}, "
        "'objects': [{'shape': 'box', 'size': 0.1, 'position': [0, 0, 0.5]}]}"));
    // The face reaches 59.61 and 59.65 pixels from the principal point.
    cr_expect(e.left == 255 && e.right == 373 && e.top == 188 && e.bottom == 306, "%d %d %d %d",
              e.left, e.right, e.top, e.bottom);
}

Test(camera, the_three_placements_and_two_conventions_agree) {
    static const char *const cameras[] = {
        "'position': [0, -3, 0], 'look_at': [0, 0, 0]",
        "'pose': {'position': [0, -3, 0], 'rpy_deg': [-90, 0, 0]}",
        "'pose': {'position': [0, -3, 0], 'rpy_deg': [90, 0, 0], 'convention': 'opengl'}",
    };
    for (int i = 0; i < LENGTH(cameras); i++) {
        const char *scene =
            text("{'camera': {%s, 'fov_y_deg': 90}, 'objects': [{'shape': 'plane', 'size': 0.5, "
                 "'position': [1, 0, 0.5], 'rpy_deg': [90, 0, 0]}]}",
                 cameras[i]);
        struct extent e = extent_of(render("label.png", scene));
        cr_expect(e.left == 380 && e.right == 419 && e.top == 180 && e.bottom == 219, "%s",
                  cameras[i]);
    }
}

Test(camera, azimuth_grows_anticlockwise_from_the_front) {
    const char *box = "{'objects': [{'shape': 'box'}]}";
    expect_color(render("normal.npy?camera.azimuth_deg=0&camera.elevation_deg=0", box), 320, 240,
                 RGB(0, -1, 0), 1e-4);
    expect_color(render("normal.npy?camera.azimuth_deg=90&camera.elevation_deg=0", box), 320, 240,
                 RGB(1, 0, 0), 1e-4);
    expect_color(render("normal.npy?camera.elevation_deg=90", box), 320, 240, RGB(0, 0, 1), 1e-4);
    expect_color(render("normal.npy?camera.azimuth_deg=0&camera.elevation_deg=0&up_axis=y", box),
                 320, 240, RGB(0, 0, 1), 1e-4);
}

Test(camera, framing_shows_the_whole_subject_at_any_scale_and_ignores_planes) {
    static const double scales[] = {0.001, 1, 5000};
    static const char *const sizes[] = {"width=320&height=240", "width=100&height=300"};
    for (int i = 0; i < 2 * LENGTH(scales); i++) {
        const char *scene = text(
            "{'objects': [{'scale': %g, 'children': [{'shape': 'plane', 'size': 90, 'label': 0}, "
            "{'shape': 'box', 'size': [2, 1, 1], 'position': [7, 3, 0.5]}]}]}",
            scales[i / 2]);
        struct pixels label = render(text("label.png?%s", sizes[i % 2]), scene);
        struct extent e = extent_of(label);
        cr_expect(e.left > 0 && e.top > 0 && e.right < label.width - 1 &&
                      e.bottom < label.height - 1,
                  "x%g", scales[i / 2]);
        cr_expect(e.right - e.left > 0.7 * label.width || e.bottom - e.top > 0.7 * label.height,
                  "x%g", scales[i / 2]);
    }
}

Test(camera, the_replys_camera_gives_the_same_picture_again) {
    const char *objects = "'objects': [{'shape': 'cone'}, {'shape': 'box', 'position': [1, 1, 0]}]";
    const cJSON *first = json_of(post("/v1/render", text("{%s}", objects)));
    const cJSON *second =
        json_of(post("/v1/render", text("{%s, 'camera': %s}", objects,
                                        (char *)keep(cJSON_Print(find(first, "camera"))))));
    cr_expect_geq(
        share_within(image_in(first, "images.color"), image_in(second, "images.color"), 1), 0.9999);
}

Test(camera, a_later_layers_way_replaces_an_earlier_ones) {
    const char *scene = "{'camera': {'position': [0, -3, 0], 'look_at': [0, 0, 0], 'fx': 100}, "
                        "'objects': [{'shape': 'box'}]}";
    const cJSON *moved = json_of(post("/v1/render?camera.position=0,-5,0", scene));
    cr_expect(number_at(moved, "camera.pose.matrix.1.3") == -5 &&
              number_at(moved, "camera.fx") == 100);
    const cJSON *orbited =
        json_of(post("/v1/render?camera.azimuth_deg=180&camera.fov_y_deg=90", scene));
    cr_expect_gt(number_at(orbited, "camera.pose.matrix.1.3"), 0);
    cr_expect_float_eq(number_at(orbited, "camera.fx"), 240, 1e-9);
}

Test(camera, near_and_far_clip) {
    static const char *const projections[] = {"", "&camera.ortho_height=1"};
    const char *scene =
        "{'camera': {" AT_ORIGIN "}, 'objects': [{'shape': 'plane', 'position': [0, 0, 1]}, "
        "{'shape': 'plane', 'position': [0, 0, 2]}]}";
    for (int i = 0; i < LENGTH(projections); i++) {
        cr_expect_eq(centre(render(text("label.png?camera.near=0%s", projections[i]), scene)), 1);
        cr_expect_eq(centre(render(text("label.png?camera.near=1.01%s", projections[i]), scene)),
                     2);
        cr_expect_eq(
            centre(render(text("label.png?camera.near=1.01&camera.far=1.99%s", projections[i]),
                          scene)),
            0);
        cr_expect_eq(centre(render(text("label.png?camera.far=0.5%s", projections[i]), scene)), 0);
    }
}

Test(camera, a_files_own_camera_is_used_unless_auto) {
    const char *model = replace(
        square_gltf("{}", "'cameras': [{'type': 'orthographic', 'orthographic': {'xmag': 4, "
                          "'ymag': 4, 'znear': 0, 'zfar': 9}}]"),
        "'mesh': 0}", "'mesh': 0, 'children': [1]}, {'camera': 0, 'translation': [1, 0, 3]}");
    struct extent e = extent_of(render("label.png", model));
    cr_expect(e.left == 200 && e.right == 319 && e.top == 180 && e.bottom == 299);
    cr_expect_float_eq(
        number_at(json_of(post("/v1/render?camera=auto&camera.fov_y_deg=90", model)), "camera.fy"),
        240, 1e-9);
}

Test(camera, named_cameras_each_match_a_render_of_their_own) {
    const char *cameras =
        "'cameras': [{'name': 'left', 'position': [-1, -2, 1], 'look_at': [0, 0, 0]}, "
        "{'name': 'wrist.cam', 'azimuth_deg': 10, 'width': 50, 'height': 40, 'outputs': "
        "['depth.npy']}], 'width': 200";
    const char *scene = replace(
        still_life(),
        "'camera': {'position': [1.55, -2.25, 1.45], 'look_at': [0, 0, 0.2], 'fov_y_deg': 31}",
        cameras);
    const cJSON *reply = json_of(post("/v1/render", scene));
    struct pixels left = render("color.png?camera.position=-1,-2,1&camera.look_at=0,0,0", scene);
    cr_expect_eq(share_within(image_in(reply, "cameras.left.images.color"), left, 0), 1);
    const cJSON *wrist = cJSON_GetObjectItem(find(reply, "cameras"), "wrist.cam");
    cr_expect_eq(share_within(image_in(wrist, "images.depth"),
                              render("depth.npy?camera.azimuth_deg=10&width=50&height=40", scene),
                              0),
                 1);
    cr_expect_null(find(wrist, "images.color"));
}

static void distort(const double *k, double x, double y, double *out) {
    double r2 = x * x + y * y,
           radial = (1 + k[0] * r2 + k[1] * r2 * r2 + k[4] * r2 * r2 * r2) / (1 + k[5] * r2);
    out[0] = 159.5 + 250 * (x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x));
    out[1] = 119.5 + 250 * (y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y);
}

Test(camera, distortion_moves_points_as_opencv_does_and_blends_no_sensor) {
    static const double lenses[][6] = {{-0.3, 0.1, 0.004, -0.006, 0, 0},
                                       {0.2, 0.05, 0, 0, 0.01, 0.1}};
    static const double spots[][2] = {{0, 0}, {0.5, 0.35}, {-0.52, 0.1}, {0.2, -0.38}};
    char *objects = "{'shape': 'plane', 'size': 90, 'position': [0, 0, 3], 'label': 100, "
                    "'material': {'color': '000000', 'unlit': true}}";
    for (int i = 0; i < LENGTH(spots); i++)
        objects = text("%s, {'shape': 'plane', 'size': 0.04, 'rpy_deg': [0, 0, 20], 'position': "
                       "[%g, %g, 1], 'material': {'color': 'ffffff', 'unlit': true}}",
                       objects, spots[i][0], spots[i][1]);
    for (int l = 0; l < LENGTH(lenses); l++) {
        const double *k = lenses[l];
        const cJSON *reply = json_of(post(
            "/v1/render?outputs=color,label,depth&width=320&height=240",
            text("{'camera': {" AT_ORIGIN
                 ", 'fx': 250, 'distortion': [%g, %g, %g, %g, %g, %g, 0, 0]}, 'objects': [%s]}",
                 k[0], k[1], k[2], k[3], k[4], k[5], objects)));
        struct pixels label = image_in(reply, "images.label"),
                      depth = image_in(reply, "images.depth");
        int labelled = 0;
        for (int i = 0; i < LENGTH(spots); i++) {
            double expected[2], sum[2] = {0}, count = count_equal(label, (float)i + 1);
            distort(k, spots[i][0], spots[i][1], expected);
            EACH_PIXEL (x, y, label) {
                sum[0] += sample(label, x, y, 0) == (float)i + 1 ? x : 0;
                sum[1] += sample(label, x, y, 0) == (float)i + 1 ? y : 0;
            }
            cr_expect_lt(hypot(sum[0] / count - expected[0], sum[1] / count - expected[1]), 0.25,
                         "lens %d, spot %d", l, i);
            expect_color(image_in(reply, "images.color"), (int)expected[0], (int)expected[1],
                         RGB(255, 255, 255), 0);
            labelled += (int)count;
        }
        cr_expect_eq(count_equal(label, 100), 320 * 240 - labelled,
                     "the corners are filled, and no label is mixed");
        cr_expect(count_equal(depth, 1000) == labelled &&
                  count_equal(depth, 3000) == 320 * 240 - labelled);
    }
}

Test(camera, depth_through_a_lens_is_exact_on_a_slanted_plane) {
    struct pixels depth =
        render("depth.npy?width=320&height=240",
               "{'camera': {" AT_ORIGIN ", 'fx': 250, 'distortion': [0.2, 0, 0, 0]}, "
               "'objects': [{'shape': 'plane', 'size': 90, 'position': [0, 0, 2], 'rpy_deg': [45, "
               "0, 0]}]}");
    double worst = 0;
    EACH_PIXEL (column, row, depth) {
        double xd = (column - 159.5) / 250, yd = (row - 119.5) / 250, shrink = 1;
        for (int i = 0; i < 40; i++)
            shrink = 1 / (1 + 0.2 * (xd * xd + yd * yd) * shrink * shrink);
        worst = fmax(worst, fabs(sample(depth, column, row, 0) - 2 / (1 - yd * shrink)));
    }
    cr_expect_lt(worst, 1e-4, "%g m", worst);
}
