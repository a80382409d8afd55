#include "server/commands.h"

#include "api/base/files.h"

#include <unistd.h>

struct arguments {
    struct word *flags, *options;
    size_t flag_count, option_count;
    const char *config;
};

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

// --like-this is the setting like_this.
static bool add_flag(struct work *work, struct arguments *sorted, const char *flag,
                     const char *value) {
    char *key = arena_text(&work->arena, flag + 2, strlen(flag + 2));
    if (!key)
        return false;
    for (char *c = key; (c = strchr(c, '-'));)
        *c = '_';
    if (schema_find(&settings_schema, key)) {
        sorted->flags[sorted->flag_count++] = (struct word){key, value};
        return true;
    }
    if (schema_find(&options_schema, arena_text(&work->arena, key, strcspn(key, "."))))
        return fail(&work->error, UNKNOWN_KEY, "%s is an option and not a flag; write %s=%s", flag,
                    key, value);
    struct suggestion suggestion = {.typed = key};
    EACH_FIELD (field, &settings_schema)
        suggestion_consider(&suggestion, field->name);
    return fail(&work->error, UNKNOWN_KEY, "there is no flag %s (see --help)%s", flag,
                suggestion_text(&suggestion));
}

static bool sort_arguments(struct invocation *invocation, int count, char **arguments,
                           struct arguments *sorted) {
    struct work *work = &invocation->work;
    for (int i = 0; i < count && !failed(&work->error); i++) {
        const char *equals = strchr(arguments[i], '='), *value = equals ? equals + 1 : NULL;
        const char *name = arena_text(&work->arena, arguments[i], strcspn(arguments[i], "="));
        if (!name)
            return false;
        if (*name != '-') {
            // A file may have = in its name.
            if (value && (invocation->operand || access(arguments[i], F_OK) != 0))
                sorted->options[sorted->option_count++] = (struct word){name, value};
            else if (invocation->operand)
                return fail(&work->error, BAD_REQUEST, "\"%s\" is neither a flag nor OPTION=VALUE",
                            arguments[i]);
            else
                invocation->operand = arguments[i];
            continue;
        }
        if (!value && i + 1 == count)
            return fail(&work->error, BAD_REQUEST,
                        "%s is not a flag that stands alone (see --help)", name);
        value = value ? value : arguments[++i];
        if (text_equals(name, "-o"))
            invocation->output = value;
        else if (text_equals(name, "--config"))
            sorted->config = value;
        else if (name[1] == '-')
            add_flag(work, sorted, name, value);
        else
            return fail(&work->error, UNKNOWN_KEY, "there is no flag %s (see --help)", name);
    }
    return !failed(&work->error);
}

bool read_arguments(struct invocation *invocation, int count, char **arguments) {
    struct work *work = &invocation->work;
    struct config *config = &invocation->service.config;
    struct arguments sorted = {.flags = ARENA_NEW(&work->arena, struct word, (size_t)count),
                               .options = ARENA_NEW(&work->arena, struct word, (size_t)count)};
    if (!sorted.flags || !sorted.options || !sort_arguments(invocation, count, arguments, &sorted))
        return false;
    invocation->service.config_path = sorted.config;
    invocation->options = (struct words){sorted.options, sorted.option_count};
    return (!sorted.config || read_config(work, sorted.config, config)) &&
           schema_read_words(work, &settings_schema,
                             (struct words){sorted.flags, sorted.flag_count}, &config->settings);
}
