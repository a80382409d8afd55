// Gathers a request's body, within the limits on each and on all together.

#include "server/http/call.h"

#include <stdlib.h>

static void count_in_flight(struct call *call, size_t bytes) {
    call->exchange.server->inflight_bytes += bytes - call->inflight_bytes;
    call->inflight_bytes = bytes;
}

// Only bytes that have arrived count against others, so announcing a large body reserves nothing.
bool body_expect(struct call *call, size_t size) {
    const struct settings *settings = &call->exchange.service->config.settings;
    struct error *error = &call->exchange.work.error;
    int most_mb = MIN(settings->limits.body_mb, settings->max_inflight_mb);
    if (size > (size_t)most_mb * MEBIBYTE)
        return fail(error, TOO_LARGE, "the body is larger than %d MiB; raise --max-%s-mb", most_mb,
                    most_mb == settings->limits.body_mb ? "body" : "inflight");
    size_t others = call->exchange.server->inflight_bytes - call->inflight_bytes;
    return others + size <= (size_t)settings->max_inflight_mb * MEBIBYTE ||
           fail(error, BUSY,
                "requests in flight would hold more than %d MiB; try again, or raise "
                "--max-inflight-mb",
                settings->max_inflight_mb);
}

bool body_append(struct call *call, const char *data, size_t size) {
    size_t total = call->body_size + size;
    if (!body_expect(call, total))
        return false;
    if (!call->body || total > call->body_capacity) {
        call->body_capacity = MAX(MAX(total, call->declared_size), 2 * call->body_capacity);
        uint8_t *larger = realloc(call->body, call->body_capacity + 1);
        if (!larger)
            return fail_memory(&call->exchange.work.error);
        call->body = larger;
    }
    memcpy(call->body + call->body_size, data, size);
    call->body_size = total;
    count_in_flight(call, total);
    return true;
}

void body_release(struct call *call) {
    free(call->body);
    call->body = NULL;
    count_in_flight(call, call->exchange.reply.body.size);
}
