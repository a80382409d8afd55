#include "tests/support/scenes.h"

#include <stdlib.h>
#include <time.h>

SERVER_SUITE(errors);

struct fault {
    const char *input, *code, *path, *mention;
};

Test(errors, faults_in_scene_json_are_named_with_their_place) {
    static const struct fault faults[] = {
        {"", "bad_request", NULL, "empty"},
        {"@scene.json", "bad_json", NULL, "--data-binary"},
        {"{'width': 64,\n 'height' 48}", "bad_json", NULL, "line 2, column 11"},
        {"{'objects': [", "bad_json", NULL, "stops short"},
        {"{} {}", "bad_json", NULL, "column 4"},
        {"{'exposure': NaN}", "bad_json", NULL, "NaN"},
        {"\xff\xfe{", "bad_json", NULL, "UTF-16"},
        {"[]", "bad_value", NULL, "expected an object"},
        {"{'ssao': {'radious': 1}}", "unknown_key", "ssao.radious", "\"radius\""},
        {"{'radius': 1}", "unknown_key", "radius", "ssao.radius"},
        {"{'ssao': {'radius': 1e999}}", "bad_value", "ssao.radius", "inf"},
        {"{'ssao': {'radius': 0}}", "bad_value", "ssao.radius", NULL},
        {"{'ssao': {'radius': null}}", "bad_value", "ssao.radius", "null"},
        {"{'ssao': {'sample_count': 1.5}}", "bad_value", "ssao.sample_count", "1 to 4096"},
        {"{'ssao': {'blur': 'yes'}}", "bad_value", "ssao.blur", "true or false"},
        {"{'width': 1, 'width': 2}", "bad_value", "width", "twice"},
        {"{'width': 0}", "bad_value", "width", "from 1"},
        {"{'outputs': ['colour']}", "bad_value", "outputs[0]", "color"},
        {"{'outputs': ['ao', 'ao.npy']}", "bad_value", "outputs", "twice"},
        {"{'camera': {'position': [1, 2, 3], 'look_at': [1, 2, 3]}}", "bad_value", "camera",
         "looks at itself"},
        {"{'camera': {'position': [0, 0, 3], 'look_at': [0, 0, 0], 'up': [0, 0, 1]}}", "bad_value",
         "camera", "line of sight"},
        {"{'camera': {'fov_y_deg': 40, 'fx': 100}}", "bad_value", "camera.fx", "alternatives"},
        {"{'camera': {'near': 2, 'far': 1}}", "bad_value", "camera", "less than far"},
        {"{'camera': {'pose': {'scale': 2}}}", "bad_value", "camera", "scale"},
        {"{'cameras': [{'name': '../up'}]}", "bad_value", "cameras[0]", "name"},
        {"{'cameras': [{'name': 'a'}, {'name': 'a'}]}", "bad_value", "cameras[1]", "two cameras"},
        {"{'lights': [{'direction': [0, 0, 0]}]}", "bad_value", "lights[0].direction", NULL},
        {"{'objects': [{'shape': 'cube'}]}", "bad_value", "objects[0].shape", "box"},
        {"{'objects': [{'name': 'nothing'}]}", "bad_value", "objects[0]", "needs a shape"},
        {"{'objects': [{'children': [{'shape': 'box', 'radius': 1}]}]}", "bad_value",
         "objects[0].children[0].radius", "sphere"},
        {"{'objects': [{'shape': 'box', 'size': [1, 2]}]}", "bad_value", "objects[0].size",
         "three"},
        {"{'objects': [{'shape': 'box', 'position': [1, 2]}]}", "bad_value", "objects[0].position",
         "3 numbers"},
        {"{'objects': [{'shape': 'box', 'quaternion_wxyz': [0, 0, 0, 0]}]}", "bad_value",
         "objects[0]", "zero"},
        {"{'objects': [{'shape': 'box', 'material': {'color': [255, 0, 0]}}]}", "bad_value",
         "objects[0].material.color[0]", "0 to 1"},
        {"{'objects': [{'shape': 'mesh', 'positions': [0, 0, 0], 'indices': [0, 0, 1]}]}",
         "bad_value", "objects[0].indices[2]", NULL},
        {"{'objects': [{'asset': 'sha256:../../x'}]}", "bad_value", "objects[0].asset", "64"},
        {"{'objects': [{'file': 'arm.glb'}]}", "missing_file", "objects[0].file", "arm.glb"},
        {"{'\xff\xc0<\\n': 1}", "unknown_key", "?\?<\n", NULL},
    };
    for (int i = 0; i < LENGTH(faults); i++)
        expect_error(post("/v1/render", faults[i].input), 400, faults[i].code, faults[i].path,
                     faults[i].mention);
    cr_expect_lt(summarise(render("ao.png", still_life())).min, 128, "the next request works");
}

