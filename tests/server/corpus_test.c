// Other people's files, when ../shared/data is there.

#include "tests/support/scenes.h"

#include <glob.h>

PLAIN_SUITE(corpus);

Test(corpus, every_model_renders_or_is_refused_for_its_known_reason) {
    static const char *const refusals[][2] = {
        {"Compatibility_04", "2.1"},
        {"Compatibility_05", "FAKE_materials_quantumRendering"},
        {"003_cracker_box", "003_cracker_box_textured.png"},
        {"006_mustard", "006_mustard_bottle_textured.png"}};
    glob_t found;
    cr_assert_eq(glob(text("%s/*/{,*/,*/*/,*/*/*/*/}*.{gltf,glb,obj,stl}", shared_file("corpus")),
                      GLOB_BRACE, NULL, &found),
                 0);
    cr_expect_gt(found.gl_pathc, 100);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i], *reason = NULL;
        for (int r = 0; r < LENGTH(refusals); r++)
            reason = strstr(path, refusals[r][0]) ? refusals[r][1] : reason;
        struct outcome run = run_shell(text("$OVERCAST render '%s' -o %s width=96 height=96 "
                                            "shadow_map_size=256 background=transparent",
                                            path, scratch_folder()));
        if (reason) {
            cr_expect(run.status == 2 && strstr(run.errors, reason), "%s: %s", path, run.errors);
            continue;
        }
        cr_assert_eq(run.status, 0, "%s: %s", path, run.errors);
        struct pixels color = decode(read_whole(text("%s/color.png", scratch_folder())));
        int covered = 0;
        EACH_PIXEL (x, y, color)
            covered += sample(color, x, y, 3) > 0;
        // One has an alpha cutoff above 1.
        cr_expect(strstr(path, "AlphaMask_03") ? covered == 0 : covered > 100 && covered < 96 * 96,
                  "%s covers %d", path, covered);
    }
    globfree(&found);
}

Test(corpus, unlit_colours_are_exact) {
    cr_assert_eq(
        run_shell(text("$OVERCAST render %s -o %s",
                       shared_file("corpus/models/UnlitTest/UnlitTest.gltf"), scratch_folder()))
            .status,
        0);
    struct pixels color = decode(read_whole(text("%s/color.png", scratch_folder())));
    expect_color(color, 160, 220, RGB(0xff, 0x7f, 0), 1);
    expect_color(color, 460, 240, RGB(0, 0x7f, 0xff), 1);
}
