/*
 * The open connections: the deadline for a request to arrive, and refusing one that is not yet
 * whole, which libmicrohttpd cannot do. All of this is for the loop's thread alone.
 */
#ifndef SDBS_MOCK_CONNECTIONS_H
#define SDBS_MOCK_CONNECTIONS_H

#include "loop.h"

struct MHD_Connection;

typedef enum mock_phase {
    PHASE_IDLE,
    PHASE_RECEIVING,
    PHASE_ANSWERING,
    PHASE_REFUSED /* for good: whatever else arrives is thrown away */
} mock_phase;

typedef struct mock_connection {
    sdbs__link link;
    struct MHD_Connection *handle;
    uint64_t number;
    mock_phase phase;
    bool has_had_request;
    int64_t waited_ms; /* in this phase, as the sweeps have counted it */
} mock_connection;

typedef struct mock_connections {
    sdbs__link open;
    uint64_t count; /* ever opened */
    mock_timer sweep;
    bool sweep_is_set;
} mock_connections;

/* NULL for lack of memory. */
mock_connection *sdbs__mock_connection_open(sdbs_mock *mock, struct MHD_Connection *handle);

/* Frees the record, which may be NULL. The socket is libmicrohttpd's. */
void sdbs__mock_connection_close(mock_connection *connection);

/* Notes how far a request has come. A refused connection stays refused. */
void sdbs__mock_connection_enter(mock_connection *connection, mock_phase phase);

/* Sends a last reply at once, and closes the sending side. */
void sdbs__mock_connection_refuse(mock_connection *connection, int http_status,
                                  const char *content_type, const sdbs__buffer *body);

#endif
