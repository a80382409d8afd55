#include "tests/support/support.h"

#include <arpa/inet.h>
#include <stdlib.h>

void send_more(int socket, const char *more) {
    send(socket, more, strlen(more), MSG_NOSIGNAL);
}

int send_raw(const char *request) {
    int peer = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)server.port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    cr_assert_eq(connect(peer, (struct sockaddr *)&address, sizeof address), 0);
    send_more(peer, request);
    return peer;
}

int begin_post(const char *path, size_t size) {
    return send_raw(text("POST %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                         "Content-Length: %zu\r\n\r\n",
                         path, size));
}

int post_raw(const char *path, const char *body) {
    int socket = begin_post(path, strlen(body));
    send_more(socket, body);
    return socket;
}

struct response read_raw(int socket) {
    char *all, piece[4096];
    size_t size;
    FILE *stream = open_memstream(&all, &size);
    for (ssize_t got; (got = read(socket, piece, sizeof piece)) > 0;)
        fwrite(piece, 1, (size_t)got, stream);
    fclose(stream);
    close(socket);
    char *blank_line = strstr(keep(all), "\r\n\r\n");
    if (!blank_line)
        return (struct response){0, "", {"", 0}};
    *blank_line = '\0';
    return (struct response){strtol(all + strlen("HTTP/1.1"), NULL, 10),
                             all,
                             {blank_line + 4, size - (size_t)(blank_line + 4 - all)}};
}
