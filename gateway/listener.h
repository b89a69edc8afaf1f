/* Listening sockets. */
#ifndef SDBS_GATEWAY_LISTENER_H
#define SDBS_GATEWAY_LISTENER_H

#include <stdbool.h>
#include <stdint.h>

typedef enum listener_kind {
    LISTENER_LOCAL, /* plain HTTP, which may not leave the machine */
    LISTENER_TLS,
    LISTENER_ADMIN
} listener_kind;

typedef struct listener {
    int socket;
    char url[96];
} listener;

/* Listens on an IPv4 or IPv6 address, or says why it cannot. The socket is the caller's. */
bool listener_open(listener *out, listener_kind kind, const char *address, uint16_t port);

#endif
