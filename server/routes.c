#include "server/routes.h"

#include "api/bake/bake.h"
#include "api/drake/drake.h"
#include "api/output/metadata.h"
#include "api/output/reference.h"
#include "server/http/http.h"

#include <stdlib.h>

const char *const step_names[] = {"upload", "queue", "prepare", "render", "encode"};

static bool answer_with(struct exchange *exchange, cJSON *json) {
    return reply_with_json(json, &exchange->reply) || fail_memory(&exchange->work.error);
}

static bool add_details(struct exchange *exchange, const char *name, cJSON *json) {
    exchange->details = json_print(arena_hold_json(&exchange->work.arena, json));
    exchange->details_name = exchange->details ? name : NULL;
    return exchange->details || fail_memory(&exchange->work.error);
}

static bool run_job(struct exchange *exchange) {
    struct job *job = &exchange->job;
    if (!service_run(exchange->service, &exchange->work, job))
        return false;
    double start = seconds_now();
    if (!reply_with_job(job, exchange->packing, &exchange->reply))
        return fail_memory(&exchange->work.error);
    exchange->seconds[STEP_ENCODE] = seconds_now() - start;
    for (const struct shot *shot = job->shots; shot < job->shots + job->shot_count; shot++) {
        exchange->seconds[STEP_RENDER] += shot->render_seconds;
        exchange->seconds[STEP_ENCODE] += shot->encode_seconds;
    }
    return exchange->packing != PACK_ONE_IMAGE || job->look.ao != AO_SSAO ||
           add_details(exchange, "Overcast-SSAO", describe_ssao(&job->look.ssao));
}

static bool start_job(struct exchange *exchange, enum packing packing, double start) {
    exchange->seconds[STEP_PREPARE] = seconds_now() - start;
    exchange->packing = packing;
    exchange->rest = exchange->job.look.ao == AO_RAYTRACED ? run_job : NULL;
    return exchange->rest || run_job(exchange);
}

// Takes `filename`, which names a raw body, out of the query.
static bool read_upload(struct exchange *exchange, struct upload *upload) {
    struct work *work = &exchange->work;
    struct word *others = ARENA_NEW(&work->arena, struct word, exchange->query.count);
    if (!others || !upload_from_body(work, exchange->content_type, exchange->body, upload))
        return false;
    size_t count = 0;
    for (const struct word *word = exchange->query.items;
         word < exchange->query.items + exchange->query.count; word++) {
        if (text_equals(word->key, "filename"))
            upload->main.name = word->value;
        else
            others[count++] = *word;
    }
    exchange->query = (struct words){others, count};
    return true;
}

static bool render_upload(struct exchange *exchange, int only_output, enum packing packing) {
    double start = seconds_now();
    struct upload upload;
    return read_upload(exchange, &upload) &&
           service_prepare(exchange->service, &exchange->work, &upload, exchange->query,
                           only_output, &exchange->job) &&
           start_job(exchange, packing, start);
}

static bool answer_render(struct exchange *exchange) {
    return render_upload(exchange, UNSET, packing_for(exchange->accept));
}

static bool answer_image(struct exchange *exchange) {
    struct suggestion suggestion = {.typed = exchange->tail};
    for (int output = BUFFER_COUNT; output_names[output]; output++) {
        if (text_equals(exchange->tail, output_names[output]))
            return render_upload(exchange, output, PACK_ONE_IMAGE);
        suggestion_consider(&suggestion, output_names[output]);
    }
    return fail(&exchange->work.error, NOT_FOUND, "there is no image \"%.80s\"%s", exchange->tail,
                suggestion_text(&suggestion));
}

static bool answer_drake(struct exchange *exchange) {
    double start = seconds_now();
    return drake_prepare(exchange->service, &exchange->work, exchange->content_type, exchange->body,
                         exchange->query, &exchange->job) &&
           start_job(exchange, PACK_ONE_IMAGE, start);
}

static bool run_bake(struct exchange *exchange) {
    struct bake_job *job = exchange->bake;
    double start = seconds_now();
    if (!bake_run(&exchange->work, job))
        return false;
    exchange->seconds[STEP_RENDER] = seconds_now() - start;
    snprintf(exchange->reply.content_type, sizeof exchange->reply.content_type, "%s",
             job->media_type);
    exchange->reply.body = (struct encoded){malloc(job->file.size), job->file.size};
    if (!exchange->reply.body.data)
        return fail_memory(&exchange->work.error);
    memcpy(exchange->reply.body.data, job->file.data, job->file.size);
    return add_details(exchange, "Overcast-Bake", describe_bake(job));
}

