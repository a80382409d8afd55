#include "server/http/socket.h"

#include "renderer/base/common.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINGER_SECONDS = 5, MOST_LINGERING = 256, LINGER_STACK_BYTES = 256 << 10 };

static int listen_at(const struct addrinfo *place) {
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, place->ai_addr, place->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    close(listener);
    return -1;
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

int socket_listen(const char *wanted, bool loopback_only, char *address, size_t address_size,
                  struct error *error) {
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
    int listener = -1;
    if (loopback_only && !is_loopback(places->ai_addr))
        (void)fail(error, BAD_VALUE,
                   "other machines can reach %.100s; set OVERCAST_TOKEN or --token-file, or let "
                   "anyone in with --allow-anonymous",
                   wanted);
    else
        listener = listen_at(places);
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

void socket_answer(int socket, unsigned status, const char *headers, const char *json) {
    char text[2048];
    int length =
        snprintf(text, sizeof text,
                 "HTTP/1.1 %u %s\r\nContent-Type: application/json\r\nConnection: close\r\n"
                 "%s%sContent-Length: %zu\r\n\r\n%s",
                 status, MHD_get_reason_phrase_for(status),
                 status == MHD_HTTP_SERVICE_UNAVAILABLE ? "Retry-After: 1\r\n" : "", headers,
                 strlen(json), json);
    send(socket, text, MIN((size_t)length, sizeof text - 1), MSG_DONTWAIT | MSG_NOSIGNAL);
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
    if (copy && (*copy = fcntl(socket, F_DUPFD_CLOEXEC, 0)) >= 0) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, LINGER_STACK_BYTES);
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        bool has_started = pthread_create(&(pthread_t){0}, &attributes, drain, copy) == 0;
        pthread_attr_destroy(&attributes);
        if (has_started)
            return;
        close(*copy);
    }
    free(copy);
    lingering--;
}
