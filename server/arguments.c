#include "server/commands.h"

#include "api/base/files.h"
#include "server/http/access.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

struct word_list {
    struct word *items;
    size_t count;
};

struct arguments {
    const struct command *command;
    struct word_list settings, own_flags, options;
    int operand_count;
    const char *config;
};

static struct words words_of(struct word_list list) {
    return (struct words){list.items, list.count};
}

bool fail_usage(struct error *error, const struct command *command) {
    return fail(error, BAD_REQUEST, "usage: overcast %s %s", command->name, command->usage);
}

static bool read_config(struct work *work, const char *path, struct config *config) {
    struct bytes text;
    struct json json = {0};
    if (!file_read(work, path, &text))
        return false;
    if (json_parse(work, text, &json) && schema_read(work, &config_schema, json.root, config))
        return true;
    error_locate(&work->error, json.root);
    error_name_file(&work->error, path);
    return false;
}

// ssao.radius is OVERCAST_SSAO_RADIUS. Names that match no key are left alone, since Kubernetes
// sets OVERCAST_PORT and the like for a service of our name.
static void read_variable(void *argument, const char *dotted_name, const struct field *field) {
    (void)field;
    struct invocation *invocation = argument;
    struct work *work = &invocation->work;
    char name[160];
    snprintf(name, sizeof name, "OVERCAST_%s", dotted_name);
    for (char *c = name; *c; c++)
        *c = *c == '.' ? '_' : (char)toupper(*c);
    struct word word = {dotted_name, getenv(name)};
    if (word.value && *word.value && !failed(&work->error) &&
        !schema_read_words(work, &config_schema, (struct words){&word, 1},
                           &invocation->service.config))
        error_name_file(&work->error, name);
}

static void consider_flag(void *suggestion, const char *dotted_name, const struct field *field) {
    (void)dotted_name;
    suggestion_consider(suggestion, field->name);
}

static bool fail_unknown_flag(struct work *work, const struct command *command, const char *flag,
                              const char *key) {
    if (schema_find(&options_schema, arena_text(&work->arena, key, strcspn(key, "."))))
        return fail(&work->error, UNKNOWN_KEY, "%s is an option and not a flag; write %s=VALUE",
                    flag, key);
    struct suggestion suggestion = {.typed = key};
    schema_visit(&settings_schema, consider_flag, &suggestion);
    if (command->flags)
        schema_visit(command->flags, consider_flag, &suggestion);
    return fail(&work->error, UNKNOWN_KEY, "there is no flag %s (see --help)%s", flag,
                suggestion_text(&suggestion));
}

// --like-this is the key like_this. A boolean stands alone; any other flag without a value takes
// the next argument.
static bool add_flag(struct invocation *invocation, struct arguments *sorted, struct word flag,
                     char ***rest) {
    struct work *work = &invocation->work;
    const struct command *command = sorted->command;
    char *key = arena_format(&work->arena, "%s", flag.key + (flag.key[1] == '-' ? 2 : 0));
    if (!key)
        return false;
    for (char *c = key; (c = strchr(c, '-'));)
        *c = '_';
    const struct field *own = command->flags ? schema_find(command->flags, key) : NULL,
                       *field = own ? own : schema_find(&settings_schema, key);
    bool is_output = text_equals(flag.key, "-o");
    if (!field && !is_output && !text_equals(key, "config"))
        return fail_unknown_flag(work, command, flag.key, key);
    if (!flag.value)
        flag.value = field && field->kind == KIND_BOOLEAN ? "true" : *++*rest;
    if (!flag.value)
        return fail(&work->error, BAD_REQUEST, "%s is not a flag that stands alone (see --help)",
                    flag.key);
    struct word_list *list = own ? &sorted->own_flags : &sorted->settings;
    if (field)
        list->items[list->count++] = (struct word){key, flag.value};
    else
        *(is_output ? &invocation->output : &sorted->config) = flag.value;
    return true;
}

static bool sort_arguments(struct invocation *invocation, char **rest, struct arguments *sorted) {
    struct work *work = &invocation->work;
    const struct command *command = sorted->command;
    for (; *rest; rest++) {
        const char *equals = strchr(*rest, '=');
        struct word word = {arena_text(&work->arena, *rest, strcspn(*rest, "=")),
                            equals ? equals + 1 : NULL};
        bool needs_operand = sorted->operand_count < command->operand_count;
        if (!word.key || (*word.key == '-' && !add_flag(invocation, sorted, word, &rest)))
            return false;
        if (*word.key == '-')
            continue;
        // A file may have = in its name.
        if (equals && (!needs_operand || access(*rest, F_OK) != 0))
            sorted->options.items[sorted->options.count++] = word;
        else if (needs_operand)
            invocation->operands[sorted->operand_count++] = *rest;
        else
            return fail(&work->error, BAD_REQUEST, "\"%s\" is neither a flag nor OPTION=VALUE",
                        *rest);
    }
    bool fits_output = !invocation->output || (command->takes_output && *invocation->output);
    return (sorted->operand_count == command->operand_count && fits_output) ||
           fail_usage(&work->error, command);
}

bool read_arguments(struct invocation *invocation, const struct command *command, int count,
                    char **arguments) {
    struct work *work = &invocation->work;
    struct config *config = &invocation->service.config;
    struct word *room = ARENA_NEW(&work->arena, struct word, 3 * (size_t)count);
    if (!room)
        return false;
    const char *variable = getenv("OVERCAST_CONFIG");
    struct arguments sorted = {command,
                               {room, 0},
                               {room + count, 0},
                               {room + 2 * (size_t)count, 0},
                               .config = variable && *variable ? variable : NULL};
    if (!sort_arguments(invocation, arguments, &sorted) ||
        (sorted.config && !read_config(work, sorted.config, config)))
        return false;
    invocation->service.config_path = sorted.config;
    invocation->options = words_of(sorted.options);
    invocation->own_flags = words_of(sorted.own_flags);
    schema_visit(&config_schema, read_variable, invocation);
    return !failed(&work->error) &&
           schema_read_words(work, &settings_schema, words_of(sorted.settings),
                             &config->settings) &&
           read_tokens(work, &invocation->service);
}
