#include "tests/support/scenes.h"

#include <stdlib.h>
#include <turbojpeg.h>

SERVER_SUITE(gltf);

#define COLOR_FROM_ABOVE "/v1/render/color.png?" FROM_ABOVE_QUERY

static struct pixels labels_of(const char *model) {
    return render("label.png?" FROM_ABOVE_QUERY, model);
}

// One primitive over one buffer, which is also bufferViews[0]; `views` adds more.
static const char *model_of(struct data buffer, const char *views, const char *accessors,
                            const char *primitive) {
    return text("{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'meshes': [{'primitives': "
                "[{%s, 'material': 0}]}], "
                "'materials': [{" UNLIT
                "}], 'accessors': [%s], 'bufferViews': [{'buffer': 0, 'byteLength': %zu}%s], "
                "'buffers': [{'byteLength': %zu, 'uri': '%s'}]}",
                primitive, accessors, buffer.size, views, buffer.size, data_uri(buffer));
}

#define STRIP "'attributes': {'POSITION': 0}, 'mode': 5"

Test(gltf, embedded_binary_and_side_files_give_one_picture) {
    const char *embedded = texture_members(data_uri(quadrants_png()));
    expect_quadrants(pixels_of(post(COLOR_FROM_ABOVE, square_gltf(TEXTURED, embedded))));
    expect_quadrants(pixels_of(post_data(
        COLOR_FROM_ABOVE, glb_of(square_gltf_with(NULL, TEXTURED, embedded), square_buffer()))));
    expect_quadrants(pixels_of(
        post(COLOR_FROM_ABOVE, text("\xef\xbb\xbf%s\r\n", square_gltf(TEXTURED, embedded)))));

    static const char *const names[][3] = {
        {"maps/a%20b.png", "file", "a b.png"}, {"maps\\\\a.png", "maps/a.png", "x"},
        {"./A.PNG", "file", "a.png"},          {"100%25.png", "file", "100%25.png"},
        {"../up/a.png", "a.png", NULL},
    };
    for (int i = 0; i < LENGTH(names); i++)
        expect_quadrants(pixels_of(post_form(
            COLOR_FROM_ABOVE, {names[i][1], names[i][2], quadrants_png()},
            {"scene", "m.gltf",
             data_of_text(square_gltf_with("m.bin", TEXTURED, texture_members(names[i][0])))},
            {"data", "m.bin", square_buffer()})));
}

Test(gltf, megabytes_of_base64_are_read_whole_wherever_they_end) {
    for (size_t size = 1 << 20; size < (1 << 20) + 7000; size += 1013) {
        struct data padded = {
            memcpy(keep(calloc(1, size)), square_buffer().bytes, square_buffer().size), size};
        const char *model = square_gltf_with(data_uri(padded), TEXTURED, texture_members("t.png"));
        // An escape, which only some writers use, deep inside the string.
        if (size % 2)
            model = text("%.*s\\u0041%s", 700000, model, model + 700001);
        expect_quadrants(pixels_of(post_form(COLOR_FROM_ABOVE, {"scene", NULL, data_of_text(model)},
                                             {"t.png", NULL, quadrants_png()})));
    }
}

Test(gltf, a_side_file_is_matched_by_path_before_base_name) {
    struct data model = data_of_text(square_gltf(TEXTURED, texture_members("b/t.png")));
    struct data black = encode_png(1, 1, (uint8_t[]){0, 0, 0, 255});
    expect_quadrants(
        pixels_of(post_form(COLOR_FROM_ABOVE, {"scene", NULL, model}, {"a/t.png", "t.png", black},
                            {"b/t.png", "t.png", quadrants_png()})));
    expect_error(post_form(COLOR_FROM_ABOVE, {"scene", NULL, model}, {"one", "t.png", black},
                           {"two", "t.png", black}),
                 400, "missing_file", "images[0].uri", "several");
}

Test(gltf, the_server_never_opens_a_path_that_a_request_names) {
    const char *path = write_scratch("secret.png", quadrants_png());
    expect_error(post("/v1/render", square_gltf(TEXTURED, texture_members(path))), 400,
                 "missing_file", "images[0].uri", "secret.png");
    expect_quadrants(pixels_of(
        post(COLOR_FROM_ABOVE, square_gltf(TEXTURED, texture_members(data_uri(quadrants_png()))))));
}

