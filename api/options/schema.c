// Reads JSON into structs.

#include "api/options/schema.h"

#include "renderer/base/common.h"

#include <stdlib.h>

enum { MOST_KEYS = 64, ITEMS_A_SHARE = 256 };

static void fill(double *numbers, int count, double value) {
    for (int i = 0; i < count; i++)
        numbers[i] = value;
}

static void set_default(const struct field *field, char *owner) {
    void *value = owner + field->offset;
    switch (field->kind) {
    case KIND_BOOLEAN:
    case KIND_INTEGER:
    case KIND_CHOICE:
        *(int *)value = field->has_default ? (int)field->default_value : UNSET;
        break;
    case KIND_CHOICES:
        *(uint64_t *)value = (uint64_t)field->default_value;
        break;
    case KIND_NUMBER:
        fill(value, 1, field->has_default ? field->default_value : NAN);
        break;
    case KIND_NUMBERS:
        fill(value, field->count, NAN);
        break;
    case KIND_MATRIX:
        fill(value, 12, NAN);
        break;
    case KIND_COLOR:
        fill(value, 4, NAN);
        break;
    case KIND_TEXT:
    case KIND_TEXTS:
    case KIND_NAME:
    case KIND_ARRAY:
        *(const cJSON **)value = NULL;
        break;
    case KIND_OBJECT:
    case KIND_MEMBERS:
        schema_set_defaults(field->schema, value);
        break;
    case KIND_LIST:
    case KIND_MAP:
        *(struct list *)value = (struct list){0};
        break;
    }
    if (field->words)
        *(int *)(owner + field->word_offset) = 0;
}

void schema_set_defaults(const struct schema *schema, void *target) {
    EACH_FIELD (field, schema)
        set_default(field, target);
}

// A key, with the table and the struct that hold it.
struct slot {
    const struct field *field;
    const struct schema *schema;
    size_t owner_offset;
};

static struct slot find_slot(const struct schema *schema, const char *name) {
    EACH_FIELD (field, schema) {
        if (field->kind == KIND_MEMBERS) {
            struct slot slot = find_slot(field->schema, name);
            slot.owner_offset += field->offset;
            if (slot.field)
                return slot;
        } else if (*field->name == *name && strcmp(field->name, name) == 0) {
            return (struct slot){field, schema, 0};
        }
    }
    return (struct slot){0};
}

const struct field *schema_find(const struct schema *schema, const char *name) {
    return find_slot(schema, name).field;
}

static bool fail_value(struct error *error, const struct field *field, const cJSON *value) {
    char expected[512], given[96];
    field_describe_values(field, expected, sizeof expected);
    if (cJSON_IsNumber(value))
        snprintf(given, sizeof given, "%.10g", value->valuedouble);
    else if (cJSON_IsString(value))
        snprintf(given, sizeof given, "\"%.80s\"", value->valuestring);
    else if (cJSON_IsArray(value))
        snprintf(given, sizeof given, "a list of %d", cJSON_GetArraySize(value));
    else
        snprintf(given, sizeof given, "%s", json_type_name(value));
    return fail_at(error, BAD_VALUE, value, "expected %s, not %s", expected, given);
}

static bool is_within(const cJSON *value, double min, double max) {
    return cJSON_IsNumber(value) && value->valuedouble >= min && value->valuedouble <= max;
}

static bool in_range(const struct field *field, const cJSON *value) {
    return is_within(value, field->min, field->max) &&
           !(field->above_min && value->valuedouble == field->min);
}

// Each of these readers returns the value that is wrong, or NULL.

static const cJSON *read_numbers(const struct field *field, const cJSON *value, double *numbers) {
    fill(numbers, field->count, NAN);
    if (field->least_count == 1 && in_range(field, value)) {
        numbers[0] = value->valuedouble;
        return NULL;
    }
    int count = cJSON_IsArray(value) ? cJSON_GetArraySize(value) : 0;
    if (count < field->least_count || count > field->count)
        return value;
    for (const cJSON *item = value->child; item; item = item->next) {
        if (!in_range(field, item))
            return item;
        *numbers++ = item->valuedouble;
    }
    return NULL;
}

static const cJSON *read_matrix(const cJSON *value, struct affine *matrix) {
    static const struct field row_field = {COUNT(4, 4), ANY_METRES};
    if (!cJSON_IsArray(value) || cJSON_GetArraySize(value) != 4)
        return value;
    const cJSON *row = value->child, *wrong = NULL;
    for (int i = 0; i < 3 && !wrong; i++, row = row->next)
        wrong = read_numbers(&row_field, row, matrix->m[i]);
    double last[4];
    if (wrong || (wrong = read_numbers(&row_field, row, last)))
        return wrong;
    return fabs(last[0]) + fabs(last[1]) + fabs(last[2]) + fabs(last[3] - 1) < 1e-6 ? NULL : row;
}

