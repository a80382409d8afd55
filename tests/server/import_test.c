#include "tests/support/scenes.h"

#include <stdlib.h>

SERVER_SUITE(import);

static const char obj[] =
    "mtllib my square.mtl\nusemtl paint\nv -1 1 0\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\n"
    "vt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3 4/4\n";
static const char ascii_stl[] = "solid a\nfacet normal 0 0 0\nouter loop\nvertex -1 1 0\nvertex -1 "
                                "-1 0\nvertex 1 -1 0\nendloop\nendfacet\n"
                                "facet normal 0 0 0\nouter loop\nvertex -1 1 0\nvertex 1 -1 "
                                "0\nvertex 1 1 0\nendloop\nendfacet\nendsolid a\n";
static const char ply[] =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float "
    "z\nproperty uchar red\n"
    "property uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int "
    "vertex_indices\nend_header\n"
    "-1 1 0 200 100 50\n-1 -1 0 200 100 50\n1 -1 0 200 100 50\n1 1 0 200 100 50\n4 0 1 2 3\n";

static const char *dae(const char *up) {
    return text("<?xml version='1.0'?>\n<COLLADA version='1.4.1'><asset><unit "
                "meter='0.01'/><up_axis>%s</up_axis></asset>\n"
                "<library_geometries><geometry id='g'><mesh><source id='p'><float_array id='a' "
                "count='12'>-100 100 0 -100 -100 0 100 -100 0 100 100 0"
                "</float_array><technique_common><accessor source='#a' count='4' stride='3'><param "
                "name='X' type='float'/><param name='Y' type='float'/>"
                "<param name='Z' type='float'/></accessor></technique_common></source><vertices "
                "id='v'><input semantic='POSITION' source='#p'/></vertices>\n"
                "<triangles count='2'><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2 0 "
                "2 3</p></triangles></mesh></geometry></library_geometries>\n"
                "<library_visual_scenes><visual_scene id='s'><node name='plate'><instance_geometry "
                "url='#g'/></node></visual_scene></library_visual_scenes>\n"
                "<scene><instance_visual_scene url='#s'/></scene></COLLADA>\n",
                up);
}

static struct data binary_stl(void) {
    static const float triangles[2][12] = {{0, 0, 1, -1, 1, 0, -1, -1, 0, 1, -1, 0},
                                           {0, 0, 1, -1, 1, 0, 1, -1, 0, 1, 1, 0}};
    static char file[84 + 2 * 50] = "solid, though it is binary";
    file[80] = 2;
    memcpy(file + 84, triangles[0], 48);
    memcpy(file + 134, triangles[1], 48);
    return DATA_OF(file);
}

static struct data as_windows_saves_it(const char *content) {
    char *saved = keep(malloc(2 * strlen(content) + 4)), *next = stpcpy(saved, "\xef\xbb\xbf");
    for (; *content; content++)
        next = stpcpy(next, *content == '\n' ? "\r\n" : (char[]){*content, 0});
    return data_of_text(saved);
}

// With this light a matte surface shows about its own colour.
#define EVENLY_LIT                                                                                 \
    "/v1/render/color.png?" FROM_ABOVE_QUERY                                                       \
    "&shading=drake&force_to_pbr=true&lights=%5B%5D&ambient.color=ffffff"

Test(import, every_format_gives_the_same_square_however_it_is_saved) {
    const char *plain_obj = strstr(obj, "\nv ") + 1;
    const char *const files[][2] = {
        {"a.obj", plain_obj}, {"a.stl", ascii_stl}, {"a.ply", ply}, {"a.dae", dae("Z_UP")}};
    for (int i = 0; i < LENGTH(files); i++) {
        const char *path = "/v1/render/label.png?" FROM_ABOVE_QUERY "&filename=";
        cr_expect_eq(count_equal(pixels_of(post_data(text("%s%s", path, files[i][0]),
                                                     data_of_text(files[i][1]))),
                                 0),
                     3 * 1024, "%s", files[i][0]);
        char *shouted = text("%sMY%%20PART%s", path, files[i][0] + 1);
        for (char *c = strrchr(shouted, '.') + 1; *c; c++)
            *c = (char)(*c - 'a' + 'A');
        cr_expect_eq(
            count_equal(pixels_of(post_data(shouted, as_windows_saves_it(files[i][1]))), 0),
            3 * 1024, "%s", shouted);
    }
    cr_expect_eq(count_equal(pixels_of(post_form("/v1/render/label.png?" FROM_ABOVE_QUERY,
                                                 {"scene", "b.stl", binary_stl()})),
                             0),
                 3 * 1024);
    expect_color(pixels_of(post_data(EVENLY_LIT "&filename=a.ply", data_of_text(ply))), 32, 32,
                 RGB(200, 100, 50), 5);
}

