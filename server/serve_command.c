#include "server/commands.h"

#include "api/base/files.h"
#include "renderer/base/common.h"
#include "server/http/http.h"

#include <malloc.h>
#include <signal.h>

enum { IDLE_SECONDS = 10, BUSY_SECONDS = 30, SWEEP_MILLISECONDS = 50 };

// llvmpipe compiles a shader when it first draws with it, so warming up takes a real render.
static const char warm_up_scene[] = "{\"objects\": [{\"shape\": \"box\"}]}";

struct warm_up {
    struct service *service;
    pthread_barrier_t everyone;
    pthread_mutex_t lock;
    struct error *error;
};

static void warm_worker(void *argument, int index) {
    (void)index;
    struct warm_up *warm_up = argument;
    struct work work;
    struct job job;
    struct upload upload = {.main = {.name = "scene", .content = BYTES_OF(warm_up_scene)}};
    service_begin_work(warm_up->service, &work);
    // In turn, so that the later workers find the first one's shaders in Mesa's cache.
    pthread_mutex_lock(&warm_up->lock);
    if (service_prepare(warm_up->service, &work, &upload, (struct words){0}, UNSET, &job)) {
        job.shot_count = 1;
        job.shots->view.width = MIN(job.shots->view.width, 640);
        job.shots->view.height = MIN(job.shots->view.height, 480);
        service_run(warm_up->service, &work, &job);
    }
    // Limits that are too tight for this scene may still suit the clients'.
    if (failed(&work.error) && work.error.code != ERROR_TOO_LARGE)
        *warm_up->error = work.error;
    pthread_mutex_unlock(&warm_up->lock);
    work_end(&work);
    // Waiting keeps this worker from taking another's turn.
    pthread_barrier_wait(&warm_up->everyone);
}

// This also finds options in the config that contradict each other.
static bool warm_workers(struct service *service, struct error *error) {
    static struct warm_up warm_up; // workers may still be leaving the barrier when this returns
    warm_up =
        (struct warm_up){.service = service, .lock = PTHREAD_MUTEX_INITIALIZER, .error = error};
    pthread_barrier_init(&warm_up.everyone, NULL, (unsigned)service->worker_count + 1);
    for (int i = 0; i < service->worker_count; i++)
        while (!pool_submit(service->workers, warm_worker, &warm_up))
            sched_yield();
    pthread_barrier_wait(&warm_up.everyone);
    return !failed(error);
}

// Returns whether a signal came meanwhile.
static bool keep_watch(const sigset_t *signals, struct http_server *server) {
    connections_sweep(&server->connections, false);
    return sigtimedwait(signals, NULL,
                        &(struct timespec){.tv_nsec = SWEEP_MILLISECONDS * 1000000L}) > 0;
}

// Freed memory goes back to the system once the server is idle and, if it never is, now and then.
static void serve_until_signal(const sigset_t *signals, struct http_server *server) {
    unsigned long seen = 0;
    double idle_at = INFINITY, overdue_at = INFINITY;
    while (!keep_watch(signals, server)) {
        double now = seconds_now();
        if (server->jobs_begun != seen || server->jobs_open > 0) {
            seen = server->jobs_begun;
            idle_at = now + IDLE_SECONDS;
            overdue_at = MIN(overdue_at, now + BUSY_SECONDS);
        }
        if (now > MIN(idle_at, overdue_at)) {
            malloc_trim(0);
            idle_at = overdue_at = INFINITY;
        }
    }
}

// A second signal drops what is left.
static void finish_accepted_work(const sigset_t *signals, struct http_server *server) {
    double drained_at = seconds_now() + server->service->config.settings.drain_seconds;
    bool is_hurried = false;
    server->availability = DRAINING;
    while (!is_hurried && seconds_now() < drained_at)
        is_hurried = keep_watch(signals, server);
    server->availability = CLOSING;
    while (server->jobs_open > 0) {
        connections_sweep(&server->connections, is_hurried);
        is_hurried |= keep_watch(signals, server);
    }
}

static bool serve(struct invocation *invocation) {
    struct service *service = &invocation->service;
    struct error *error = &invocation->work.error;
    const char *asset_dir = service_asset_dir(service);
    if (asset_dir && !*asset_dir)
        return fail_in(error, BAD_VALUE, "asset_dir", "the folder's name is empty");
    if (!schema_read_words(&invocation->work, &options_schema, invocation->options,
                           &service->config.options) ||
        (asset_dir && !folder_create(asset_dir, error)))
        return false;

    // Blocked before any thread starts, so that only this one receives them.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);

    struct http_server server;
    if (!service_open(service, &invocation->work) || !warm_workers(service, error) ||
        !http_start(&server, service, error))
        return false;
    const struct device *device = service->renderer.device;
    log_line("device: %s (%s), OpenGL %s; kernels: %s; workers: %d", device->name,
             device->is_cpu ? "CPU" : "GPU", device->gl_version,
             renderer_kernels_name(&service->renderer), service->worker_count);
    printf("listening on http://%s\n", server.address);
    fflush(stdout);
    serve_until_signal(&signals, &server);
    finish_accepted_work(&signals, &server);
    http_stop(&server);
    return true;
}

const struct command serve_command = {
    "serve", "[FLAG...] [OPTION=VALUE...]",
    "Serves HTTP. The options become the defaults of every request", .run = serve};
