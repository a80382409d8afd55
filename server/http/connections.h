// Keeps watch over the open connections, for what libmicrohttpd does not notice: a client that
// trickles, and one that leaves while its request is with a worker.
#pragma once

#include "api/options/settings.h"

enum phase { PHASE_WAITING, PHASE_RECEIVING, PHASE_WORKING, PHASE_SENDING };
enum ending { ENDING_NONE, ENDING_TOO_SLOW, ENDING_CLIENT_LEFT };

struct connection {
    TAILQ_ENTRY(connection) link;
    int socket;
    bool is_surplus; // past --max-connections
    enum phase phase;
    double since;
    struct deadline *deadline;         // of its request, while that is being worked on
    char headers[512];                 // of its request's answer, should that interrupt the upload
    const struct route *_Atomic route; // of its request
    atomic_size_t bytes;               // received so far, or to be sent
    _Atomic double last_heard;
    _Atomic enum ending ending;
};

struct connections {
    const struct settings *settings;
    pthread_mutex_t lock;
    TAILQ_HEAD(, connection) all; // the longest in its phase first
    atomic_int count;
};

void connections_begin(struct connections *connections, const struct settings *settings);
// NULL when memory has run out. At the limit, a connection that has long been idle makes room.
struct connection *connection_open(struct connections *connections, int socket);
void connection_close(struct connections *connections, struct connection *connection);
void connection_enter(struct connections *connections, struct connection *connection,
                      enum phase phase, struct deadline *deadline, size_t bytes);
// Ends the transfers that are too slow and the work that nobody awaits or, `at_once`, all of them.
void connections_sweep(struct connections *connections, bool at_once);