static const cJSON *read_color(const cJSON *value, double *rgba) {
    static const struct field channels = {COUNT(3, 4), FROM(0, 1)};
    if (!cJSON_IsString(value)) {
        const cJSON *wrong = read_numbers(&channels, value, rgba);
        rgba[3] = number_or(rgba[3], 1);
        return wrong;
    }
    const char *hex = value->valuestring + (*value->valuestring == '#');
    size_t digits = strspn(hex, "0123456789abcdefABCDEF");
    if (hex[digits] || (digits != 6 && digits != 8))
        return value;
    unsigned long bits = digits == 6 ? strtoul(hex, NULL, 16) << 8 | 255 : strtoul(hex, NULL, 16);
    for (int i = 0; i < 4; i++)
        rgba[i] = (double)(bits >> (24 - 8 * i) & 255) / 255;
    return NULL;
}

static const cJSON *read_choice(const struct field *field, const cJSON *value, int *choice) {
    for (*choice = 0; field->choices[*choice]; ++*choice)
        if (text_equals(field->choices[*choice], cJSON_GetStringValue(value)))
            return NULL;
    return value;
}

static const cJSON *read_choices(const struct field *field, const cJSON *value, uint64_t *bits) {
    if (!cJSON_IsArray(value) || !value->child)
        return value;
    *bits = 0;
    for (const cJSON *item = value->child; item; item = item->next) {
        int choice;
        if (read_choice(field, item, &choice))
            return item;
        *bits |= UINT64_C(1) << choice;
    }
    return NULL;
}

static const cJSON *check_array(const struct field *field, const cJSON *value) {
    if (!cJSON_IsArray(value))
        return value;
    for (const cJSON *item = value->child; item; item = item->next)
        if (!in_range(field, item))
            return item;
    return NULL;
}

static const cJSON *check_texts(const struct field *field, const cJSON *value) {
    if (!cJSON_IsArray(value) || cJSON_GetArraySize(value) != field->count)
        return value;
    for (const cJSON *item = value->child; item; item = item->next)
        if (!cJSON_IsString(item))
            return item;
    return NULL;
}

static bool check_object(struct work *work, const cJSON *value) {
    return cJSON_IsObject(value) || fail_at(&work->error, BAD_VALUE, value,
                                            "expected an object, not %s", json_type_name(value));
}

struct list_reader {
    const struct schema *schema;
    struct list list;
};

// The first item of each share is told its source beforehand, since cJSON cannot seek.
static const cJSON **source_of(const struct list_reader *reader, size_t index) {
    return (const cJSON **)((char *)reader->list.items + index * reader->schema->size);
}

static bool read_items(void *argument, size_t share, struct work *work) {
    const struct list_reader *reader = argument;
    const cJSON *item = *source_of(reader, share * ITEMS_A_SHARE);
    for (size_t i = 0; i < ITEMS_A_SHARE && item; i++, item = item->next) {
        const cJSON **target = source_of(reader, share * ITEMS_A_SHARE + i);
        schema_set_defaults(reader->schema, target);
        *target = item;
        if (!schema_read(work, reader->schema, item, target))
            return false;
    }
    return true;
}

static const cJSON *read_list(struct work *work, const struct field *field, const cJSON *value,
                              struct list *list) {
    bool fits = field->kind == KIND_LIST ? cJSON_IsArray(value) : cJSON_IsObject(value);
    int count = cJSON_GetArraySize(value);
    if (!fits || count < field->min || (field->max > 0 && count > field->max))
        return value;
    // The limit on JSON values counts on each item being an object.
    for (const cJSON *item = value->child; item; item = item->next)
        if (!check_object(work, item))
            return NULL;
    *list =
        (struct list){arena_array(&work->arena, (size_t)count, field->schema->size), (size_t)count};
    if (!list->items)
        return NULL;
    struct list_reader reader = {field->schema, *list};
    size_t index = 0;
    for (const cJSON *item = value->child; item; item = item->next, index++)
        if (index % ITEMS_A_SHARE == 0)
            *source_of(&reader, index) = item;
    work_in_shares(work, howmany(list->count, ITEMS_A_SHARE), read_items, &reader);
    return NULL;
}

