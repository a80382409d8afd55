#include "server/commands.h"

#include "api/import/importer.h"
#include "api/output/reference.h"
#include "renderer/base/common.h"
#include "server/man_page.h"

#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>

enum { EXIT_DIFFERENT = 1, EXIT_ERROR = 2 };

void log_line(const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    fprintf(stderr, "overcast: %s\n", line);
}

bool open_for_command(struct invocation *invocation) {
    invocation->work.deadline.at =
        seconds_now() + number_or(invocation->service.config.settings.timeout, INFINITY);
    return service_open(&invocation->service, &invocation->work);
}

bool print_reply(struct work *work, cJSON *reply) {
    char *text = json_print(arena_hold_json(&work->arena, reply));
    return arena_hold(&work->arena, text, free) && puts(text) >= 0;
}

static bool print_reference(struct invocation *invocation);

static const struct command reference_command = {
    "reference", "openapi|markdown|man",
    "Prints the OpenAPI document, the reference page or the man page", .operand_count = 1,
    .run = print_reference};

static const struct command *const commands[] = {&serve_command, &render_command,
                                                 &bake_command,  &compare_command,
                                                 &check_command, &reference_command};

static bool print_reference(struct invocation *invocation) {
    struct error *error = &invocation->work.error;
    if (text_equals(*invocation->operands, "markdown")) {
        reference_markdown(stdout);
        return true;
    }
    if (text_equals(*invocation->operands, "man")) {
        man_page_write(stdout, commands, COUNT_OF(commands));
        return true;
    }
    if (!text_equals(*invocation->operands, "openapi"))
        return fail(error, BAD_REQUEST, "reference takes openapi, markdown or man");
    char *text = cJSON_Print(arena_hold_json(&invocation->work.arena, reference_openapi()));
    return arena_hold(&invocation->work.arena, text, free) && puts(text) >= 0;
}

static void print_usage(FILE *out) {
    fputs("Overcast " OVERCAST_VERSION ", a headless render server.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  overcast %s %s\n      %s.\n", commands[i]->name, commands[i]->usage,
                commands[i]->summary);
    fputs("  overcast --help | --version\n", out);
}

static bool print_help(void) {
    print_usage(stdout);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i]->flags) {
            printf("\nFlags of %s:\n", commands[i]->name);
            reference_help(stdout, commands[i]->flags, true);
        }
    }
    puts("\nFlags:\n  --config: a JSON file of flags and options");
    reference_help(stdout, &settings_schema, true);
    puts("\nOptions:");
    reference_help(stdout, &options_schema, false);
    return true;
}

static bool run(struct invocation *invocation, int count, char **arguments) {
    for (int i = 0; i < count; i++)
        if (text_equals(arguments[i], "--help") || text_equals(arguments[i], "-h") ||
            text_equals(*arguments, "help"))
            return print_help();
    if (text_equals(*arguments, "--version"))
        return puts("overcast " OVERCAST_VERSION) >= 0;
    struct suggestion suggestion = {.typed = *arguments};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equals(*arguments, commands[i]->name))
            return read_arguments(invocation, commands[i], count - 1, arguments + 1) &&
                   commands[i]->run(invocation);
        suggestion_consider(&suggestion, commands[i]->name);
    }
    return fail(&invocation->work.error, BAD_REQUEST, "there is no command \"%s\" (see --help)%s",
                *arguments, suggestion_text(&suggestion));
}

// llvmpipe and our passes free megabytes after every frame. Giving them back and faulting them in
// again more than doubles a frame's time, so the heap is trimmed only now and then. Only the
// main arena can be trimmed in full.
static void keep_freed_memory(void) {
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TOP_PAD, 16 << 20);
    mallopt(M_ARENA_MAX, 1);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_ERROR;
    }
    if (text_equals(argv[1], IMPORT_COMMAND))
        import_child();
    keep_freed_memory();
    // A limit on file size then fails the write, as a full disk does, and not the process.
    signal(SIGXFSZ, SIG_IGN);
    struct invocation invocation = {0};
    schema_set_defaults(&config_schema, &invocation.service.config);
    service_begin_work(&invocation.service, &invocation.work);
    bool succeeded = run(&invocation, argc - 1, argv + 1);
    if (!succeeded) {
        char message[1200];
        error_describe(&invocation.work.error, message, sizeof message);
        log_line("%s", message);
    }
    work_end(&invocation.work);
    service_close(&invocation.service);
    return !succeeded ? EXIT_ERROR : invocation.found_difference ? EXIT_DIFFERENT : EXIT_SUCCESS;
}