Test(gltf, a_jpeg_texture_is_multiplied_by_the_factor_in_linear_light) {
    uint8_t grey[8 * 8 * 3], *jpeg = NULL;
    unsigned long size = 0;
    memset(grey, 188, sizeof grey);
    tjhandle encoder = tjInitCompress();
    cr_assert_eq(tjCompress2(encoder, grey, 8, 0, 8, TJPF_RGB, &jpeg, &size, TJSAMP_444, 100,
                             TJFLAG_PROGRESSIVE),
                 0);
    tjDestroy(encoder);
    const char *material = replace(text(TEXTURED), "'baseColorTexture",
                                   "'baseColorFactor': [1, 0.5, 0, 1], 'baseColorTexture");
    struct pixels color = pixels_of(
        post(COLOR_FROM_ABOVE,
             square_gltf(material, texture_members(data_uri((struct data){keep(jpeg), size})))));
    expect_color(color, 32, 32, RGB(188, srgb_level(0.5 * 0.5029), 0), 1);
}

Test(gltf, positions_of_every_component_type_give_the_same_square) {
    static const int8_t bytes[] = {-127, 127, 0, -128, -127, 0, 127, 127, 0, 127, -127, 0};
    static const int16_t shorts[] = {-32767, 32767, 0, -32768, -32767, 0,
                                     32767,  32767, 0, 32767,  -32767, 0};
    static const uint8_t unsigned_bytes[] = {0, 255, 0, 0, 0, 0, 255, 255, 0, 255, 0, 0};
    static const uint16_t unsigned_shorts[] = {0, 65535, 0, 0, 0, 0, 65535, 65535, 0, 65535, 0, 0};
    static const int8_t whole_numbers[] = {-1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0};
    const struct {
        struct data buffer;
        int type, normalized, pixels;
    } cases[] = {{DATA_OF(bytes), 5120, true, 1024},
                 {DATA_OF(shorts), 5122, true, 1024},
                 {DATA_OF(unsigned_bytes), 5121, true, 256},
                 {DATA_OF(unsigned_shorts), 5123, true, 256},
                 {DATA_OF(whole_numbers), 5120, false, 1024}};
    for (int i = 0; i < LENGTH(cases); i++) {
        const char *accessor = text(
            "{'bufferView': 0, 'componentType': %d, 'normalized': %s, 'count': 4, 'type': 'VEC3'}",
            cases[i].type, cases[i].normalized ? "true" : "false");
        cr_expect_eq(count_equal(labels_of(model_of(cases[i].buffer, "", accessor, STRIP)), 1),
                     cases[i].pixels, "type %d", cases[i].type);
    }
}

Test(gltf, indices_of_every_width_and_fans_give_the_same_square) {
    static const struct {
        float positions[15];
        uint32_t wide[4];
        uint16_t middle[4];
        uint8_t narrow[4];
    } buffer = {{9, 9, 9, -1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0},
                {1, 2, 4, 3},
                {1, 2, 4, 3},
                {1, 2, 4, 3}};
    static const int cases[][2] = {{5125, 60}, {5123, 76}, {5121, 84}};
    for (int i = 0; i < LENGTH(cases); i++) {
        const char *accessors =
            text("{'bufferView': 0, 'componentType': 5126, 'count': 5, 'type': 'VEC3'}, "
                 "{'bufferView': 0, 'componentType': %d, 'byteOffset': %d, 'count': 4, 'type': "
                 "'SCALAR'}",
                 cases[i][0], cases[i][1]);
        const char *model = model_of((struct data){&buffer, sizeof buffer}, "", accessors,
                                     "'attributes': {'POSITION': 0}, 'indices': 1, 'mode': 6");
        cr_expect_eq(count_equal(labels_of(model), 1), 1024, "type %d", cases[i][0]);
    }
}

