/*
 * The mock's service on virtual time. This replaces its clocks, its thread and its HTTP front, so
 * sdbs_mock_start() gives a server that only the simulated network can reach.
 */
#ifndef SIM_SERVERS_H
#define SIM_SERVERS_H

#include "base/buffer.h"
#include "kernel/threads.h"
#include "sdbshard/item.h"
#include "sdbshard/mock.h"

/* One sending of a request. */
typedef struct sim_attempt {
    const sim_thread *sender;
    sim_moment sent_at;
    bool heard; /* the whole reply reached the sender */
    const char *summary;
} sim_attempt;

typedef struct sim_reply {
    int http_status; /* 0 if the connection is cut instead */
    bool truncated;
    int64_t date; /* in seconds since 1970 */
    sdbs__buffer body;
    sim_time hold;         /* how long the server keeps it back */
    sim_time idle_timeout; /* after which the server closes the connection; 0 is never */
} sim_reply;

/* The running server whose URL has this host and port, or NULL. */
sdbs_mock *sim_server_at(const char *host);

/* Gives a server a form that was posted to it. The caller disposes of the reply's body. */
sim_reply sim_server_receive(sdbs_mock *mock, sim_attempt *attempt, uint64_t connection,
                             const sdbs__buffer *form);

/* A request that a server has just carried out with success, at once or late. */
typedef struct sim_request {
    const sim_attempt *attempt;
    const sdbs_mock *server;
    const char *action;
    const char *domain;
    size_t item_count;
    const char *items[SDBS_MAX_BATCH_ITEMS];
    const struct server_params *params; /* for each item */
} sim_request;

/* The first value that the request gives to this attribute of one of its items, or NULL. */
const char *sim_request_value(const sim_request *request, size_t item, const char *attribute);

/* One of the pairs that it gives to one of its items, borrowed from it. False after the last. */
bool sim_request_pair(sdbs_attr *out, const sim_request *request, size_t item, size_t index);

/* Sets the function that is shown every such request. */
void sim_servers_observe(void (*observer)(const sim_request *request));

#endif
