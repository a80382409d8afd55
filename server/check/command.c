#include "server/check/check.h"

#include "api/base/files.h"
#include "api/output/metadata.h"
#include "server/check/remote.h"

#include <stdlib.h>

enum { REMOTE_REQUESTS = 4 };

struct check_flags {
    int update;
    const cJSON *server, *report, *junit;
    struct thresholds thresholds;
};

#define OWNER struct check_flags
static const struct field flag_fields[] = {
    {KEY(update, BOOLEAN), DEFAULT(false),
     .help = "Writes the baselines that are missing or do not match"},
    {KEY(server, TEXT), .otherwise = "this process",
     .help = "The URL of a server that renders, --workers scenes at once (default: 4)"},
    {KEY(report, TEXT), .otherwise = "report.html in -o DIR", .help = "Where the HTML report goes"},
    {KEY(junit, TEXT), .otherwise = "junit.xml in -o DIR", .help = "Where the JUnit XML goes"},
    {KEY(thresholds, MEMBERS), .schema = &thresholds_schema},
};
static const struct schema flag_schema = SCHEMA("Check", flag_fields);
#undef OWNER

// Thresholds stay words, to be laid over each scene's own. Options are read only to find mistakes.
static bool read_flags(struct check *check, struct check_flags *flags) {
    struct invocation *invocation = check->invocation;
    struct work *work = &invocation->work;
    struct words given = invocation->own_flags;
    struct word *thresholds = ARENA_NEW(&work->arena, struct word, given.count);
    struct options options;
    schema_set_defaults(&flag_schema, flags);
    schema_set_defaults(&options_schema, &options);
    if (!thresholds || !schema_read_words(work, &flag_schema, given, flags) ||
        !schema_read_words(work, &options_schema, invocation->options, &options))
        return false;
    check->thresholds.items = thresholds;
    for (size_t i = 0; i < given.count; i++)
        if (schema_find(&thresholds_schema, given.items[i].key))
            thresholds[check->thresholds.count++] = given.items[i];
    check->updates = flags->update;

    size_t length = strlen(*invocation->operands);
    while (length > 1 && (*invocation->operands)[length - 1] == '/')
        length--;
    check->folder = arena_text(&work->arena, *invocation->operands, length);
    check->baselines =
        check->folder ? arena_format(&work->arena, "%s/baselines", check->folder) : NULL;
    return check->baselines;
}

static bool open_renderer(struct check *check, const char *url) {
    struct work *work = &check->invocation->work;
    struct service *service = &check->invocation->service;
    const cJSON *info = NULL;
    if (url) {
        check->remote = remote_open(work, url, service->token);
        info = check->remote && compare_open_pool(work) ? remote_info(work, check->remote) : NULL;
        // This thread takes scenes too.
        service->workers =
            pool_create(integer_or(service->config.settings.workers, REMOTE_REQUESTS) - 1, NULL);
    } else if (service_open(service, work)) {
        info = arena_hold_json(&work->arena, describe_service(service));
    }
    if (failed(&work->error) || !service->workers)
        return fail_memory(&work->error);
    return origin_read(info, &check->origin) ||
           fail_in(&work->error, BAD_VALUE, "server", "its /v1/info is not that of Overcast");
}

struct progress {
    struct check *check;
    pthread_mutex_t lock;
    size_t printed;
};

static void print_scene(const struct checked_scene *scene) {
    printf("%-8s", verdict_names[scene->verdict]);
    put_text(stdout, IN_TERMINAL, scene->name);
    if (scene->verdict != PASSED) {
        fputs(": ", stdout);
        put_reasons(stdout, IN_TERMINAL, scene);
    }
    putchar('\n');
    fflush(stdout);
}

// Lines come in order of name, each as soon as those before it have.
static void run_scene(void *argument, int index) {
    struct progress *progress = argument;
    struct check *check = progress->check;
    struct checked_scene *scene = &check->scenes[index];
    check_scene(check, scene);
    pthread_mutex_lock(&progress->lock);
    scene->is_done = true;
    check->counts[scene->verdict]++;
    while (check->scenes[progress->printed].is_done)
        print_scene(&check->scenes[progress->printed++]);
    pthread_mutex_unlock(&progress->lock);
}

// Returns its path, or NULL.
static const char *write_report(const struct check *check, const cJSON *chosen, const char *name,
                                void (*put)(FILE *out, const struct check *check)) {
    struct work *work = &check->invocation->work;
    const char *output = check->invocation->output;
    const char *path = chosen ? chosen->valuestring
                              : arena_format(&work->arena, "%s/%s", output ? output : "out", name);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        put(out, check);
        if (ferror(out) | fclose(out))
            (void)fail_memory(&work->error);
    }
    bool is_written = arena_hold(&work->arena, text, free) && !failed(&work->error) && path &&
                      folder_create_for(path, &work->error) &&
                      file_write(path, (struct bytes){(uint8_t *)text, size}, false, &work->error);
    return is_written ? path : NULL;
}

static bool conclude(struct check *check, const struct check_flags *flags) {
    if (!check_origin(check) || !find_stale_baselines(check))
        return false;
    for (size_t i = 0; i < check->note_count; i++) {
        fputs("note: ", stdout);
        put_text(stdout, IN_TERMINAL, check->notes[i]);
        putchar('\n');
    }
    const char *report = write_report(check, flags->report, "report.html", put_report);
    put_summary(stdout, check);
    printf(", in %.1f s", check->seconds);
    if (report) {
        fputs(". See ", stdout);
        put_text(stdout, IN_TERMINAL, report);
    }
    putchar('\n');
    fflush(stdout);
    return report && write_report(check, flags->junit, "junit.xml", put_junit);
}

static bool run_check(struct invocation *invocation) {
    double start = seconds_now();
    struct check check = {.invocation = invocation};
    struct check_flags flags;
    if (!read_flags(&check, &flags) || !find_scenes(&check) ||
        !open_renderer(&check, cJSON_GetStringValue(flags.server)))
        return false;
    pool_for(invocation->service.workers, (int)check.scene_count, run_scene,
             &(struct progress){&check, PTHREAD_MUTEX_INITIALIZER, 0}, &invocation->work.deadline);
    check.seconds = seconds_now() - start;
    invocation->found_difference = check.counts[MISSING] + check.counts[FAILED] > 0;
    size_t broken = check.counts[BROKEN];
    return conclude(&check, &flags) &&
           (broken == 0 || fail(&invocation->work.error, BAD_REQUEST, "%zu %s not be checked",
                                broken, broken == 1 ? "scene could" : "scenes could"));
}

const struct command check_command = {
    "check",
    "DIR [--update] [--server URL] [-o DIR] [FLAG...] [OPTION=VALUE...]",
    "Compares each DIR/NAME.json with DIR/baselines/NAME, and writes reports into -o (default: "
    "out)",
    .operand_count = 1,
    .takes_output = true,
    .flags = &flag_schema,
    .run = run_check};
