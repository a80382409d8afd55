#include "server/check/remote.h"

#include "api/input/multipart.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

// Linking libcurl would add 4 ms to every start of the program.
#define CURL_LIBRARY "libcurl.so.4"
// clang-format off
#define CURL_FUNCTIONS(X)                                                                          \
    X(global_init) X(easy_init) X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_cleanup)     \
    X(easy_escape) X(easy_strerror) X(free) X(slist_append) X(slist_free_all)                      \
    X(mime_init) X(mime_addpart) X(mime_name) X(mime_filename) X(mime_data) X(mime_free)
// clang-format on
#define CURL_MEMBER(name) __typeof__(curl_##name) *name; // NOLINT(*-macro-parentheses)
static struct { CURL_FUNCTIONS(CURL_MEMBER) } curl;

enum { CONNECT_SECONDS = 10, SILENT_SECONDS = 600, BUSY_SECONDS = 120, LONGEST_WAIT_SECONDS = 30 };

struct remote {
    const char *url, *token;
    const char *shown_url; // without a password
};

struct remote *remote_open(struct work *work, const char *url, const char *token) {
    struct error *error = &work->error;
    if (strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0)
        return (void)fail_in(error, BAD_VALUE, "server",
                             "expected a URL such as http://127.0.0.1:8000"),
               NULL;
    void *library = dlopen(CURL_LIBRARY, RTLD_LAZY);
    if (!library)
        return (void)fail(error, UNSUPPORTED, "--server needs libcurl: %s", dlerror()), NULL;
#define CURL_LOOKUP(name) *(void **)&curl.name = dlsym(library, "curl_" #name);
    CURL_FUNCTIONS(CURL_LOOKUP)
    struct remote *remote = ARENA_NEW(&work->arena, struct remote, 1);
    if (!remote || curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return (void)fail_memory(error), NULL;
    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    const char *host = strchr(url, '/') + 2, *at = memrchr(host, '@', strcspn(host, "/"));
    *remote = (struct remote){arena_text(&work->arena, url, length), token, at ? at + 1 : url};
    return remote->url ? remote : NULL;
}

struct transfer {
    struct work *work;
    const struct remote *remote;
    CURL *handle;
    uint8_t *body;
    size_t size, capacity;
};

static size_t receive(char *data, size_t one, size_t size, void *argument) {
    (void)one;
    struct transfer *t = argument;
    if (t->size + size > (size_t)t->work->limits->body_mb * MEBIBYTE)
        return fail(&t->work->error, TOO_LARGE,
                    "the reply is larger than %d MiB; raise --max-body-mb",
                    t->work->limits->body_mb);
    if (t->size + size > t->capacity) {
        t->capacity = 2 * (t->size + size);
        uint8_t *larger = ARENA_NEW(&t->work->arena, uint8_t, t->capacity);
        if (!larger)
            return 0;
        t->body = memcpy(larger, t->body, t->size);
    }
    memcpy(t->body + t->size, data, size);
    t->size += size;
    return size;
}

static void free_handle(void *handle) {
    curl.easy_cleanup(handle);
}

static void free_list(void *list) {
    curl.slist_free_all(list);
}

static void free_form(void *form) {
    curl.mime_free(form);
}

static bool begin(struct work *work, const struct remote *remote, struct transfer *t) {
    *t = (struct transfer){work, remote, arena_hold(&work->arena, curl.easy_init(), free_handle),
                           .body = ARENA_NEW(&work->arena, uint8_t, 0)};
    struct curl_slist *headers =
        arena_hold(&work->arena, curl.slist_append(NULL, "Accept: multipart/form-data"), free_list);
    if (failed(&work->error))
        return false;
    curl.easy_setopt(t->handle, CURLOPT_HTTPHEADER, headers);
    curl.easy_setopt(t->handle, CURLOPT_USERAGENT, "overcast/" OVERCAST_VERSION);
    curl.easy_setopt(t->handle, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(t->handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl.easy_setopt(t->handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl.easy_setopt(t->handle, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl.easy_setopt(t->handle, CURLOPT_WRITEFUNCTION, receive);
    curl.easy_setopt(t->handle, CURLOPT_WRITEDATA, t);
    if (remote->token) {
        curl.easy_setopt(t->handle, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl.easy_setopt(t->handle, CURLOPT_XOAUTH2_BEARER, remote->token);
    }
    return true;
}

static bool fail_with_reply(struct transfer *t, long status) {
    cJSON *reply = cJSON_ParseWithLength((const char *)t->body, t->size);
    const char *message = cJSON_GetStringValue(json_member(json_member(reply, "error"), "message"));
    (void)fail(&t->work->error, BAD_REQUEST, "%s answered %ld%s%s%s", t->remote->shown_url, status,
               message ? ": " : "", message ? message : "",
               status == 401 ? " (set OVERCAST_TOKEN or --token-file)" : "");
    cJSON_Delete(reply);
    return false;
}

// Waits for a busy server as long as it asks, for up to BUSY_SECONDS in all.
static bool perform(struct transfer *t, const char *target) {
    struct work *work = t->work;
    const char *url = arena_format(&work->arena, "%s%s", t->remote->url, target);
    if (!url)
        return false;
    curl.easy_setopt(t->handle, CURLOPT_URL, url);
    for (curl_off_t waited = 0, wait = 0;; waited += wait) {
        double left = work->deadline.at - seconds_now();
        curl.easy_setopt(t->handle, CURLOPT_TIMEOUT_MS, isinf(left) ? 0 : (long)MAX(1e3 * left, 1));
        t->size = 0;
        CURLcode code = curl.easy_perform(t->handle);
        if (code != CURLE_OK)
            return fail(&work->error, BAD_REQUEST, "no answer from %s: %s", t->remote->shown_url,
                        curl.easy_strerror(code));
        long status = 0;
        curl.easy_getinfo(t->handle, CURLINFO_RESPONSE_CODE, &status);
        curl.easy_getinfo(t->handle, CURLINFO_RETRY_AFTER, &wait);
        wait = MIN(MAX(wait, 1), LONGEST_WAIT_SECONDS);
        if (status != 503 || waited >= BUSY_SECONDS || (double)wait > left)
            return status == 200 || fail_with_reply(t, status);
        sleep((unsigned)wait);
    }
}

const cJSON *remote_info(struct work *work, const struct remote *remote) {
    struct transfer t;
    if (!begin(work, remote, &t) || !perform(&t, "/v1/info"))
        return NULL;
    cJSON *info = cJSON_ParseWithLength((const char *)t.body, t.size);
    return info ? arena_hold_json(&work->arena, info) : NULL;
}

static bool add_part(curl_mime *form, const char *name, const struct upload_file *file) {
    curl_mimepart *part = name ? curl.mime_addpart(form) : NULL;
    return part && curl.mime_name(part, name) == CURLE_OK &&
           curl.mime_filename(part, basename(file->name)) == CURLE_OK &&
           curl.mime_data(part, (const char *)file->content.data, file->content.size) == CURLE_OK;
}

static bool attach_upload(struct transfer *t, const struct upload *upload) {
    struct arena *arena = &t->work->arena;
    curl_mime *form = arena_hold(arena, curl.mime_init(t->handle), free_form);
    bool is_whole = form && add_part(form, "scene", &upload->main);
    // A part that is named like a path goes by that name.
    for (size_t i = 0; is_whole && i < upload->side_count; i++) {
        const struct upload_file *file = &upload->side_files[i];
        is_whole = add_part(
            form, arena_format(arena, "%s%s", *file->name == '/' ? "" : "./", file->name), file);
    }
    curl.easy_setopt(t->handle, CURLOPT_MIMEPOST, form);
    return is_whole || fail_memory(&t->work->error);
}

static const char *target_with(struct transfer *t, struct words words) {
    struct arena *arena = &t->work->arena;
    const char *target = "/v1/render";
    for (size_t i = 0; target && i < words.count; i++) {
        const char *value =
            arena_hold(arena, curl.easy_escape(t->handle, words.items[i].value, 0), curl.free);
        target = value ? arena_format(arena, "%s%c%s=%s", target, i == 0 ? '?' : '&',
                                      words.items[i].key, value)
                       : NULL;
    }
    return target;
}

// Files get their names from the server, so those must be names that the scene asked for.
static bool is_asked_for(const struct scene_request *request, const char *name) {
    struct list cameras = request->scene.options.cameras;
    const char *buffer = basename(name);
    bool has_camera = cameras.count == 0 && buffer == name;
    for (size_t i = 0; i < cameras.count && buffer > name && *name != '.'; i++) {
        const char *camera =
            cJSON_GetStringValue(((const struct named_camera *)cameras.items)[i].name);
        size_t length = (size_t)(buffer - name) - 1;
        has_camera |= camera && strcspn(camera, "/") == length && !camera[length] &&
                      strncmp(camera, name, length) == 0;
    }
    for (int i = 0; has_camera && i < BUFFER_COUNT; i++)
        if (text_equals(buffer, output_names[BUFFER_COUNT + i]))
            return true;
    return false;
}

bool remote_render(struct work *work, const struct remote *remote,
                   const struct scene_request *request, struct rendered *rendered) {
    struct transfer t;
    if (!begin(work, remote, &t) || !attach_upload(&t, &request->upload))
        return false;
    const char *target = target_with(&t, request->words), *content_type = NULL;
    if (!target || !perform(&t, target))
        return false;
    curl.easy_getinfo(t.handle, CURLINFO_CONTENT_TYPE, &content_type);
    struct parts parts = {0};
    if (is_multipart(content_type) &&
        !multipart_parse(work, content_type, (struct bytes){t.body, t.size}, &parts))
        return false;
    *rendered = (struct rendered){ARENA_NEW(&work->arena, struct named_file, parts.count), 0};
    for (size_t i = 0; rendered->files && i < parts.count; i++)
        if (parts.items[i].filename && is_asked_for(request, parts.items[i].filename))
            rendered->files[rendered->count++] =
                (struct named_file){parts.items[i].filename, parts.items[i].content};
    return rendered->count > 0 ||
           fail(&work->error, BAD_REQUEST, "%s sent no images", remote->shown_url);
}
