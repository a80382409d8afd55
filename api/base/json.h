// JSON from users, and for them.
#pragma once

#include "api/base/work.h"

struct json {
    cJSON *root;
    struct aside *asides;
    size_t aside_count;
};

// The tree belongs to the work's arena, and points into `text`.
bool json_parse(struct work *work, struct bytes text, struct json *json);
// The text of a string that was set aside, or no data.
struct bytes json_set_aside(const struct json *json, const cJSON *value);
// Whether a string of the tree is a base64 data: URI, and if so its content.
bool json_data_uri(const struct json *json, const cJSON *string, struct blob *content);

// Says in a failed error which file a reference names. Nothing for NULL or a data: URI.
void json_blame_file(const struct json *json, const cJSON *reference, struct error *error);

// A member of an object, or NULL when there is none or it is null.
cJSON *json_member(const cJSON *object, const char *key);
const char *json_type_name(const cJSON *value);

// Gives `value` to an object or, with a NULL key, to a list. On failure it deletes the value.
bool json_add(cJSON *parent, const char *key, cJSON *value);
// Like json_add, in place of any member with that key.
void json_set(cJSON *object, const char *key, cJSON *value);
// Like json_add, but a failure also deletes the parent and sets it to NULL, so that a tree which
// memory cut short is never sent.
void json_put(cJSON **parent, const char *key, cJSON *value);
void json_put_number(cJSON **parent, const char *key, double number);
void json_put_text(cJSON **parent, const char *key, const char *text);
// Compact, valid UTF-8, and to be freed. NULL when out of memory.
char *json_print(cJSON *value);
