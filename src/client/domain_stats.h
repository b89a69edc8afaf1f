/* What a client knows of each domain that it has used: its counters, rate limit and budget. */
#ifndef SDBS_CLIENT_DOMAIN_STATS_H
#define SDBS_CLIENT_DOMAIN_STATS_H

#include "base/log.h"
#include "client/health.h"
#include "client/rate_limit.h"
#include "client/retry_budget.h"
#include "client/table_stats.h"
#include "http/http.h"
#include "sdbshard/admin.h"
#include "sdbshard/stats.h"
#include "sdbshard/table.h"
#include "wire/action.h"

typedef struct sdbs__fill {
    uint64_t bytes;
    uint64_t items;
    uint64_t capacity;
    uint64_t measured_unix_s;
} sdbs__fill;

/* It lasts as long as the client. Use all but its place under sdbs__lock(). */
typedef struct sdbs__domain_stats {
    struct sdbs__domain_stats *next; /* in its bucket */
    sdbs_place place;
    sdbs_domain_stats counters; /* but for the fields that a snapshot fills in */
    uint64_t box_usage;
    bool exists; /* or did, as an answer has shown */
    sdbs__health health;
    sdbs__rate_limit rate_limit;
    double logged_rate; /* at its last answer */
    sdbs__retry_budget retry_budget;
    sdbs__time singly_until[2];     /* for puts and deletes, after their batches were denied */
    const sdbs__table_stats *table; /* that it was last measured for, or NULL */
    uint64_t survey;                /* the number of the latest that found it in that table */
    sdbs__fill fill;
} sdbs__domain_stats;

/* Zeroed is empty. */
typedef struct sdbs__stats_map {
    sdbs__domain_stats *buckets[256];
    size_t count;
    sdbs__domain_stats rest; /* for requests with no domain, and domains with no record */
    sdbs__table_stats_map tables;
    uint64_t surveys;
} sdbs__stats_map;

sdbs__domain_stats *sdbs__stats_map_find(sdbs__stats_map *map, const sdbs_place *place);

/* For a domain that may not exist. Those get little room, so that they cannot crowd out others. */
sdbs__domain_stats *sdbs__stats_map_find_on_trust(sdbs__stats_map *map, const sdbs_place *place);

/* What counts the operations on a plain domain, whose name may be NULL or invalid. */
sdbs__tally *sdbs__domain_tally(sdbs__stats_map *map, const char *domain, sdbs__action action);

/* One attempt that has ended. */
typedef struct sdbs__attempt_report {
    sdbs__action action;
    const sdbs__transfer *transfer;
    sdbs__time latency;
    uint64_t box_usage;
    bool is_retry;
    bool throttled;
    bool answered;     /* by the service, with a result or a refusal that is no fault of its own */
    bool shows_domain; /* to exist */
    bool is_rate_limited; /* so its answer tells of the domain's limit */
    size_t rows;          /* the items in its reply */
} sdbs__attempt_report;

/* Counts the attempt, adjusts the rate limit and the retry budget, and logs. */
void sdbs__domain_stats_record(sdbs__domain_stats *stats, const sdbs__logger *logger,
                               const sdbs__attempt_report *attempt);

/* Keeps the fill of a table's domains, and forgets those that it has lost: all, if `info` is NULL.
 */
void sdbs__stats_map_note_survey(sdbs__stats_map *map, const char *table,
                                 const sdbs_table_info *info);

/* For qsort(). */
int sdbs__domain_stats_by_place(const void *first, const void *second);

void sdbs__stats_map_dispose(sdbs__stats_map *map);

#endif
