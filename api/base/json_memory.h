// Lays the nodes of a parsed tree side by side in an arena. Taken from the heap one by one, they
// cost more than the parsing itself, and end up scattered.
#pragma once

#include "api/base/arena.h"

// Until it is called with NULL, cJSON allocates from this arena on this thread. Such nodes may be
// deleted like any others, but their memory lasts exactly as long as the arena.
void json_allocate_from(struct arena *arena);
