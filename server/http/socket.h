// What we do with sockets ourselves.
#pragma once

#include "api/base/error.h"

#include <stddef.h>

// Listens on HOST:PORT, and writes the address with the port that it got. -1 on failure.
int socket_listen(const char *wanted, bool loopback_only, char *address, size_t address_size,
                  struct error *error);

// Sends a last answer of JSON, since libmicrohttpd cannot while a body is arriving.
void socket_answer(int socket, unsigned status, const char *headers, const char *json);

// Discards what the peer still sends, for a few seconds, so that a client in the middle of a
// refused upload reads our answer and not a reset.
void socket_linger(int socket);
