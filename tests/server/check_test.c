#include "tests/support/support.h"

PLAIN_SUITE(check);

static const char *shell(const char *command) {
    struct outcome run = run_shell(text("cd %s && %s", scratch_folder(), command));
    cr_assert_eq(run.status, 0, "%s: %s", command, run.errors);
    return run.output;
}

static void write_text(const char *name, const char *content) {
    shell("mkdir -p s/m");
    write_scratch(text("s/%s", name), data_of_text(text("%s", content)));
}

static void write_scene(const char *name, const char *color, const char *keys) {
    write_text(name, text("{'width': 48, 'height': 36, %s 'objects': [{'shape': 'box', "
                          "'material': {'color': '%s'}}]}",
                          keys, color));
}

static const char *check(const char *flags, int status) {
    struct outcome run = run_shell(text("cd %s && $OVERCAST check s/ %s", scratch_folder(), flags));
    cr_assert_eq(run.status, status, "%s: %d\n%s%s", flags, run.status, run.output, run.errors);
    return text("%s%s", run.output, run.errors);
}

static void expect_text(const char *within, const char *wanted) {
    cr_expect(strstr(within, wanted), "\"%s\" is not in:\n%s", wanted, within);
}

// A file that is replaced gets a new inode.
static const char *inodes_of(const char *files) {
    return shell(text("cd s/baselines && stat -c %%i:%%y %s", files));
}

Test(check, updates_only_what_changed) {
    write_scene("a.json", "ff0000", "");
    write_scene("b.json", "ff0000", "");
    expect_text(check("", 1), "missing a: color.png: no baseline");
    shell("test ! -e s/baselines");
    expect_text(check("--update", 0), "2 updated");
    const char *untouched = "a/* b/ao.png origin.json", *before = inodes_of(untouched);
    expect_text(check("", 0), "passed  a\npassed  b\n2 scenes: 2 passed");

    write_scene("b.json", "e00000", "");
    expect_text(check("-o reports --junit x/j.xml", 1), "passed  a\nfailed  b: color.png: ");
    expect_text(shell("cat x/j.xml"), "tests=\"2\" failures=\"1\" errors=\"0\"");
    expect_text(shell("cat reports/report.html"), "class=\"heatmap\"");
    check("--update", 0);
    cr_expect_str_eq(inodes_of(untouched), before);
    shell("$OVERCAST render s/b.json && cmp out/color.png s/baselines/b/color.png");
    cr_expect_str_eq(shell("find s/baselines -type f | wc -l"), "5\n");
}

Test(check, takes_thresholds_from_the_scene_and_then_the_flags) {
    write_scene("a.json", "ff0000", "");
    check("--update", 0);
    write_scene("a.json", "f00000", "'compare': {'tolerance': 30},");
    check("", 0);
    check("--tolerance 1", 1);
    expect_text(check("width=50", 1), "the size is 50x36, not 48x36");
    write_scene("a.json", "ff0000", "'compare': {'tolerence': 30},");
    expect_text(check("", 2), "compare.tolerence: unknown key");
}

Test(check, a_broken_scene_or_baseline_is_an_error_that_stops_no_other) {
    shell("mkdir s");
    expect_text(check("", 2), "there is no scene");
    write_scene("a.json", "ff0000", "");
    write_scene("b.json", "ff0000", "");
    check("--update", 0);
    write_text("a.json", "{'objects': [");
    const char *output = check("--update", 2);
    expect_text(output, "\npassed  b\n");
    cr_expect_null(strstr(output, "stale"));
    expect_text(shell("cat out/junit.xml"), "<error ");

    shell("rm s/a.json && echo version https://git-lfs.github.com/spec/v1 >s/baselines/b/ao.png");
    expect_text(check("", 2), "git lfs pull");
    expect_text(check("--update", 0), "s/baselines/a/color.png is stale");
    shell("test -s s/baselines/a/color.png && cp s/b.json s/b.JSON");
    expect_text(check("", 2), "would share baselines");
}

Test(check, says_when_baselines_came_from_elsewhere) {
    write_scene("a.json", "ff0000", "");
    check("--update", 0);
    cr_expect_null(strstr(check("", 0), "note"));
    write_text(
        "baselines/origin.json",
        "{'format': 1, 'version': '0.0.1', 'device': {'name': 'Abacus', 'gl_version': '4'}}");
    const char *before = inodes_of("origin.json");
    expect_text(check("--update", 0), "Overcast 0.0.1 on Abacus");
    cr_expect_str_eq(inodes_of("origin.json"), before);
    cr_expect_null(strstr(check("--update width=9", 0), "Abacus"));
    shell("! grep Abacus s/baselines/origin.json");

    write_text("baselines/origin.json", "{'format': 2}");
    expect_text(check("--update", 0), "newer version");
    write_text("baselines/origin.json", "<<<<<<< HEAD");
    expect_text(check("", 0), "origin.json is broken");
}

Test(check, a_server_gets_side_files_and_gives_the_same_pngs) {
    write_text("m/a part.obj",
               "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\n");
    write_text("m/a.mtl", "newmtl a\nmap_Kd t.png\n");
    write_scratch("s/m/t.png", encode_png(1, 1, (const uint8_t[]){255, 0, 0, 255}));
    write_scratch("s/t.png", encode_png(2, 1, (const uint8_t[]){0, 255, 0, 255, 9, 9, 200, 255}));
    const char *model = "'width': 40, 'height': 30, 'objects': [{'file': 'm/a part.obj'}]";
    write_text("my scene.JSON",
               text("\xef\xbb\xbf{%s,\r\n'environment': {'file': 't.png'}, "
                    "'outputs': ['color.jpg', 'depth'], 'depth': {'format': 'npy'}}",
                    model));
    write_text("rig.json",
               text("{%s, 'cameras': [{'name': 'left', 'outputs': ['depth.npy', 'label']}, "
                    "{'name': 'right', 'azimuth_deg': -20}]}",
                    model));
    write_text("._rig.json", "what macOS leaves");
    write_scratch("config", data_of_text(text("{'exposure': 3}")));
    write_scratch("token", data_of_text("a-token-for-this-test\n"));
    start_server(
        text("--config %s/config --token-file %s/token", scratch_folder(), scratch_folder()));
    const char *remote = text("--server %s/ --token-file token", server.url);

    check("--update --config config", 0);
    cr_expect_str_eq(shell("cd s/baselines && printf %s, */*.png */*/*.png"),
                     "my scene/color.png,my scene/depth.png,rig/left/depth.png,rig/left/label.png,"
                     "rig/right/ao.png,rig/right/color.png,");
    shell("mv s/baselines local");
    check(text("--update %s", remote), 0);
    shell("diff -r s/baselines local");

    expect_text(check(text("--server %s", server.url), 2), "answered 401");
    expect_text(check(text("%s width=9000", remote), 2), "--max-image-side");
    shell("rm s/m/t.png s/t.png");
    expect_text(check(remote, 2), "t.png");
    stop_server(server);
    expect_text(check(remote, 2), "no answer from");
    expect_text(check("--server localhost", 2), "expected a URL");
}
