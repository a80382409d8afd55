// Accepts connections, and gives those of probes to a thread of their own. They are then answered
// at once, however many uploads the other thread is reading.
#pragma once

#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct door {
    int listener;
    struct MHD_Daemon *for_probes, *for_the_rest;
    const atomic_int *open_count; // newcomers wait in the backlog while it is at `most_open`
    int most_open;
    atomic_bool is_closing;
    pthread_t thread;
};

// Takes a door with its listener, its count and its daemons, which have no listeners of their own.
bool door_open(struct door *door);
// Also closes the listener.
void door_close(struct door *door);
