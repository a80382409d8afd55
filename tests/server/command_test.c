#include "tests/support/scenes.h"

PLAIN_SUITE(command);

Test(command, render_writes_what_the_server_would_send) {
    struct outcome run = run_shell(text(
        "$OVERCAST render api/examples/still-life.json -o %s/new/folder ssao.radius=0.1 width=99",
        scratch_folder()));
    cr_assert_eq(run.status, 0, "%s", run.errors);
    const cJSON *reply = keep(cJSON_Parse(run.output));
    cr_expect_eq(number_at(reply, "ssao.radius"), 0.1);
    start_server("");
    static const char *const buffers[] = {"color", "ao"};
    for (int i = 0; i < LENGTH(buffers); i++) {
        struct pixels written =
            decode(read_whole(text("%s/new/folder/%s.png", scratch_folder(), buffers[i])));
        cr_expect_eq(
            share_within(written,
                         render(text("%s.png?ssao.radius=0.1&width=99", buffers[i]), still_life()),
                         0),
            1);
    }
}

Test(command, render_reads_side_files_beside_the_file) {
    write_scratch("my data.bin", square_buffer());
    write_scratch("t.png", quadrants_png());
    const char *model = write_scratch(
        "MY=MODEL.GLTF",
        data_of_text(square_gltf_with("my%20data.bin", TEXTURED, texture_members("t.png"))));
    char *command = text("$OVERCAST render %s -o %s " FROM_ABOVE_QUERY, model, scratch_folder());
    for (char *c = command; (c = strchr(c, '&'));)
        *c = ' ';
    cr_assert_eq(run_shell(command).status, 0);
    expect_quadrants(decode(read_whole(text("%s/color.png", scratch_folder()))));
}

Test(command, failures_exit_with_two_and_say_why) {
    static const char *const cases[][2] = {
        {"", "overcast serve"},
        {"rendr", "\"render\""},
        {"render", "usage"},
        {"render no-such-file.json", "no-such-file.json"},
        {"render api/examples/still-life.json ssao.radious=1", "\"radius\""},
        {"render api/examples/still-life.json --width 5", "width=VALUE"},
        {"render api/examples/still-life.json -o Makefile/below", "Makefile"},
        {"serve --worker 2", "\"workers\""},
        {"serve --workers 0", "1 to 256"},
        {"serve --listen nonsense", "HOST:PORT"},
        {"serve --device 63", "does not exist"},
        {"serve --config api/examples/still-life.json", "objects"},
        {"serve camera.near=2 camera.far=1", "less than far"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        struct outcome run = run_shell(text("$OVERCAST %s", cases[i][0]));
        cr_expect(run.status == 2 && strstr(run.errors, cases[i][1]), "%s: %d, %s", cases[i][0],
                  run.status, run.errors);
    }
}

Test(command, asking_for_a_gpu_never_falls_back_to_the_cpu) {
    start_server("");
    bool has_gpu = strcmp(text_at(json_of(get("/v1/info")), "device.type"), "gpu") == 0;
    struct outcome run = run_shell(
        text("$OVERCAST render api/examples/still-life.json --device gpu -o %s", scratch_folder()));
    cr_expect_eq(run.status, has_gpu ? 0 : 2);
    cr_expect(has_gpu || strstr(run.errors, "a GPU was asked for"), "%s", run.errors);
}

Test(command, help_and_reference_come_from_the_tables) {
    const char *help = run_shell("$OVERCAST --help").output;
    cr_expect(strstr(help, "ssao.intensity_shift") && strstr(help, "--max-body-mb"));
    cr_expect(strcmp(run_shell("$OVERCAST reference markdown").output,
                     read_whole("docs/reference.md").bytes) == 0,
              "run make docs");
}
