/* Trying an endpoint for each thing that the library assumes of SimpleDB. */
#ifndef SDBSHARD_CHECK_H
#define SDBSHARD_CHECK_H

#include "sdbshard/client.h"

SDBS_BEGIN_DECLS

typedef enum sdbs_verdict {
    SDBS_VERDICT_UNKNOWN = 0, /* it could not be tried, as when it needs an action that is denied */
    SDBS_VERDICT_HOLDS = 1,
    SDBS_VERDICT_FAILS = 2
} sdbs_verdict;

/* A static string: "unknown", "holds" or "fails". Cannot fail; thread-safe. */
SDBS_API const char *sdbs_verdict_name(sdbs_verdict verdict);

/*
 * One assumption, and what came of trying it. It is borrowed until the callback returns. Each
 * string is one line of UTF-8, and none is NULL. Later releases may add probes and change their
 * order, but a name keeps its meaning. The other strings are for people.
 */
typedef struct sdbs_probe {
    const char *name; /* such as "conditions", or an action's name for its permission */
    sdbs_verdict verdict;
    const char *assumption;
    const char *detail;      /* what was seen, or why it could not be tried; may be "" */
    const char *consequence; /* what follows from that for you; "" if nothing does */
} sdbs_probe;

/* Called on the calling thread, after each probe. Return false to stop the check. */
typedef bool sdbs_probe_fn(const sdbs_probe *probe, void *data);

typedef struct sdbs_check_options {
    size_t size;
    /* The scratch domain is <table>_check-<random>, so that an IAM policy for this table's domains
     * covers it. The table need not exist, and is not touched. Default "sdbshard". */
    const char *table;
    const char *location; /* default: the client's own endpoint */
    uint32_t timeout_ms;  /* for each step of a few requests; default: the client's */
    sdbs_probe_fn *on_probe;
    void *data; /* passed to `on_probe` */
} sdbs_check_options;

#define SDBS_CHECK_OPTIONS(...) \
    (&(sdbs_check_options){.size = sizeof(sdbs_check_options), __VA_ARGS__})

/*
 * Runs each probe in a scratch domain, which takes about 200 requests, and touches no other domain.
 * It makes that domain only if the keys may delete it, and deletes it however the check ends.
 *
 * SDBS_OK means that the check ran to its end. `*fault_count` is the number of probes so far that
 * fail or are unknown, so all is well if that is 0 too.
 *
 * Errors: SDBS_ERR_INVALID for a bad name; SDBS_ERR_CONFIG for an unknown location;
 * SDBS_ERR_CANCELLED if the callback stopped it; SDBS_ERR_EXISTS if the random name is taken; a
 * request error that no later probe could escape, such as a wrong key. A failure to delete the
 * domain comes before all of those, and its message names the domain. Threads: safe.
 */
SDBS_API sdbs_status sdbs_client_check(uint64_t *fault_count, sdbs_client *client,
                                       const sdbs_check_options *options, sdbs_error **err);

SDBS_END_DECLS

#endif
