#include "api/base/json.h"

#include "api/base/json_memory.h"
#include "api/base/survey.h"
#include "renderer/base/common.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

// An object takes about as much memory, once read, as this many numbers.
enum { VALUES_AN_OBJECT = 8, LONG_URI = 256, MARK_LENGTH = 11 };

// A string that was set aside reads as this character and its number.
#define MARK '\x7f'

struct scan {
    struct bytes *uris;
    size_t uri_count, uri_capacity, uri_bytes;
};

static const uint8_t *closing_quote(const struct work *work, const uint8_t *start,
                                    const uint8_t *end) {
    for (const uint8_t *quote = start; (quote = survey_find(work, quote, end, '"')); quote++) {
        const uint8_t *escapes = quote;
        while (escapes > start && escapes[-1] == '\\')
            escapes--;
        if ((quote - escapes) % 2 == 0)
            return quote;
    }
    return NULL;
}

static bool base64_of_uri(struct bytes uri, struct bytes *base64) {
    static const char mark[] = ";base64,";
    if (!bytes_begin_with(uri, BYTES_OF("data:")))
        return false;
    const uint8_t *found = memmem(uri.data, MIN(uri.size, LONG_URI), mark, strlen(mark));
    if (found)
        *base64 = bytes_after(uri, (size_t)(found - uri.data) + strlen(mark));
    return found;
}

static bool note_string(struct work *work, struct scan *scan, struct bytes string) {
    struct bytes base64;
    if (string.size < LONG_URI || !base64_of_uri(string, &base64) ||
        survey_find(work, string.data, string.data + string.size, '\\'))
        return true;
    scan->uris =
        arena_grow(&work->arena, scan->uris, scan->uri_count, &scan->uri_capacity, sizeof string);
    if (!scan->uris)
        return false;
    scan->uris[scan->uri_count++] = string;
    scan->uri_bytes += string.size;
    return true;
}

static bool scan_text(struct work *work, struct bytes text, struct scan *scan) {
    long values = 0, depth = 0;
    for (const uint8_t *at = text.data, *end = at + text.size; at < end; at++) {
        if (*at == '"') {
            const uint8_t *quote = closing_quote(work, at + 1, end);
            if (!quote)
                break;
            if (!note_string(work, scan, (struct bytes){at + 1, (size_t)(quote - at - 1)}))
                return false;
            at = quote;
        } else if (*at == ',') {
            values++;
        } else if (*at == '[' || *at == '{') {
            values += *at == '{' ? VALUES_AN_OBJECT : 1;
            if (++depth > work->limits->json_depth)
                return fail(&work->error, TOO_LARGE,
                            "the JSON nests more than %d deep; raise --max-json-depth",
                            work->limits->json_depth);
        } else if (*at == ']' || *at == '}') {
            depth--;
        }
        if (values > work->limits->json_values)
            return fail(&work->error, TOO_LARGE,
                        "the JSON holds more than %d values; send large meshes as GLB, or raise "
                        "--max-json-values",
                        work->limits->json_values);
    }
    return true;
}

static char *copy_without_uris(struct bytes text, const struct scan *scan, size_t size) {
    char *copy = malloc(size + 1), *next = copy;
    if (!copy)
        return NULL;
    const uint8_t *from = text.data;
    for (size_t i = 0; i < scan->uri_count; i++) {
        next = mempcpy(next, from, (size_t)(scan->uris[i].data - from));
        next += snprintf(next, MARK_LENGTH + 1, "%c%010u", MARK, (unsigned)i);
        from = scan->uris[i].data + scan->uris[i].size;
    }
    *(char *)mempcpy(next, from, (size_t)(text.data + text.size - from)) = '\0';
    return copy;
}

static bool fail_to_parse(struct error *error, struct bytes text, const struct scan *scan,
                          size_t offset) {
    if (bytes_begin_with(text, BYTES_OF("\xff\xfe")) ||
        bytes_begin_with(text, BYTES_OF("\xfe\xff")))
        return fail(error, BAD_JSON, "the text is UTF-16; save it as UTF-8");
    for (size_t i = 0; i < scan->uri_count && text.data + offset > scan->uris[i].data; i++)
        offset += scan->uris[i].size - MARK_LENGTH;
    offset = MIN(offset, text.size);
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < offset; i++) {
        if (text.data[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    if (offset == text.size)
        return fail(error, BAD_JSON,
                    "the JSON stops short, at line %zu; is a bracket or quote open?", line);
    size_t from = offset - MIN(offset - line_start, 16), length = MIN(text.size - from, 32);
    const uint8_t *line_end = memchr(text.data + from, '\n', length);
    return fail(error, BAD_JSON, "the JSON is broken at line %zu, column %zu, near: %.*s", line,
                offset - line_start + 1,
                (int)(line_end ? (size_t)(line_end - text.data) - from : length), text.data + from);
}

bool json_parse(struct work *work, struct bytes text, struct json *json) {
    struct scan scan = {0};
    survey_text(work, text);
    if (!scan_text(work, text, &scan))
        return false;
    size_t size = text.size - scan.uri_bytes + scan.uri_count * MARK_LENGTH;
    char *copy = copy_without_uris(text, &scan, size);
    if (!copy)
        return fail_memory(&work->error);
    const char *stop = copy;
    json_allocate_from(&work->arena);
    cJSON *root = cJSON_ParseWithLengthOpts(copy, size + 1, &stop, true);
    json_allocate_from(NULL);
    if (!root)
        fail_to_parse(&work->error, text, &scan, (size_t)(stop - copy));
    free(copy);
    *json = (struct json){arena_hold_json(&work->arena, root), scan.uris, scan.uri_count};
    return json->root;
}

struct bytes json_set_aside(const struct json *json, const cJSON *value) {
    const char *text = cJSON_GetStringValue(value);
    size_t index = text && *text == MARK ? strtoul(text + 1, NULL, 10) : SIZE_MAX;
    return index < json->set_aside_count ? json->set_aside[index] : (struct bytes){0};
}

bool json_data_uri(const struct json *json, const cJSON *string, struct blob *content) {
    struct bytes uri = json_set_aside(json, string), base64;
    if (!uri.data)
        uri = (struct bytes){(const uint8_t *)string->valuestring, strlen(string->valuestring)};
    if (!base64_of_uri(uri, &base64))
        return false;
    *content = blob_of_base64(base64);
    return true;
}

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
