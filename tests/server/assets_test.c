#include "tests/support/scenes.h"

PLAIN_SUITE(assets);

static const char *textured_square(void) {
    return square_gltf(TEXTURED, texture_members(data_uri(quadrants_png())));
}

static const char *store(const char *model) {
    return store_asset(data_of_text(model));
}

static const char *store_in_three_files(void) {
    struct data model =
        data_of_text(square_gltf_with("a.bin", TEXTURED, texture_members("maps/t.png")));
    cr_assert_eq(run_shell(text("mkdir -p %s/maps", scratch_folder())).status, 0);
    write_scratch("m.gltf", model);
    write_scratch("a.bin", square_buffer());
    write_scratch("maps/t.png", quadrants_png());
    return text_at(
        json_of(post_form("/v1/assets", {"maps/t.png", "t.png", quadrants_png()},
                          {"scene", "m.gltf", model}, {"file", "a.bin", square_buffer()})),
        "id");
}

static const char *placing(const char *id, const char *keys) {
    return text("{" FROM_ABOVE ", 'objects': [{'asset': '%s', 'up_axis': 'z' %s}]}", id, keys);
}

static long head(const char *id) {
    return send_request((struct request){.method = "HEAD", .path = text("/v1/assets/%s", id)})
        .status;
}

Test(assets, an_id_is_what_sha256sum_gives) {
    start_server("");
    const cJSON *asset = json_of(post("/v1/assets", textured_square()));
    const char *sum =
        run_shell(text("sha256sum %s", write_scratch("one.gltf", data_of_text(textured_square()))))
            .output;
    cr_expect_str_eq(text_at(asset, "id"), text("sha256:%.64s", sum));
    cr_expect(number_at(asset, "bounds.min.0") == -1 && number_at(asset, "bounds.max.1") == 1 &&
              number_at(asset, "triangles") == 2);
    cr_expect_str_eq(text_at(asset, "nodes.0"), "square");
    const char *id = store_in_three_files();
    cr_expect_str_eq(id, text("sha256:%.64s",
                              run_shell(text("cd %s; sha256sum a.bin m.gltf maps/t.png | sha256sum",
                                             scratch_folder()))
                                  .output));
    expect_quadrants(render("color.png", placing(id, "")));
}

Test(assets, unknown_ones_are_all_named_once) {
    start_server("");
    const char *a = text("sha256:%064d", 1), *b = text("sha256:%064d", 2),
               *held = store(textured_square());
    struct response response =
        post("/v1/render", text("{'objects': [{'asset': '%s'}, {'asset': '%s', 'children': "
                                "[{'asset': '%s'}]}, {'asset': '%s'}]}",
                                b, held, a, b));
    expect_error(response, 404, "unknown_asset", NULL, "/v1/assets");
    cr_expect_str_eq(
        keep(cJSON_PrintUnformatted(find(keep(cJSON_Parse(response.body.bytes)), "error.ids"))),
        text("['%s','%s']", a, b));
    cr_expect(head(held) == 200 && head(a) == 404 && head("nonsense") == 404);
}

Test(assets, named_nodes_take_poses_and_labels) {
    start_server("");
    const char *id = store(replace(square_gltf("{}", ""), "{'name': 'square', 'mesh': 0}",
                                   "{'name': 'arm', 'translation': [1, 0, 0], 'scale': [0.25, "
                                   "0.25, 1], 'mesh': 0, 'children': [1]}, "
                                   "{'name': 'hand', 'translation': [0, 4, 0], 'mesh': 0}"));
    static const struct {
        const char *keys;
        int x, y;
    } cases[] = {
        {", 'nodes': {'hand': {'label': 7}}", 48, 16},
        {", 'nodes': {'hand': {'label': 7, 'position': [0, -4, 0]}}", 48, 48},
        {", 'nodes': {'hand': {'label': 7}, 'arm': {'position': [-1, 0, 0], 'scale': 0.25}}", 16,
         16},
        {", 'position': [0, 1, 0], 'nodes': {'hand': {'label': 7, 'frame': 'world', 'position': "
         "[-1, -1, 0], 'scale': 0.25}}",
         16, 48},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        struct pixels label = render("label.png", placing(id, cases[i].keys));
        cr_expect(sample(label, cases[i].x, cases[i].y, 0) == 7 && count_equal(label, 7) == 64 &&
                      count_equal(label, 1) == 64,
                  "%s", cases[i].keys);
    }
    expect_error(post("/v1/render", placing(id, ", 'nodes': {'hnad': {}}")), 400, "unknown_key",
                 "objects[0].nodes.hnad", "\"hand\"");
    expect_color(
        render("color.png", placing(id, ", 'material': {'color': '336699', 'unlit': true}")), 48,
        32, RGB(0x33, 0x66, 0x99), 0);
}

Test(assets, the_cache_drops_the_least_recently_used) {
    start_server("--cache-mb 1");
    const char *first = store(textured_square()), *kept = store(square_gltf("{}", ""));
    for (int i = 0; i < 200; i++) {
        store(square_gltf(text("{'name': '%d'}", i), ""));
        cr_assert_eq(head(kept), 200);
    }
    cr_expect_eq(head(first), 404);
    AWAIT(info_number("cache.bytes") <= 1 << 20);
}

Test(assets, a_folder_keeps_them_over_restarts_and_shares_them_between_replicas) {
    const char *flags = text("--asset-dir %s/assets --cache-mb 0", scratch_folder());
    struct server replica = start_server(flags), first = start_server(flags);
    const char *ids[] = {store(textured_square()), store_in_three_files()};
    stop_server(first);
    for (int restarted = 0; restarted < 2; restarted++) {
        server = restarted ? start_server(flags) : replica;
        for (int i = 0; i < LENGTH(ids); i++) {
            cr_expect_eq(head(ids[i]), 200);
            expect_quadrants(render("color.png", placing(ids[i], "")));
        }
    }
    cr_expect_str_eq(read_whole(text("%s/assets/%s", scratch_folder(), ids[0] + 7)).bytes,
                     textured_square());
}

Test(assets, a_damaged_file_is_unknown_until_it_is_posted_again) {
    start_server(text("--asset-dir %s --cache-mb 0", scratch_folder()));
    const char *id = store(textured_square());
    write_scratch(id + 7, data_of_text(square_gltf("{}", "")));
    AWAIT(info_number("cache.bytes") == 0); // it is let go after the reply
    expect_error(post("/v1/render", placing(id, "")), 404, "unknown_asset", NULL, NULL);
    expect_quadrants(render("color.png", placing(store(textured_square()), "")));
}

Test(assets, a_broken_model_is_not_kept) {
    start_server(text("--asset-dir %s/assets", scratch_folder()));
    expect_error(post("/v1/assets", replace(textured_square(), "'mesh': 0", "'mesh': 5")), 400,
                 "bad_model", "nodes[0].mesh", NULL);
    cr_expect_str_eq(run_shell(text("ls -A %s/assets", scratch_folder())).output, "");
}

Test(assets, a_wrong_name_does_not_spoil_a_stored_one) {
    start_server(text("--asset-dir %s", scratch_folder()));
    json_of(post("/v1/assets", square_gltf("{}", "")));
    expect_error(post("/v1/assets?filename=a.ply", square_gltf("{}", "")), 400, "bad_model", NULL,
                 NULL);
}
