#ifndef SDBS_NET_CLIENT_H
#define SDBS_NET_CLIENT_H

#include <stdatomic.h>

#include "base/list.h"
#include "net/aws_file.h"
#include "net/endpoint.h"
#include "net/meter.h"
#include "sdbshard/loop.h"

struct sdbs_client {
    atomic_size_t references;
    sdbs__endpoint endpoint;
    sdbs__aws_paths aws_paths; /* kept, so that a location's first use reads no variable */
    bool metadata_disabled;
    char catalog[SDBS_MAX_DOMAIN_NAME + 1];
    uint32_t timeout_ms;
    uint32_t attempt_timeout_ms;
    size_t max_attempts; /* or 0 */
    size_t max_connections;
    sdbs_log_fn *log;
    sdbs_log_level log_level;
    void *log_data;
    /* Under sdbs__lock(). */
    sdbs__link idle_loops;
    sdbs__link locations;
    sdbs__meters meters;
};

/* Undo it with sdbs_client_close(). */
sdbs_client *sdbs__client_retain(sdbs_client *client);

/* A loop for one blocking call, with the connections that earlier calls left open. */
sdbs_status sdbs__client_borrow_loop(sdbs_loop **out, sdbs_client *client, sdbs_error *error);

/* Finishes whatever the call started in the background, since no other thread can. */
void sdbs__client_return_loop(sdbs_loop *loop);

#endif
