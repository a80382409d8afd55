// Turns the KEY=VALUE words of a query or a command line into JSON, for the same reader.

#include "api/options/schema.h"

#include <stdlib.h>

// Text that is no number stays text, and the reader then says what it expected.
static cJSON *number_or_text(const char *text) {
    char *end;
    double number = strtod(text, &end);
    bool is_decimal = end > text && !*end && !strpbrk(text, "xXnN");
    return is_decimal ? cJSON_CreateNumber(number) : cJSON_CreateString(text);
}

static cJSON *split_at_commas(struct work *work, const char *text,
                              cJSON *(*make)(const char *text)) {
    char *rest = arena_text(&work->arena, text, strlen(text));
    cJSON *list = cJSON_CreateArray();
    while (rest) {
        char *item = strsep(&rest, ",");
        json_put(&list, NULL, make(item + strspn(item, " ")));
    }
    return list;
}

static cJSON *parse_as_json(struct work *work, struct word word) {
    struct json json;
    if (json_parse(work, (struct bytes){(const uint8_t *)word.value, strlen(word.value)}, &json))
        return cJSON_Duplicate(json.root, true);
    snprintf(work->error.path, sizeof work->error.path, "%s", word.key);
    return NULL;
}

static cJSON *value_of(struct work *work, const struct field *field, struct word word) {
    const char *text = word.value;
    if (!field || field->kind == KIND_TEXT || field->kind == KIND_NAME)
        return cJSON_CreateString(text);
    if (*text == '[' || *text == '{')
        return parse_as_json(work, word);
    switch (field->kind) {
    case KIND_BOOLEAN:
        if (strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0)
            return cJSON_CreateTrue();
        if (strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0)
            return cJSON_CreateFalse();
        return cJSON_CreateString(text);
    case KIND_INTEGER:
    case KIND_NUMBER:
        return number_or_text(text);
    case KIND_NUMBERS:
    case KIND_CHOICES:
        return split_at_commas(work, text, number_or_text);
    case KIND_TEXTS:
        return split_at_commas(work, text, cJSON_CreateString);
    case KIND_COLOR:
        return strchr(text, ',') ? split_at_commas(work, text, number_or_text)
                                 : cJSON_CreateString(text);
    default:
        return cJSON_CreateString(text);
    }
}

static bool add_word(struct work *work, const struct schema *schema, cJSON *object,
                     struct word word) {
    char *rest = arena_text(&work->arena, word.key, strlen(word.key));
    if (!rest)
        return false;
    char *name = strsep(&rest, ".");
    const struct field *field = schema_find(schema, name);
    while (rest && field) {
        if (field->kind != KIND_OBJECT)
            return fail_in(&work->error, UNKNOWN_KEY, word.key,
                           "\"%s\" has no keys of its own here; give its whole value", name);
        cJSON *inner = json_member(object, name);
        object = cJSON_IsObject(inner) ? inner : cJSON_AddObjectToObject(object, name);
        name = strsep(&rest, ".");
        field = schema_find(field->schema, name);
    }
    return json_add(object, name, value_of(work, field, word)) || fail_memory(&work->error);
}

bool schema_read_words(struct work *work, const struct schema *schema, struct words words,
                       void *target) {
    // Dotted keys go second, so that camera=auto and camera.fov_y_deg=30 can stand together.
    for (int dotted = 0; dotted < 2 && words.count > 0; dotted++) {
        cJSON *layer = arena_hold_json(&work->arena, cJSON_CreateObject());
        for (size_t i = 0; i < words.count && !failed(&work->error); i++)
            if ((strchr(words.items[i].key, '.') != NULL) == dotted)
                add_word(work, schema, layer, words.items[i]);
        if (failed(&work->error) || !schema_read(work, schema, layer, target)) {
            error_locate(&work->error, layer);
            return false;
        }
    }
    return true;
}
