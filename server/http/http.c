// The life of a request: admitted on its headers, received, worked on and answered.

#include "server/http/call.h"

#include "server/http/access.h"
#include "server/http/socket.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    CONNECTION_BYTES = 256 << 10,
    SURPLUS_CONNECTIONS = 256, // accepted, to be told why they are refused
    OTHER_FILES = 1024,
};

#define TOKEN_KEY "token"

static void work_on(void *argument, int index);

// A call that is submitted belongs to the worker from then on.
static bool submit(struct call *call) {
    struct exchange *exchange = &call->exchange;
    const struct service *service = exchange->service;
    atomic_int *load = &exchange->server->loads[exchange->rest != NULL];
    call->queued_at = seconds_now();
    if (++*load <= service->worker_count + service->config.settings.queue &&
        pool_submit(exchange->rest ? service->ray_workers : service->workers, work_on, call))
        return true;
    --*load;
    return fail(&exchange->work.error, BUSY, "the queue is full; try again, or raise --queue");
}

// A slow reader holds neither the upload nor the scene, and a quick one need not wait while a large
// scene is freed.
static void hand_back(struct call *call) {
    struct arena *arena = &call->exchange.work.arena, spent = *arena;
    *arena = (struct arena){.error = spent.error};
    body_release(call);
    call->is_answered = true;
    MHD_resume_connection(call->wire);
    arena_free(&spent);
}

static void work_on(void *argument, int index) {
    (void)index;
    struct call *call = argument;
    struct exchange *exchange = &call->exchange;
    exchange->seconds[STEP_QUEUE] += seconds_now() - call->queued_at;
    bool is_second_half = exchange->rest;
    bool succeeded = check_deadline(&exchange->work) &&
                     (is_second_half ? exchange->rest : exchange->route->answer)(exchange);
    exchange->server->loads[is_second_half]--;
    if (!succeeded || is_second_half || !exchange->rest || !submit(call))
        hand_back(call);
}

static enum MHD_Result hand_to_worker(struct call *call) {
    struct exchange *exchange = &call->exchange;
    exchange->seconds[STEP_UPLOAD] = seconds_now() - call->began_at;
    exchange->work.deadline.at =
        seconds_now() + number_or(exchange->service->config.settings.timeout, DEFAULT_TIMEOUT);
    connection_enter(&exchange->server->connections, call->connection, PHASE_WORKING,
                     &exchange->work.deadline, 0);
    MHD_suspend_connection(call->wire);
    if (!submit(call))
        hand_back(call);
    return MHD_YES;
}

struct query_reader {
    struct word *words;
    size_t count;
};

static enum MHD_Result add_word(void *argument, enum MHD_ValueKind kind, const char *key,
                                const char *value) {
    (void)kind;
    struct query_reader *reader = argument;
    if ((*key || value) && !text_equals(key, TOKEN_KEY))
        reader->words[reader->count++] = (struct word){key, value ? value : ""};
    return MHD_YES;
}

static bool read_request(struct call *call) {
    struct exchange *exchange = &call->exchange;
    int count = MHD_get_connection_values(call->wire, MHD_GET_ARGUMENT_KIND, NULL, NULL);
    struct query_reader reader = {ARENA_NEW(&exchange->work.arena, struct word, (size_t)count), 0};
    if (!reader.words)
        return false;
    MHD_get_connection_values(call->wire, MHD_GET_ARGUMENT_KIND, add_word, &reader);
    exchange->query = (struct words){reader.words, reader.count};
    exchange->body = call->body ? (struct bytes){call->body, call->body_size} : BYTES_OF("");
    exchange->content_type = call_header(call, MHD_HTTP_HEADER_CONTENT_TYPE);
    exchange->accept = call_header(call, MHD_HTTP_HEADER_ACCEPT);
    return true;
}

static bool check_sender(struct call *call) {
    struct credentials credentials = {
        .authorization = call_header(call, MHD_HTTP_HEADER_AUTHORIZATION),
        .query_token = MHD_lookup_connection_value(call->wire, MHD_GET_ARGUMENT_KIND, TOKEN_KEY),
        .host = call_header(call, MHD_HTTP_HEADER_HOST),
        .origin = call_header(call, MHD_HTTP_HEADER_ORIGIN),
        .fetch_site = call_header(call, "Sec-Fetch-Site")};
    return check_access(call->exchange.service, &credentials, &call->exchange.work.error);
}

static bool admit(struct call *call, const char *method, const char *path) {
    struct exchange *exchange = &call->exchange;
    struct http_server *server = exchange->server;
    struct error *error = &exchange->work.error;
    if (!route_find(exchange, method, path) || (!exchange->route->is_public && !check_sender(call)))
        return false;
    if (!exchange->route->needs_worker)
        return true;
    if (call->connection->is_surplus)
        return fail(error, BUSY, "%d connections are open; try again, or raise --max-connections",
                    exchange->service->config.settings.max_connections);
    // Counted before the check, so that whoever closes the server cannot miss it.
    call->is_job = true;
    server->jobs_open++;
    server->jobs_begun++;
    if (server->availability == CLOSING)
        return fail(error, BUSY, "the server is stopping");
    const char *encoding = call_header(call, MHD_HTTP_HEADER_CONTENT_ENCODING);
    if (encoding && !text_equals(encoding, "identity"))
        return fail(error, BAD_REQUEST,
                    "Content-Encoding is not supported; send the body as it is");
    return body_expect(call, call->declared_size);
}

