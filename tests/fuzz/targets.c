// The fuzz targets, chosen by FUZZ_TARGET. Each takes a line and then a body. Most go as far as
// the resolved job, with small limits and no GL.

#include "api/bake/bake.h"
#include "api/drake/drake.h"
#include "api/import/importer.h"
#include "api/import/tidy.h"
#include "api/output/metadata.h"
#include "renderer/base/common.h"
#include "renderer/environment.h"
#include "tests/fuzz/fuzz.h"

#include <microhttpd.h>
#include <stdlib.h>

#define FORM_TYPE "multipart/form-data; boundary=b"

static struct service service;

static struct words words_of(struct work *work, char *query) {
    struct word *words = ARENA_NEW(&work->arena, struct word, strlen(query));
    size_t count = 0;
    for (char *value; (value = strsep(&query, "&"));) {
        char *key = strsep(&value, "=");
        MHD_http_unescape(key);
        if (value)
            MHD_http_unescape(value);
        if (*key)
            words[count++] = (struct word){key, value ? value : ""};
    }
    return (struct words){words, count};
}

static bool prepare(struct work *work, const char *content_type, char *query, struct bytes body) {
    struct upload upload;
    struct job job;
    return upload_from_body(work, content_type, body, &upload) &&
           service_prepare(&service, work, &upload, words_of(work, query), UNSET, &job);
}

// Scene JSON, glTF and GLB come in by one door. Their targets differ in their seeds.
static bool fuzz_body(struct work *work, char *query, struct bytes body) {
    return prepare(work, NULL, query, body);
}

static bool fuzz_query(struct work *work, char *query, struct bytes body) {
    (void)body;
    return prepare(work, NULL, query, BYTES_OF("{\"objects\": [{\"shape\": \"box\"}]}"));
}

static bool fuzz_multipart(struct work *work, char *content_type, struct bytes body) {
    return prepare(work, content_type, (char[]){""}, body);
}

static bool fuzz_drake(struct work *work, char *query, struct bytes body) {
    struct job job;
    return drake_prepare(&service, work, FORM_TYPE, body, words_of(work, query), &job);
}

static bool fuzz_bake(struct work *work, char *query, struct bytes body) {
    struct upload upload = {.main = {.name = "scene", .content = body}};
    struct bake_job *job = bake_prepare(&service, work, &upload, words_of(work, query), BAKE_GLB);
    if (!job)
        return false;
    job->bake.size = MIN(job->bake.size, 16);
    job->bake.rays.sample_count = 1;
    return bake_run(work, job);
}

// What the importer's child does before it calls Assimp.
static bool fuzz_tidy(struct work *work, char *extension, struct bytes body) {
    (void)work;
    char *copy = calloc(body.size + 1, 1);
    struct bytes file = {memcpy(copy, body.data, body.size), body.size};
    free(tidy(file, extension).to_free);
    free(copy);
    return true;
}

static const struct target {
    const char *name;
    bool (*run)(struct work *work, char *line, struct bytes body);
} targets[] = {{"scene", fuzz_body},  {"gltf", fuzz_body},
               {"query", fuzz_query}, {"multipart", fuzz_multipart},
               {"drake", fuzz_drake}, {"bake", fuzz_bake},
               {"tidy", fuzz_tidy}},
  *target;

// The linker puts this in place of import_file: the child's parsers are Assimp's and Draco's.
__typeof__(import_file) __wrap_import_file;
bool __wrap_import_file(struct work *work, struct upload *upload, const struct upload_file *file,
                        struct bytes *result) {
    (void)upload, (void)file, (void)result;
    return fail(&work->error, UNSUPPORTED, "the importer is not fuzzed");
}

// And this in place of the blurring of an environment, which is slow and parses nothing.
__typeof__(environment_prepare) __wrap_environment_prepare;
enum render_status __wrap_environment_prepare(struct renderer *renderer, struct panorama source,
                                              const struct deadline *deadline,
                                              struct sheet **environment) {
    (void)renderer, (void)source, (void)deadline;
    *environment = sheet_allocate(1, 1);
    return RENDER_OK;
}

// Loops over empty lists add zero to a null pointer, which GCC allows and the next C defines. Clang
// has no flag for that alone, so its check of pointer arithmetic passes through here.
typedef void pointer_handler(void *place, uintptr_t base, uintptr_t result);
pointer_handler __wrap___ubsan_handle_pointer_overflow, __ubsan_handle_pointer_overflow_abort;
void __wrap___ubsan_handle_pointer_overflow(void *place, uintptr_t base, uintptr_t result) {
    if (base || result)
        __ubsan_handle_pointer_overflow_abort(place, base, result);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        target = text_equals(getenv("FUZZ_TARGET"), targets[i].name) ? &targets[i] : target;
    if (!target) {
        fputs("set FUZZ_TARGET to scene, gltf, query, multipart, drake, bake or tidy\n", stderr);
        exit(2);
    }
    schema_set_defaults(&config_schema, &service.config);
    struct limits *limits = &service.config.settings.limits;
    limits->body_mb = limits->texture_mb = 1;
    limits->triangles = limits->json_values = 20000;
    limits->objects = 500;
    // Nothing stays cached, so that every finding repeats from its input alone.
    service.renderer.cache = cache_create(0);
    service.renderer.pool = pool_create(0, NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct work work;
    service_begin_work(&service, &work);
    const uint8_t *line_end = memchr(data, '\n', size);
    size_t length = line_end ? (size_t)(line_end - data) : size;
    char *line = arena_text(&work.arena, data, length);
    bool is_prepared =
        target->run(&work, line, bytes_after((struct bytes){data, size}, MIN(length + 1, size)));
    // A refusal has a reason, which is never the server's fault; a success has none.
    if (is_prepared == failed(&work.error) || error_kinds[work.error.code].status >= 500) {
        fprintf(stderr, "prepared: %d; error: \"%s\"\n", is_prepared, work.error.message);
        abort();
    }
    if (!is_prepared)
        free(json_print(arena_hold_json(&work.arena, describe_error(&work.error))));
    work_end(&work);
    return 0;
}
