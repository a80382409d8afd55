// One request as HTTP carries it.
#pragma once

#include "server/http/http.h"

#include <microhttpd.h>

struct call {
    struct exchange exchange;
    struct MHD_Connection *wire;
    struct connection *connection;
    char id[65], method[16], path[160]; // the log's own copies
    double began_at, queued_at;

    uint8_t *body;
    size_t body_size, body_capacity, declared_size;
    size_t inflight_bytes; // its share of the server's
    bool is_job, is_answered;
    unsigned status; // 0 until it is answered
    size_t reply_size;
};

static inline const char *call_header(const struct call *call, const char *name) {
    return MHD_lookup_connection_value(call->wire, MHD_HEADER_KIND, name);
}

// A browser asking whether a page of another origin may send a request.
bool call_is_preflight(const struct call *call);

// body.c. Both fail when the body is past a limit.
bool body_expect(struct call *call, size_t size);
bool body_append(struct call *call, const char *data, size_t size);
// Frees the body, and counts the reply against --max-inflight-mb in its place.
void body_release(struct call *call);

// respond.c. Both answer with the work's error, if it has one.
enum MHD_Result respond(struct call *call);
enum MHD_Result respond_during_upload(struct call *call);
// Gives the connection the headers for an answer during the upload.
void prepare_for_interruption(const struct call *call);

// log.c
void log_call(const struct call *call);
