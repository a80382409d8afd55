// One scan bounds the text, and sets parts of it aside: long base64, which cJSON never sees, and
// runs of a long list's items, which it parses on the pool. cJSON then parses what is left.

#include "api/base/json.h"

#include "api/base/json_memory.h"
#include "api/base/survey.h"
#include "renderer/base/common.h"

#include <stdio.h>
#include <stdlib.h>

// An object takes about as much memory, once read, as this many numbers.
enum { VALUES_AN_OBJECT = 8, LONG_URI = 256, RUN_BYTES = 32 << 10, DEEPEST_RUN = 16 };

// What was set aside reads as a string of this character and its number.
#define MARK '\x7f'
enum { MARK_LENGTH = 11 };

struct aside {
    struct bytes text; // a URI with its quotes, or items with the commas between them
    bool is_run;
    cJSON *list; // of a run's items, until they are put back
};

struct scan {
    bool takes_runs, has_runs;
    struct aside *asides;
    size_t count, capacity, bytes;
    const uint8_t *run_starts[DEEPEST_RUN]; // in the lists that are open, by depth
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

static bool is_long_uri(const struct work *work, struct bytes string) {
    return string.size >= LONG_URI && base64_of_uri(string, &(struct bytes){0}) &&
           !survey_find(work, string.data, string.data + string.size, '\\');
}

static bool set_aside(struct work *work, struct scan *scan, const uint8_t *start,
                      const uint8_t *end, bool is_run) {
    scan->asides =
        arena_grow(&work->arena, scan->asides, scan->count, &scan->capacity, sizeof *scan->asides);
    if (!scan->asides)
        return false;
    scan->asides[scan->count++] = (struct aside){{start, (size_t)(end - start)}, is_run, NULL};
    scan->has_runs |= is_run;
    scan->bytes += (size_t)(end - start);
    return true;
}

// A run holds nothing else that is set aside.
static bool end_run(struct work *work, struct scan *scan, const uint8_t **start,
                    const uint8_t *comma) {
    const uint8_t *from = *start;
    *start = comma + 1;
    return (scan->count > 0 && scan->asides[scan->count - 1].text.data >= from) ||
           set_aside(work, scan, from, comma, true);
}

static bool scan_text(struct work *work, struct bytes text, struct scan *scan) {
    static const bool matters[UINT8_MAX + 1] = {
        ['"'] = true, [','] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    long values = 0, depth = 0;
    for (const uint8_t *at = text.data, *end = at + text.size; at < end; at++) {
        if (!matters[*at])
            continue;
        if (*at == '"') {
            const uint8_t *quote = closing_quote(work, at + 1, end);
            if (!quote)
                break;
            if (is_long_uri(work, (struct bytes){at + 1, (size_t)(quote - at - 1)}) &&
                !set_aside(work, scan, at, quote + 1, false))
                return false;
            at = quote;
        } else if (*at == ',') {
            values++;
            const uint8_t **start = &scan->run_starts[depth > 0 && depth < DEEPEST_RUN ? depth : 0];
            if (*start && at - *start >= RUN_BYTES && !end_run(work, scan, start, at))
                return false;
        } else if (*at == '[' || *at == '{') {
            values += *at == '{' ? VALUES_AN_OBJECT : 1;
            if (++depth > work->limits->json_depth)
                return fail(&work->error, TOO_LARGE,
                            "the JSON nests more than %d deep; raise --max-json-depth",
                            work->limits->json_depth);
            if (depth > 0 && depth < DEEPEST_RUN)
                scan->run_starts[depth] = scan->takes_runs && *at == '[' ? at + 1 : NULL;
        } else {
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

// The text needs room for a NUL. On failure, `stop` is how far cJSON came.
static cJSON *parse_copy(struct arena *arena, char *text, size_t size, size_t *stop) {
    const char *end = text;
    text[size] = '\0';
    json_allocate_from(arena);
    cJSON *root = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    json_allocate_from(NULL);
    *stop = (size_t)(end - text);
    return root;
}

static bool parse_run(void *asides, size_t index, struct work *work) {
    struct aside *run = (struct aside *)asides + index;
    if (!run->is_run)
        return true;
    char *copy = malloc(run->text.size + 3);
    if (!copy)
        return fail_memory(&work->error);
    *copy = '[';
    *(char *)mempcpy(copy + 1, run->text.data, run->text.size) = ']';
    run->list = parse_copy(&work->arena, copy, run->text.size + 2, &(size_t){0});
    free(copy);
    return !failed(&work->error);
}

static cJSON *parse_the_rest(struct work *work, struct bytes text, const struct scan *scan,
                             size_t *stop) {
    size_t size = text.size - scan->bytes + scan->count * (MARK_LENGTH + 2);
    char *copy = arena_hold(&work->arena, malloc(size + 1), free), *next = copy;
    if (!copy)
        return NULL;
    const uint8_t *from = text.data;
    for (size_t i = 0; i < scan->count; i++) {
        struct bytes aside = scan->asides[i].text;
        next = mempcpy(next, from, (size_t)(aside.data - from));
        next += snprintf(next, MARK_LENGTH + 3, "\"%c%010u\"", MARK, (unsigned)i);
        from = aside.data + aside.size;
    }
    memcpy(next, from, (size_t)(text.data + text.size - from));
    return parse_copy(&work->arena, copy, size, stop);
}

static struct aside *aside_of(const struct json *json, const cJSON *value) {
    const char *text = cJSON_GetStringValue(value);
    size_t index = text && *text == MARK ? strtoul(text + 1, NULL, 10) : SIZE_MAX;
    return index < json->aside_count ? &json->asides[index] : NULL;
}

// Puts each run's items in place of its mark. False if one is broken, or a string mimics its mark.
static bool put_back_runs(const struct json *json, cJSON *parent) {
    for (cJSON *value = parent->child, *next; value; value = next) {
        next = value->next;
        struct aside *run = aside_of(json, value);
        if (!run || !run->is_run) {
            if (!put_back_runs(json, value))
                return false;
            continue;
        }
        if (!run->list || !run->list->child || !next)
            return false;
        // A list's first item points back to its last.
        cJSON *first = run->list->child, *last = first->prev;
        *(parent->child == value ? &parent->child : &value->prev->next) = first;
        first->prev = value->prev;
        last->next = next;
        next->prev = last;
        run->list = NULL;
    }
    return true;
}

static bool fail_to_parse(struct error *error, struct bytes text, const struct scan *scan,
                          size_t offset) {
    if (bytes_begin_with(text, BYTES_OF("\xff\xfe")) ||
        bytes_begin_with(text, BYTES_OF("\xfe\xff")))
        return fail(error, BAD_JSON, "the text is UTF-16; save it as UTF-8");
    for (size_t i = 0; i < scan->count && text.data + offset > scan->asides[i].text.data; i++)
        offset += scan->asides[i].text.size - MARK_LENGTH - 2;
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

// With runs, a broken text gives false but no error: only the whole can show where it goes wrong.
static bool parse(struct work *work, struct bytes text, bool takes_runs, struct json *json) {
    struct scan scan = {.takes_runs = takes_runs};
    if (!scan_text(work, text, &scan) ||
        (scan.has_runs && !work_in_shares(work, scan.count, parse_run, scan.asides)))
        return false;
    size_t stop = 0;
    *json = (struct json){parse_the_rest(work, text, &scan, &stop), scan.asides, scan.count};
    if (json->root && (!scan.has_runs || put_back_runs(json, json->root)))
        return arena_hold_json(&work->arena, json->root);
    return !scan.has_runs && fail_to_parse(&work->error, text, &scan, stop);
}

bool json_parse(struct work *work, struct bytes text, struct json *json) {
    survey_text(work, text);
    // Kept apart, so that a second try does not hold the first one's tree too.
    struct arena earlier = work->arena;
    work->arena = (struct arena){.error = earlier.error};
    bool parsed = parse(work, text, true, json);
    if (!parsed && !failed(&work->error)) {
        *json = (struct json){0};
        arena_free(&work->arena);
        parsed = parse(work, text, false, json);
    }
    arena_adopt(&earlier, &work->arena);
    work->arena = earlier;
    return parsed;
}

struct bytes json_set_aside(const struct json *json, const cJSON *value) {
    const struct aside *uri = aside_of(json, value);
    return uri && !uri->is_run ? (struct bytes){uri->text.data + 1, uri->text.size - 2}
                               : (struct bytes){0};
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
