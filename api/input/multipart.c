// libmicrohttpd's own parser copies every byte, and loses parts under some valid headers.

#include "api/input/multipart.h"

#include "api/base/survey.h"
#include "renderer/base/common.h"

enum { MOST_HEADER_BYTES = 8192 };

bool is_multipart(const char *content_type) {
    return content_type && strncasecmp(content_type, "multipart/", strlen("multipart/")) == 0;
}

// The value of `wanted` in a header such as: form-data; name="scene"; filename=a.glb
static char *parameter(struct arena *arena, const char *header, const char *wanted) {
    for (const char *at = strchr(header, ';'); at; at = strchr(at, ';')) {
        const char *key = at + strspn(at, "; \t");
        size_t key_length = strcspn(key, "=; \t");
        at = key + key_length;
        if (*at != '=')
            continue;
        bool quoted = at[1] == '"';
        const char *value = at + 1 + quoted;
        size_t length = strcspn(value, quoted ? "\"" : "; \t");
        if (key_length == strlen(wanted) && strncasecmp(key, wanted, key_length) == 0)
            return arena_text(arena, value, length);
        at = value + length;
    }
    return NULL;
}

char *multipart_unescape(char *name) {
    if (!name)
        return NULL;
    char *end = name;
    for (const char *at = name; *at;) {
        const char *escaped = strncmp(at, "%22", 3) == 0   ? "\""
                              : strncmp(at, "%0D", 3) == 0 ? "\r"
                              : strncmp(at, "%0A", 3) == 0 ? "\n"
                                                           : NULL;
        *end++ = *(escaped ? escaped : at);
        at += escaped ? 3 : 1;
    }
    *end = '\0';
    return name;
}

// `text` runs from the line break after a boundary to the next boundary.
static bool read_part(struct work *work, struct bytes text, struct part *part) {
    static const char disposition[] = "\r\ncontent-disposition:";
    const uint8_t *blank_line = memmem(text.data, MIN(text.size, MOST_HEADER_BYTES), "\r\n\r\n", 4);
    if (!blank_line)
        return fail(&work->error, BAD_REQUEST,
                    "a multipart part has no blank line after its headers");
    char headers[MOST_HEADER_BYTES];
    size_t length = (size_t)(blank_line - text.data);
    *(char *)mempcpy(headers, text.data, length) = '\0';
    char *header = strcasestr(headers, disposition);
    if (header) {
        header += strlen(disposition);
        header[strcspn(header, "\r\n")] = '\0';
        *part = (struct part){multipart_unescape(parameter(&work->arena, header, "name")),
                              multipart_unescape(parameter(&work->arena, header, "filename")),
                              bytes_after(text, length + 4)};
    }
    return part->name || fail(&work->error, BAD_REQUEST, "a multipart part has no name");
}

static const uint8_t *find_delimiter(const struct work *work, struct bytes text,
                                     struct bytes delimiter) {
    const uint8_t *at = text.data, *end = at + text.size;
    while ((at = survey_find(work, at, end, '\r')) &&
           !bytes_begin_with((struct bytes){at, (size_t)(end - at)}, delimiter))
        at++;
    return at;
}

bool multipart_parse(struct work *work, const char *content_type, struct bytes body,
                     struct parts *parts) {
    const char *boundary = parameter(&work->arena, content_type, "boundary");
    if (!boundary || !*boundary)
        return fail(
            &work->error, BAD_REQUEST,
            "the multipart Content-Type has no boundary; let the HTTP client set this header");
    const char *text = arena_format(&work->arena, "\r\n--%s", boundary);
    if (!text)
        return false;
    struct bytes delimiter = {(const uint8_t *)text, strlen(text)},
                 opening = bytes_after(delimiter, 2);
    const uint8_t *at = memmem(body.data, body.size, opening.data, opening.size);
    if (!at)
        return fail(&work->error, BAD_REQUEST, "the body does not hold its multipart boundary");
    struct bytes rest = bytes_after(body, (size_t)(at - body.data) + opening.size);

    survey_text(work, body);
    *parts = (struct parts){0};
    for (size_t capacity = 0; !bytes_begin_with(rest, BYTES_OF("--"));) {
        if (parts->count == MOST_PARTS)
            return fail(&work->error, TOO_LARGE, "the body has more than %d parts", MOST_PARTS);
        at = find_delimiter(work, rest, delimiter);
        if (!at)
            return fail(&work->error, BAD_REQUEST,
                        "the multipart body stops before its closing boundary");
        parts->items =
            arena_grow(&work->arena, parts->items, parts->count, &capacity, sizeof *parts->items);
        size_t size = (size_t)(at - rest.data);
        if (!parts->items ||
            !read_part(work, (struct bytes){rest.data, size}, &parts->items[parts->count++]))
            return false;
        rest = bytes_after(rest, size + delimiter.size);
    }
    return true;
}
