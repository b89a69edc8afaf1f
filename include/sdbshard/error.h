/* Statuses and the error object. */
#ifndef SDBSHARD_ERROR_H
#define SDBSHARD_ERROR_H

#include "sdbshard/common.h"

SDBS_BEGIN_DECLS

/* Failures are negative. Later releases may add more, so test for `< 0`. */
typedef enum sdbs_status {
    SDBS_OK = 0,
    SDBS_DONE = 1, /* a cursor has no more items, or an update was declined */

    /* Faults in the call itself. */
    SDBS_ERR_NO_MEMORY = -1,
    SDBS_ERR_INVALID = -2,        /* a bad argument or option */
    SDBS_ERR_CONFIG = -3,         /* no usable endpoint or keys */
    SDBS_ERR_MISUSE = -4,         /* a blocking call inside a callback, or a loop used after fork */
    SDBS_ERR_BAD_ID = -5,         /* a malformed ID, or a number that is not handed out yet */
    SDBS_ERR_TOO_LONG = -6,       /* a name, value or batch over its limit */
    SDBS_ERR_BAD_UTF8 = -7,       /* text that is not UTF-8 */
    SDBS_ERR_TOO_MANY_PAIRS = -8, /* the item would hold over SDBS_MAX_PAIRS */
    SDBS_ERR_BAD_CURSOR = -9,     /* a saved cursor is damaged, or from another query */

    /* Request errors, which any call that talks to the service can return. */
    SDBS_ERR_NETWORK = -20,   /* the endpoint is unreachable, or keeps cutting the connection */
    SDBS_ERR_TLS = -21,       /* the server's certificate could not be verified */
    SDBS_ERR_AUTH = -22,      /* the keys are wrong or lack a permission */
    SDBS_ERR_THROTTLED = -23, /* still told to slow down on the last allowed attempt */
    SDBS_ERR_TIMEOUT = -24,   /* the deadline came; the message names the last failure */
    SDBS_ERR_BAD_REPLY = -25, /* the reply was truncated, or is not SimpleDB's XML */
    SDBS_ERR_SERVICE = -26,   /* any other refusal; see sdbs_error_code() */
    SDBS_ERR_CANCELLED = -27, /* by you, or by closing its loop or bulk writer */

    /* Answers about the data. */
    SDBS_ERR_NOT_FOUND = -40, /* no such item */
    SDBS_ERR_NO_SUCH_DOMAIN = -41,
    SDBS_ERR_NO_SUCH_TABLE = -42, /* never created, or dropped since it was opened */
    SDBS_ERR_NO_SUCH_TAG = -43,
    SDBS_ERR_EXISTS = -44,    /* the table exists, or a domain that it needs holds items */
    SDBS_ERR_CONDITION = -45, /* the condition does not hold, and nothing was written */
    SDBS_ERR_UNCERTAIN = -46, /* it failed on a retry, perhaps because an earlier try applied */
    SDBS_ERR_DOMAIN_FULL = -47,
    SDBS_ERR_DOMAIN_QUOTA = -48, /* the account may have no more domains */
    SDBS_ERR_TABLE_LIMIT = -49,  /* the table has run out of tags or numbers */
    SDBS_ERR_BAD_LAYOUT = -50,   /* the catalog entry is damaged, or from a later release */
    SDBS_ERR_STALE_CURSOR = -51, /* it cannot go on without skipping or repeating an item */
    SDBS_ERR_BUSY = -52,         /* the table is being split, or a loop's bulk writer is full */
    SDBS_ERR_ABORTED = -53,      /* another client ended the split, or it could not keep up */
    SDBS_ERR_MARGIN = -54, /* the service takes requests later than the table's margin allows for */
    SDBS_ERR_IS_TABLE = -55,     /* a table hides the plain domain of this name */
    SDBS_ERR_IN_TABLE = -56,     /* the domain is the catalog, or a table has it or may come to */
    SDBS_ERR_DUPLICATE = -57,    /* another item has this value of a uniquely indexed attribute */
    SDBS_ERR_NO_SUCH_INDEX = -58 /* the attribute has no index, or none that is ready */
} sdbs_status;

/*
 * A function that can fail takes `sdbs_error **err` last. On failure it stores a new error
 * there, for you to free; on success it leaves `*err` alone. Pass NULL if the status is enough.
 * It stores over `*err` without freeing what was there. So before you pass the same `&err` to
 * another call, free the error and set it to NULL, or the first one leaks.
 *
 * An error never changes, so any thread may read it. The getters cannot fail and accept NULL,
 * which reads as success. Their strings are never NULL, hold no secret, and last as long as the
 * error.
 */
typedef struct sdbs_error sdbs_error;

/* The status that the failed call returned. */
SDBS_API sdbs_status sdbs_error_status(const sdbs_error *error);

/* One line of UTF-8 that names the cause and, where there is one, the way out. */
SDBS_API const char *sdbs_error_message(const sdbs_error *error);

/* The service's error code, such as "NoSuchDomain", or "". */
SDBS_API const char *sdbs_error_code(const sdbs_error *error);

/* The service's own words beside that code, cut to 300 bytes, or "". */
SDBS_API const char *sdbs_error_service_message(const sdbs_error *error);

/* After SDBS_ERR_DUPLICATE, the ID of the item that holds the value. Otherwise "". */
SDBS_API const char *sdbs_error_holder(const sdbs_error *error);

/* The HTTP status of the reply behind the error, or 0. */
SDBS_API int sdbs_error_http_status(const sdbs_error *error);

/* The service's request ID, or "". */
SDBS_API const char *sdbs_error_request_id(const sdbs_error *error);

/* Whether the failed write, or change to a table, may have been made all the same. */
SDBS_API bool sdbs_error_may_have_applied(const sdbs_error *error);

/* Frees an error that no other thread is reading. Cannot fail. */
SDBS_API void sdbs_error_free(sdbs_error *error);

/* The status's C name, such as "SDBS_ERR_AUTH", as a static string. Cannot fail; thread-safe. */
SDBS_API const char *sdbs_status_name(sdbs_status status);

SDBS_END_DECLS

#endif