Test(gltf, interleaved_vertex_colours_follow_their_stride) {
    static const struct {
        float position[3];
        uint8_t color[4];
    } vertices[] = {{{-1, 1, 0}, {255, 0, 51}},
                    {{-1, -1, 0}, {255, 0, 51}},
                    {{1, 1, 0}, {255, 0, 51}},
                    {{1, -1, 0}, {255, 0, 51}}};
    const char *model =
        model_of(DATA_OF(vertices), ", {'buffer': 0, 'byteLength': 64, 'byteStride': 16}",
                 "{'bufferView': 1, 'componentType': 5126, 'count': 4, 'type': 'VEC3'}, "
                 "{'bufferView': 1, 'byteOffset': 12, 'componentType': 5121, 'normalized': true, "
                 "'count': 4, 'type': 'VEC3'}",
                 "'attributes': {'POSITION': 0, 'COLOR_0': 1}, 'mode': 5");
    expect_color(pixels_of(post(COLOR_FROM_ABOVE, model)), 20, 44, RGB(255, 0, srgb_level(0.2)),
                 0.6);
}

Test(gltf, sparse_values_replace_dense_ones_or_zeros) {
    static const struct {
        float dense[12], values[9];
        uint8_t places[4];
    } buffer = {{-1, 1, 0, 7, 7, 7, 7, 7, 7, 7, 7, 7}, {-1, -1, 0, 1, 1, 0, 1, -1, 0}, {1, 2, 3}};
    const char *accessor = text("{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': "
                                "'VEC3', 'sparse': {'count': 3, "
                                "'indices': {'bufferView': 0, 'byteOffset': 84, 'componentType': "
                                "5121}, 'values': {'bufferView': 0, 'byteOffset': 48}}}");
    struct data data = {&buffer, sizeof buffer};
    cr_expect_eq(count_equal(labels_of(model_of(data, "", accessor, STRIP)), 1), 1024);
    cr_expect_float_eq(
        count_equal(
            labels_of(model_of(data, "", replace(accessor, "'bufferView': 0, ", ""), STRIP)), 1),
        512, 17);
    expect_error(post("/v1/render",
                      model_of(data, "", replace(accessor, "'count': 4", "'count': 3"), STRIP)),
                 400, "bad_model", "accessors[0]", "sparse index 3");
}

Test(gltf, nodes_compose_their_transforms_and_are_numbered) {
    const char *model = replace(square_gltf("{}", ""), "{'name': 'square', 'mesh': 0}",
                                "{'translation': [1, 0, 0], 'rotation': [0, 0, 0.70710678, "
                                "0.70710678], 'scale': [0.5, 0.25, 1], 'children': [1, 2]}, "
                                "{'mesh': 0, 'name': 'near'}, {'mesh': 0, 'matrix': [-1, 0, 0, 0, "
                                "0, 1, 0, 0, 0, 0, 1, 0, 2, 4, 0, 1]}");
    const cJSON *reply = json_of(post("/v1/render?outputs=label&" FROM_ABOVE_QUERY, model));
    struct pixels label = image_in(reply, "images.label");
    cr_expect(sample(label, 48, 25, 0) == 1 && sample(label, 32, 9, 0) == 2);
    cr_expect(count_equal(label, 1) == 128 && count_equal(label, 2) == 128);
    cr_expect_str_eq(text_at(reply, "labels.1"), "near");
    cr_expect_str_eq(text_at(reply, "labels.2"), "nodes[2]");
}

Test(gltf, back_faces_show_only_when_double_sided) {
    const char *turned = "'mesh': 0, 'rotation': [1, 0, 0, 0]";
    cr_expect_eq(count_equal(labels_of(replace(square_gltf("{}", ""), "'mesh': 0", turned)), 1), 0);
    expect_color(render("normal.npy?" FROM_ABOVE_QUERY,
                        replace(square_gltf("{'doubleSided': true}", ""), "'mesh': 0", turned)),
                 32, 32, RGB(0, 0, 1), 1e-4);
}

Test(gltf, a_repeat_costs_one_lookup_and_a_new_pose_decodes_nothing) {
    const char *model = square_gltf(TEXTURED, texture_members(data_uri(quadrants_png())));
    json_of(post("/v1/render", model));
    const cJSON *first = json_of(get("/v1/info"));
    json_of(post("/v1/render?camera.azimuth_deg=5", model));
    const cJSON *second = json_of(get("/v1/info"));
    cr_expect_eq(number_at(second, "cache.hits"), number_at(first, "cache.hits") + 1);
    cr_expect_eq(number_at(second, "cache.misses"), number_at(first, "cache.misses"));
    json_of(post("/v1/render", replace(model, "'mesh': 0", "'mesh': 0, 'translation': [1, 0, 0]")));
    const cJSON *third = json_of(get("/v1/info"));
    cr_expect_eq(number_at(third, "cache.entries"), number_at(second, "cache.entries") + 1);
    cr_expect_eq(number_at(third, "cache.textures_decoded"), 1);
}

