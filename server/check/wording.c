// What the terminal and both reports say alike.

#include "server/check/check.h"

#include <unistr.h>

const char *const verdict_names[VERDICT_COUNT] = {[PASSED] = "passed",
                                                  [UPDATED] = "updated",
                                                  [MISSING] = "missing",
                                                  [FAILED] = "failed",
                                                  [BROKEN] = "error"};

// Terminals obey the control characters, and XML may hold neither those nor the last two.
static bool is_harmless(ucs4_t c) {
    return c >= ' ' && (c < 0x7f || c > 0x9f) && c != 0xfffe && c != 0xffff;
}

void put_text(FILE *out, enum medium medium, const char *text) {
    for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
        ucs4_t c;
        int read = u8_mbtoucr(&c, (const uint8_t *)text, left);
        length = (size_t)MAX(read, 1);
        if (read < 0 || !is_harmless(c))
            fputc('?', out);
        else if (medium == IN_MARKUP && strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, length, out);
    }
}

void put_reasons(FILE *out, enum medium medium, const struct checked_scene *scene) {
    char message[sizeof scene->error];
    error_describe(&scene->error, message, sizeof message);
    put_text(out, medium, message);
    const char *separator = *message ? "; " : "";
    for (size_t i = 0; i < scene->image_count; i++) {
        if (!scene->images[i].reason)
            continue;
        fputs(separator, out);
        put_text(out, medium, scene->images[i].name);
        fputs(": ", out);
        put_text(out, medium, scene->images[i].reason);
        separator = "; ";
    }
}

void put_summary(FILE *out, const struct check *check) {
    fprintf(out, "%zu scene%s: %zu passed", check->scene_count, check->scene_count == 1 ? "" : "s",
            check->counts[PASSED]);
    for (enum verdict verdict = UPDATED; verdict < VERDICT_COUNT; verdict++)
        if (check->counts[verdict] > 0)
            fprintf(out, ", %zu %s%s", check->counts[verdict], verdict_names[verdict],
                    verdict == BROKEN && check->counts[verdict] > 1 ? "s" : "");
}
