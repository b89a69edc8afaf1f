/* Counters for each domain that a client has used, and its metrics for Prometheus. */
#ifndef SDBSHARD_STATS_H
#define SDBSHARD_STATS_H

#include "sdbshard/client.h"

SDBS_BEGIN_DECLS

/* Totals since the client was opened, over all its threads. Each attempt is one request. */
typedef struct sdbs_domain_stats {
    /* "" for ListDomains, for plain selects, whose text is not parsed, and for any domain after a
     * client's first 20,000. After the first 1,000, it also holds those that seem not to exist. */
    const char *domain;
    const char *location; /* "" for the client's own endpoint */
    uint64_t requests;
    uint64_t retries;    /* requests that repeated a failed one, or hedged a late one */
    uint64_t throttles;  /* requests that got a 503, a 429 or the code Throttling */
    uint64_t bytes_sent; /* in bodies */
    uint64_t bytes_received;
    uint64_t latency_us; /* of all the requests together */
    uint64_t max_latency_us;
    double box_usage;  /* in machine hours, as the replies gave it */
    double write_rate; /* requests a second that its writes were last paced at; 0 if not paced */
    uint64_t writes;   /* puts and deletes that it answered, but not with a fault; a batch is one */
    /* Items in its replies to gets and selects, whether or not they were used. A count is one. */
    uint64_t rows_read;
} sdbs_domain_stats;

typedef struct sdbs_stats sdbs_stats;

/*
 * Copies the counters, sorted by location and domain. Free the copy with sdbs_stats_free().
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_NO_MEMORY. Threads: safe.
 */
SDBS_API sdbs_status sdbs_client_stats(sdbs_stats **out, sdbs_client *client, sdbs_error **err);

/* The number of domains, and one borrowed from the copy or NULL. Cannot fail; thread-safe. */
SDBS_API size_t sdbs_stats_count(const sdbs_stats *stats);
SDBS_API const sdbs_domain_stats *sdbs_stats_at(const sdbs_stats *stats, size_t index);

/* Frees a copy that no other thread is reading. Cannot fail. */
SDBS_API void sdbs_stats_free(sdbs_stats *stats);

/* The Content-Type to serve that text with. */
#define SDBS_METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/*
 * Writes the client's metrics in Prometheus's text format, without any request. Release the text
 * with free(). Each name starts with "sdbshard_", so you may append metrics of your own.
 *
 * Operations, their errors, requests, throttles, BoxUsage and duration are given by table and
 * action. They are those of loop.h, whether submitted or called as blocking functions, apart from
 * opening a table; a bulk writer's batch is one, and so is a cursor's fetch. A plain domain counts
 * as a table of its name. Names after the first 250 domains and 1,000 tables share the name "", as
 * do all but the first 25 domains that are not known to exist.
 *
 * Fill is given for each domain of a table, as sdbs_table_status() or sdbs_table_survey() last
 * measured it on this client. So are all the domain's requests and throttles.
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_NO_MEMORY. Threads: safe.
 */
SDBS_API sdbs_status sdbs_client_metrics(char **out, sdbs_client *client, sdbs_error **err);

SDBS_END_DECLS

#endif
