// Writes structs as JSON, leaving out what is unset.

#include "api/options/schema.h"

static cJSON *write_numbers(const double *numbers, int most) {
    int count = 0;
    while (count < most && is_set(numbers[count]))
        count++;
    return count > 0 ? cJSON_CreateDoubleArray(numbers, count) : NULL;
}

cJSON *field_write_integer(const struct field *field, int64_t value) {
    if (field->kind != KIND_CHOICES)
        return field->kind == KIND_BOOLEAN  ? cJSON_CreateBool(value != 0)
               : field->kind == KIND_CHOICE ? cJSON_CreateString(field->choices[value])
                                            : cJSON_CreateNumber((double)value);
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; field->choices[i]; i++)
        if (value >> i & 1)
            json_put_text(&list, NULL, field->choices[i]);
    return list;
}

cJSON *write_matrix(const struct affine *matrix) {
    cJSON *rows = cJSON_CreateArray();
    for (int row = 0; row < 4; row++)
        json_put(&rows, NULL, write_numbers(row < 3 ? matrix->m[row] : (double[]){0, 0, 0, 1}, 4));
    return rows;
}

static cJSON *write_list(const struct field *field, const struct list *list) {
    cJSON *json = field->kind == KIND_LIST ? cJSON_CreateArray() : cJSON_CreateObject();
    for (size_t i = 0; i < list->count; i++) {
        const char *item = (const char *)list->items + i * field->schema->size;
        json_put(&json, (*(const cJSON *const *)item)->string, schema_write(field->schema, item));
    }
    return json;
}

static cJSON *write_value(const struct field *field, const void *value) {
    switch (field->kind) {
    case KIND_NUMBER:
        return is_set(*(const double *)value) ? cJSON_CreateNumber(*(const double *)value) : NULL;
    case KIND_NUMBERS:
        return write_numbers(value, field->count);
    case KIND_COLOR:
        return write_numbers(value, 4);
    case KIND_MATRIX:
        return is_set(*(const double *)value) ? write_matrix(value) : NULL;
    case KIND_TEXT:
    case KIND_TEXTS:
    case KIND_NAME:
    case KIND_ARRAY:
        return cJSON_Duplicate(*(const cJSON *const *)value, true);
    case KIND_CHOICES:
        return *(const int64_t *)value ? field_write_integer(field, *(const int64_t *)value) : NULL;
    case KIND_OBJECT:
        return schema_write(field->schema, value);
    case KIND_LIST:
    case KIND_MAP:
        return ((const struct list *)value)->items ? write_list(field, value) : NULL;
    default:
        return *(const int *)value != UNSET ? field_write_integer(field, *(const int *)value)
                                            : NULL;
    }
}

static void write_members(cJSON **json, const struct schema *schema, const char *owner) {
    EACH_FIELD (field, schema) {
        if (field->kind == KIND_MEMBERS) {
            write_members(json, field->schema, owner + field->offset);
            continue;
        }
        cJSON *value = write_value(field, owner + field->offset);
        if (value && (field->kind != KIND_OBJECT || value->child)) {
            json_put(json, field->name, value);
            continue;
        }
        cJSON_Delete(value);
        int word = field->words ? *(const int *)(owner + field->word_offset) : 0;
        if (word > 0)
            json_put_text(json, field->name, field->words[word - 1]);
    }
}

cJSON *schema_write(const struct schema *schema, const void *source) {
    cJSON *json = cJSON_CreateObject();
    write_members(&json, schema, source);
    return json;
}
