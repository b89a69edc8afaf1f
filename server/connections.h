/*
 * The open connections: the deadline for a request to arrive, and refusing one that is not yet
 * whole, which libmicrohttpd cannot do. All of this is for one thread.
 */
#ifndef SDBS_SERVER_CONNECTIONS_H
#define SDBS_SERVER_CONNECTIONS_H

#include "base/list.h"
#include "server/text.h"

struct MHD_Connection;
typedef struct server_front server_front;

typedef enum server_phase {
    PHASE_IDLE,
    PHASE_RECEIVING,
    PHASE_ANSWERING,
    PHASE_SENDING, /* a program enters this to give the client a deadline for reading */
    PHASE_REFUSED  /* for good: whatever else arrives is thrown away */
} server_phase;

typedef struct server_connection {
    sdbs__link link;
    server_front *front;
    struct MHD_Connection *handle;
    uint64_t number;
    server_phase phase;
    bool has_had_request;
    int64_t waited_ms; /* in this phase, as the sweeps have counted it */
} server_connection;

/* NULL for lack of memory. */
server_connection *sdbs__server_connection_open(server_front *front, struct MHD_Connection *handle);

/* Frees the record, which may be NULL. The socket is libmicrohttpd's. */
void sdbs__server_connection_close(server_connection *connection);

/* Notes how far a request has come. A refused connection stays refused. */
void sdbs__server_connection_enter(server_connection *connection, server_phase phase);

/* Sends a last reply at once, and closes the sending side. */
void sdbs__server_connection_refuse(server_connection *connection, int http_status,
                                    const char *content_type, const sdbs__buffer *body);

/*
 * Call this every `period_ms`, to end the connections that have spent `timeout_ms` in one phase.
 * Sweeps cost a request nothing. They count time themselves, so that a client is not blamed for a
 * spell in which the server was busy or stopped.
 */
void sdbs__server_connections_sweep(server_front *front, int64_t period_ms, int64_t timeout_ms);

#endif
