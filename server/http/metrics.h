// What /metrics reports.
#pragma once

#include "server/routes.h"

enum { BUCKET_COUNT = 16, MOST_TALLIES = 256 };

struct histogram {
    uint64_t counts[BUCKET_COUNT + 1]; // the last is past every bound
    double sum;
};

struct metrics {
    pthread_mutex_t lock;
    struct histogram steps[STEP_COUNT], whole;
    struct {
        const struct route *route; // NULL for a path that is none
        unsigned status;
        uint64_t count;
    } tallies[MOST_TALLIES];
    uint64_t errors[ERROR_COUNT];
    atomic_ulong log_lines_dropped;
};

struct outcome {
    unsigned status;
    enum error_code error;
    double seconds;
};

void metrics_count(struct metrics *metrics, const struct exchange *exchange,
                   const struct outcome *outcome);
bool answer_metrics(struct exchange *exchange);