Test(import, an_obj_brings_its_material_and_texture) {
    uint8_t texels[16][16][4];
    for (int i = 0; i < 256; i++)
        memcpy(texels[i / 16][i % 16], i < 128 ? "\xff\0\0\xff" : "\0\0\xff\xff", 4);
    struct data model = as_windows_saves_it(obj),
                textured = as_windows_saves_it(
                    "newmtl paint\nKd 0 0 0\nTr 1.0\nmap_Kd C:\\maps\\Top Red.PNG\n");
    struct pixels color =
        pixels_of(post_form(EVENLY_LIT, {"scene", "a.obj", model}, {"m", "my square.mtl", textured},
                            {"t", "top red.png", encode_png(16, 16, **texels)}));
    expect_color(color, 32, 24, RGB(255, 0, 0), 1);
    expect_color(color, 32, 40, RGB(0, 0, 255), 1);
    expect_color(pixels_of(post_form(
                     EVENLY_LIT, {"scene", "a.obj", model},
                     {"m", "my square.mtl", data_of_text("newmtl paint\nKd 0.8 0.4 0.6\n")})),
                 32, 32, RGB(204, 102, 153), 3);
    expect_error(post_form(EVENLY_LIT, {"scene", "a.obj", model}), 400, "missing_file", NULL,
                 "my square.mtl");
    expect_error(post_form(EVENLY_LIT, {"scene", "a.obj", model}, {"m", "my square.mtl", textured}),
                 400, "missing_file", NULL, "Top Red.PNG");
}

Test(import, the_importer_sees_only_the_uploaded_files) {
    const char *path = write_scratch("secret.mtl", data_of_text("newmtl paint\nKd 1 0 0\n"));
    expect_error(post("/v1/render?filename=a.obj", replace(obj, "my square.mtl", path)), 400,
                 "missing_file", NULL, "secret.mtl");
}

Test(import, a_model_stands_on_the_up_axis_that_its_format_implies) {
    const char *scene = "{" FROM_ABOVE ", 'objects': [{'file': 'part'}]}";
    const struct form_part parts[] = {{"part", "a.stl", binary_stl()},
                                      {"part", "a.dae", data_of_text(dae("Z_UP"))},
                                      {"part", "a.dae", data_of_text(dae("Y_UP"))}};
    for (int i = 0; i < LENGTH(parts); i++)
        cr_expect_eq(count_equal(pixels_of(post_form(
                                     "/v1/render/label.png",
                                     {"scene", NULL, data_of_text(text("%s", scene))}, parts[i])),
                                 1),
                     i < 2 ? 1024 : 0);
}

Test(import, round_faces_are_smoothed_and_sharp_edges_kept) {
    char *tube = "";
    for (int i = 0; i < 24; i++)
        tube = text("%sv %g 1 %g\nv %g -1 %g\n", tube, cos(i * M_PI / 12), sin(i * M_PI / 12),
                    cos(i * M_PI / 12), sin(i * M_PI / 12));
    char *cap = "f";
    for (int i = 0; i < 24; i++) {
        tube = text("%sf %d %d %d %d\n", tube, 2 * i + 1, (2 * i + 2) % 48 + 1,
                    (2 * i + 3) % 48 + 1, 2 * i + 2);
        cap = text("%s %d", cap, 47 - 2 * i);
    }
    struct pixels normal =
        render("normal.npy?filename=tube.obj&" FROM_ABOVE_QUERY, text("%s%s\n", tube, cap));
    for (int x = 20; x < 44; x++)
        expect_color(normal, x, 17, RGB((x - 31.5) / 16, 0, sqrt(1 - pow((x - 31.5) / 16, 2))),
                     0.05);
}

