// Turns an exchange's reply or error into a response.

#include "server/http/call.h"

#include "server/http/access.h"
#include "server/http/socket.h"

bool call_is_preflight(const struct call *call) {
    return text_equals(call->method, MHD_HTTP_METHOD_OPTIONS) &&
           allows_origin(call->exchange.service, call_header(call, MHD_HTTP_HEADER_ORIGIN));
}

static void add_cors_headers(struct MHD_Response *response, const struct call *call) {
    const char *origin = call_header(call, MHD_HTTP_HEADER_ORIGIN);
    if (call->exchange.service->config.settings.cors_origin)
        MHD_add_response_header(response, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ORIGIN);
    if (!allows_origin(call->exchange.service, origin))
        return;
    MHD_add_response_header(response, "Access-Control-Allow-Origin", origin);
    MHD_add_response_header(response, "Access-Control-Expose-Headers", "*");
    if (call_is_preflight(call)) {
        MHD_add_response_header(response, "Access-Control-Allow-Methods", "GET, HEAD, POST");
        MHD_add_response_header(response, "Access-Control-Allow-Headers",
                                "Accept, Authorization, Content-Type, X-Request-Id");
        MHD_add_response_header(response, "Access-Control-Max-Age", "600");
    }
}

static void add_timing(struct MHD_Response *response, const double seconds[STEP_COUNT]) {
    char timing[STEP_COUNT * 32];
    size_t length = 0;
    for (int step = 0; step < STEP_COUNT; step++)
        if (seconds[step] > 0)
            length += (size_t)snprintf(timing + length, sizeof timing - length, "%s%s;dur=%.3f",
                                       length ? ", " : "", step_names[step], 1e3 * seconds[step]);
    if (length > 0)
        MHD_add_response_header(response, "Server-Timing", timing);
}

static void add_headers(struct MHD_Response *response, const struct call *call) {
    const struct exchange *exchange = &call->exchange;
    enum error_code code = exchange->work.error.code;
    if (*exchange->reply.content_type)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                                exchange->reply.content_type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "X-Request-Id", call->id);
    if (exchange->server->availability != SERVING || call->connection->is_surplus)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    if (code == ERROR_BUSY)
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    if (code == ERROR_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (code == ERROR_WRONG_METHOD)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, exchange->route->method);
    if (exchange->details_name)
        MHD_add_response_header(response, exchange->details_name, exchange->details);
    add_cors_headers(response, call);
    add_timing(response, exchange->seconds);
}

static void settle(struct call *call) {
    struct exchange *exchange = &call->exchange;
    const struct error *error = &exchange->work.error;
    if (failed(error))
        route_answer_error(exchange);
    call->status = failed(error)             ? error_kinds[error->code].status
                   : call_is_preflight(call) ? MHD_HTTP_NO_CONTENT
                                             : MHD_HTTP_OK;
    call->reply_size = exchange->reply.body.size;
    body_release(call);
    connection_enter(&exchange->server->connections, call->connection, PHASE_SENDING, NULL,
                     call->reply_size);
}

enum MHD_Result respond(struct call *call) {
    settle(call);
    struct encoded *body = &call->exchange.reply.body;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_MUST_FREE);
    if (!response)
        return MHD_NO;
    *body = (struct encoded){0};
    add_headers(response, call);
    enum MHD_Result queued = MHD_queue_response(call->wire, call->status, response);
    MHD_destroy_response(response);
    return queued;
}

void prepare_for_interruption(const struct call *call) {
    const char *origin = call_header(call, MHD_HTTP_HEADER_ORIGIN);
    snprintf(call->connection->headers, sizeof call->connection->headers,
             allows_origin(call->exchange.service, origin)
                 ? "X-Request-Id: %s\r\nAccess-Control-Allow-Origin: %.300s\r\n"
                   "Access-Control-Expose-Headers: *\r\n"
                 : "X-Request-Id: %s\r\n%.0s",
             call->id, origin ? origin : "");
}

enum MHD_Result respond_during_upload(struct call *call) {
    settle(call);
    const char *json = (const char *)call->exchange.reply.body.data;
    socket_answer(call->connection->socket, call->status, call->connection->headers,
                  json ? json : "");
    socket_linger(call->connection->socket);
    return MHD_NO;
}
