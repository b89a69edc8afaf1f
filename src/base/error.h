/*
 * Inside the library an error is a plain value that its caller provides, so failing needs no
 * memory and no clean-up. It moves to the heap only as it crosses the public API.
 */
#ifndef SDBS_BASE_ERROR_H
#define SDBS_BASE_ERROR_H

#include "base/macros.h"
#include "sdbshard/error.h"
#include "sdbshard/item.h"

/*
 * A status for the library's own use, which never reaches a user: a fenced request was not sent
 * again, as its lease is over and could not be renewed for the same layout.
 */
#define SDBS__LEASE_EXPIRED ((sdbs_status)-1000)

/* Another such: a request that could go elsewhere has left a domain that is down (H2). */
#define SDBS__DOMAIN_DOWN ((sdbs_status)-1001)

/* Another such: a claim on the value is live, so its item may yet get that (U3). */
#define SDBS__CLAIMED ((sdbs_status)-1002)

struct sdbs_error {
    sdbs_status status;
    int http_status;
    bool may_have_applied;
    char code[64];
    char request_id[64];
    union {
        char service_message[301];
        char holder[SDBS_MAX_TEXT_BYTES + 1]; /* only with SDBS_ERR_DUPLICATE */
    };
    char message[1024];
};

/* Resets every field. The arguments may point into the error's old message. */
void sdbs__error_set(sdbs_error *error, sdbs_status status, const char *format, ...)
    SDBS__PRINTF(3, 4);

/* Sets the error and yields its status. A macro, so that analysers can see which one. */
#define SDBS__FAIL(error, status, ...) (sdbs__error_set(error, status, __VA_ARGS__), status)
#define SDBS__NO_MEMORY(error) SDBS__FAIL(error, SDBS_ERR_NO_MEMORY, "out of memory")
#define SDBS__NULL_ARGUMENT(error) \
    SDBS__FAIL(error, SDBS_ERR_INVALID, "a required argument is NULL")

/* Gives a new status and message, which may quote the old one, and keeps the service's details. */
void sdbs__error_reword(sdbs_error *error, sdbs_status status, const char *format, ...)
    SDBS__PRINTF(3, 4);

/* Names the item that holds the value, in an error that has just been set as a duplicate. */
void sdbs__error_set_holder(sdbs_error *error, const char *id);

/* Whether the service was asked for as long as allowed, and gave no answer that settles it. */
static inline bool sdbs__is_outage(sdbs_status status)
{
    return status == SDBS_ERR_TIMEOUT || status == SDBS_ERR_NETWORK || status == SDBS_ERR_SERVICE ||
           status == SDBS_ERR_THROTTLED || status == SDBS_ERR_BAD_REPLY;
}

/* Marks a failed write as possibly stored. A failed condition then proves no conflict. */
void sdbs__error_mark_uncertain(sdbs_error *error);

/* Returns `status`, first handing the user a copy of `error` if that is a failure. */
sdbs_status sdbs__report(sdbs_status status, const sdbs_error *error, sdbs_error **out);

/* sdbs__report() for a fault in the call itself. */
sdbs_status sdbs__report_new(sdbs_error **out, sdbs_status status, const char *format, ...)
    SDBS__PRINTF(3, 4);

/* The same for the commonest one. */
sdbs_status sdbs__report_null_argument(sdbs_error **out);

#endif
