// Replays uploads from Drake's client. tests/fixtures/drake/README.md derives the answers.

#include "tests/support/scenes.h"

SERVER_SUITE(drake);

#define FIXTURE_CAMERA                                                                             \
    "width=64 height=48 near=0.05 far=20 focal_x=64 focal_y=64 center_x=32 center_y=24 "           \
    "submit=Render"
#define WHOLE_RANGE "min_depth=0.1 max_depth=10"
#define UPSTREAM_CAMERA                                                                            \
    "width=640 height=480 near=0.01 far=10.0 focal_x=579.411 focal_y=579.411 fov_x=0.785398 "      \
    "fov_y=0.785398 "                                                                              \
    "center_x=319.5 center_y=239.5 scene_sha256=NOT_USED_IN_THE_TEST"

// `fields` are KEY=VALUE words.
static struct response ask(const char *query, struct data scene, const char *fields) {
    struct form_part parts[24] = {{"scene", "0000000000000000001.gltf", scene}};
    int count = 1;
    for (char *rest = text("%s", fields); rest; count++) {
        char *value = strsep(&rest, " "), *key = strsep(&value, "=");
        parts[count] = (struct form_part){key, NULL, data_of_text(value)};
    }
    return send_request((struct request){.path = text("/render%s", query), .parts = parts});
}

static struct data fixture(const char *name, const char *type) {
    return read_whole(text("tests/fixtures/drake/%s.%s.gltf", name, type));
}

static struct pixels replay(const char *name, const char *type, const char *query) {
    return pixels_of(ask(query, fixture(name, type),
                         text(FIXTURE_CAMERA " " WHOLE_RANGE " image_type=%s", type)));
}

Test(drake, primitives_have_their_colour_depth_and_label) {
    static const double expected[][6] = {{8, 204, 51, 51, 2, 100},
                                         {24, 51, 102, 255, 1.5, 197},
                                         {40, 51, 153, 51, 3, 294},
                                         {56, 230, 115, 26, 2, 0}};
    struct pixels color = replay("primitives", "color", "?ao=off"),
                  depth = replay("primitives", "depth", ""),
                  label = replay("primitives", "label", "");
    cr_assert(color.channels == 4 && label.channels == 4 && depth.bits == 32 &&
              sample(color, 0, 0, 3) == 255);
    for (int i = 0; i < LENGTH(expected); i++) {
        int x = (int)expected[i][0], number = (int)expected[i][5];
        expect_color(color, x, 24, expected[i] + 1, 1);
        cr_expect_float_eq(sample(depth, x, 24, 0), expected[i][4], 1e-5);
        expect_color(label, x, 24, RGB(number & 255, number >> 8, 0), 0);
    }
    expect_color(color, 0, 0, RGB(204, 229, 255), 0);
    expect_color(label, 0, 0, RGB(255, 255, 255), 0);
    cr_expect_eq(sample(depth, 0, 0, 0), INFINITY);
    cr_expect_eq(sample(replay("primitives", "depth", "?depth.format=png"), 24, 24, 0), 1500);
}

Test(drake, ssao_is_on_with_drakes_defaults_and_the_query_overrides_it) {
    const char *fields = FIXTURE_CAMERA " image_type=color";
    cr_expect_not_null(strstr(ask("", fixture("primitives", "color"), fields).headers,
                              "{\"radius\":0.25,\"bias\":0.01,\"sample_count\":128,"));
    expect_color(replay("primitives", "color", "?ssao.intensity_shift=-0.5"), 24, 24,
                 RGB(25.5, 51, 127.5), 1);
}

Test(drake, shapes_that_share_an_image_each_get_the_right_one) {
    struct pixels color = replay("shared_textures", "color", "?ao=off");
    for (int x = 8; x < 64; x += 16)
        expect_color(color, x, 24, x < 32 ? RGB(255, 0, 0) : RGB(0, 0, 255), 1);
}

Test(drake, a_merged_asset_turns_on_pbr_and_decodes_its_texture_once_and_only_for_colour) {
    expect_color(replay("merged", "label", ""), 36, 20, RGB(100, 0, 0), 0);
    expect_color(replay("merged", "label", ""), 56, 24, RGB(255, 255, 255), 0);
    cr_expect_float_eq(sample(replay("merged", "depth", ""), 36, 20, 0), 2, 1e-5);
    cr_expect_eq(info_number("cache.textures_decoded"), 0);
    struct pixels color = replay("merged", "color", "?ao=off");
    expect_color(color, 8, 24, RGB(140, 83, 83), 1);
    expect_color(color, 36, 20, RGB(150, 27, 27), 1);
    expect_color(color, 44, 28, RGB(150, 150, 27), 1);
    double misses = info_number("cache.misses");
    replay("merged", "color", "");
    cr_expect_eq(info_number("cache.misses"), misses);
}

