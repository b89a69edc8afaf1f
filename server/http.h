/* libmicrohttpd: gathering requests from connections. All of this is for one thread. */
#ifndef SDBS_SERVER_HTTP_H
#define SDBS_SERVER_HTTP_H

#include "server/connections.h"
#include "server/request.h"

struct MHD_OptionItem;

/* One request, from its first line until its reply has gone. */
typedef struct server_exchange {
    server_connection *connection;
    const char *method; /* libmicrohttpd's; NULL until the headers have come */
    const char *path;   /* likewise */
    server_request request;
    bool is_whole;
} server_exchange;

/* What a program does with its requests. A handler that returns false cuts the line. */
typedef struct server_handlers {
    size_t exchange_size; /* of its own struct, which starts with the exchange and is zeroed */
    /* A connection has opened or closed. */
    void (*on_connections)(server_front *front);
    /* The headers have come, or more of the body. It may refuse the connection. */
    void (*on_progress)(server_exchange *exchange);
    /* It must refuse the connection, since the rest of the body may never end. */
    void (*on_oversized)(server_exchange *exchange);
    /* It queues a response, or suspends the connection. */
    bool (*on_request)(server_exchange *exchange);
    bool (*on_resumed)(server_exchange *exchange);
    void (*on_finished)(server_exchange *exchange, bool was_answered);
} server_handlers;

struct server_front {
    const server_handlers *handlers;
    struct MHD_Daemon *daemon;
    char complaint[160]; /* libmicrohttpd's first */
    sdbs__link connections;
    size_t connection_count;
    size_t exchange_count;
    uint64_t connections_opened;
    uint64_t request_count; /* the latest request ID */
};

/*
 * Starts a daemon for the caller's own loop to run, with its options for where to listen and for
 * limits. The certificate and key are PEM text, or NULL. If it fails, `complaint` says why.
 */
bool sdbs__server_front_start(server_front *front, uint16_t port, char *tls_cert, char *tls_key,
                              struct MHD_OptionItem *options);

/* No connection may be suspended. Harmless if it has not started. */
void sdbs__server_front_stop(server_front *front);

#endif
