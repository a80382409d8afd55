// HTTP on libmicrohttpd. Its threads move bytes, and hand whole requests to the workers.
#pragma once

#include "server/http/connections.h"
#include "server/http/door.h"
#include "server/http/metrics.h"

enum availability { SERVING, DRAINING, CLOSING };

struct http_server {
    struct service *service;
    struct door door;
    char address[300];
    struct connections connections;
    struct metrics metrics;
    _Atomic enum availability availability;
    atomic_size_t inflight_bytes;
    atomic_int loads[2];  // jobs that are queued or running: on the workers, and on the ray workers
    atomic_int jobs_open; // admitted, for a worker, and not yet fully answered
    atomic_ulong jobs_begun;
};

bool http_start(struct http_server *server, struct service *service, struct error *error);
// For a server that is CLOSING and has no jobs open.
void http_stop(struct http_server *server);
