// The shader target draws every triangle and runs GLSL. The vector targets cull first and run C.

#include "tests/support/scenes.h"

#include <stdlib.h>

PLAIN_SUITE(targets);

static const cJSON *reply_from(struct server target, const char *query, const char *scene) {
    server = target;
    return json_of(post(text("/v1/render?width=323&height=241&%s", query), scene));
}

Test(targets, shaders_and_vector_code_give_the_same_picture) {
    struct data panorama =
        radiance_file(2, 2, (float[]){3, 2, 1, 0.1F, 0.5F, 1, 0.2F, 0.1F, 0, 0, 0.3F, 0});
    const char *flags = text("--asset-dir %s --kernels", scratch_folder());
    struct server shaders = start_server(text("%s shaders", flags)),
                  vector = start_server(text("%s vector", flags));
    struct server avx2 = start_server(text("%s avx2", flags)),
                  portable = start_server(text("%s portable", flags));
    const char *sky = text_at(json_of(post_data("/v1/assets", panorama)), "id");
    const char *const queries[] = {
        "",
        "ssao.blur=false&ssao.sample_count=24",
        "ground=true&background=transparent&camera.azimuth_deg=20",
        "antialias=ssaa2",
        "ao=raytraced&composite=screen",
        text("environment.asset=%s&background=environment", sky),
        "shading=drake&exposure=1.5&force_to_pbr=true",
        "shading=drake&camera.azimuth_deg=-20", // with no glass, which has loops of its own
        "shading=drake&camera.azimuth_deg=20&ao=off",
        "camera.ortho_height=2&composite=multiply&ssao.intensity_shift=-0.1",
        "camera.distortion=-0.2,0,0,0&depth.noise=0,0.01,0",
        "lights=%5B%7B%22type%22:%22spot%22,%22position%22:%5B0,0,2%5D,%22intensity%22:4%7D%5D"};
    static const char *const buffers[] = {"images.color", "images.ao", "images.depth",
                                          "images.label", "images.normal"};
    cr_assert_str_eq(text_at(json_of(get("/v1/info")), "device.kernels"), "portable");
    const char *with_glass = replace(still_life(), "#5b93d6", "#5b93d680");
    for (int q = 0; q < LENGTH(queries); q++) {
        const char *scene = strstr(queries[q], "drake&camera") ? still_life() : with_glass;
        const char *query = text("outputs=color,ao,depth,label,normal&%s", queries[q]);
        const cJSON *a = reply_from(shaders, query, scene), *b = reply_from(vector, query, scene),
                    *c = reply_from(portable, query, scene), *d = reply_from(avx2, query, scene);
        for (int i = 0; i < LENGTH(buffers); i++) {
            cr_expect_geq(share_within(image_in(a, buffers[i]), image_in(b, buffers[i]), 2), 0.999,
                          "%s of %s", buffers[i], queries[q]);
            cr_expect(strcmp(text_at(b, buffers[i]), text_at(c, buffers[i])) == 0 &&
                          strcmp(text_at(d, buffers[i]), text_at(c, buffers[i])) == 0,
                      "%s of %s", buffers[i], queries[q]);
        }
    }
}

static void expect_same_surfaces(struct server whole, struct server culled, const char *query,
                                 const char *scene) {
    query = text("outputs=label,depth.npy&%s", query);
    const cJSON *a = reply_from(whole, query, scene), *b = reply_from(culled, query, scene);
    cr_expect_lt(count_equal(image_in(a, "images.label"), 0), 70000);
    cr_expect_eq(share_within(image_in(a, "images.label"), image_in(b, "images.label"), 0), 1);
    cr_expect_eq(share_within(image_in(a, "images.depth"), image_in(b, "images.depth"), 0), 1);
}

Test(targets, culling_changes_no_pixel) {
    static const char *const shapes[] = {"sphere", "capsule", "cone", "cylinder", "box", "plane"};
    struct server whole = start_server("--device cpu --kernels shaders"),
                  culled = start_server("--device cpu --kernels vector");
    for (int trial = 0; trial < 8; trial++) {
        char *objects = "";
        for (int i = 0; i < 60; i++)
            objects =
                text("%s%s{'shape': '%s', 'position': [%g, %g, %g], 'rpy_deg': [%g, %g, 0], "
                     "'scale': [%g, %g, %g], 'material': {'double_sided': %s}}",
                     objects, i ? ", " : "", shapes[i % LENGTH(shapes)], random_between(-3, 3),
                     random_between(-2, 2), random_between(-1, 9), random_between(0, 360),
                     random_between(0, 360), random_between(-1, 1), random_between(0.01, 1),
                     random_between(0.01, 2), i % 5 ? "true" : "false");
        const char *scene = text("{'camera': {" AT_ORIGIN ", 'near': 0.3 %s}, 'objects': [%s]}",
                                 trial % 4 == 3 ? ", 'ortho_height': 5" : "", objects);
        expect_same_surfaces(whole, culled, "", scene);
    }
}

