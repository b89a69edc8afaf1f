/*
 * A server's state. A request travels http.c (the connection), service.c (faults and the log),
 * actions.c (server/'s checks, and the transaction), its action, and store.c. One for /_mock/ goes
 * from http.c to control.c instead.
 *
 * Only clock.c, loop.c and the HTTP front touch real time, threads or sockets. The simulator links
 * its own in their place.
 */
#ifndef SDBS_MOCK_SERVER_H
#define SDBS_MOCK_SERVER_H

#include <pthread.h>

#include "answer.h"
#include "db.h"
#include "log.h"
#include "loop.h"
#include "replica.h"
#include "server/http.h"
#include "settings.h"

struct sdbs_mock {
    /* Fixed once it has started. */
    char url[32];
    int64_t started_ms;
    mock_loop *loop;
    mock_settings first_settings; /* borrows its memory from `settings` */
    /* The front may set this, to see each request that was performed, now or late. */
    void (*on_performed)(sdbs_mock *mock, const server_request *request, const server_reply *reply);

    /* For the loop's thread alone, while that runs. */
    server_front front;
    mock_timer sweep;
    bool sweep_is_set;
    size_t late_bytes; /* held by late requests that have yet to run */

    /* Shared with the control API. The lock is held for a whole request, but never for I/O. */
    pthread_mutex_t lock;
    mock_settings settings;
    mock_db *db;
    mock_replica replica;
    sdbs__link write_buckets;
    sdbs__link spells;
    sdbs__link script;
    mock_log log;
    uint64_t reset_count;
};

/* http.c: starts `front` and sets `url`. Connections wait until the loop runs. */
bool sdbs__mock_listen(sdbs_mock *mock, sdbs_mock_error *error);
void sdbs__mock_stop_listening(sdbs_mock *mock);

/*
 * service.c: fills in a zeroed answer, and returns how many milliseconds to hold it back. If the
 * request is to run late, this takes its contents. An oversized one meets no fault.
 */
int64_t sdbs__mock_serve(mock_answer *answer, sdbs_mock *mock, server_request *request);

#endif
