// Linked into a copy of the tests, it saves their small requests as seeds in $FUZZ_SEEDS.

#include "api/import/importer.h"
#include "renderer/base/cache.h"

#include <curl/curl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BYTES = 16384 };

static _Thread_local const char *query;
static _Thread_local size_t body_size;

static void save(const char *target, const char *line, struct bytes body) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/%016llx", getenv("FUZZ_SEEDS"), target,
             (unsigned long long)key_extend(key_of_text(line), body.data, body.size).low);
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fprintf(file, "%s\n", line);
    fwrite(body.data, 1, body.size, file);
    fclose(file);
}

CURLcode __real_curl_easy_setopt(CURL *curl, CURLoption option, ...);
CURLcode __wrap_curl_easy_setopt(CURL *curl, CURLoption option, ...);
CURLcode __wrap_curl_easy_setopt(CURL *curl, CURLoption option, ...) {
    va_list arguments;
    va_start(arguments, option);
    const char *value = va_arg(arguments, const char *);
    va_end(arguments);
    if (option == CURLOPT_URL)
        query = strchr(value, '?') ? strchr(value, '?') + 1 : "";
    if (option == CURLOPT_POSTFIELDSIZE)
        body_size = (size_t)value;
    if (option == CURLOPT_POSTFIELDS && body_size <= MOST_BYTES) {
        struct bytes body = {(const uint8_t *)value, body_size};
        const char *extension = import_extension(query);
        if (extension)
            save("tidy", extension, body);
        else
            save(memmem(value, body_size, "\"version\"", 9) ? "gltf" : "scene", query, body);
        save("query", query, BYTES_OF(""));
    }
    return __real_curl_easy_setopt(curl, option, value);
}
