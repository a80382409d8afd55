// The program's commands.
#pragma once

#include "api/service.h"

enum { MOST_OPERANDS = 2 };

struct invocation {
    struct work work; // lives as long as the process, and holds the config
    struct service service;
    const char *operands[MOST_OPERANDS], *output; // NULL where none was given
    struct words options;
    struct words own_flags; // keys of the command's `flags`, for schema_read_words
    bool found_difference;  // makes the exit code 1
};

struct command {
    const char *name, *usage, *summary;
    int operand_count;
    bool takes_output;
    const struct schema *flags; // beyond the settings, or NULL
    // Reports failure through the work's error.
    bool (*run)(struct invocation *invocation);
};

extern const struct command serve_command, render_command, bake_command, compare_command,
    check_command;

// Reads the config file, the environment, flags and OPTION=VALUE words from what follows the
// command's name.
bool read_arguments(struct invocation *invocation, const struct command *command, int count,
                    char **arguments);
bool fail_usage(struct error *error, const struct command *command);

// For the commands that do one job: opens the service and starts the clock.
bool open_for_command(struct invocation *invocation);
// Prints and deletes it.
bool print_reply(struct work *work, cJSON *reply);

// One line on standard error, with users' text made harmless.
PRINTF_LIKE(1) void log_line(const char *format, ...);
