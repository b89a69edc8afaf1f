/* A request under way. Only request.c and combine.c look inside. */
#ifndef SDBS_CLIENT_REQUEST_TASK_H
#define SDBS_CLIENT_REQUEST_TASK_H

#include "client/combine.h"
#include "client/hedge.h"
#include "client/retry.h"

struct sdbs__request_task {
    sdbs__task task;
    sdbs__request request;
    sdbs__endpoint *endpoint;
    sdbs__domain_stats *stats;

    sdbs__credentials *credentials; /* of the attempt under way */
    bool probing;                   /* that is a read, made only to learn the endpoint's clock */
    int64_t signed_at_ms;
    sdbs__hedge hedge;
    sdbs__combining combining;

    sdbs__time queued_at; /* for a turn under the rate limit */
    sdbs__attempts attempts;
    sdbs__tries tries;
    sdbs_error last_failure;
};

#endif