Test(import, is_cached_and_kept_as_an_asset) {
    start_server(text("--asset-dir %s", scratch_folder()));
    json_of(post_data("/v1/render?filename=a.stl", binary_stl()));
    double misses = info_number("cache.misses");
    json_of(post_data("/v1/render?filename=a.stl", binary_stl()));
    cr_expect_eq(info_number("cache.misses"), misses);
    const char *id = text_at(json_of(post_data("/v1/assets?filename=a.stl", binary_stl())), "id");
    start_server(text("--asset-dir %s", scratch_folder()));
    cr_expect_eq(
        count_equal(render("label.png", text("{" FROM_ABOVE ", 'objects': [{'asset': '%s'}]}", id)),
                    1),
        1024);
}

Test(import, a_broken_file_costs_one_request) {
    const char *const files[][2] = {
        {"a.obj", "v 0 0 0\nf 1 2 3\n"},
        {"a.obj", "nothing here\n"},
        {"a.stl", "\1\2\3"},
        {"a.dae", "<COLLADA><oops>"},
        {"a.ply", replace(ply, "4 0 1 2 3", "3 0 1 2000000000")},
        {"a.stl", replace(ascii_stl, "vertex -1 1 0", "vertex nan 1 0")}};
    for (int i = 0; i < LENGTH(files); i++)
        expect_error(post(text("/v1/render?filename=%s", files[i][0]), files[i][1]), 400,
                     "bad_model", NULL, NULL);
    expect_error(post_data("/v1/render", binary_stl()), 400, "bad_json", NULL, "?filename=");
    const char *draco = replace(square_gltf("{}", ""), "'indices': 2",
                                "'indices': 2, 'extensions': {'KHR_draco_mesh_compression': "
                                "{'bufferView': 0, 'attributes': {'POSITION': 0}}}");
    expect_error(post("/v1/render", draco), 400, "bad_model", NULL, "Draco");
    json_of(post_data("/v1/render?filename=a.stl", binary_stl()));
}

// A grid of 300x300 vertices from -1 to 1 with z = 0, which is more than 16-bit indices can hold.
// It was compressed by `draco_encoder -qp 10 -cl 10`.
static const char *draco_grid(struct data stream) {
    return text("{'asset': {'version': '2.0'}, 'extensionsRequired': "
                "['KHR_draco_mesh_compression'], 'nodes': [{'mesh': 0}], "
                "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, "
                "'indices': 1, 'extensions': {'KHR_draco_mesh_compression': "
                "{'bufferView': 0, 'attributes': {'POSITION': 0}}}}]}], 'accessors': "
                "[{'componentType': 5126, 'count': 90000, 'type': 'VEC3'}, "
                "{'componentType': 5125, 'count': 536406, 'type': 'SCALAR'}], "
                "'bufferViews': [{'buffer': 0, 'byteLength': %zu}], "
                "'buffers': [{'byteLength': %zu, 'uri': '%s'}]}",
                stream.size, stream.size, data_uri(stream));
}

Test(import, a_large_draco_mesh_is_decoded) {
    const char *model = draco_grid(read_whole("tests/fixtures/grid.drc"));
    cr_expect_eq(count_equal(render("label.png?" FROM_ABOVE_QUERY, model), 1), 1024);
    // Sparse values keep their own type, though Draco's come as floats. These lift a vertex by 2.
    const char *sparse =
        replace(model, "'componentType': 5126",
                "'componentType': 5121, 'sparse': {'count': 1, 'indices': {'bufferView': 1, "
                "'componentType': 5121}, 'values': {'bufferView': 1}}");
    sparse = replace(sparse, "], 'buffers'", ", {'buffer': 1, 'byteLength': 3}], 'buffers'");
    sparse = replace(sparse, "'}]}", "'}, {'byteLength': 3, 'uri': 'data:;base64,AAAC'}]}");
    cr_expect_float_eq(number_at(json_of(post("/v1/assets", sparse)), "bounds.max.2"), 2, 1e-6);
}

