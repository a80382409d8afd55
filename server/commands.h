// The program's commands. Each reports failure through the work's error.
#pragma once

#include "api/service.h"

struct invocation {
    struct work work; // lives as long as the process, and holds the config
    struct service service;
    const char *operand; // FILE, or NULL
    const char *output;
    struct words options;
};

// Reads flags, the config file and OPTION=VALUE words from what follows the command's name.
bool read_arguments(struct invocation *invocation, int count, char **arguments);

bool command_serve(struct invocation *invocation);
bool command_render(struct invocation *invocation);

bool command_bake(struct invocation *invocation);

// For the commands that do one job: opens the service and starts the clock.
bool open_for_command(struct invocation *invocation);
// Prints and deletes it.
bool print_reply(struct work *work, cJSON *reply);

// One line on standard error, with users' text made harmless.
PRINTF_LIKE(1) void log_line(const char *format, ...);