static const cJSON *read_value(struct work *work, const struct field *field, const cJSON *value,
                               void *target) {
    switch (field->kind) {
    case KIND_BOOLEAN:
        *(int *)target = cJSON_IsTrue(value);
        return cJSON_IsBool(value) ? NULL : value;
    case KIND_INTEGER:
        *(int *)target = value->valueint;
        return in_range(field, value) && value->valuedouble == value->valueint ? NULL : value;
    case KIND_NUMBER:
        *(double *)target = value->valuedouble;
        return in_range(field, value) ? NULL : value;
    case KIND_NUMBERS:
        return read_numbers(field, value, target);
    case KIND_MATRIX:
        return read_matrix(value, target);
    case KIND_COLOR:
        return read_color(value, target);
    case KIND_CHOICE:
        return read_choice(field, value, target);
    case KIND_CHOICES:
        return read_choices(field, value, target);
    case KIND_TEXT:
        *(const cJSON **)target = value;
        return cJSON_IsString(value) ? NULL : value;
    case KIND_TEXTS:
        *(const cJSON **)target = value;
        return check_texts(field, value);
    case KIND_NAME:
        *(const cJSON **)target = value;
        return cJSON_IsString(value) ||
                       (is_within(value, 0, INT_MAX) && value->valuedouble == value->valueint)
                   ? NULL
                   : value;
    case KIND_ARRAY:
        *(const cJSON **)target = value;
        return check_array(field, value);
    case KIND_LIST:
    case KIND_MAP:
        return read_list(work, field, value, target);
    default:
        return cJSON_IsObject(value) && schema_read(work, field->schema, value, target) ? NULL
                                                                                        : value;
    }
}

static bool read_slot(struct work *work, struct slot slot, const cJSON *value, char *owner) {
    const struct field *field = slot.field;
    for (int i = 0; field->words && field->words[i]; i++) {
        if (text_equals(cJSON_GetStringValue(value), field->words[i])) {
            set_default(field, owner);
            *(int *)(owner + field->word_offset) = i + 1;
            return true;
        }
    }
    const cJSON *wrong = read_value(work, field, value, owner + field->offset);
    return wrong ? fail_value(&work->error, field, wrong) : !failed(&work->error);
}

static bool are_alternatives(const struct field *a, const struct field *b) {
    return a->group != 0 && a->group == b->group && !(a->ways & b->ways);
}

static void consider_keys(struct suggestion *suggestion, const struct schema *schema) {
    EACH_FIELD (field, schema) {
        if (field->kind == KIND_MEMBERS)
            consider_keys(suggestion, field->schema);
        else
            suggestion_consider(suggestion, field->name);
    }
}

static bool is_same_but_for_dots(const char *dotted_name, const char *typed) {
    for (; *dotted_name; dotted_name++, typed++)
        if (*typed != *dotted_name && !(*dotted_name == '.' && (*typed == '_' || *typed == '-')))
            return false;
    return !*typed;
}

// Finds a key that exists, but one level down: "radius" or "ssao_radius" for "ssao.radius".
static void find_nested(void *argument, const char *dotted_name, const struct field *field) {
    struct suggestion *suggestion = argument;
    bool matches = text_equals(field->name, suggestion->typed) ||
                   is_same_but_for_dots(dotted_name, suggestion->typed);
    if (matches && !*suggestion->text)
        snprintf(suggestion->text, sizeof suggestion->text,
                 "; did you mean %s? In JSON, each dot is a nested object", dotted_name);
}

static bool fail_unknown(struct error *error, const struct schema *schema, const cJSON *member) {
    struct suggestion suggestion = {.typed = member->string};
    schema_visit(schema, find_nested, &suggestion);
    if (!*suggestion.text)
        consider_keys(&suggestion, schema);
    return fail_at(error, UNKNOWN_KEY, member, "unknown key \"%.80s\"%s", member->string,
                   *suggestion.text ? suggestion.text : suggestion_text(&suggestion));
}

bool schema_read(struct work *work, const struct schema *schema, const cJSON *layer, void *target) {
    if (!check_object(work, layer))
        return false;
    struct slot seen[MOST_KEYS];
    size_t seen_count = 0;
    for (const cJSON *member = layer->child; member; member = member->next) {
        struct slot slot = find_slot(schema, member->string);
        if (!slot.field)
            return fail_unknown(&work->error, schema, member);
        for (size_t i = 0; i < seen_count; i++) {
            if (seen[i].field == slot.field)
                return fail_at(&work->error, BAD_VALUE, member, "this key is given twice");
            if (seen[i].schema == slot.schema && are_alternatives(seen[i].field, slot.field))
                return fail_at(&work->error, BAD_VALUE, member,
                               "\"%s\" and \"%s\" are alternatives; give only one",
                               seen[i].field->name, slot.field->name);
        }
        seen[seen_count++] = slot;
        char *owner = (char *)target + slot.owner_offset;
        EACH_FIELD (other, slot.schema)
            if (are_alternatives(slot.field, other))
                set_default(other, owner);
        if (!read_slot(work, slot, member, owner))
            return false;
    }
    return true;
}
