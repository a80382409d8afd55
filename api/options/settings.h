// The settings of a process: its flags, which are also the keys of its config file.
#pragma once

#include "api/options/options.h"

enum { LOG_REQUESTS, LOG_ERRORS };

struct settings {
    const cJSON *listen, *device, *asset_dir, *token_file, *cors_origin;
    int workers, queue, kernels, cache_mb, allow_anonymous, log, max_connections, max_inflight_mb;
    double timeout, idle_timeout, drain_seconds;
    struct limits limits;
};

struct config {
    struct settings settings;
    struct options options; // what requests start from
};

#define DEFAULT_TIMEOUT 120
#define DEFAULT_LISTEN "127.0.0.1:8000"

extern const struct schema settings_schema, config_schema;
