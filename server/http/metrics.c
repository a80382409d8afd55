#include "server/http/http.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const double bounds[BUCKET_COUNT] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                            0.5,   1,      2.5,   5,    10,    30,   60,  120};

static void observe(struct histogram *histogram, double seconds) {
    int bucket = 0;
    while (bucket < BUCKET_COUNT && seconds > bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += seconds;
}

void metrics_count(struct metrics *metrics, const struct exchange *exchange,
                   const struct outcome *outcome) {
    pthread_mutex_lock(&metrics->lock);
    int i = 0;
    while (i < MOST_TALLIES - 1 && metrics->tallies[i].count > 0 &&
           (metrics->tallies[i].route != exchange->route ||
            metrics->tallies[i].status != outcome->status))
        i++;
    metrics->tallies[i].route = exchange->route;
    metrics->tallies[i].status = outcome->status;
    metrics->tallies[i].count++;
    metrics->errors[outcome->error]++;
    for (int step = 0; step < STEP_COUNT; step++)
        if (exchange->seconds[step] > 0)
            observe(&metrics->steps[step], exchange->seconds[step]);
    if (exchange->seconds[STEP_QUEUE] > 0)
        observe(&metrics->whole, outcome->seconds);
    pthread_mutex_unlock(&metrics->lock);
}

static void introduce(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_value(FILE *out, const char *name, double value, const char *help) {
    introduce(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    fprintf(out, "%s %.15g\n", name, value);
}

static void write_histogram(FILE *out, const char *stage, const struct histogram *histogram) {
    uint64_t count = 0;
    for (int bucket = 0; bucket <= BUCKET_COUNT; bucket++) {
        char bound[16] = "+Inf";
        if (bucket < BUCKET_COUNT)
            snprintf(bound, sizeof bound, "%g", bounds[bucket]);
        count += histogram->counts[bucket];
        fprintf(out, "overcast_stage_seconds_bucket{stage=\"%s\",le=\"%s\"} %" PRIu64 "\n", stage,
                bound, count);
    }
    fprintf(out, "overcast_stage_seconds_sum{stage=\"%s\"} %.6f\n", stage, histogram->sum);
    fprintf(out, "overcast_stage_seconds_count{stage=\"%s\"} %" PRIu64 "\n", stage, count);
}

static void write_requests(FILE *out, const struct metrics *metrics) {
    introduce(out, "overcast_requests_total", "counter", "Requests that have ended.");
    for (int i = 0; i < MOST_TALLIES && metrics->tallies[i].count > 0; i++)
        fprintf(out, "overcast_requests_total{route=\"%s\",status=\"%u\"} %" PRIu64 "\n",
                metrics->tallies[i].route ? metrics->tallies[i].route->path : "none",
                metrics->tallies[i].status, metrics->tallies[i].count);
    introduce(out, "overcast_errors_total", "counter", "Requests that failed, by error code.");
    for (int code = ERROR_NONE + 1; code < ERROR_COUNT; code++)
        fprintf(out, "overcast_errors_total{code=\"%s\"} %" PRIu64 "\n", error_kinds[code].code,
                metrics->errors[code]);
    introduce(out, "overcast_stage_seconds", "histogram",
              "Time in each stage of the requests that reached a worker.");
    for (int step = 0; step < STEP_COUNT; step++)
        write_histogram(out, step_names[step], &metrics->steps[step]);
    write_histogram(out, "total", &metrics->whole);
    write_value(out, "overcast_log_lines_dropped_total", (double)metrics->log_lines_dropped,
                "Lines that standard error had no room for.");
}

static void write_load(FILE *out, const struct http_server *server) {
    const struct service *service = server->service;
    int pending[] = {server->loads[0], server->loads[1]};
    int busy = MIN(pending[0], service->worker_count) + MIN(pending[1], service->worker_count);
    write_value(out, "overcast_queue_depth", pending[0] + pending[1] - busy,
                "Requests that wait for a worker.");
    write_value(out, "overcast_workers_busy", busy, "Workers at work, those for rays included.");
    write_value(out, "overcast_workers", service->worker_count, "The value of --workers.");
    write_value(out, "overcast_connections", server->connections.count, "Open connections.");
    write_value(out, "overcast_inflight_bytes", (double)server->inflight_bytes,
                "Bodies and unsent replies.");
    write_value(out, "overcast_context_rebuilds_total", service->renderer.device->generation,
                "Times that the GL device was lost.");
}

static void write_caches(FILE *out, const struct renderer *renderer) {
    struct cache_stats a = cache_stats(renderer->cache), b = cache_stats(renderer->shadow_cache);
    const struct {
        const char *name, *type, *help;
        size_t resources, shadows;
    } rows[] = {
        {"overcast_cache_bytes", "gauge", "Held, with the copies in GL.", a.bytes, b.bytes},
        {"overcast_cache_budget_bytes", "gauge", "The most to keep.", a.budget_bytes,
         b.budget_bytes},
        {"overcast_cache_entries", "gauge", "Things held.", a.entries, b.entries},
        {"overcast_cache_hits_total", "counter", "Things found.", a.hits, b.hits},
        {"overcast_cache_misses_total", "counter", "Things not found.", a.misses, b.misses},
        {"overcast_cache_evictions_total", "counter", "Things dropped.", a.evictions, b.evictions},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        introduce(out, rows[i].name, rows[i].type, rows[i].help);
        fprintf(out, "%s{cache=\"resources\"} %zu\n%s{cache=\"shadow_maps\"} %zu\n", rows[i].name,
                rows[i].resources, rows[i].name, rows[i].shadows);
    }
}

static void write_process(FILE *out) {
    FILE *memory = fopen("/proc/self/statm", "re");
    double pages;
    if (memory && fscanf(memory, "%*f %lf", &pages) == 1)
        write_value(out, "process_resident_memory_bytes", pages * getpagesize(),
                    "Resident memory.");
    if (memory)
        fclose(memory);
    write_value(out, "process_cpu_seconds_total", (double)clock() / CLOCKS_PER_SEC,
                "Time on all cores.");
    introduce(out, "overcast_build_info", "gauge", "Always 1.");
    fputs("overcast_build_info{version=\"" OVERCAST_VERSION "\"} 1\n", out);
}

bool answer_metrics(struct exchange *exchange) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return fail_memory(&exchange->work.error);
    struct metrics *metrics = &exchange->server->metrics;
    pthread_mutex_lock(&metrics->lock);
    write_requests(out, metrics);
    pthread_mutex_unlock(&metrics->lock);
    write_load(out, exchange->server);
    write_caches(out, &exchange->service->renderer);
    write_process(out);
    bool is_whole = !ferror(out);
    is_whole &= fclose(out) == 0;
    exchange->reply =
        (struct reply){"text/plain; version=0.0.4; charset=utf-8", {(uint8_t *)text, size}};
    return is_whole || fail_memory(&exchange->work.error);
}