// Hashed one by one, the accessors and the images would each come to 670 GB.
Test(gltf, accessors_and_images_that_overlap_are_hashed_once_and_kept_apart) {
    enum { COUNT = 10000, BYTES = 64 << 20 };
    char *buffer = keep(calloc(1, BYTES)), *lists[4];
    size_t sizes[LENGTH(lists)];
    FILE *out[LENGTH(lists)];
    for (int l = 0; l < LENGTH(lists); l++)
        out[l] = open_memstream(&lists[l], &sizes[l]);
    // Primitive i is a triangle of the vertices from i on, so the first two make the square.
    for (int i = 0; i < COUNT; i++) {
        const char *comma = i ? "," : "";
        fprintf(out[0], "%s{'attributes': {'POSITION': %d}, 'indices': 0, 'material': %d}", comma,
                i + 1, i);
        fprintf(out[1],
                ",{'bufferView': 0, 'byteOffset': %d, 'componentType': 5126, 'count': %d, 'type': "
                "'VEC3'}",
                12 * i, BYTES / 12 - COUNT);
        fprintf(out[2], "%s{'doubleSided': true, 'emissiveTexture': {'index': %d}}", comma, i);
        fprintf(out[3], "%s{'source': %d}", comma, i);
    }
    for (int l = 0; l < LENGTH(lists); l++) {
        fclose(out[l]);
        keep(lists[l]);
    }
    int picture_at = 12 * (COUNT + 2);
    memcpy(buffer, square_buffer().bytes, sizeof(float[4][3]));
    memcpy(buffer + picture_at, quadrants_png().bytes, quadrants_png().size);
    memcpy(buffer + BYTES - 3, (char[]){0, 1, 2}, 3);
    const char *model = text(
        "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [%s]}], "
        "'accessors': [{'bufferView': 0, 'byteOffset': %d, 'componentType': 5121, 'count': 3, "
        "'type': 'SCALAR'}%s], 'materials': [%s], 'textures': [%s], 'images': [%s], "
        "'bufferViews': [{'buffer': 0, 'byteLength': %d}, {'buffer': 0, 'byteOffset': %d, "
        "'byteLength': %d}], 'buffers': [{'byteLength': %d}]}",
        lists[0], BYTES - 3, lists[1], lists[2], lists[3], repeated("{'bufferView': 1}", COUNT),
        BYTES, picture_at, BYTES - picture_at, BYTES);
    start_server("--timeout 10");
    struct data glb = glb_of(model, (struct data){buffer, BYTES});
    cr_expect_eq(
        count_equal(pixels_of(post_data("/v1/render/label.png?" FROM_ABOVE_QUERY, glb)), 1), 1024);
    json_of(post_data("/v1/assets", glb));
}

Test(gltf, a_changed_side_file_is_never_served_from_the_cache) {
    struct data model = data_of_text(square_gltf(TEXTURED, texture_members("t.png")));
    for (int red = 0; red < 256; red += 85) {
        struct data texture = encode_png(1, 1, (uint8_t[]){(uint8_t)red, 9, 200, 255});
        expect_color(pixels_of(post_form(COLOR_FROM_ABOVE, {"scene", NULL, model},
                                         {"t.png", NULL, texture})),
                     32, 32, RGB(red, 9, 200), 0);
    }
}

