/* The main port: it hands whole requests to the relay, and bounds the memory that they hold. */
#ifndef SDBS_GATEWAY_FRONT_H
#define SDBS_GATEWAY_FRONT_H

#include "gateway/relay.h"
#include "server/http.h"

typedef struct gateway_front {
    server_front http;
    gateway_relay *relay;
    size_t held_bytes; /* by requests and replies */
    bool has_resumed;  /* a connection, since the daemon last ran */
    char *tls_cert;
    char *tls_key;
} gateway_front;

/* Takes over the listening socket. It says why if it fails. Stop it either way. */
bool front_start(gateway_front *front, gateway_relay *relay, int listener, size_t most_connections);

/* Accepts no more connections, and ends each one after its reply. */
void front_drain(gateway_front *front);

/* No call may be in flight. Harmless on a zeroed front. */
void front_stop(gateway_front *front);

#endif
