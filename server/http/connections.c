#include "server/http/connections.h"

#include "server/http/socket.h"
#include "server/routes.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { LEAST_BYTES_A_SECOND = 16 << 10, SECONDS_TO_FIRST_REQUEST = 1 };

void connections_begin(struct connections *connections, const struct settings *settings) {
    *connections = (struct connections){settings, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&connections->all);
}

// libmicrohttpd then finds the socket closed, and cleans up.
static void cut_off(struct connection *connection) {
    connection->ending = ENDING_TOO_SLOW;
    shutdown(connection->socket, SHUT_RDWR);
}

static bool has_event(const struct connection *connection, short event) {
    return poll(&(struct pollfd){connection->socket, event, 0}, 1, 0) > 0;
}

// With bytes unread, it is we who are slow.
static bool is_silent(const struct connection *connection) {
    return !has_event(connection, POLLIN);
}

static bool make_room(struct connections *connections) {
    struct connection *other;
    TAILQ_FOREACH(other, &connections->all, link) {
        if (other->phase == PHASE_WAITING && !other->ending &&
            seconds_now() > other->since + SECONDS_TO_FIRST_REQUEST && is_silent(other)) {
            cut_off(other);
            return true;
        }
    }
    return false;
}

struct connection *connection_open(struct connections *connections, int socket) {
    struct connection *connection = malloc(sizeof *connection);
    if (!connection)
        return NULL;
    *connection = (struct connection){.socket = socket, .since = seconds_now()};
    pthread_mutex_lock(&connections->lock);
    connection->is_surplus =
        ++connections->count > connections->settings->max_connections && !make_room(connections);
    TAILQ_INSERT_TAIL(&connections->all, connection, link);
    pthread_mutex_unlock(&connections->lock);
    return connection;
}

void connection_close(struct connections *connections, struct connection *connection) {
    pthread_mutex_lock(&connections->lock);
    TAILQ_REMOVE(&connections->all, connection, link);
    connections->count--;
    pthread_mutex_unlock(&connections->lock);
    free(connection);
}

void connection_enter(struct connections *connections, struct connection *connection,
                      enum phase phase, struct deadline *deadline, size_t bytes) {
    pthread_mutex_lock(&connections->lock);
    connection->phase = phase;
    connection->last_heard = connection->since = seconds_now();
    connection->deadline = deadline;
    connection->bytes = bytes;
    TAILQ_REMOVE(&connections->all, connection, link);
    TAILQ_INSERT_TAIL(&connections->all, connection, link);
    pthread_mutex_unlock(&connections->lock);
}

static bool is_too_slow(const struct connection *connection, double now, double idle_seconds) {
    double due = connection->since + (double)connection->bytes / LEAST_BYTES_A_SECOND;
    if (connection->phase == PHASE_RECEIVING)
        due = MIN(due, connection->last_heard);
    return now > due + idle_seconds &&
           (connection->phase != PHASE_WAITING || is_silent(connection));
}

static void refuse_slow_upload(const struct connection *connection, double idle_seconds) {
    struct error error = {0};
    (void)fail(&error, SLOW_UPLOAD,
               "the upload stalled, or fell %g s behind %d KiB a second; raise --idle-timeout",
               idle_seconds, LEAST_BYTES_A_SECOND >> 10);
    cJSON *description = route_describe_error(connection->route, &error);
    char *body = json_print(description);
    socket_answer(connection->socket, error_kinds[error.code].status, connection->headers,
                  body ? body : "");
    cJSON_Delete(description);
    free(body);
}

void connections_sweep(struct connections *connections, bool at_once) {
    double now = seconds_now(), idle_seconds = connections->settings->idle_timeout;
    pthread_mutex_lock(&connections->lock);
    struct connection *connection;
    TAILQ_FOREACH(connection, &connections->all, link) {
        if (connection->ending)
            continue;
        if (connection->phase == PHASE_WORKING) {
            connection->ending =
                has_event(connection, POLLRDHUP) ? ENDING_CLIENT_LEFT : ENDING_NONE;
            if (connection->ending || at_once)
                connection->deadline->at = 0;
        } else if (at_once) {
            cut_off(connection);
        } else if (is_too_slow(connection, now,
                               connection->is_surplus ? SECONDS_TO_FIRST_REQUEST : idle_seconds)) {
            if (connection->phase == PHASE_RECEIVING)
                refuse_slow_upload(connection, idle_seconds);
            cut_off(connection);
        }
    }
    pthread_mutex_unlock(&connections->lock);
}
