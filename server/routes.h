// What each route does, apart from how HTTP carries it.
#pragma once

#include "api/output/reply.h"
#include "api/service.h"

enum step { STEP_UPLOAD, STEP_QUEUE, STEP_PREPARE, STEP_RENDER, STEP_ENCODE, STEP_COUNT };
extern const char *const step_names[STEP_COUNT];

// One request and its answer.
struct exchange {
    struct http_server *server;
    struct service *service;
    const struct route *route;
    const char *tail; // of the path, after a route that ends with a slash
    const char *content_type, *accept;
    struct bytes body;
    struct words query;
    struct work work;

    // A route leaves ray tracing here, for a ray worker to go on with.
    bool (*rest)(struct exchange *exchange);
    struct job job;
    enum packing packing;
    struct bake_job *bake;

    struct reply reply;
    const char *details_name; // of a header, or NULL
    char *details;
    double seconds[STEP_COUNT];
};

struct route {
    const char *method, *path;
    // False, with the work's error set, or else the reply is made.
    bool (*answer)(struct exchange *exchange);
    bool needs_worker, speaks_to_drake;
    bool is_public; // it tells no secret and does no work, so anyone may ask
};

bool answer_compare(struct exchange *exchange);
bool answer_playground(struct exchange *exchange);

// Sets the route and the tail. With the wrong method it sets them and fails.
bool route_find(struct exchange *exchange, const char *method, const char *path);
// Makes the reply for the work's error.
void route_answer_error(struct exchange *exchange);
// In the form of the route, which may be NULL.
cJSON *route_describe_error(const struct route *route, const struct error *error);