Test(gltf, each_fault_is_named_with_its_place) {
    static const struct {
        const char *old, *new, *path, *mention;
    } faults[] = {
        {"'scene': 0", "'scene': 1", "scene", "scenes[1]"},
        {"'nodes': [0]", "'nodes': [0, 0]", "scenes[0].nodes[1]", "two parents"},
        {"'mesh': 0", "'mesh': 0, 'children': [0]", "nodes[0].children[0]", "ancestor"},
        {"'mesh': 0", "'mesh': -1", "nodes[0].mesh", "whole number"},
        {"'mesh': 0", "'mesh': 0, 'scale': [1, 1e999, 1]", "nodes[0].scale[1]", "finite"},
        {"'mesh': 0", "'mesh': 0, 'matrix': [1]", "nodes[0].matrix", "16 numbers"},
        {"'POSITION': 0", "'POSITION': 3", "meshes[0].primitives[0].attributes.POSITION",
         "accessors[3]"},
        {"'POSITION': 0", "'POSITION': 1", "meshes[0].primitives[0].attributes.POSITION", "VEC3"},
        {"'indices': 2", "'indices': 0", "meshes[0].primitives[0].indices", "unsigned"},
        {"'material': 0", "'material': 'red'", "meshes[0].primitives[0].material", NULL},
        {"'count': 4, 'type': 'VEC3'", "'count': 4000000000, 'type': 'VEC3'", "accessors[0]",
         "bufferView of 80"},
        {"'count': 4, 'type': 'VEC2'", "'count': 3, 'type': 'VEC2'",
         "meshes[0].primitives[0].attributes.TEXCOORD_0", "3 elements"},
        {"'count': 6", "'count': 5", "meshes[0].primitives[0]", "5 corners"},
        {"'bufferView': 1", "'bufferView': 0", "accessors[2]", "only 4 vertices"},
        {"'componentType': 5126", "'componentType': 5124", "accessors[0].componentType", "5124"},
        {"'byteLength': 80", "'byteLength': 80, 'byteStride': 4", "bufferViews[0]", "byteStride"},
        {"'byteOffset': 80", "'byteOffset': 84", "bufferViews[1]", "buffer of 92"},
        {"'byteLength': 92", "'byteLength': 93", "buffers[0]", "only 92"},
        {"base64,AACA", "base64,AA A", "accessors[0]", "base64"},
        {"base64,AACAvw", "base64,AADAfw", "accessors[0]", "not finite"},
        {"'source': 0", "'source': 1", "textures[0].source", "images[1]"},
    };
    const char *model = square_gltf(TEXTURED, texture_members(data_uri(quadrants_png())));
    for (int i = 0; i < LENGTH(faults); i++)
        expect_error(post("/v1/render", replace(model, faults[i].old, faults[i].new)), 400,
                     "bad_model", faults[i].path, faults[i].mention);
    expect_error(post("/v1/render", replace(model, "'2.0'", "'1.0'")), 422, "unsupported",
                 "asset.version", NULL);
    expect_error(post("/v1/render", square_gltf("{}", "'extensionsRequired': ['EXT_magic']")), 422,
                 "unsupported", "extensionsRequired[0]", "EXT_magic");
    cr_expect_str_eq(
        text_at(json_of(post("/v1/render",
                             square_gltf("{}", "'extensionsUsed': ['EXT_magic'], 'novel': 1"))),
                "ignored.0"),
        "EXT_magic");
    struct data cut = {quadrants_png().bytes, quadrants_png().size - 20};
    expect_error(post("/v1/render", square_gltf(TEXTURED, texture_members(data_uri(cut)))), 400,
                 "bad_image", "images[0]", "PNG");
    expect_quadrants(pixels_of(post(COLOR_FROM_ABOVE, model)));
}

Test(gltf, no_cut_or_changed_byte_is_the_servers_fault) {
    struct data glb =
        glb_of(square_gltf_with(NULL, TEXTURED, texture_members(data_uri(quadrants_png()))),
               square_buffer());
    for (size_t size = 0; size < glb.size; size += size < 32 ? 1 : 13)
        cr_expect_eq(post_data("/v1/render", (struct data){glb.bytes, size}).status, 400,
                     "cut at %zu", size);
    int accepted = 0;
    for (int trial = 0; trial < 600; trial++) {
        char *changed = memcpy(keep(malloc(glb.size + 1)), glb.bytes, glb.size);
        size_t place;
        do
            place = (size_t)random_between(0, (double)glb.size);
        while (trial % 4 > 0 && !strchr("0123456789", changed[place]));
        changed[place] =
            (char)(trial % 4 > 0 ? random_between('0', '9' + 1) : random_between(-128, 127));
        long status =
            post_data("/v1/render?width=8&height=8", (struct data){changed, glb.size}).status;
        cr_expect(status == 200 || status / 100 == 4, "%ld with byte %zu changed", status, place);
        accepted += status == 200;
    }
    cr_expect(accepted > 50 && accepted < 550);
}
