// A render from start to finish. HTTP and the command line both come here.
#pragma once

#include "api/options/settings.h"
#include "api/scene/job.h"
#include "api/scene/sources.h"

#define OVERCAST_VERSION "0.1.0"

struct service {
    struct config config;
    struct renderer renderer;
    struct pool *workers;     // the threads with EGL contexts
    struct pool *ray_workers; // as many again, so that long renders leave the others free
    int worker_count;
    const char *config_path;   // may be NULL
    const char *token;         // the first of `tokens`, or NULL
    struct list tokens;        // of const char *
    struct sheet *environment; // the config's own
};

// Takes the config that is already in the service. `work` must last until the service is closed.
bool service_open(struct service *service, struct work *work);
void service_close(struct service *service);
// With no deadline.
void service_begin_work(struct service *service, struct work *work);
const char *service_asset_dir(const struct service *service);

// What a request with these words and this scene JSON, which may be NULL, starts from.
struct options service_defaults(const struct service *service, struct words words,
                                const cJSON *scene);
// For a request with these options.
struct sources service_sources(const struct service *service, struct upload *upload,
                               const struct options *options);

// Lays the upload's options and then the words over the config, and builds the scene. `only_output`
// is an index into output_names that replaces `outputs`, or UNSET.
bool service_prepare(struct service *service, struct work *work, struct upload *upload,
                     struct words words, int only_output, struct job *job);
// Renders and encodes each shot, on this thread and on idle workers. The files belong to the work.
bool service_run(struct service *service, struct work *work, struct job *job);
