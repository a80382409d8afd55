#include "tests/support/scenes.h"

#include <meshoptimizer.h>
#include <stdlib.h>

SERVER_SUITE(motion);

static struct pixels labels_of(const char *query, const char *model) {
    return render(text("label.png?" FROM_ABOVE_QUERY "&%s", query), model);
}

static double height_at(const char *query, const char *model) {
    return 5 - centre(render(text("depth.npy?" FROM_ABOVE_QUERY "&%s", query), model));
}

static const char *animated(const char *path, const char *interpolation) {
    return square_gltf("{}", text("'animations': [{'name': 'idle', 'channels': [], 'samplers': "
                                  "[]}, {'name': 'go', 'channels': [{'sampler': 0, "
                                  "'target': {'node': 0, 'path': '%s'}}], 'samplers': [{'input': "
                                  "3, 'output': 4, 'interpolation': '%s'}]}]",
                                  path, interpolation));
}

#define TIMES FLOATS("SCALAR", 1, 3)

Test(motion, keys_interpolate_as_their_sampler_says_and_hold_at_the_ends) {
    const char *linear =
        WITH_ACCESSORS(animated("translation", "LINEAR"), TIMES, FLOATS("VEC3", 0, 0, 1, 0, 0, 2));
    static const double heights[][2] = {{0, 1}, {1.5, 1.25}, {9, 2}};
    for (int i = 0; i < LENGTH(heights); i++)
        cr_expect_float_eq(height_at(text("animation=go&time=%g", heights[i][0]), linear),
                           heights[i][1], 1e-5);
    cr_expect_float_eq(height_at("", linear), 0, 1e-5, "with no time, the rest pose");
    cr_expect_float_eq(height_at("time=2", linear), 0, 1e-5, "the first animation moves nothing");
    cr_expect_float_eq(height_at("animation=1&time=2.9", replace(linear, "LINEAR", "STEP")), 1,
                       1e-5);
    const char *cubic =
        WITH_ACCESSORS(animated("translation", "CUBICSPLINE"), TIMES,
                       FLOATS("VEC3", 0, 0, 9, 0, 0, 1, 0, 0, 2, 0, 0, -1, 0, 0, 2, 0, 0, 9));
    cr_expect_float_eq(height_at("animation=1&time=2", cubic), 1.5 + 2 * (2 + 1) / 8.0, 1e-5);
    expect_error(post("/v1/render?animation=goo", linear), 400, "bad_value", "animation", "\"go\"");
    expect_error(post("/v1/render", replace(linear, "'output': 4", "'output': 0")), 400,
                 "bad_model", "animations[1].samplers[0].output", NULL);
}

Test(motion, rotations_take_the_short_arc_at_an_even_pace) {
    const char *model = WITH_ACCESSORS(animated("rotation", "LINEAR"), TIMES,
                                       FLOATS("VEC4", 0, 0, 0, 1, 0, -0.8660254F, 0, -0.5F));
    expect_color(render("normal.npy?animation=1&time=1.5&" FROM_ABOVE_QUERY, model), 32, 32,
                 RGB(0.5, 0, 0.8660254), 1e-4);
}

Test(motion, morph_targets_follow_the_mesh_the_node_and_the_animation) {
    const char *model = WITH_ACCESSORS(animated("weights", "LINEAR"), TIMES, FLOATS("SCALAR", 0, 1),
                                       FLOATS("VEC3", 0, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0, 2));
    model = replace(model, "'material': 0}]",
                    "'material': 0, 'targets': [{'POSITION': 5}]}], 'weights': [0.25]");
    cr_expect_float_eq(height_at("", model), 0.5, 1e-5);
    cr_expect_float_eq(height_at("", replace(model, "'mesh': 0", "'mesh': 0, 'weights': [-1]")), -2,
                       1e-5);
    cr_expect_float_eq(height_at("animation=go&time=2.5", model), 1.5, 1e-5);
}

