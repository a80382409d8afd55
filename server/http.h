// HTTP on libmicrohttpd. Its one thread moves bytes, and hands whole requests to the workers.
#pragma once

#include "api/service.h"

struct http_server {
    struct service *service;
    struct MHD_Daemon *daemon;
    char address[300];
    atomic_bool stopping;
    atomic_int jobs_open; // given to a worker and not yet fully answered
    atomic_ulong jobs_begun;
};

bool http_start(struct http_server *server, struct service *service, struct error *error);
// Finishes the requests that workers have accepted.
void http_stop(struct http_server *server);
