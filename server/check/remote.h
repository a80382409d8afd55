// Renders on a server.
#pragma once

#include "server/check/request.h"

// It belongs to the work. `token` may be NULL. Call it before the process has other threads.
struct remote *remote_open(struct work *work, const char *url, const char *token);

// These are safe on any thread, and what they give belongs to the work.
const cJSON *remote_info(struct work *work, const struct remote *remote);
// The request has its side files.
bool remote_render(struct work *work, const struct remote *remote,
                   const struct scene_request *request, struct rendered *rendered);