// Enough for GL to be asked what it has drawn, so that hidden triangles are culled too.
Test(targets, culling_changes_no_pixel_of_a_heap) {
    static const char *const shapes[] = {"sphere", "capsule"};
    static const char *const queries[] = {"", "camera.ortho_height=3"};
    struct server whole = start_server("--device cpu --kernels shaders"),
                  culled = start_server("--device cpu --kernels vector");
    char *objects = "{'shape': 'box', 'position': [0.7, 0, 3], 'size': [1, 3, 0.001]}";
    for (int i = 0; i < 160; i++)
        objects =
            text("%s, {'shape': '%s', 'position': [%g, %g, %g], 'rpy_deg': [%g, 0, 0], "
                 "'scale': [0.5, 0.5, %g]}",
                 objects, shapes[i % 2], random_between(-1.5, 1.5), random_between(-1, 1),
                 random_between(2.5, 3.5), i % 3 ? random_between(0, 360) : 0, i % 3 ? 0.4 : 0.01);
    for (int q = 0; q < LENGTH(queries); q++)
        expect_same_surfaces(whole, culled, queries[q],
                             text("{'camera': {" AT_ORIGIN "}, 'objects': [%s]}", objects));
}

// Floats hold a distance of 100 km to 8 mm, and these surfaces lie closer together than that.
Test(targets, culling_changes_no_pixel_far_along_an_orthographic_axis) {
    struct server whole = start_server("--device cpu --kernels shaders"),
                  culled = start_server("--device cpu --kernels vector");
    char *objects = "";
    for (int i = 0; i < 100; i++)
        objects =
            text("%s%s{'shape': 'sphere', 'position': [%g, %g, 0], 'scale': [1, 1, %g]}", objects,
                 i ? ", " : "", random_between(-1, 1), random_between(-1, 1), 1e-3 + 1e-5 * i);
    char *indices = "0, 1, 2";
    for (int i = 0; i < 40; i++) // too many to be drawn as an instance
        indices = text("%s, 0, 1, 2", indices);
    for (int i = 0, z = 100000; i < 20; i++, z += 20000)
        objects = text("%s, {'shape': 'mesh', 'position': [%g, 0, %.3f], 'indices': [%s], "
                       "'positions': [0, 0, %d, 0.04, 0, %d, 0, 0.04, %d]}",
                       objects, 0.05 * (i - 10), 0.003 - z, indices, z, z, z);
    for (int mm = 0; mm < 8; mm += 2)
        expect_same_surfaces(whole, culled, "",
                             text("{'camera': {'pose': {'position': [0, 0, -100000.00%d]}, "
                                  "'ortho_height': 3}, 'objects': [%s]}",
                                  mm, objects));
}

Test(targets, culling_changes_no_pixel_of_flattened_meshes) {
    struct server whole = start_server("--device cpu --kernels shaders"),
                  culled = start_server("--device cpu --kernels vector");
    char *objects = "";
    for (int i = 0; i < 25; i++)
        objects = text("%s%s{'shape': 'sphere', 'position': [%d, %d, 0], 'rpy_deg': [%g, %g, 0], "
                       "'material': {'double_sided': false}}",
                       objects, i ? ", " : "", i % 5 - 2, i / 5 - 2, random_between(0, 360),
                       random_between(0, 360));
    expect_same_surfaces(whole, culled, "",
                         text("{'objects': [{'scale': [1, 1, 0], 'children': [%s]}], "
                              "'camera': {'position': [1, 2, 6]}}",
                              objects));
}

// Slivers in no order, which share no vertex.
Test(targets, culling_changes_no_pixel_of_a_soup) {
    struct server whole = start_server("--device cpu --kernels shaders"),
                  culled = start_server("--device cpu --kernels portable");
    enum { TRIANGLES = 30000, MOST_CHARACTERS = 9 * 12 };
    char *positions = keep(malloc((size_t)TRIANGLES * MOST_CHARACTERS)), *end = positions;
    for (int t = 0; t < TRIANGLES; t++) {
        double at[] = {random_between(-1, 1), random_between(-1, 1), random_between(1.5, 2)};
        for (int i = 0; i < 9; i++)
            end += snprintf(end, MOST_CHARACTERS / 9, "%s%.5f", end > positions ? "," : "",
                            at[i % 3] + random_between(0, i < 3 ? 0.08 : 0.008));
    }
    expect_same_surfaces(whole, culled, "",
                         text("{'camera': {" AT_ORIGIN "}, 'objects': [{'shape': 'mesh', "
                              "'material': {'double_sided': false}, 'positions': [%s]}]}",
                              positions));
}

Test(targets, instances_keep_their_own_poses_colours_and_labels) {
    enum { SIDE = 32 };
    start_server("");
    char *objects = "";
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        objects =
            text("%s%s{'shape': '%s', 'position': [%g, %g, %g], 'scale': [%g, 0.1, 0.1], "
                 "'material': {'color': '%02x%02x80', 'unlit': true, 'double_sided': false}}",
                 objects, i ? ", " : "", i % 3 ? "box" : "plane", (column - 15.5) / 8,
                 (15.5 - row) / 8, random_between(-1, 1), i % 7 ? 0.1 : -0.1, 8 * column, 8 * row);
    }
    const cJSON *reply = json_of(post("/v1/render?outputs=color,label&ao=off",
                                      text("{" FROM_ABOVE ", 'objects': [%s]}", objects)));
    struct pixels color = image_in(reply, "images.color"), label = image_in(reply, "images.label");
    EACH_PIXEL (x, y, label) {
        int column = x / 2, row = y / 2;
        cr_assert_eq(sample(label, x, y, 0), 1 + column + SIDE * row, "at %d, %d", x, y);
        expect_color(color, x, y, RGB(8 * column, 8 * row, 128), 0);
    }
}
