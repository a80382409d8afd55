#include "tests/support/scenes.h"

SERVER_SUITE(bake);

// A floor from -1 to 1, whose UVs take the middle half of the texture, and a vast wall at x = -1.5.
static const char room[] = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                           "v -1.5 -500 -500\nv -1.5 500 -500\nv -1.5 500 500\nv -1.5 -500 500\n"
                           "vt 0.25 0.25\nvt 0.75 0.25\nvt 0.75 0.75\nvt 0.25 0.75\n"
                           "o floor\nf 1/1 2/2 3/3 4/4\no wall\nf 5 6 7 8\n";

#define BAKE "/v1/bake?filename=room.obj&bake.size=128&raytraced.max_distance=3"

static double openness_at(double x) {
    double near = (x + 1.5) / 3;
    return 1 - (acos(near) - near * sqrt(1 - near * near)) / M_PI;
}

Test(bake, the_texture_holds_the_closed_form_and_its_island_is_padded) {
    struct pixels texture = pixels_of(post(BAKE "&bake.format=png&bake.padding=8", room));
    cr_assert_eq(texture.width, 128);
    double worst = 0;
    for (int y = 26; y < 102; y++) {
        for (int x = 26; x < 102; x++) {
            double on_floor = fmax(-1, fmin(1, (x + 0.5 - 64) / 32));
            worst = fmax(worst, fabs(sample(texture, x, y, 0) / 255 - openness_at(on_floor)));
        }
    }
    cr_expect_lt(worst, 0.02, "%g", worst);
}

Test(bake, shift_and_scale_follow_the_formula_of_pictures) {
    const char *route =
        BAKE "&bake.format=png&raytraced.intensity_shift=0.05&raytraced.intensity_scale=2";
    struct pixels texture = pixels_of(post(route, room));
    for (int x = 36; x < 96; x += 8)
        cr_expect_float_eq(sample(texture, x, 64, 0) / 255,
                           1 - fmax(2 * (1 - openness_at((x + 0.5 - 64) / 32) - 0.05), 0), 0.04);
}

// The floor's brightness in uniform light, relative to that of the model before baking.
static double darkening(struct data baked, const char *original, int x) {
    const char *route = "/v1/render/ambient.npy?width=64&height=64&ao=off&ambient.color=ffffff&"
                        "camera.look_at=0,0,0&camera.ortho_height=4";
    struct pixels after = pixels_of(
                      post_data(text("%s&camera.position=0,5,0&camera.up=0,0,-1", route), baked)),
                  before = pixels_of(
                      post(text("%s&camera.position=0,0,5&filename=a.obj", route), original));
    return sample(after, x, 32, 0) / sample(before, x, 32, 0);
}

Test(bake, a_baked_glb_shows_its_occlusion) {
    struct response baked = post(BAKE, room);
    cr_assert_eq(baked.status, 200);
    cr_expect(strstr(baked.headers, "\"textured\":1"), "%s", baked.headers);
    for (int x = 17; x < 48; x += 10)
        cr_expect_float_eq(darkening(baked.body, room, x), openness_at((x - 31.5) / 16), 0.02);
}

Test(bake, meshes_without_usable_uvs_get_it_by_vertex_and_the_reply_says_so) {
    const char *overlapping = replace(room, "f 1/1 2/2 3/3 4/4", "f 1/1 2/2 3/3\nf 1/1 3/2 4/3");
    struct response baked = post(BAKE "&raytraced.sample_count=1024", overlapping);
    cr_assert_eq(baked.status, 200);
    cr_expect(strstr(baked.headers, "\"no_uvs\":1"), "%s", baked.headers);
    cr_expect(strstr(baked.headers, "\"overlapping_uvs\":1"), "%s", baked.headers);
    cr_expect_float_eq(darkening(baked.body, overlapping, 32), openness_at(0), 0.04);
    expect_error(post(BAKE "&bake.format=png", overlapping), 422, "unsupported", NULL,
                 "bake to a GLB");
}

Test(bake, the_command_leaves_the_old_file_when_it_cannot_finish) {
    const char *model = write_scratch("room.obj", data_of_text(room)),
               *output = write_scratch("baked.glb", data_of_text("old"));
    struct outcome cut = run_shell(
        text("$OVERCAST bake %s -o %s --timeout 1 bake.size=4096 raytraced.sample_count=4096",
             model, output));
    cr_expect_eq(cut.status, 2);
    cr_expect_eq(read_whole(output).size, 3);
    cr_expect_eq(run_shell(text("$OVERCAST bake %s -o %s bake.size=32", model, output)).status, 0);
    cr_expect_arr_eq(read_whole(output).bytes, "glTF", 4);
}

Test(bake, a_long_data_uri_among_the_extras_survives) {
    static const uint8_t thumbnail[600];
    const char *uri = data_uri(DATA_OF(thumbnail));
    struct response baked =
        post("/v1/bake?bake.size=8", square_gltf("{}", text("'extras': {'thumbnail': '%s'}", uri)));
    cr_assert_eq(baked.status, 200);
    cr_expect_not_null(memmem(baked.body.bytes, baked.body.size, uri, strlen(uri)));
}

Test(bake, textures_and_copies_count_against_the_limits) {
    start_server("--max-megapixels 1 --max-body-mb 1");
    expect_error(post("/v1/bake?bake.size=1001", square_gltf("{}", "")), 413, "too_large",
                 "bake.size", "--max-megapixels");
    static const char large[400000];
    const char *thrice = "'images': [{'uri': 'a'}, {'uri': 'a'}, {'uri': 'a'}]";
    expect_error(post_form("/v1/bake?bake.size=8",
                           {"scene", NULL, data_of_text(square_gltf("{}", thrice))},
                           {"a", "a", DATA_OF(large)}),
                 413, "too_large", NULL, "--max-body-mb");
    const char *node = "{'mesh': 0}", *mesh = "'primitives': [{'attributes': {'POSITION': 0}}]";
    expect_error(
        post(
            "/v1/bake?bake.size=8",
            text(
                "{'asset': {'version': '2.0'}, 'nodes': [%s, %s, %s, %s], 'meshes': [{%s, 'name': "
                "'%400000s'}], 'accessors': [{'componentType': 5126, 'count': 3, 'type': 'VEC3'}]}",
                node, node, node, node, mesh, "")),
        413, "too_large", NULL, "--max-body-mb");
}

// Seen from within the speck, rays from the square would start beyond the range that Embree
// asserts.
Test(bake, a_mesh_squashed_to_nearly_nothing_is_passed_by) {
    const char *model = replace(square_gltf("{}", ""), "'mesh': 0}",
                                "'mesh': 0}, {'mesh': 0, 'translation': [0, 0, 0.5], "
                                "'scale': [1, 1, 1e-30]}");
    model = replace(model, "'nodes': [0]", "'nodes': [0, 1]");
    cr_expect_eq(post("/v1/bake?bake.size=8", model).status, 200);
    cr_expect_eq(post("/v1/render?ao=raytraced&width=16&height=16", model).status, 200);
}
