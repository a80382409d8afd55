#include "api/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define ERROR_ROW(name, code, status, meaning) [ERROR_##name] = {#code, status, meaning},
const struct error_kind error_kinds[ERROR_COUNT] = {ERRORS(ERROR_ROW)};

void error_set(struct error *error, enum error_code code, const char *path, const cJSON *where,
               const char *format, ...) {
    if (failed(error))
        return;
    error->code = code;
    error->where = where;
    snprintf(error->path, sizeof error->path, "%s", path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

static void prepend(char *text, size_t size, const char *prefix) {
    size_t added = strnlen(prefix, size - 1), kept = strnlen(text, size - 1 - added);
    memmove(text + added, text, kept);
    memcpy(text, prefix, added);
    text[added + kept] = '\0';
}

static bool find_path(struct error *error, const cJSON *parent, bool is_root) {
    size_t index = 0;
    for (const cJSON *child = parent->child; child; child = child->next, index++) {
        if (child != error->where && !find_path(error, child, false))
            continue;
        char step[96];
        if (cJSON_IsArray(parent))
            snprintf(step, sizeof step, "[%zu]", index);
        else
            snprintf(step, sizeof step, "%s%s", is_root ? "" : ".", child->string);
        prepend(error->path, sizeof error->path, step);
        return true;
    }
    return false;
}

void error_locate(struct error *error, const cJSON *root) {
    if (error->where && root && (root == error->where || find_path(error, root, true)))
        error->where = NULL;
}

void error_name_file(struct error *error, const char *name) {
    char suffix[160];
    snprintf(suffix, sizeof suffix, " (in %.120s)", name);
    strncat(error->message, suffix, sizeof error->message - strlen(error->message) - 1);
}

void error_describe(const struct error *error, char *text, size_t size) {
    snprintf(text, size, "%s%s%s", error->path, *error->path ? ": " : "", error->message);
}
