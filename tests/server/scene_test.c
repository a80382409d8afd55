#include "tests/support/scenes.h"

SERVER_SUITE(scene);

static const char *from_above(const char *objects) {
    return text("{" FROM_ABOVE ", 'objects': [%s]}", objects);
}

Test(scene, every_shape_has_its_area_and_height) {
    static const struct {
        const char *object;
        double area, top;
    } shapes[] = {
        {"'shape': 'plane', 'size': [3, 1]", 3, 0},
        {"'shape': 'box', 'size': [1, 2, 3]", 2, 1.5},
        {"'shape': 'sphere', 'radius': 1.5", M_PI * 2.25, 1.5},
        {"'shape': 'ellipsoid', 'radii': [1.5, 1, 0.5]", M_PI * 1.5, 0.5},
        {"'shape': 'cylinder', 'radius': 1, 'length': 3", M_PI, 1.5},
        {"'shape': 'cylinder', 'radius': 1, 'length': 3, 'rpy_deg': [90, 0, 0]", 6, 1},
        {"'shape': 'capsule', 'radius': 0.5, 'length': 2", M_PI / 4, 1.5},
        {"'shape': 'capsule', 'radius': 0.5, 'length': 2, 'rpy_deg': [90, 0, 0]", 2 + M_PI / 4,
         0.5},
        {"'shape': 'cone', 'radius': 1, 'length': 2", M_PI, 1},
        {"'shape': 'cone', 'radius': 1, 'length': 2, 'rpy_deg': [90, 0, 0]", 2, 0.5},
        {"'shape': 'mesh', 'positions': [-1, -1, 1, 2, -1, 1, -1, 2, 1], 'indices': [0, 1, 2]", 4.5,
         1},
    };
    for (int i = 0; i < LENGTH(shapes); i++) {
        const cJSON *reply = json_of(post("/v1/render?outputs=label,depth.npy&width=801&height=801",
                                          from_above(text("{%s}", shapes[i].object))));
        double area = count_equal(image_in(reply, "images.label"), 1) * pow(4.0 / 801, 2);
        cr_expect_float_eq(area, shapes[i].area, 0.01 * shapes[i].area, "%s: %g", shapes[i].object,
                           area);
        cr_expect_float_eq(5 - centre(image_in(reply, "images.depth")), shapes[i].top, 1e-4, "%s",
                           shapes[i].object);
    }
}

Test(scene, every_way_of_writing_a_pose_agrees) {
    static const char *const poses[] = {
        "'position': [0.5, 0.25, 1], 'rpy_deg': [90, 0, 90], 'scale': [1, 2, 0.5]",
        "'position': [0.5, 0.25, 1], 'quaternion_wxyz': [1, 1, 1, 1], 'scale': [1, 2, 0.5]",
        "'position': [0.5, 0.25, 1], 'quaternion_xyzw': [0.5, 0.5, 0.5, 0.5], 'scale': [1, 2, 0.5]",
    };
    const char *cone = "'shape': 'cone', 'radius': 0.4, 'length': 3";
    struct pixels expected = render(
        "depth.png",
        from_above(
            text("{%s, 'matrix': [[0, 0, 0.5, 0.5], [1, 0, 0, 0.25], [0, 2, 0, 1], [0, 0, 0, 1]]}",
                 cone)));
    cr_expect_lt(sample(expected, 30, 23, 0), 5000, "the base lies towards -X");
    cr_expect_eq(sample(expected, 48, 23, 0), 65535);
    for (int i = 0; i < LENGTH(poses); i++)
        cr_expect_eq(share_within(expected,
                                  render("depth.png", from_above(text("{%s, %s}", cone, poses[i]))),
                                  1),
                     1, "%s", poses[i]);
    struct pixels wxyz =
        render("depth.png", from_above(text("{%s, 'quaternion_wxyz': [1, 2, 3, 4]}", cone)));
    cr_expect_eq(
        share_within(
            wxyz,
            render("depth.png", from_above(text("{%s, 'quaternion_xyzw': [2, 3, 4, 1]}", cone))),
            0),
        1);
}

Test(scene, children_move_with_their_parent_but_not_with_its_size) {
    struct pixels label = render(
        "label.png",
        from_above(
            "{'shape': 'box', 'size': 0.25, 'position': [1, 0, 0], 'rpy_deg': [0, 0, 90], "
            "'children': [{'shape': 'plane', 'size': 0.5, 'position': [1, 0, 0], 'label': 9}]}"));
    cr_expect_eq(sample(label, 48, 16, 0), 9);
    cr_expect_eq(count_equal(label, 9), 64);
}

Test(scene, a_mirrored_object_keeps_its_outside_out) {
    const char *sphere =
        "{'shape': 'sphere', 'scale': [2, 2, 2], 'material': {'double_sided': false}}";
    struct pixels plain = render("color.png", from_above(sphere));
    cr_expect_geq(
        share_within(plain, render("color.png", from_above(replace(sphere, "[2,", "[-2,"))), 2),
        0.995);
}

