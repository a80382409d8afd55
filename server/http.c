#include "server/http.h"

#include "renderer/base/common.h"
#include "server/commands.h"
#include "server/routes.h"
#include "server/socket.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <unistd.h>

enum { CONNECTION_BYTES = 256 << 10, IDLE_CONNECTION_SECONDS = 60 };

struct call {
    struct exchange exchange;
    struct http_server *server;
    struct MHD_Connection *connection;
    uint8_t *body;
    size_t body_size, body_capacity;
    bool is_job, is_answered;
};

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool reserve_body(struct call *call, size_t size) {
    struct work *work = &call->exchange.work;
    size_t limit = (size_t)work->limits->body_mb * MEBIBYTE;
    if (size > limit)
        return fail(&work->error, TOO_LARGE, "the body is larger than %d MiB; raise --max-body-mb",
                    work->limits->body_mb);
    if (call->body && size <= call->body_capacity)
        return true;
    call->body_capacity = MAX(size, MIN(2 * call->body_capacity, limit));
    uint8_t *larger = realloc(call->body, call->body_capacity + 1);
    call->body = larger ? larger : call->body;
    return larger || fail_memory(&work->error);
}

// After a failure the rest is read and dropped, because a reply cannot interrupt an upload.
static void receive(struct call *call, const char *data, size_t size) {
    if (failed(&call->exchange.work.error) || !reserve_body(call, call->body_size + size))
        return;
    memcpy(call->body + call->body_size, data, size);
    call->body_size += size;
}

static void add_headers(struct MHD_Response *response, const struct exchange *exchange) {
    enum error_code code = exchange->work.error.code;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, exchange->reply.content_type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (code == ERROR_BUSY)
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    if (code == ERROR_WRONG_METHOD)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, exchange->route->method);
    if (exchange->details_name)
        MHD_add_response_header(response, exchange->details_name, exchange->details);
    if (exchange->render_seconds > 0) {
        char timing[128];
        snprintf(timing, sizeof timing, "prepare;dur=%.3f, render;dur=%.3f, encode;dur=%.3f",
                 1e3 * exchange->prepare_seconds, 1e3 * exchange->render_seconds,
                 1e3 * exchange->encode_seconds);
        MHD_add_response_header(response, "Server-Timing", timing);
    }
}

