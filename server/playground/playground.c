// Joins the playground's sources and the examples into one page.

#include "renderer/base/common.h"
#include "server/routes.h"

#include <nettle/sha2.h>
#include <stdlib.h>

EMBED(page_html, "server/playground/page.html");
EMBED(page_css, "server/playground/page.css");

// One script, in this order.
// clang-format off
#define SCRIPTS(X) \
    X(dom) X(server) X(files) X(scene) X(orbit) X(controls) X(picture) X(stage) X(snippets) \
    X(frames) X(main)
// clang-format on
#define EMBED_SCRIPT(name) EMBED(name##_js, "server/playground/" #name ".js");
#define LIST_SCRIPT(name) name##_js,
SCRIPTS(EMBED_SCRIPT)

// The page opens with the first.
#define EXAMPLES(X)                                                                                \
    X(still_life, "still-life.json")                                                               \
    X(robot_arm, "robot-arm.json")                                                                 \
    X(materials, "materials.json")                                                                 \
    X(evening, "evening.json")                                                                     \
    X(cloudy_day, "cloudy-day.json")                                                               \
    X(cloudy_sky, "cloudy-day/sky.png")                                                            \
    X(cloudy_floor, "cloudy-day/floor.png")
// As EMBED, but a picture holds NULs, so a second label marks the end.
#define EMBED_EXAMPLE(name, file)                                                                  \
    __asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"api/examples/" file "\"\n" #name    \
            "_end:\n.popsection");                                                                 \
    __attribute__((visibility("hidden"))) extern const uint8_t name##_start[], name##_end[];
#define LIST_EXAMPLE(name, file) {file, name##_start, name##_end},
EXAMPLES(EMBED_EXAMPLE)

static const char *hash_of(struct arena *arena, const char *text) {
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, strlen(text), (const uint8_t *)text);
    sha256_digest(&context, sizeof digest, digest);
    return arena_base64(arena, (struct bytes){digest, sizeof digest});
}

// Each file in base64, which cannot close the script element that holds it.
static const char *join_examples(struct arena *arena) {
    static const struct {
        const char *name;
        const uint8_t *start, *end;
    } examples[] = {EXAMPLES(LIST_EXAMPLE)};
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct bytes file = {examples[i].start,
                             (uintptr_t)examples[i].end - (uintptr_t)examples[i].start};
        json_put_text(&json, examples[i].name, arena_base64(arena, file));
    }
    return arena_hold(arena, json_print(arena_hold_json(arena, json)), free);
}

static const char *join_scripts(struct arena *arena) {
    static const char *const scripts[] = {SCRIPTS(LIST_SCRIPT)};
    const char *joined = "";
    for (size_t i = 0; joined && i < COUNT_OF(scripts); i++)
        joined = arena_format(arena, "%s\n%s", joined, scripts[i]);
    return joined;
}

bool answer_playground(struct exchange *exchange) {
    struct arena *arena = &exchange->work.arena;
    const char *examples = join_examples(arena), *script = join_scripts(arena);
    const char *style_hash = hash_of(arena, page_css),
               *script_hash = script ? hash_of(arena, script) : NULL;
    if (!examples || !style_hash || !script_hash)
        return fail_memory(&exchange->work.error);

    char *policy, *page;
    if (asprintf(&policy,
                 "default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; "
                 "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
                 "frame-ancestors 'none'; require-trusted-types-for 'script'",
                 script_hash, style_hash) < 0)
        return fail_memory(&exchange->work.error);
    exchange->details_name = "Content-Security-Policy";
    exchange->details = policy;

    const char *end_of_head = strstr(page_html, "</head>");
    int size = asprintf(&page,
                        "%.*s<style>%s</style>\n"
                        "<script type=\"application/json\" id=\"example-files\">%s</script>\n"
                        "<script type=\"module\">%s</script>\n%s",
                        (int)(end_of_head - page_html), page_html, page_css, examples, script,
                        end_of_head);
    if (size < 0)
        return fail_memory(&exchange->work.error);
    exchange->reply = (struct reply){"text/html; charset=utf-8", {(uint8_t *)page, (size_t)size}};
    return true;
}
