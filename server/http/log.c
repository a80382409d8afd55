// Accounts for a request that has ended: in the metrics, and with one line of JSON.

#include "server/http/call.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_CLIENT_LEFT = 499 }; // as nginx has it

static cJSON *describe_time(void) {
    struct timespec now;
    char text[40];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &(struct tm){0}));
    snprintf(text + length, sizeof text - length, ".%03ldZ", now.tv_nsec / 1000000);
    return cJSON_CreateString(text);
}

static double milliseconds(double seconds) {
    return round(1e5 * seconds) / 100;
}

// The query and the messages about it stay out, since either could hold a token.
static cJSON *describe_call(const struct call *call, const struct outcome *outcome) {
    cJSON *line = cJSON_CreateObject();
    json_put(&line, "time", describe_time());
    json_put_text(&line, "id", call->id);
    json_put_text(&line, "method", call->method);
    json_put_text(&line, "path", call->path);
    json_put_number(&line, "status", outcome->status);
    if (outcome->error)
        json_put_text(&line, "error", error_kinds[outcome->error].code);
    if (outcome->status >= MHD_HTTP_INTERNAL_SERVER_ERROR)
        json_put_text(&line, "message", call->exchange.work.error.message);
    json_put_number(&line, "bytes_in", (double)call->body_size);
    json_put_number(&line, "bytes_out", (double)call->reply_size);
    json_put_number(&line, "ms", milliseconds(outcome->seconds));
    for (int step = 0; step < STEP_COUNT; step++) {
        char key[32];
        snprintf(key, sizeof key, "%s_ms", step_names[step]);
        if (call->exchange.seconds[step] > 0)
            json_put_number(&line, key, milliseconds(call->exchange.seconds[step]));
    }
    return line;
}

static struct outcome outcome_of(const struct call *call) {
    struct outcome outcome = {call->status, call->exchange.work.error.code,
                              seconds_now() - call->began_at};
    enum ending ending = call->connection->ending;
    if (!call->status && ending == ENDING_TOO_SLOW)
        return (struct outcome){error_kinds[ERROR_SLOW_UPLOAD].status, ERROR_SLOW_UPLOAD,
                                outcome.seconds};
    if (!call->status || ending == ENDING_CLIENT_LEFT)
        return (struct outcome){STATUS_CLIENT_LEFT, ERROR_NONE, outcome.seconds};
    return outcome;
}

void log_call(const struct call *call) {
    const struct exchange *exchange = &call->exchange;
    struct metrics *metrics = &exchange->server->metrics;
    struct outcome outcome = outcome_of(call);
    metrics_count(metrics, exchange, &outcome);
    if (exchange->service->config.settings.log == LOG_ERRORS &&
        outcome.status < MHD_HTTP_BAD_REQUEST)
        return;
    cJSON *line = describe_call(call, &outcome);
    char *text = json_print(line);
    // A log that nobody reads must not stop the server.
    if (text && poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0)
        fprintf(stderr, "%s\n", text);
    else
        metrics->log_lines_dropped++;
    free(text);
    cJSON_Delete(line);
}
