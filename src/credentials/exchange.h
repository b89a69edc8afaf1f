/* Requests to a server that gives credentials, one at a time, each with its retries. */
#ifndef SDBS_CREDENTIALS_EXCHANGE_H
#define SDBS_CREDENTIALS_EXCHANGE_H

#include "engine/task.h"

enum {
    SDBS__HTTP_OK = 200
};

/* The start of a spawned task's struct. */
typedef struct sdbs__exchange {
    sdbs__task task;

    /* The caller sets these before it sends. The request borrows from the three buffers. */
    sdbs__direct_request request;
    sdbs__buffer url;
    sdbs__buffer header;
    sdbs__buffer form;
    size_t max_attempts;
    uint32_t attempt_ms;

    size_t attempts;
    sdbs__step *next;
    int http_status;
    sdbs__buffer answer;
} sdbs__exchange;

/*
 * Tries again after no answer, or a status of 429 or above. `next` finds the last answer, whatever
 * its status, or else a failure. A task that has already failed sends nothing.
 */
void sdbs__exchange_send(sdbs__exchange *self, sdbs__step *next);

/* Sends the request again after a pause, unless its attempts are used up. */
bool sdbs__exchange_retry(sdbs__exchange *self);

/* These fail the task if they cannot do their job. */
void sdbs__exchange_set_header(sdbs__exchange *self, const char *name, const char *token);
void sdbs__exchange_read_token(sdbs__exchange *self, sdbs__buffer *out, const char *path,
                               const char *setting);

/* Wipes the buffers, and ends the task. */
void sdbs__exchange_exit(sdbs__exchange *self);

#endif
