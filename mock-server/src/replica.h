/*
 * Stale reads: a copy of the store, in memory, which is fed the same writes later. It is made by
 * the first write under `stale-ms`; until then the store itself is old enough.
 */
#ifndef SDBS_MOCK_REPLICA_H
#define SDBS_MOCK_REPLICA_H

#include "actions.h"
#include "base/list.h"

typedef struct mock_replica {
    mock_db *db;        /* or NULL */
    sdbs__link backlog; /* the writes that it has yet to see, oldest first */
    size_t backlog_bytes;
} mock_replica;

/* Copies the call's store unless there is a copy, or refuses the request. Call before a write. */
bool sdbs__mock_replica_prepare(mock_replica *replica, const mock_call *call);

/* Queues a write that has been committed. Lack of memory drops the replica. */
void sdbs__mock_replica_follow(mock_replica *replica, mock_action *write, server_action action,
                               const server_params *params);

/* Applies the writes that are `stale_ms` old. An age of 0, or a failure, drops the replica. */
void sdbs__mock_replica_catch_up(mock_replica *replica, int64_t stale_ms);

/* Frees the copy and its backlog, so that reads see every write so far. */
void sdbs__mock_replica_drop(mock_replica *replica);

#endif