// The square's left side follows one joint, and its right side another that has moved 6 m away.
static const char *stretched_by_a_skin(void) {
    const char *model =
        WITH_ACCESSORS(square_gltf("{}", "'skins': [{'joints': [1, 2], 'inverseBindMatrices': 5}]"),
                       FLOATS("VEC4", 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0),
                       FLOATS("VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0),
                       FLOATS("MAT4", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0,
                              1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1));
    model = replace(model, "'POSITION': 0", "'POSITION': 0, 'JOINTS_0': 3, 'WEIGHTS_0': 4");
    model = replace(model, "'nodes': [0]", "'nodes': [0, 1]");
    return replace(model, "'mesh': 0}",
                   "'mesh': 0, 'skin': 0, 'translation': [0, 50, 0]}, {'children': [2]}, {'name': "
                   "'tip', 'translation': [7, 0, 0]}");
}

Test(motion, a_skin_is_framed_whole_and_centred_outside_its_rest_bounds) {
    cr_expect_eq(count_equal(labels_of("", stretched_by_a_skin()), 1), 48 * 32);
    struct extent e = extent_of(render("label.png?camera.margin=0.1", stretched_by_a_skin()));
    cr_expect(abs(e.left - 64) <= 1 && abs(e.right - 575) <= 1 && abs(e.top + e.bottom - 479) <= 3,
              "%d %d %d %d", e.left, e.right, e.top, e.bottom);
    expect_error(post("/v1/render", replace(stretched_by_a_skin(), "[1, 2]", "[1]")), 400,
                 "bad_model", "nodes[0]", "joints");
}

Test(motion, node_poses_drive_a_skin_even_in_a_mirror) {
    const char *id = store_asset(data_of_text(stretched_by_a_skin()));
    struct pixels label = render(
        "label.png", text("{" FROM_ABOVE ", 'objects': [{'asset': '%s', 'up_axis': 'z', 'scale': "
                          "[-1, 1, 1], 'nodes': {'tip': {'position': [0, 0, 0]}}}]}",
                          id));
    cr_expect(count_equal(label, 1) == 16 * 32 && sample(label, 40, 32, 0) == 1);
}

Test(motion, instances_repeat_a_mesh) {
    const char *model = WITH_ACCESSORS(square_gltf("{}", ""), FLOATS("VEC3", -1, 0, 0, 1, 1, 0),
                                       FLOATS("VEC3", 0.25F, 0.25F, 1, 0.5F, 0.5F, 1));
    struct pixels label =
        labels_of("", replace(model, "'mesh': 0",
                              "'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': "
                              "{'TRANSLATION': 3, 'SCALE': 4}}}"));
    cr_expect(count_equal(label, 1) == 64 + 256 && sample(label, 16, 32, 0) == 1 &&
              sample(label, 48, 16, 0) == 1);
}

Test(motion, scenes_and_cameras_are_chosen_by_name_or_index) {
    const char *model = replace(
        square_gltf(
            "{}", "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}, "
                  "{'name': 'wide', 'type': 'perspective', 'perspective': {'yfov': 1.5707963, "
                  "'znear': 0.1}}]"),
        "'mesh': 0}",
        "'mesh': 0}, {'mesh': 0, 'translation': [0, 0, 1]}, {'camera': 0}, {'camera': 1}");
    model =
        replace(model, "{'nodes': [0]}", "{'nodes': [0, 2, 3]}, {'name': 'raised', 'nodes': [1]}");
    cr_expect_float_eq(height_at("", model), 0, 1e-5);
    cr_expect(fabs(height_at("scene=1", model) - 1) < 1e-5 &&
              fabs(height_at("scene=raised", model) - 1) < 1e-5);
    cr_expect_float_eq(
        number_at(json_of(post("/v1/render?camera.from_file=wide", model)), "camera.fy"), 240,
        1e-3);
    expect_error(post("/v1/render?scene=2", model), 400, "bad_value", "scene", "2 scenes");
    expect_error(post("/v1/render?camera.from_file=2", model), 400, "bad_value", "camera",
                 "2 cameras");
}

Test(motion, points_and_lines_are_drawn) {
    // The corners run top left, top right, bottom left, bottom right.
    static const int pixels[] = {4 * 4, 2 * 32, 4 * 32, 3 * 32};
    for (int mode = 0; mode < LENGTH(pixels); mode++) {
        const char *model =
            replace(replace(square_gltf("{}", ""), "'indices': 2", text("'mode': %d", mode)),
                    "'mesh': 0", "'mesh': 0, 'translation': [0.02, 0.02, 0]");
        cr_expect_float_eq(count_equal(labels_of("", model), 1), pixels[mode], 4, "mode %d", mode);
    }
}

Test(motion, meshopt_data_is_expanded_and_checked) {
    uint8_t packed[1024];
    size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, square_buffer().bytes, 4, 12);
    const char *model =
        replace(square_gltf("{}", "'extensionsRequired': ['EXT_meshopt_compression']"),
                "'bufferView': 0", "'bufferView': 2");
    model = replace(
        model, "], 'buffers'",
        text(", {'buffer': 2, 'byteLength': 48, 'byteStride': 12, 'extensions': "
             "{'EXT_meshopt_compression': {'buffer': 1, "
             "'byteLength': %zu, 'count': 4, 'byteStride': 12, 'mode': 'ATTRIBUTES'}}}], 'buffers'",
             size));
    model = replace(model, "], 'materials'",
                    text(", {'byteLength': %zu, 'uri': '%s'}, {'byteLength': 48}], 'materials'",
                         size, data_uri((struct data){packed, size})));
    cr_expect_eq(count_equal(labels_of("", model), 1), 1024);
    expect_error(
        post("/v1/render", replace(model, "'byteStride': 12, 'mode'", "'byteStride': 13, 'mode'")),
        400, "bad_model", NULL, "decode");
    expect_error(post("/v1/render", replace(model, "'count': 4, 'byteStride'",
                                            "'count': 4000000000, 'byteStride'")),
                 400, "bad_model", NULL, "cannot hold");
}

Test(motion, instances_are_counted_before_they_are_read) {
    expect_error(post("/v1/render",
                      "{'asset': {'version': '2.0'}, 'meshes': [{'primitives': []}], 'nodes': "
                      "[{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': "
                      "{'SCALE': 0}}}}], 'accessors': [{'componentType': 5126, 'count': "
                      "4000000000, 'type': 'VEC3'}]}"),
                 413, "too_large", NULL, "--max-objects");
}