Test(scene, the_inside_of_a_box_is_seen_from_within) {
    const char *room = "{'width': 33, 'height': 33, 'camera': {" AT_ORIGIN
                       "}, 'objects': [{'shape': 'box', 'size': 4}]}";
    cr_expect_eq(summarise(render("depth.png", room)).max, 2000);
    expect_color(render("normal.npy", room), 16, 16, RGB(0, 0, -1), 1e-4);
    const char *cut_open = "{'camera': {" AT_ORIGIN
                           ", 'near': 2}, 'objects': [{'shape': 'box', 'position': [0, 0, 2]}]}";
    cr_expect_eq(centre(render("depth.png", cut_open)), 2500);
}

Test(scene, a_texture_lies_upright_on_a_plane) {
    uint8_t texels[16][16][4];
    for (int i = 0; i < 256; i++)
        memcpy(texels[i / 16][i % 16],
               (uint8_t[][4]){{255, 0, 0, 255},
                              {0, 255, 0, 255},
                              {0, 0, 255, 255},
                              {255, 255, 255, 255}}[i / 128 * 2 + i % 16 / 8],
               4);
    struct data png = encode_png(16, 16, **texels);
    const char *scene = from_above("{'shape': 'plane', 'size': 2, 'material': {'unlit': true, "
                                   "'texture': 'maps/wood grain.png'}}");
    expect_quadrants(
        pixels_of(post_form("/v1/render/color.png", {"scene", "s.json", data_of_text(scene)},
                            {"file", "wood grain.png", png})));
    expect_quadrants(render("color.png", replace(scene, "maps/wood grain.png", data_uri(png))));
}

Test(scene, a_model_among_the_parts_is_stood_upright) {
    static const char *const objects[] = {"{'file': 'square.gltf', 'rpy_deg': [-90, 0, 0]}",
                                          "{'file': 'square.gltf', 'up_axis': 'z'}"};
    struct data model =
        data_of_text(square_gltf(TEXTURED, texture_members(data_uri(quadrants_png()))));
    for (int i = 0; i < LENGTH(objects); i++)
        expect_quadrants(pixels_of(post_form("/v1/render/color.png",
                                             {"scene", NULL, data_of_text(from_above(objects[i]))},
                                             {"square.gltf", NULL, model})));
}

Test(scene, a_scene_far_from_the_origin_keeps_its_precision) {
    const char *near =
        "{'width': 160, 'height': 120, 'camera': {'position': [1, -2, 1], 'look_at': [0, 0, 0]}, "
        "'objects': [{'position': [0, 0, 0], 'children': [{'shape': 'plane', 'size': 3}, {'shape': "
        "'sphere'}]}]}";
    const char *far = replace(
        text("%s", near), "[1, -2, 1], 'look_at': [0, 0, 0]}, 'objects': [{'position': [0, 0, 0]",
        "[4000001, -2, 1], 'look_at': [4000000, 0, 0]}, 'objects': [{'position': [4000000, 0, 0]");
    cr_expect_geq(share_within(render("color.png", near), render("color.png", far), 1), 0.999);
}

Test(scene, odd_sizes_show_the_same_pixels_as_a_larger_picture) {
    static const int sizes[][2] = {{1, 1}, {2, 3}, {7, 1}, {1, 9}, {33, 17}, {67, 65}, {129, 5}};
    const char *lens = "camera.fx=150&camera.cx=40&camera.cy=20&antialias=off&ao=off&lights=%5B%5D";
    struct pixels whole = render(text("color.png?width=200&height=100&%s", lens), still_life());
    for (int i = 0; i < LENGTH(sizes); i++) {
        const char *size = text("width=%d&height=%d", sizes[i][0], sizes[i][1]);
        struct pixels part = render(text("color.png?%s&%s", size, lens), still_life());
        cr_assert(part.width == sizes[i][0] && part.height == sizes[i][1]);
        int differing = 0;
        EACH_PIXEL (x, y, part)
            differing += fabsf(sample(part, x, y, 0) - sample(whole, x, y, 0)) > 1;
        cr_expect_leq(differing, part.width * part.height / 500, "%s", size);
        struct pixels ao =
            image_in(json_of(post(text("/v1/render?%s", size), still_life())), "images.ao");
        cr_expect(ao.width == sizes[i][0] && ao.height == sizes[i][1] && summarise(ao).mean > 128,
                  "%s", size);
    }
}

Test(scene, a_picture_drawn_in_bands_has_no_seams) {
    struct pixels label =
        render("label.png?width=2600&height=2600", from_above("{'shape': 'sphere', 'radius': 3}"));
    cr_expect_eq(count_equal(label, 1), 2600 * 2600);
}

Test(scene, a_key_with_an_underscore_for_its_dot_gets_a_suggestion) {
    expect_error(post("/v1/render?ssao_radius=1", "{}"), 400, "unknown_key", NULL, "ssao.radius");
    expect_error(post("/v1/render", "{'camera-fov_y_deg': 1}"), 400, "unknown_key", NULL,
                 "camera.fov_y_deg");
}
