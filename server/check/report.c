// The results for people: one page that needs no other file, with the worst scenes first.

#include "server/check/check.h"

EMBED(report_style, "server/check/report.css");
EMBED(report_script, "server/check/report.js");

static void put_element(FILE *out, const char *opening, const char *text, const char *closing) {
    fputs(opening, out);
    put_text(out, IN_MARKUP, text);
    fputs(closing, out);
}

static void put_measures(FILE *out, const struct measures *m) {
    fprintf(out, "%zu differing pixels, largest error %d, RMSE %.5g", m->differing_pixels,
            m->max_error, m->rmse);
    if (is_set(m->flip_mean))
        fprintf(out, ", mean FLIP %.3g", m->flip_mean);
}

static void put_figure(FILE *out, const char *kind, const char *caption, const char *uri,
                       const struct checked_image *outlined) {
    if (!uri)
        return;
    fprintf(out, "<figure><div class=\"frame\"><img class=\"%s\" alt=\"%s\" src=\"%s\">", kind,
            caption, uri);
    if (outlined && outlined->changed.width > 0) {
        struct rect box = outlined->changed;
        double across = 100.0 / outlined->width, down = 100.0 / outlined->height;
        fprintf(
            out,
            "<span class=\"changed\" style=\"left:%.3f%%;top:%.3f%%;width:%.3f%%;height:%.3f%%\">"
            "</span>",
            box.x * across, box.y * down, box.width * across, box.height * down);
    }
    fprintf(out, "</div><figcaption>%s</figcaption></figure>\n", caption);
}

static void put_image(FILE *out, const struct checked_image *image) {
    put_element(out, "<article><h3>", image->name, "</h3>");
    put_element(out, "<p>", image->reason, "</p>");
    if (image->is_measured) {
        fputs("<p class=\"quiet\">", out);
        put_measures(out, &image->measures);
        fputs("</p>", out);
    }
    fputs("\n<div class=\"figures\">", out);
    put_figure(out, "expected", "Expected", image->shown[EXPECTED], NULL);
    put_figure(out, "actual", "Actual", image->shown[ACTUAL], NULL);
    put_figure(out, "heatmap", "Heat map", image->heatmap, image);
    fputs("</div></article>\n", out);
}

static void put_passed_images(FILE *out, const struct checked_scene *scene) {
    fputs("<ul class=\"quiet\">", out);
    for (size_t i = 0; i < scene->image_count; i++) {
        const struct checked_image *image = &scene->images[i];
        if (image->verdict != PASSED)
            continue;
        put_element(out, "<li>", image->name, ": ");
        if (image->measures.differing_pixels > 0)
            put_measures(out, &image->measures);
        else
            fputs("identical", out);
    }
    fputs("</ul>", out);
}

static void put_scene(FILE *out, const struct checked_scene *scene) {
    const char *verdict = verdict_names[scene->verdict];
    fprintf(out, "<section class=\"%s\"><h2><span class=\"verdict\">%s</span> ", verdict, verdict);
    put_element(out, "<bdi>", scene->name, "</bdi></h2>\n");
    if (scene->verdict == BROKEN) {
        char message[sizeof scene->error];
        error_describe(&scene->error, message, sizeof message);
        put_element(out, "<p>", message, "</p>\n");
    }
    for (size_t i = 0; i < scene->image_count; i++)
        if (scene->images[i].reason)
            put_image(out, &scene->images[i]);
    put_passed_images(out, scene);
    fputs("</section>\n", out);
}

void put_report(FILE *out, const struct check *check) {
    fprintf(out,
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n<style>\n%s</style>\n",
            report_style);
    put_element(out, "<title>Overcast check of ", check->folder, "</title>\n<h1>");
    put_summary(out, check);
    put_element(out, "</h1>\n<p class=\"quiet\"><bdi>", check->folder, "</bdi>");
    put_element(out, ", rendered by Overcast ", check->origin.version, "");
    put_element(out, " on ", check->origin.device, "</p>\n");
    for (size_t i = 0; i < check->note_count; i++)
        put_element(out, "<p class=\"note\">Note: ", check->notes[i], "</p>\n");
    for (int verdict = BROKEN; verdict >= PASSED; verdict--)
        for (size_t i = 0; i < check->scene_count; i++)
            if ((int)check->scenes[i].verdict == verdict)
                put_scene(out, &check->scenes[i]);
    fprintf(out, "<script>\n%s</script>\n</html>\n", report_script);
}