Test(import, vertices_with_normals_need_not_come_in_threes) {
    const char *quad = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvn 0 0 1\nf 1//1 2//1 3//1 4//1\n";
    cr_expect_eq(count_equal(render("label.png?filename=quad.obj&" FROM_ABOVE_QUERY, quad), 1),
                 1024);
}

Test(import, a_ply_cut_within_its_header_is_refused_at_once) {
    expect_error(post("/v1/render?filename=a.ply", "ply\nformat ascii 1.0\nelement vertex 4\nprop"),
                 400, "bad_model", NULL, "end_header");
}

Test(import, padded_and_quoted_names_find_their_files) {
    const char *model = "mtllib a.mtl \nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                        "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    struct pixels picture = pixels_of(
        post_form(EVENLY_LIT, {"scene", "a.obj", data_of_text(model)},
                  {"file", "a.mtl", data_of_text("newmtl m\nKd 1 1 1\nmap_Kd \"t.png\" \n")},
                  {"file", "t.png", encode_png(1, 1, (uint8_t[]){255, 0, 0, 255})}));
    expect_color(picture, 32, 32, RGB(255, 0, 0), 1);
}

Test(import, an_stl_may_be_padded_or_in_capitals_but_not_cut) {
    const char *route = "/v1/render/label.png?filename=a.stl&" FROM_ABOVE_QUERY;
    uint8_t binary[84 + 50 + 2] = {[80] = 1};
    memcpy(binary + 84, (float[]){0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0}, sizeof(float[12]));
    struct pixels padded = pixels_of(post_data(route, DATA_OF(binary))),
                  capitals = pixels_of(post(route, "SOLID A\nFACET NORMAL 0 0 1\nOUTER LOOP\n"
                                                   "VERTEX 0 0 0\nVERTEX 1E0 0 0\nVERTEX 0 1 0\n"
                                                   "ENDLOOP\nENDFACET\nENDSOLID A\n"));
    cr_expect_geq(count_equal(padded, 1), 120);
    cr_expect_eq(share_within(padded, capitals, 0), 1);
    expect_error(post_data(route, (struct data){binary, 100}), 400, "bad_model", NULL,
                 "count of triangles");
}

Test(import, binary_data_may_begin_like_a_byte_order_mark) {
    const char *route = "/v1/render/label.png?" FROM_ABOVE_QUERY;
    struct data stl = binary_stl();
    memcpy((void *)stl.bytes, (uint8_t[]){0xef, 0xbb, 0xbf}, 3);
    cr_expect_eq(count_equal(pixels_of(post_data(text("%s&filename=a.stl", route), stl)), 1), 1024);
    // What the importer gets of a Draco stream begins with its size.
    enum { SIZE = 0xbfbbef };
    struct data grid = read_whole("tests/fixtures/grid.drc"),
                padded = {memcpy(keep(calloc(1, SIZE)), grid.bytes, grid.size), SIZE};
    cr_expect_eq(count_equal(pixels_of(post(route, draco_grid(padded))), 1), 1024);
}

// Two triangles that share an edge: a red one below left, and a blue one above right.
static const char ply_with_face_colors[] =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
    "property float z\nelement face 2\nproperty list uchar uchar vertex_indices\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
    "-1 1 0\n-1 -1 0\n1 -1 0\n1 1 0\n3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n";

// The same in binary, with its coordinates in `bytes` as big-endian shorts.
static struct data big_endian_ply(void) {
    static const int8_t bytes[] = {-1, -1, 0,  1, 0, 0, -1, -1, -1, -1, 0, 0, 0,
                                   1,  -1, -1, 0, 0, 0, 1,  0,  1,  0,  0, 3, 0,
                                   1,  2,  -1, 0, 0, 3, 0,  2,  3,  0,  0, -1};
    char *header = replace(ply_with_face_colors, "ascii", "binary_big_endian");
    header = replace(header, "float x\nproperty float y\nproperty float",
                     "short x\nproperty short y\nproperty short");
    char *data = strstr(header, "-1 1 0");
    memcpy(data, bytes, sizeof bytes);
    return (struct data){header, (size_t)(data - header) + sizeof bytes};
}