static enum MHD_Result respond(struct call *call) {
    struct exchange *exchange = &call->exchange;
    const struct error *error = &exchange->work.error;
    unsigned status = failed(error) ? error_kinds[error->code].status : MHD_HTTP_OK;
    if (failed(error))
        route_answer_error(exchange);
    if (status >= MHD_HTTP_INTERNAL_SERVER_ERROR && error->code != ERROR_BUSY)
        log_line("%s: %s", error_kinds[error->code].code, error->message);
    struct encoded body = exchange->reply.body;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.size, body.data, MHD_RESPMEM_MUST_FREE);
    if (!response)
        return MHD_NO;
    exchange->reply.body = (struct encoded){0};
    add_headers(response, exchange);
    enum MHD_Result queued = MHD_queue_response(call->connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static void work_on(void *argument, int index);

// A call that is submitted belongs to the worker from then on.
static bool submit(struct call *call, struct pool *workers) {
    return pool_submit(workers, work_on, call, call->server->service->config.settings.queue) ||
           fail(&call->exchange.work.error, BUSY, "the queue is full; try again, or raise --queue");
}

static void work_on(void *argument, int index) {
    (void)index;
    struct call *call = argument;
    struct exchange *exchange = &call->exchange;
    bool is_in_time = check_render_status(
        &exchange->work.error,
        deadline_has_passed(&exchange->work.deadline) ? RENDER_TIMED_OUT : RENDER_OK);
    if (is_in_time && exchange->rest)
        exchange->rest(exchange);
    else if (is_in_time && exchange->route->answer(exchange) && exchange->rest &&
             submit(call, exchange->service->ray_workers))
        return;
    // A slow reader must hold neither the upload nor the scene.
    arena_free(&exchange->work.arena);
    free(call->body);
    call->body = NULL;
    call->is_answered = true;
    MHD_resume_connection(call->connection);
}

struct query_reader {
    struct word *words;
    size_t count;
};

static enum MHD_Result add_word(void *argument, enum MHD_ValueKind kind, const char *key,
                                const char *value) {
    (void)kind;
    struct query_reader *reader = argument;
    if (*key || value)
        reader->words[reader->count++] = (struct word){key, value ? value : ""};
    return MHD_YES;
}

static bool read_request(struct call *call) {
    struct exchange *exchange = &call->exchange;
    int count = MHD_get_connection_values(call->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL);
    struct query_reader reader = {ARENA_NEW(&exchange->work.arena, struct word, (size_t)count), 0};
    if (!reader.words || !reserve_body(call, call->body_size))
        return false;
    MHD_get_connection_values(call->connection, MHD_GET_ARGUMENT_KIND, add_word, &reader);
    exchange->query = (struct words){reader.words, reader.count};
    exchange->body = (struct bytes){call->body, call->body_size};
    exchange->content_type = header(call->connection, MHD_HTTP_HEADER_CONTENT_TYPE);
    exchange->accept = header(call->connection, MHD_HTTP_HEADER_ACCEPT);
    exchange->work.deadline.at =
        seconds_now() + number_or(exchange->service->config.settings.timeout, DEFAULT_TIMEOUT);
    const char *encoding = header(call->connection, MHD_HTTP_HEADER_CONTENT_ENCODING);
    return !encoding || text_equals(encoding, "identity") ||
           fail(&exchange->work.error, BAD_REQUEST,
                "Content-Encoding is not supported; send the body as it is");
}

static enum MHD_Result hand_to_worker(struct call *call) {
    struct http_server *server = call->server;
    call->is_job = true;
    server->jobs_open++;
    server->jobs_begun++;
    MHD_suspend_connection(call->connection);
    if (server->stopping)
        (void)fail(&call->exchange.work.error, BUSY, "the server is stopping");
    if (failed(&call->exchange.work.error) || !submit(call, server->service->workers)) {
        call->is_answered = true;
        MHD_resume_connection(call->connection);
    }
    return MHD_YES;
}

static enum MHD_Result begin_call(struct http_server *server, struct MHD_Connection *connection,
                                  const char *path, const char *method, void **state) {
    struct call *call = calloc(1, sizeof *call);
    if (!call)
        return MHD_NO;
    *state = call;
    call->server = server;
    call->connection = connection;
    call->exchange.service = server->service;
    service_begin_work(server->service, &call->exchange.work);
    bool is_routed = route_find(&call->exchange, method, path);
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!is_routed || !length || reserve_body(call, strtoull(length, NULL, 10)))
        return MHD_YES;
    socket_linger(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    return respond(call);
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *data_size, void **state) {
    (void)version;
    struct call *call = *state;
    if (!call)
        return begin_call(server, connection, path, method, state);
    if (*data_size > 0) {
        receive(call, data, *data_size);
        *data_size = 0;
        return MHD_YES;
    }
    struct exchange *exchange = &call->exchange;
    if (call->is_answered || failed(&exchange->work.error) || !read_request(call))
        return respond(call);
    if (exchange->route->needs_worker)
        return hand_to_worker(call);
    exchange->route->answer(exchange);
    return respond(call);
}

static void on_completed(void *argument, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason) {
    (void)argument;
    (void)connection;
    (void)reason;
    struct call *call = *state;
    if (!call)
        return;
    work_end(&call->exchange.work);
    free(call->exchange.reply.body.data);
    free(call->exchange.details);
    free(call->body);
    call->server->jobs_open -= call->is_job;
    free(call);
    *state = NULL;
}

bool http_start(struct http_server *server, struct service *service, struct error *error) {
    const cJSON *wanted = service->config.settings.listen;
    *server = (struct http_server){.service = service};
    int listener = socket_listen(wanted ? wanted->valuestring : DEFAULT_LISTEN, server->address,
                                 sizeof server->address, error);
    if (listener < 0)
        return false;
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_CONNECTION_SECONDS, MHD_OPTION_END);
    return server->daemon || fail(error, OUT_OF_MEMORY, "cannot start the HTTP thread");
}

void http_stop(struct http_server *server) {
    server->stopping = true;
    int listener = MHD_quiesce_daemon(server->daemon);
    while (server->jobs_open > 0)
        usleep(1000);
    MHD_stop_daemon(server->daemon);
    close(listener);
}
