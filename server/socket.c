#include "server/socket.h"

#include "renderer/base/common.h"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINGER_SECONDS = 5, MOST_LINGERING = 16 };

static int listen_at(const struct addrinfo *place) {
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, place->ai_addr, place->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    close(listener);
    return -1;
}

int socket_listen(const char *wanted, char *address, size_t address_size, struct error *error) {
    const char *colon = strrchr(wanted, ':');
    char *end = NULL, host[256], port[16] = "";
    long number = colon ? strtol(colon + 1, &end, 10) : -1;
    if (colon == wanted || number < 0 || number > UINT16_MAX || end == colon + 1 || *end) {
        (void)fail_in(error, BAD_VALUE, "listen",
                      "expected HOST:PORT, such as 127.0.0.1:8000, not \"%.100s\"", wanted);
        return -1;
    }
    int length = (int)(colon - wanted), bracket = *wanted == '[';
    snprintf(host, sizeof host, "%.*s", length - 2 * bracket, wanted + bracket);
    struct addrinfo *places;
    int problem =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places);
    if (problem) {
        (void)fail(error, BAD_VALUE, "cannot listen on %.100s: %s", wanted, gai_strerror(problem));
        return -1;
    }
    int listener = listen_at(places);
    if (listener < 0)
        (void)fail(error, BAD_VALUE, "cannot listen on %.100s: %m; choose another with --listen",
                   wanted);
    freeaddrinfo(places);

    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    if (listener >= 0 && getsockname(listener, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    snprintf(address, address_size, "%.*s:%s", length, wanted, port);
    return listener;
}

static atomic_int lingering;

static void *drain(void *argument) {
    struct pollfd peer = {.fd = *(int *)argument, .events = POLLIN};
    char discarded[1 << 16];
    for (double end = seconds_now() + LINGER_SECONDS; seconds_now() < end;)
        if (poll(&peer, 1, 1000) <= 0 || read(peer.fd, discarded, sizeof discarded) <= 0)
            break;
    close(peer.fd);
    free(argument);
    lingering--;
    return NULL;
}

void socket_linger(int socket) {
    int *copy = ++lingering <= MOST_LINGERING ? malloc(sizeof *copy) : NULL;
    pthread_t thread;
    if (copy && (*copy = fcntl(socket, F_DUPFD_CLOEXEC, 0)) >= 0) {
        if (pthread_create(&thread, NULL, drain, copy) == 0) {
            pthread_detach(thread);
            return;
        }
        close(*copy);
    }
    free(copy);
    lingering--;
}