static bool answer_bake(struct exchange *exchange) {
    double start = seconds_now();
    struct upload upload;
    int format =
        text_equals(exchange->accept, formats[FORMAT_PNG].media_type) ? BAKE_PNG : BAKE_GLB;
    if (read_upload(exchange, &upload))
        exchange->bake =
            bake_prepare(exchange->service, &exchange->work, &upload, exchange->query, format);
    exchange->seconds[STEP_PREPARE] = seconds_now() - start;
    exchange->rest = exchange->bake ? run_bake : NULL;
    return exchange->bake;
}

static bool answer_store_asset(struct exchange *exchange) {
    struct work *work = &exchange->work;
    struct upload upload;
    struct asset asset;
    if (!read_upload(exchange, &upload))
        return false;
    if (exchange->query.count > 0)
        return fail_in(&work->error, UNKNOWN_KEY, exchange->query.items->key,
                       "this route takes only filename");
    double start = seconds_now();
    bool is_stored = asset_store(work, service_asset_dir(exchange->service), &upload, &asset);
    exchange->seconds[STEP_PREPARE] = seconds_now() - start;
    return is_stored && answer_with(exchange, describe_asset(&asset));
}

static cJSON *one_member(const char *key, const char *text) {
    cJSON *json = cJSON_CreateObject();
    json_put_text(&json, key, text);
    return json;
}

static bool answer_has_asset(struct exchange *exchange) {
    if (!asset_is_held(exchange->service->renderer.cache, service_asset_dir(exchange->service),
                       exchange->tail))
        return fail(&exchange->work.error, UNKNOWN_ASSET, "this server does not hold the asset");
    return answer_with(exchange, one_member("id", exchange->tail));
}

static bool answer_info(struct exchange *exchange) {
    return answer_with(exchange, describe_service(exchange->service));
}

static bool answer_health(struct exchange *exchange) {
    return answer_with(exchange, one_member("status", "ok"));
}

static bool answer_readiness(struct exchange *exchange) {
    return exchange->server->availability == SERVING
               ? answer_health(exchange)
               : fail(&exchange->work.error, BUSY, "the server is stopping");
}

static bool answer_openapi(struct exchange *exchange) {
    return answer_with(exchange, reference_openapi());
}

static const struct route routes[] = {
    {"POST", "/v1/render", answer_render, .needs_worker = true},
    {"POST", "/v1/render/", answer_image, .needs_worker = true},
    {"POST", "/render", answer_drake, .needs_worker = true, .speaks_to_drake = true},
    {"POST", "/v1/bake", answer_bake, .needs_worker = true},
    {"POST", "/v1/assets", answer_store_asset, .needs_worker = true},
    {"HEAD", "/v1/assets/", answer_has_asset, .needs_worker = false},
    {"GET", "/v1/info", answer_info, .needs_worker = false},
    {"GET", "/healthz", answer_health, .is_public = true},
    {"GET", "/readyz", answer_readiness, .is_public = true},
    {"GET", "/metrics", answer_metrics, .needs_worker = false},
    {"GET", "/openapi.json", answer_openapi, .is_public = true},
    {"POST", "/v1/compare", answer_compare, .needs_worker = true},
    {"GET", "/", answer_playground, .is_public = true},
};

bool route_find(struct exchange *exchange, const char *method, const char *path) {
    struct suggestion suggestion = {.typed = path};
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
        size_t length = strlen(route->path);
        bool has_tail = length > 1 && route->path[length - 1] == '/';
        if (has_tail ? strncmp(path, route->path, length) != 0 : !text_equals(path, route->path)) {
            suggestion_consider(&suggestion, route->path);
            continue;
        }
        exchange->route = route;
        exchange->tail = path + length;
        return text_equals(method, route->method) ||
               (text_equals(method, "HEAD") && text_equals(route->method, "GET")) ||
               fail(&exchange->work.error, WRONG_METHOD, "%.100s takes %s, not %.16s", path,
                    route->method, method);
    }
    return fail(&exchange->work.error, NOT_FOUND, "there is no route %.100s%s", path,
                suggestion_text(&suggestion));
}

cJSON *route_describe_error(const struct route *route, const struct error *error) {
    return route && route->speaks_to_drake ? describe_error_for_drake(error)
                                           : describe_error(error);
}

void route_answer_error(struct exchange *exchange) {
    free(exchange->reply.body.data);
    reply_with_json(route_describe_error(exchange->route, &exchange->work.error), &exchange->reply);
}
