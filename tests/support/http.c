#include "tests/support/support.h"

#include <curl/curl.h>
#include <stdlib.h>

static curl_mime *form_of(CURL *curl, const struct form_part *parts) {
    curl_mime *form = curl_mime_init(curl);
    for (; parts && parts->name; parts++) {
        curl_mimepart *part = curl_mime_addpart(form);
        curl_mime_name(part, parts->name);
        curl_mime_filename(part, parts->filename);
        curl_mime_data(part, parts->content.bytes, parts->content.size);
    }
    return form;
}

struct response send_request(struct request request) {
    char *body, *headers;
    size_t body_size, headers_size;
    FILE *body_stream = open_memstream(&body, &body_size),
         *header_stream = open_memstream(&headers, &headers_size);
    CURL *curl = curl_easy_init();
    curl_mime *form = form_of(curl, request.parts);
    struct curl_slist *extra = NULL;
    for (char *rest = request.header ? text("%s", request.header) : NULL; rest;)
        extra = curl_slist_append(extra, strsep(&rest, "\n"));
    curl_easy_setopt(curl, CURLOPT_URL, text("%s%s", server.url, request.path));
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body_stream);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, header_stream);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, extra);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
    curl_easy_setopt(curl, CURLOPT_NOBODY,
                     (long)(request.method && strcmp(request.method, "HEAD") == 0));
    if (request.parts) {
        curl_easy_setopt(curl, CURLOPT_MIMEPOST, form);
    } else if (request.body.bytes) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)request.body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.bytes);
    }
    long status = 0;
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_mime_free(form);
    curl_slist_free_all(extra);
    fclose(body_stream);
    fclose(header_stream);
    return (struct response){status, keep(headers), {keep(body), body_size}};
}

struct response get(const char *path) {
    return send_request((struct request){.path = path});
}

struct response post_data(const char *path, struct data body) {
    return send_request((struct request){.path = path, .body = body});
}

struct response post(const char *path, const char *body) {
    return post_data(path, data_of_text(text("%s", body)));
}

const cJSON *json_of(struct response response) {
    cr_assert_eq(response.status, 200, "%ld: %.600s", response.status,
                 (const char *)response.body.bytes);
    const cJSON *json = cJSON_Parse(response.body.bytes);
    cr_assert_not_null(json);
    return keep((void *)json);
}

const cJSON *find(const cJSON *json, const char *path) {
    for (char *rest = text("%s", path); rest && json;) {
        const char *step = strsep(&rest, ".");
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, step);
    }
    return json;
}

double number_at(const cJSON *json, const char *path) {
    cr_assert(cJSON_IsNumber(find(json, path)), "%s is not a number", path);
    return cJSON_GetNumberValue(find(json, path));
}

const char *text_at(const cJSON *json, const char *path) {
    cr_assert(cJSON_IsString(find(json, path)), "%s is not a string", path);
    return cJSON_GetStringValue(find(json, path));
}

void expect_error(struct response response, long status, const char *code, const char *path,
                  const char *mention) {
    const char *body = response.body.bytes;
    cr_assert_eq(response.status, status, "%ld instead of %s at %s: %.400s", response.status, code,
                 path, body);
    const cJSON *json = keep(cJSON_Parse(body));
    cr_expect_str_eq(text_at(json, "error.code"), code, "%s", body);
    if (path)
        cr_expect(find(json, "error.path") && strcmp(text_at(json, "error.path"), path) == 0,
                  "not at %s: %s", path, body);
    if (mention)
        cr_expect_not_null(strstr(text_at(json, "error.message"), mention), "no \"%s\" in %s",
                           mention, body);
}

double metric(const char *series) {
    struct response page = get("/metrics");
    cr_assert_eq(page.status, 200);
    const char *wanted = text("\n%s ", series), *line = strstr(page.body.bytes, wanted);
    return line ? strtod(line + strlen(wanted), NULL) : 0;
}

double info_number(const char *path) {
    return number_at(json_of(get("/v1/info")), path);
}

const char *store_asset(struct data file) {
    return text_at(json_of(post_data("/v1/assets", file)), "id");
}
