// Accepts connections, and gives those of probes to a thread of their own. They are then answered
// at once, however many uploads the other thread is reading.
#pragma once

#include <microhttpd.h>
#include <pthread.h>
#include <stdbool.h>

struct door {
    int listener;
    struct MHD_Daemon *for_probes, *for_the_rest;
    pthread_t thread;
};

// Takes a door with its listener and its daemons, which have no listeners of their own.
bool door_open(struct door *door);
// Also closes the listener.
void door_close(struct door *door);