Test(import, a_ply_may_colour_its_faces) {
    const struct data files[] = {data_of_text(ply_with_face_colors),
                                 as_windows_saves_it(ply_with_face_colors), big_endian_ply()};
    for (int i = 0; i < LENGTH(files); i++) {
        struct pixels color = pixels_of(post_data(EVENLY_LIT "&filename=a.ply", files[i]));
        expect_color(color, 30, 33, RGB(255, 0, 0), 1);
        expect_color(color, 33, 30, RGB(0, 0, 255), 1);
    }
}

Test(import, a_ply_may_leave_out_a_list_that_it_declares) {
    const char *model =
        replace(ply, "element face", "property list uchar int unused\nelement face");
    cr_expect_eq(count_equal(render("label.png?filename=a.ply&" FROM_ABOVE_QUERY, model), 1), 1024);
}

Test(import, a_ply_keeps_the_seams_of_its_texture) {
    const char *model = replace(ply_with_face_colors,
                                "property uchar red\nproperty uchar green\nproperty uchar blue",
                                "property list uchar float texcoord");
    model = replace(model, "element vertex", "comment TextureFile my map.png\nelement vertex");
    model = replace(replace(model, "255 0 0", "6 .25 .75 .25 .75 .25 .75"), "0 0 255",
                    "6 .25 .25 .25 .25 .25 .25");
    struct pixels color = pixels_of(post_form(EVENLY_LIT, {"scene", "a.ply", data_of_text(model)},
                                              {"file", "my map.png", quadrants_png()}));
    expect_color(color, 30, 33, RGB(255, 0, 0), 1);
    expect_color(color, 33, 30, RGB(0, 0, 255), 1);
}

Test(import, a_garbled_ply_is_refused_with_its_fault) {
    start_server("--timeout 10");
    const char *const faults[][3] = {
        {"element face 1", "elemnt face 1", "line 10"},
        {"end_header", "comment end_header", "line 13"},
        {"float y", "flaot y", "flaot y"},
        {"float y", "float w", "x, y and z"},
        {"vertex 4", "vertex 4000000000", "cut short"},
        {"element face", "element junk 4000000000\nelement face", "cut short"},
        {"4 0 1 2 3", "4 0 1 2", "cut short"}};
    for (int i = 0; i < LENGTH(faults); i++)
        expect_error(post("/v1/render?filename=a.ply", replace(ply, faults[i][0], faults[i][1])),
                     400, "bad_model", NULL, faults[i][2]);
}

// Floats are half a metre apart there.
Test(import, survey_coordinates_keep_their_shape_and_place) {
    const char *a = "499999.3 4999999.3 100", *b = "500000.7 4999999.3 100",
               *c = "500000.7 5000000.7 100", *d = "499999.3 5000000.7 100";
    const char *const files[][2] = {
        {"a.obj", text("o plot\nv %s\nv %s\nv %s\nv %s\nf 1 2 3 4\n", a, b, c, d)},
        {"a.stl", text("solid\nfacet normal 0 0 1\nouter loop\nvertex %s\nvertex %s\nvertex %s\n"
                       "endloop\nendfacet\nfacet normal 0 0 1\nouter loop\nvertex %s\nvertex %s\n"
                       "vertex %s\nendloop\nendfacet\nendsolid\n",
                       a, b, c, a, c, d)},
        {"a.ply", text("ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty "
                       "double y\nproperty double z\nelement face 1\nproperty list uchar int "
                       "vertex_index\nend_header\n%s\n%s\n%s\n%s\n4 0 1 2 3\n",
                       a, b, c, d)}};
    for (int i = 0; i < LENGTH(files); i++) {
        struct pixels label =
            render(text("label.png?width=64&height=64&camera.position=5e5,5e6,105&camera.look_at="
                        "5e5,5e6,0&camera.ortho_height=4&filename=%s",
                        files[i][0]),
                   files[i][1]);
        cr_expect_eq(count_equal(label, 1), 22 * 22, "%s", files[i][0]);
    }
    const char *posed = text("{" FROM_ABOVE ", 'objects': [{'file': 'a.obj', 'nodes': {'plot': "
                             "{'frame': 'world', 'position': [-5e5, -5e6, -100]}}}]}");
    cr_expect_eq(count_equal(pixels_of(post_form("/v1/render/label.png",
                                                 {"scene", NULL, data_of_text(posed)},
                                                 {"a.obj", NULL, data_of_text(files[0][1])})),
                             1),
                 22 * 22);
    expect_error(post("/v1/render?filename=a.dae",
                      replace(dae("Z_UP"), "-100 100 0 -100 -100 0 100 -100 0 100 100 0",
                              text("%s %s %s %s", a, b, c, d))),
                 400, "bad_model", NULL, "too far from the origin");
}

