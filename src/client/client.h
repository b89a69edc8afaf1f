/* What all the threads that use a client share, and the loops that blocking calls borrow. */
#ifndef SDBS_CLIENT_CLIENT_H
#define SDBS_CLIENT_CLIENT_H

#include <stdatomic.h>

#include "client/domain_stats.h"
#include "client/endpoint.h"
#include "config/aws_file.h"
#include "engine/task.h"
#include "route/directory.h"

/* A directory, and when the reading of it began. It holds a reference. */
typedef struct sdbs__directory_lease {
    sdbs__directory *directory;
    sdbs__time read_at;
    bool has_catalog;
} sdbs__directory_lease;

/* What the calls that keep outside tables share. table/directory_lease.c looks after it. */
typedef struct sdbs__outside {
    uint32_t fork_count;
    sdbs__directory_lease lease; /* its directory is NULL before the first such call */
    sdbs__time changed_at;       /* one that was read earlier is out of date */
    sdbs__time refreshing_until; /* a look ahead may be under way until then */
    bool knows_grace;
    uint32_t grace_ms; /* of the client's own endpoint */
    sdbs__time measure_at;
} sdbs__outside;

struct sdbs_client {
    atomic_size_t references;
    sdbs__endpoint endpoint;
    sdbs__aws_paths aws_paths; /* kept, so that a location's first use reads no variable */
    sdbs__machine machine;     /* likewise */
    sdbs_place catalog;
    uint32_t timeout_ms;
    uint32_t attempt_timeout_ms;
    size_t max_attempts; /* or 0 */
    size_t max_connections;
    bool no_hedging;
    bool combines_writes;
    sdbs__logger logger;
    /* Under sdbs__lock(). */
    sdbs__link idle_loops; /* the longest idle first */
    sdbs__socket_budget sockets;
    sdbs__link locations;
    sdbs__stats_map stats;
    sdbs__outside outside;
};

/* Undo it with sdbs_client_close(). */
sdbs_client *sdbs__client_retain(sdbs_client *client);

/* The loop takes no hold on the client. `hooks` may be NULL. */
sdbs_status sdbs__client_new_loop(sdbs_loop **out, sdbs_client *client,
                                  const sdbs_loop_hooks *hooks, sdbs_error *error);

/* A loop for one blocking call, with the connections that earlier calls left open. */
sdbs_status sdbs__client_borrow_loop(sdbs_loop **out, sdbs_client *client, sdbs_error *error);

/* Finishes the call's operation. A refresh that it started is left for the loop's next borrower. */
void sdbs__client_return_loop(sdbs_loop *loop);

/*
 * Takes the longest idle loop from the pool, for the caller to free, if it has been idle too long
 * or its sockets are needed. Otherwise NULL. The caller holds sdbs__lock().
 */
sdbs_loop *sdbs__client_evict_loop(sdbs_client *client, bool needs_sockets, sdbs__time now);

/* Borrows a loop for sequential code. Whatever this returns, end with sdbs__blocking_end(). */
sdbs_status sdbs__blocking_begin(sdbs__task *task, sdbs_client *client, uint32_t timeout_ms);

/* Returns the loop, and reports `status` and the task's error to the user. */
sdbs_status sdbs__blocking_end(sdbs__task *task, sdbs_status status, sdbs_error **err);

#endif
