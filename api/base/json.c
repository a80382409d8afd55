#include "api/base/json.h"

#include "renderer/base/common.h"

#include <limits.h>

void json_blame_file(const struct json *json, const cJSON *reference, struct error *error) {
    if (failed(error) && cJSON_IsString(reference) &&
        !json_data_uri(json, reference, &(struct blob){0}))
        error_name_file(error, reference->valuestring);
}

cJSON *json_member(const cJSON *object, const char *key) {
    cJSON *member = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(member) ? NULL : member;
}

const char *json_type_name(const cJSON *value) {
    return cJSON_IsNumber(value)   ? "a number"
           : cJSON_IsString(value) ? "a string"
           : cJSON_IsBool(value)   ? "a boolean"
           : cJSON_IsArray(value)  ? "a list"
           : cJSON_IsObject(value) ? "an object"
                                   : "null";
}

bool json_add(cJSON *parent, const char *key, cJSON *value) {
    if (key ? cJSON_AddItemToObject(parent, key, value) : cJSON_AddItemToArray(parent, value))
        return true;
    cJSON_Delete(value);
    return false;
}

void json_set(cJSON *object, const char *key, cJSON *value) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    json_add(object, key, value);
}

void json_put(cJSON **parent, const char *key, cJSON *value) {
    if (json_add(*parent, key, value))
        return;
    cJSON_Delete(*parent);
    *parent = NULL;
}

void json_put_number(cJSON **parent, const char *key, double number) {
    json_put(parent, key, cJSON_CreateNumber(number));
}

void json_put_text(cJSON **parent, const char *key, const char *text) {
    json_put(parent, key, cJSON_CreateString(text));
}

// Returns roughly the printed size. Raw values are ours, and may be megabytes of base64.
static size_t make_strings_valid(cJSON *value) {
    if (cJSON_IsString(value))
        text_make_valid(value->valuestring);
    size_t size = 64 + (value->valuestring ? strlen(value->valuestring) : 0);
    for (cJSON *child = value->child; child; child = child->next)
        size += make_strings_valid(child);
    return size;
}

char *json_print(cJSON *value) {
    if (!value)
        return NULL;
    size_t size = make_strings_valid(value);
    return cJSON_PrintBuffered(value, (int)MIN(size, INT_MAX), false);
}