// A proxy's id is kept, so that one request can be followed through both logs.
static void name_call(struct call *call, const char *method, const char *path) {
    static atomic_ulong calls;
    const char *given = call_header(call, "X-Request-Id");
    bool is_plain = given && *given && strlen(given) < sizeof call->id;
    for (const char *c = given; is_plain && *c; c++)
        is_plain = isalnum((unsigned char)*c) || strchr("._:-", *c);
    unsigned long count = ++calls;
    if (is_plain)
        snprintf(call->id, sizeof call->id, "%s", given);
    else
        snprintf(call->id, sizeof call->id, "%016llx",
                 (unsigned long long)key_of(&count, sizeof count).low);
    snprintf(call->method, sizeof call->method, "%s", method);
    // A mistyped query, token and all, would be part of the path.
    snprintf(call->path, sizeof call->path, "%.*s", (int)strcspn(path, "?&;="), path);
}

static enum MHD_Result begin_call(struct http_server *server, struct MHD_Connection *wire,
                                  const char *method, const char *path, void **state) {
    struct connection *connection =
        MHD_get_connection_info(wire, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    struct call *call = connection ? calloc(1, sizeof *call) : NULL;
    if (!call)
        return MHD_NO;
    *state = call;
    call->wire = wire;
    call->connection = connection;
    call->began_at = seconds_now();
    call->exchange.server = server;
    call->exchange.service = server->service;
    service_begin_work(server->service, &call->exchange.work);
    name_call(call, method, path);
    prepare_for_interruption(call);
    connection_enter(&server->connections, connection, PHASE_RECEIVING, NULL, 0);

    const char *length = call_header(call, MHD_HTTP_HEADER_CONTENT_LENGTH);
    bool is_chunked = call_header(call, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    call->declared_size = length && !is_chunked ? strtoull(length, NULL, 10) : 0;
    call->is_answered = call_is_preflight(call) || !admit(call, method, path);
    connection->route = call->exchange.route;
    // Answering now closes the connection, which is worth it only to skip a body.
    if (!call->is_answered || (call->declared_size == 0 && !is_chunked))
        return MHD_YES;
    socket_linger(connection->socket);
    return respond(call);
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *wire, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *data_size, void **state) {
    (void)version;
    struct call *call = *state;
    if (!call)
        return begin_call(server, wire, method, path, state);
    struct exchange *exchange = &call->exchange;
    size_t size = *data_size;
    *data_size = 0;
    if (size > 0) {
        call->connection->bytes += size;
        call->connection->last_heard = seconds_now();
        bool is_taken = call->is_job
                            ? body_append(call, data, size)
                            : fail(&exchange->work.error, BAD_REQUEST, "this route takes no body");
        return is_taken ? MHD_YES : respond_during_upload(call);
    }
    if (call->is_answered || !read_request(call))
        return respond(call);
    if (call->is_job)
        return hand_to_worker(call);
    exchange->route->answer(exchange);
    return respond(call);
}

static void on_completed(void *argument, struct MHD_Connection *wire, void **state,
                         enum MHD_RequestTerminationCode reason) {
    (void)wire;
    (void)reason;
    struct http_server *server = argument;
    struct call *call = *state;
    if (!call)
        return;
    log_call(call);
    connection_enter(&server->connections, call->connection, PHASE_WAITING, NULL, 0);
    work_end(&call->exchange.work);
    free(call->exchange.reply.body.data);
    free(call->exchange.details);
    call->exchange.reply.body = (struct encoded){0};
    body_release(call);
    server->jobs_open -= call->is_job;
    free(call);
    *state = NULL;
}

static void on_connection(void *argument, struct MHD_Connection *wire, void **state,
                          enum MHD_ConnectionNotificationCode event) {
    struct http_server *server = argument;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *state = connection_open(
            &server->connections,
            MHD_get_connection_info(wire, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*state)
        connection_close(&server->connections, *state);
}

static void allow_open_files(rlim_t count) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < count)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){MIN(count, limit.rlim_max), limit.rlim_max});
}

static struct MHD_Daemon *start_daemon(struct http_server *server) {
    // Its own timeout is left with one case: a client that stops reading its reply.
    unsigned timeout = (unsigned)server->service->config.settings.idle_timeout + 2;
    // The door limits connections, since version 0.9.75 deadlocks on reaching a limit of its own.
    unsigned connections = INT_MAX;
    return MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET, 0, NULL,
        NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_CONNECTION_LIMIT,
        connections, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, timeout, MHD_OPTION_END);
}

bool http_start(struct http_server *server, struct service *service, struct error *error) {
    const struct settings *settings = &service->config.settings;
    *server = (struct http_server){.service = service, .metrics.lock = PTHREAD_MUTEX_INITIALIZER};
    connections_begin(&server->connections, settings);
    struct door *door = &server->door;
    door->listener = socket_listen(
        settings->listen ? settings->listen->valuestring : DEFAULT_LISTEN,
        is_for_this_machine_only(service), server->address, sizeof server->address, error);
    if (door->listener < 0)
        return false;
    door->open_count = &server->connections.count;
    door->most_open = settings->max_connections + SURPLUS_CONNECTIONS;
    allow_open_files((rlim_t)door->most_open + OTHER_FILES);
    door->for_probes = start_daemon(server);
    door->for_the_rest = start_daemon(server);
    return (door->for_probes && door->for_the_rest && door_open(door)) ||
           fail(error, OUT_OF_MEMORY, "cannot start the HTTP threads");
}

void http_stop(struct http_server *server) {
    door_close(&server->door);
    MHD_stop_daemon(server->door.for_probes);
    MHD_stop_daemon(server->door.for_the_rest);
}
