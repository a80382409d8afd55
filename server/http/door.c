#include "server/http/door.h"

#include "api/base/text.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

static bool begins_with_probe(int socket) {
    uint8_t start[16];
    ssize_t size = recv(socket, start, sizeof start, MSG_PEEK);
    struct bytes seen = {start, size > 0 ? (size_t)size : 0};
    return bytes_begin_with(seen, BYTES_OF("GET /healthz")) ||
           bytes_begin_with(seen, BYTES_OF("GET /readyz")) ||
           bytes_begin_with(seen, BYTES_OF("GET /metrics"));
}

static void *keep_door(void *argument) {
    const struct door *door = argument;
    while (!door->is_closing) {
        struct sockaddr_storage peer;
        socklen_t size = sizeof peer;
        int socket = *door->open_count < door->most_open
                         ? accept4(door->listener, (struct sockaddr *)&peer, &size,
                                   SOCK_CLOEXEC | SOCK_NONBLOCK)
                         : -1;
        if (socket >= 0)
            MHD_add_connection(begins_with_probe(socket) ? door->for_probes : door->for_the_rest,
                               socket, (struct sockaddr *)&peer, size);
        else if (!door->is_closing)
            usleep(2000); // until there is room again, or files and memory
    }
    return NULL;
}

bool door_open(struct door *door) {
    // A connection is then accepted when its first bytes are there to see, or after a second.
    setsockopt(door->listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){1}, sizeof(int));
    return pthread_create(&door->thread, NULL, keep_door, door) == 0;
}

void door_close(struct door *door) {
    door->is_closing = true;
    shutdown(door->listener, SHUT_RDWR);
    pthread_join(door->thread, NULL);
    close(door->listener);
}