Test(errors, the_first_fault_of_a_long_list_is_named) {
    const char *boxes = repeated("{'shape': 'box'}", 2999);
    expect_error(post("/v1/render", text("{'objects': [%s, {'shape': 'cube'}, %s, {'colour': 1}]}",
                                         boxes, boxes)),
                 400, "bad_value", "objects[2999].shape", "box");
}

Test(errors, faults_in_the_query_are_named) {
    static const struct fault faults[] = {
        {"ssao.radious=1", "unknown_key", "ssao.radious", "\"radius\""},
        {"width.x=1", "unknown_key", "width.x", NULL},
        {"objects=1", "unknown_key", "objects", NULL},
        {"ssao.radius=nan", "bad_value", "ssao.radius", "nan"},
        {"ssao.radius=inf", "bad_value", "ssao.radius", "inf"},
        {"ssao.radius=0,1", "bad_value", "ssao.radius", "0,1"},
        {"ssao.radius", "bad_value", "ssao.radius", NULL},
        {"ssao.bias=1&ssao.bias=2", "bad_value", "ssao.bias", "twice"},
        {"ssao.sample_count=4097", "bad_value", "ssao.sample_count", "4097"},
        {"camera.position=1,x,3", "bad_value", "camera.position[1]", NULL},
        {"camera.position=1,2,3&camera.azimuth_deg=4", "bad_value", "camera.azimuth_deg",
         "alternatives"},
        {"lights=%5B", "bad_json", "lights", NULL},
        {"depth.range=2,1", "bad_value", "depth.range", NULL},
    };
    for (int i = 0; i < LENGTH(faults); i++)
        expect_error(post(text("/v1/render?%s", faults[i].input), "{}"), 400, faults[i].code,
                     faults[i].path, faults[i].mention);
}

Test(errors, a_parse_error_after_a_long_data_uri_has_its_true_column) {
    const char *start = text("{'a': '%s', ", data_uri((struct data){keep(calloc(1, 3000)), 3000}));
    expect_error(post("/v1/render", text("%s'b': x}", start)), 400, "bad_json", NULL,
                 text("column %zu,", strlen(start) + 6));
}

Test(errors, wrong_routes_and_methods_are_told_apart) {
    expect_error(post("/v1/rendr", "{}"), 404, "not_found", NULL, "/v1/render");
    expect_error(post("/v1/render/colour.png", "{}"), 404, "not_found", NULL, "color.png");
    expect_error(post("/v1/render/depth.jpg", "{}"), 404, "not_found", NULL, NULL);
    expect_error(get("/v1/render"), 405, "wrong_method", NULL, "POST");
    cr_expect_not_null(strstr(get("/v1/render").headers, "Allow: POST"));
}

Test(errors, broken_multipart_is_refused_at_every_length) {
    const char *body = "preamble\r\n--B\r\nContent-Disposition: form-data; filename=\"a;b\"; "
                       "name=scene\r\n\r\n{}\r\n--B--";
    struct request request = {
        .path = "/v1/render?width=4&height=4",
        .header = "Content-Type: Multipart/Form-Data; Boundary=\"B\"; charset=utf-8"};
    for (size_t size = 0; size <= strlen(body); size++) {
        request.body = (struct data){body, size};
        cr_expect_eq(send_request(request).status, size == strlen(body) ? 200 : 400, "%zu bytes",
                     size);
    }
    expect_error(post_form("/v1/render", {"model", "a.glb", data_of_text("{}")}), 400,
                 "bad_request", NULL, "\"scene\"");
    expect_error(post_form("/v1/render", {"scene", NULL, data_of_text("{}")},
                           {"ssao.radius", NULL, data_of_text("1")}),
                 400, "bad_request", "ssao.radius", "query");
}

static const char *padded_to(size_t size) {
    return text("{%*s}", (int)size - 2, "");
}