Test(import, an_obj_may_name_several_libraries_and_an_stl_hold_empty_solids) {
    const char *model = replace(obj, "my square.mtl", "first.MTL my square.mtl");
    expect_color(pixels_of(post_form(
                     EVENLY_LIT, {"scene", "a.obj", data_of_text(model)},
                     {"m", "first.MTL", data_of_text("newmtl other\nKd 0 1 0")},
                     {"m", "my square.mtl", data_of_text("newmtl paint\nKd 0.8 0.4 0.6\n")})),
                 32, 32, RGB(204, 102, 153), 3);
    const char *empty = "solid none\r\n endsolid none\r\n";
    cr_expect_eq(count_equal(render("label.png?" FROM_ABOVE_QUERY "&filename=a.stl",
                                    text("%s%s%s", empty, ascii_stl, empty)),
                             1),
                 1024);
    expect_error(post("/v1/render?filename=a.stl", empty), 400, "bad_model", NULL, "no geometry");
}

Test(import, a_picture_that_cannot_be_read_is_named) {
    const struct data pictures[] = {data_of_text("BM and so on"), {quadrants_png().bytes, 40}};
    for (int i = 0; i < LENGTH(pictures); i++) {
        const char *const mains[][2] = {
            {"a.obj", obj},
            {"a.gltf", square_gltf(TEXTURED, texture_members("wood.bmp"))},
            {"a.json",
             text("{'objects': [{'shape': 'box', 'material': {'texture': 'wood.bmp'}}]}")},
            {"a.json", text("{'environment': {'file': 'wood.bmp'}}")}};
        for (int m = 0; m < LENGTH(mains); m++)
            expect_error(
                post_form("/v1/render", {"scene", mains[m][0], data_of_text(mains[m][1])},
                          {"m", "my square.mtl", data_of_text("newmtl paint\nmap_Kd wood.bmp\n")},
                          {"t", "wood.bmp", pictures[i]}),
                400, "bad_image", NULL, "wood.bmp");
    }
}

Test(import, a_part_with_no_name_is_labelled_after_its_file) {
    const struct form_part parts[] = {{"scene", "parts/lid.stl", binary_stl()},
                                      {"scene", "lid.ply", data_of_text(ply)},
                                      {"scene", "lid.obj", data_of_text(strstr(obj, "\nv "))}};
    for (int i = 0; i < LENGTH(parts); i++)
        cr_expect_str_eq(
            text_at(json_of(post_form("/v1/render?outputs=label&width=8&height=8", parts[i])),
                    "labels.1"),
            strstr(parts[i].filename, "lid"));
}

Test(import, the_command_names_a_file_that_is_empty_or_of_another_format) {
    const char *const files[][3] = {{"a.fbx", "Kaydara FBX Binary  ", "OBJ, STL, PLY or DAE"},
                                    {"a.obj", "", "a.obj is empty"}};
    for (int i = 0; i < LENGTH(files); i++) {
        struct outcome run = run_shell(
            text("$OVERCAST render %s", write_scratch(files[i][0], data_of_text(files[i][1]))));
        cr_expect(run.status == 2 && strstr(run.errors, files[i][0]) &&
                      strstr(run.errors, files[i][2]) && !strstr(run.errors, "curl"),
                  "%s", run.errors);
    }
}