Test(drake, ten_copies_of_a_texture_are_decoded_once) {
    const char *uri = data_uri(quadrants_png());
    for (int pose = 0; pose < 2; pose++) {
        char *lists[5] = {"", "", "", "", ""};
        for (int i = 1; i < 10; i++) {
            lists[0] = text("%s, {'mesh': %d, 'translation': [%d, %d, 0]}", lists[0], i, i, pose);
            lists[1] = text("%s, {'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, "
                            "'indices': 2, 'material': %d}]}",
                            lists[1], i);
            lists[2] = text("%s, {'pbrMetallicRoughness': {'baseColorTexture': {'index': %d}}}",
                            lists[2], i);
            lists[3] = text("%s, {'source': %d}", lists[3], i);
            lists[4] = text("%s, {'uri': '%s'}", lists[4], uri);
        }
        const char *model =
            square_gltf(text(TEXTURED "%s", lists[2]),
                        text("'textures': [{'source': 0}%s], 'images': [{'uri': '%s'}%s]", lists[3],
                             uri, lists[4]));
        model = replace(
            replace(model, "], 'meshes'", text("%s, {'name': 'Camera Node'}], 'meshes'", lists[0])),
            "], 'accessors'", text("%s], 'accessors'", lists[1]));
        pixels_of(ask("",
                      data_of_text(replace(model, "'nodes': [0]",
                                           "'nodes': [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]")),
                      FIXTURE_CAMERA " image_type=color"));
        cr_expect_eq(info_number("cache.textures_decoded"), 1);
    }
}

Test(drake, a_sky_lights_from_plus_z) {
    float sky[8][16][3] = {{{0}}};
    for (int i = 0; i < 4 * 16 * 3; i++)
        sky[i / 48][i / 3 % 16][i % 3] = 1;
    const char *id = store_asset(radiance_file(16, 8, **sky));
    struct pixels color = replay("primitives", "color", text("?ao=off&environment.asset=%s", id));
    cr_expect(sample(color, 0, 0, 0) == 255 && sample(color, 0, 47, 0) == 0,
              "the sky is at the top");
    // An upright face sees half of it.
    cr_expect_float_eq(sample(color, 8, 24, 0), 255 * pow(0.5 * 0.8, 1 / 2.2), 6);
}

static void expect_drake_error(struct response response, const char *mention) {
    const cJSON *json = keep(cJSON_Parse(response.body.bytes));
    cr_expect(response.status == 400 && cJSON_IsTrue(find(json, "error")) &&
              number_at(json, "code") == 400);
    cr_expect_not_null(strstr(text_at(json, "message"), mention), "%s", text_at(json, "message"));
}

Test(drake, an_empty_world_is_background_and_faults_come_in_drakes_form) {
    cr_expect_eq(count_equal(replay("empty", "color", ""), 204), 64 * 48);
    struct data scene = fixture("primitives", "color");
    expect_drake_error(ask("", fixture("gltf_only", "color"), FIXTURE_CAMERA " image_type=color"),
                       "add one primitive shape");
    expect_drake_error(ask("", scene, FIXTURE_CAMERA " image_type=depth"), "min_depth");
    expect_drake_error(ask("", scene, FIXTURE_CAMERA " image_type=heat"), "image_type");
    expect_drake_error(ask("?width=9", scene, FIXTURE_CAMERA " image_type=color"), "width");
    expect_drake_error(ask("?ssao.radious=9", scene, FIXTURE_CAMERA " image_type=color"), "radius");
    expect_drake_error(post("/render", "{}"), "/v1/render");
}

Test(drake, matches_the_depth_and_label_references_of_drake_blender) {
    static const struct {
        const char *scene, *fields, *reference;
        double tolerance, least_share;
    } cases[] = {
        {"two_rgba_boxes", "image_type=depth min_depth=0.01 max_depth=10.0", "depth", 1, 0.999},
        {"two_rgba_boxes", "image_type=depth min_depth=0.32 max_depth=0.33", "depth_clipped", 1,
         0.98},
        {"one_rgba_one_texture_boxes", "image_type=depth min_depth=0.01 max_depth=10.0", "depth", 1,
         0.999},
        {"two_rgba_boxes", "image_type=label", "label", 0, 0.999},
        {"one_rgba_box", "image_type=label", "one_gltf_one_blend.label", 0, 0.98},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        struct data scene =
            read_whole(shared_file(text("drake/drake-blender/%s.gltf", cases[i].scene)));
        struct pixels reference =
            decode(read_whole(shared_file(text("drake/drake-blender/%s.png", cases[i].reference))));
        double share = share_within(pixels_of(ask("?depth.format=png", scene,
                                                  text(UPSTREAM_CAMERA " %s", cases[i].fields))),
                                    reference, cases[i].tolerance);
        cr_log_info("%s against %s: %.4f%%", cases[i].scene, cases[i].reference, 100 * share);
        cr_expect_geq(share, cases[i].least_share, "%s: %g", cases[i].reference, share);
    }
}

Test(drake, the_eleven_objects_of_2023_have_their_labels_wherever_there_is_depth) {
    struct pixels label =
        pixels_of(ask("", read_whole(shared_file("drake/drake/scenes-2023/test_label_scene.gltf")),
                      UPSTREAM_CAMERA " image_type=label"));
    struct pixels depth =
        pixels_of(ask("", read_whole(shared_file("drake/drake/scenes-2023/test_depth_scene.gltf")),
                      UPSTREAM_CAMERA " image_type=depth min_depth=0.01 max_depth=10"));
    for (int number = 1; number <= 11; number++)
        cr_expect_gt(count_equal(label, (float)number), 0, "label %d", number);
    cr_expect_eq(count_equal(label, 255), count_equal(depth, INFINITY));
}

Test(drake, the_query_can_ask_for_ray_traced_occlusion) {
    struct pixels open = replay("primitives", "color", "?ao=off"),
                  traced = replay("primitives", "color", "?ao=raytraced");
    cr_expect_lt(summarise(traced).mean, summarise(open).mean);
    cr_expect_eq(
        share_within(open,
                     replay("primitives", "color", "?ao=raytraced&raytraced.intensity_scale=0"), 1),
        1);
}
