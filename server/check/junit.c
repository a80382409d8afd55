// The results for a CI system: a test case for each scene.

#include "server/check/check.h"

static void put_case(FILE *out, const struct check *check, const struct checked_scene *scene) {
    fputs("    <testcase classname=\"", out);
    put_text(out, IN_MARKUP, check->folder);
    fputs("\" name=\"", out);
    put_text(out, IN_MARKUP, scene->name);
    fprintf(out, "\" time=\"%.3f\">", scene->seconds);
    if (scene->verdict == UPDATED) {
        fputs("<system-out>updated ", out);
        put_reasons(out, IN_MARKUP, scene);
        fputs("</system-out>", out);
    } else if (scene->verdict != PASSED) {
        const char *tag = scene->verdict == BROKEN ? "error" : "failure";
        fprintf(out, "<%s type=\"%s\" message=\"", tag, verdict_names[scene->verdict]);
        put_reasons(out, IN_MARKUP, scene);
        fputs("\">", out); // GitLab shows the text, and Jenkins the message
        put_reasons(out, IN_MARKUP, scene);
        fprintf(out, "</%s>", tag);
    }
    fputs("</testcase>\n", out);
}

void put_junit(FILE *out, const struct check *check) {
    char totals[160];
    snprintf(totals, sizeof totals, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
             check->scene_count, check->counts[MISSING] + check->counts[FAILED],
             check->counts[BROKEN], check->seconds);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
            "  <testsuite name=\"overcast check\" %s>\n",
            totals, totals);
    for (size_t i = 0; i < check->scene_count; i++)
        put_case(out, check, &check->scenes[i]);
    fputs("    <system-out>", out);
    for (size_t i = 0; i < check->note_count; i++) {
        put_text(out, IN_MARKUP, check->notes[i]);
        fputc('\n', out);
    }
    fputs("</system-out>\n  </testsuite>\n</testsuites>\n", out);
}
