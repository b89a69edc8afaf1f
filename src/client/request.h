/* One SimpleDB action, from its first attempt to its answer: signing, sending and retrying. */
#ifndef SDBS_CLIENT_REQUEST_H
#define SDBS_CLIENT_REQUEST_H

#include "client/classify.h"
#include "client/domain_stats.h"
#include "client/endpoint.h"
#include "engine/task.h"

/* It lives inside its owner, which may use it for one action after another. Zeroed is ready. */
typedef struct sdbs__request {
    /* What to send. */
    sdbs__action action;
    sdbs__form form;
    char domain[SDBS_MAX_DOMAIN_NAME + 1]; /* for messages; may be "" */
    const char *item_name;                 /* of a get; borrowed */
    size_t item_name_length;

    bool skips_queue; /* it is not paced */

    /* If set, the server must refuse the request after `expires_at`, and no attempt starts after
     * `send_by`: the request is then handed back as `postponed`. */
    sdbs__time expires_at;
    sdbs__time send_by;

    /* What came of it. */
    sdbs__reply reply;
    sdbs__time sent_at; /* of the last attempt */
    bool uncertain;     /* a failed attempt may have been applied, or may be yet */
    bool throttled;     /* an attempt was told to slow down */
    bool postponed;     /* unanswered; send it again with later times */

    sdbs__task task;
    sdbs__endpoint *endpoint;
    sdbs__credentials *credentials; /* of the attempt under way */
    sdbs__domain_stats *stats;
    bool has_send_slot; /* kept when it is postponed, or a long queue would outlast every lease */
    bool probing;       /* this attempt is a read, made only to learn the endpoint's clock */
    int64_t signed_at_ms;
    size_t attempts;
    size_t failures[SDBS__FAILURE_KINDS];
    sdbs_error last_failure;
} sdbs__request;

/* Starts on a new action; add its other parameters to the form. `domain` may be NULL. */
void sdbs__request_begin(sdbs__request *request, sdbs__action action, const char *domain);

/* Makes the request expire `life` after `from`, and start no attempt in the last quarter of that.
 */
void sdbs__request_fence(sdbs__request *request, sdbs__time from, sdbs__time life);

/* Makes `parent` wait for the answer. */
void sdbs__request_send(sdbs__request *request, sdbs__task *parent, sdbs__step *next);

/* The same for a domain at a named location; "" is the client's own endpoint. */
void sdbs__request_send_to(sdbs__request *request, const char *location, sdbs__task *parent,
                           sdbs__step *next);

static inline bool sdbs__request_is_paced(const sdbs__request *request)
{
    return sdbs__action_writes_items(request->action) && !request->skips_queue &&
           *request->stats->place.domain;
}

void sdbs__request_dispose(sdbs__request *request);

#endif
