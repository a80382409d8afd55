// Who may use the server.
#pragma once

#include "api/service.h"

// What a request says of its sender. Any may be NULL.
struct credentials {
    const char *authorization, *query_token, *host, *origin, *fetch_site;
};

// Takes the service's tokens from OVERCAST_TOKEN and --token-file.
bool read_tokens(struct work *work, struct service *service);

// Whether the server relies on being reachable only from this machine.
bool is_for_this_machine_only(const struct service *service);
// Whether --cors-origin lists it.
bool allows_origin(const struct service *service, const char *origin);
bool check_access(const struct service *service, const struct credentials *credentials,
                  struct error *error);
