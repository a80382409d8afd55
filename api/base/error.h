// Everything that can go wrong with a request.
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>

// X(NAME, code on the wire, HTTP status, meaning)
#define ERRORS(X)                                                                                  \
    X(BAD_REQUEST, bad_request, 400, "The body is empty, or its multipart framing is broken")      \
    X(BAD_JSON, bad_json, 400, "The text is not JSON")                                             \
    X(UNKNOWN_KEY, unknown_key, 400, "A key of the scene or the query does not exist")             \
    X(BAD_VALUE, bad_value, 400, "A value has the wrong type or range, or contradicts another")    \
    X(BAD_MODEL, bad_model, 400, "A glTF file is broken")                                          \
    X(BAD_IMAGE, bad_image, 400, "A texture cannot be decoded")                                    \
    X(MISSING_FILE, missing_file, 400, "A side file that the scene names was not sent")            \
    X(UNAUTHORIZED, unauthorized, 401, "The token is missing or wrong")                            \
    X(FORBIDDEN, forbidden, 403,                                                                   \
      "The request comes from a web page or under a name that is not allowed")                     \
    X(NOT_FOUND, not_found, 404, "There is no such route")                                         \
    X(UNKNOWN_ASSET, unknown_asset, 404, "The server does not hold the assets listed in `ids`")    \
    X(WRONG_METHOD, wrong_method, 405, "The route takes another method")                           \
    X(SLOW_UPLOAD, slow_upload, 408, "The body stalled or trickled")                               \
    X(TOO_LARGE, too_large, 413, "The request is past a limit")                                    \
    X(UNSUPPORTED, unsupported, 422, "The file needs a version or an extension that we lack")      \
    X(OUT_OF_MEMORY, out_of_memory, 500, "The server ran out of memory")                           \
    X(DEVICE_FAILED, device_failed, 500, "OpenGL reported an error")                               \
    X(STORAGE_FAILED, storage_failed, 500, "A file could not be read or written")                  \
    X(BUSY, busy, 503, "The server is full or stopping; try again after `Retry-After` seconds")    \
    X(TIMED_OUT, timed_out, 504, "The request took longer than `--timeout`")

#define ERROR_ENUM(name, code, status, meaning) ERROR_##name,
enum error_code { ERROR_NONE, ERRORS(ERROR_ENUM) ERROR_COUNT };

struct error_kind {
    const char *code;
    unsigned status;
    const char *meaning;
};

extern const struct error_kind error_kinds[ERROR_COUNT];

// Keeps the first failure only, since the ones after it are its consequences.
struct error {
    enum error_code code;
    char message[768];
    char path[256];
    const cJSON *where; // becomes `path` in error_locate
    cJSON *ids;         // of unknown assets; whoever reports the error frees them
};

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

PRINTF_LIKE(5)
void error_set(struct error *error, enum error_code code, const char *path, const cJSON *where,
               const char *format, ...);

// These are false, so that a failing function can return them.
#define fail(error, code, ...) (error_set(error, ERROR_##code, "", NULL, __VA_ARGS__), false)
#define fail_at(error, code, where, ...)                                                           \
    (error_set(error, ERROR_##code, "", where, __VA_ARGS__), false)
#define fail_in(error, code, path, ...)                                                            \
    (error_set(error, ERROR_##code, path, NULL, __VA_ARGS__), false)
#define fail_memory(error) fail(error, OUT_OF_MEMORY, "out of memory; send less at once")

static inline bool failed(const struct error *error) {
    return error->code != ERROR_NONE;
}

// Spells out `where` as a path from `root`, if it lies there. Call it before `root` is freed.
void error_locate(struct error *error, const cJSON *root);
// Says which of several files the error is in.
void error_name_file(struct error *error, const char *name);
// The message, behind the path if there is one.
void error_describe(const struct error *error, char *text, size_t size);