Test(errors, each_limit_admits_its_value_and_refuses_the_next) {
    start_server("--max-body-mb 1 --max-megapixels 1 --max-triangles 24 --max-objects 3 "
                 "--max-json-values 300 --max-texture-mb 1 --max-image-side 1001 --max-lights 2 "
                 "--max-json-depth 16");
    static const char *const framings[] = {NULL, "Expect:", "Transfer-Encoding: chunked"};
    for (int i = 0; i < LENGTH(framings); i++) {
        struct request request = {
            .path = "/v1/render", .header = framings[i], .body = data_of_text(padded_to(1 << 20))};
        json_of(send_request(request));
        request.body = data_of_text(padded_to(i == 1 ? 30 << 20 : (1 << 20) + 1));
        expect_error(send_request(request), 413, "too_large", NULL, "--max-body-mb");
    }
    json_of(post("/v1/render?width=1000&height=1000", "{}"));
    expect_error(post("/v1/render?width=1000&height=1001", "{}"), 413, "too_large", NULL,
                 "--max-megapixels");
    json_of(post("/v1/render", "{'objects': [{'shape': 'box'}, {'shape': 'box'}]}"));
    expect_error(
        post("/v1/render", "{'objects': [{'shape': 'box'}, {'shape': 'box'}, {'shape': 'plane'}]}"),
        413, "too_large", NULL, "--max-triangles");
    expect_error(
        post("/v1/render",
             "{'objects': [{'children': [{'children': [{'children': [{'shape': 'plane'}]}]}]}]}"),
        413, "too_large", NULL, "--max-objects");
    expect_error(post("/v1/render", text("[%s]", (char *)memset(keep(calloc(1, 302)), ',', 301))),
                 413, "too_large", NULL, "--max-json-values");
    expect_error(post("/v1/render", "[[[[[[[[[[[[[[[["), 400, "bad_json", NULL, NULL);
    expect_error(post("/v1/render", "[[[[[[[[[[[[[[[[["), 413, "too_large", NULL,
                 "--max-json-depth");
    json_of(post("/v1/render?width=1001&height=1", "{'lights': [{}, {}]}"));
    expect_error(post("/v1/render?width=1&height=1002", "{}"), 413, "too_large", "height",
                 "--max-image-side");
    expect_error(post("/v1/render", "{'lights': [{}, {}, {}]}"), 413, "too_large", NULL,
                 "--max-lights");
    const uint8_t *black = keep(calloc((size_t)513 * 512, 4));
    json_of(post("/v1/render",
                 square_gltf(TEXTURED, texture_members(data_uri(encode_png(512, 512, black))))));
    expect_error(
        post("/v1/render",
             square_gltf(TEXTURED, texture_members(data_uri(encode_png(513, 512, black))))),
        413, "too_large", "images[0]", "--max-texture-mb");
}

Test(errors, a_render_past_its_time_is_stopped) {
    start_server("--timeout 0.05");
    expect_error(post("/v1/render?ssao.sample_count=4096&ssao.blur=false&width=4000&height=3000",
                      still_life()),
                 504, "timed_out", NULL, "--timeout");
}

// Left to run, these would fill 10^12 pixels.
Test(errors, triangles_that_each_fill_the_picture_are_stopped) {
    start_server("--timeout 1");
    const char *scene =
        text("{'camera': {" AT_ORIGIN "}, 'objects': [{'shape': 'mesh', 'positions': "
             "[-9, -9, 1, 9, -9, 1, 0, 9, 1], 'indices': [%s]}]}",
             repeated("0,1,2", 500000));
    expect_error(post("/v1/render/depth.png?width=1920&height=1080", scene), 504, "timed_out", NULL,
                 NULL);
    json_of(post("/v1/render?width=8&height=8", "{}"));
}

Test(errors, a_model_that_is_slow_to_place_is_stopped) {
    start_server("--timeout 0.5");
    const char *model = text("{'asset': {'version': '2.0'}, 'accessors': [{'componentType': 5126, "
                             "'count': 3000, 'type': 'VEC3'}], "
                             "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, "
                             "'targets': [%s]}], 'weights': [%s]}], 'nodes': [%s]}",
                             repeated("{'POSITION': 0}", 1000), repeated("1", 1000),
                             repeated("{'mesh': 0}", 15000));
    time_t start = time(NULL);
    expect_error(post("/v1/render", model), 504, "timed_out", NULL, NULL);
    cr_expect_lt(time(NULL) - start, 10);
}

Test(errors, what_many_references_would_copy_counts_against_the_limits) {
    start_server("--max-body-mb 1 --max-objects 1000");
    const char *instances =
        "{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'SCALE': 0}}}}";
    expect_error(
        post("/v1/render",
             text("{'asset': {'version': '2.0'}, 'meshes': [{'primitives': []}], 'nodes': [%s], "
                  "'accessors': [{'componentType': 5126, 'count': 600, 'type': 'VEC3'}]}",
                  repeated(instances, 2))),
        413, "too_large", NULL, "--max-objects");
    static const uint8_t stream[100000];
    const char *draco = "{'extensions': {'KHR_draco_mesh_compression': {'bufferView': 0}}}";
    expect_error(
        post("/v1/render", text("{'asset': {'version': '2.0'}, 'meshes': [{'primitives': [%s]}], "
                                "'bufferViews': [{'buffer': 0, 'byteLength': 100000}], 'buffers': "
                                "[{'byteLength': 100000, 'uri': '%s'}]}",
                                repeated(draco, 11), data_uri(DATA_OF(stream)))),
        413, "too_large", NULL, "Draco");
}

Test(errors, a_run_length_coded_hdr_is_read_whole_and_refused_when_cut) {
    static const char file[] = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\10"
                               "\10\200\200\200\200\200\200\200\200\210\100\203\40\205\40\210\200";
    const char *id = store_asset((struct data){file, sizeof file - 1});
    expect_color(
        render(text("color.png?environment.asset=%s&background=environment&tone_mapping=none", id),
               "{}"),
        9, 9, RGB(srgb_level(0.5), srgb_level(0.25), srgb_level(0.125)), 1);
    for (size_t size = 10; size < sizeof file - 1; size++)
        expect_error(post_data("/v1/assets", (struct data){file, size}), 400, "bad_image", NULL,
                     "HDR");
}
