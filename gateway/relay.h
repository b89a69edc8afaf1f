/*
 * From a whole request to its reply, with no HTTP. relay.c checks the request. One for items or a
 * select then goes through route.c on the loop, and one for whole domains through domains.c on a
 * worker. results.c and failures.c write what came of it.
 *
 * All of this is for the loop's thread, but for a call while a worker has it.
 */
#ifndef SDBS_GATEWAY_RELAY_H
#define SDBS_GATEWAY_RELAY_H

#include "gateway/admin/admin.h"
#include "gateway/options.h"
#include "gateway/queue.h"
#include "gateway/tables.h"
#include "gateway/workers.h"
#include "server/command.h"

typedef struct gateway_relay {
    const gateway_options *options;
    sdbs_client *client;
    sdbs_loop *loop;
    server_credentials *credentials;
    table_cache tables;
    worker_pool *workers;
    call_queue item_queue;
    call_queue select_queue;
    bool is_dequeuing;
    gateway_vitals vitals;
} gateway_relay;

typedef struct relay_call {
    /* The caller sets these, and the reply's request ID, in a zeroed call. */
    gateway_relay *relay;
    void (*on_answered)(struct relay_call *call);

    server_command command;
    server_reply reply;
    int64_t deadline_ms;
    double box_usage;
    char code[64];    /* a copy of SimpleDB's, for the reply */
    sdbs__link link;  /* while it waits for its turn, a table or a worker */
    queue_lane *lane; /* in which it waits for its turn, or did */
    bool is_in_flight;
    bool is_routed;

    /* For route.c. */
    bool is_table_fresh;
    bool is_settled;    /* the operation waits out its lost attempts */
    bool is_one_by_one; /* a batch of deletes, some of whose names are no IDs */
    char selected[SDBS_MAX_TABLE_NAME + 1];
    const char *domain; /* NULL for a select whose expression names none that a table could have */
    const sdbs_table *table; /* that the operation went to, or NULL; only to compare */
    size_t routings;
    size_t next_item;
} relay_call;

/* Call it with `options`, `client` and `loop` set. It says why if it fails. Close it either way. */
bool relay_open(gateway_relay *relay);

/* No call may be in flight. The client and the loop stay the caller's. */
void relay_close(gateway_relay *relay);

/*
 * Calls `on_answered` exactly once, perhaps before it returns, with the reply's status and body
 * ready. The request must last until then, and the body is then the caller's to dispose of.
 */
void relay_start(relay_call *call, const server_request *request);

/* Answers the calls that have waited for their turn or a worker until their deadline. */
void relay_sweep(gateway_relay *relay);

/* Ends the reply's body, or writes the error that was recorded, and hands the reply over. */
void call_finish(relay_call *call);

/* What is left of the deadline, as a timeout for the library. */
uint32_t call_timeout_ms(const relay_call *call);

/* Counts a refusal that SimpleDB had no part in, and yields false. Any thread may call it. */
bool count_refusal(gateway_relay *relay, gateway_refusal kind);

/* Records a 503 for lack of room, and yields false. */
bool refuse_overload(relay_call *call);

/* The same, and finishes the call. */
void call_turn_away(relay_call *call);

/* route.c: the first sets `domain`, if it can tell. The second finishes the call in the end. */
void route_find_domain(relay_call *call);
void route_call(relay_call *call);

/* domains.c: blocks, and leaves the call for the loop's thread to finish. */
void domains_perform(relay_call *call);

/* results.c: the first opens the body of a success, and the second appends a read's result. */
void result_begin(relay_call *call);
void result_write(relay_call *call, const sdbs_result *result);

/* failures.c: these record the error for the client, and yield false. */
bool refuse_for(relay_call *call, const sdbs_error *error);
bool refuse_uncertain(relay_call *call);

#endif
