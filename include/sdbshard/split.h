/*
 * Splitting a live domain in two. No ID changes, and reads and writes go on meanwhile. A split is
 * the smallest migration, so these types serve the calls of migrate.h too. The common errors of
 * table.h apply.
 */
#ifndef SDBSHARD_SPLIT_H
#define SDBSHARD_SPLIT_H

#include "sdbshard/table.h"

SDBS_BEGIN_DECLS

typedef enum sdbs_split_phase {
    SDBS_SPLIT_NONE = 0,
    SDBS_SPLIT_PREPARING = 1, /* the new domain and the journal are being made */
    SDBS_SPLIT_COPYING = 2,   /* writes to the moving half are noted in the journal too */
    SDBS_SPLIT_FROZEN = 3,    /* they wait, while the last changes are copied */
    SDBS_SPLIT_SWITCHED = 4,  /* the new domain is in use, and the old copies are being deleted */
    SDBS_SPLIT_ABORTING = 5
} sdbs_split_phase;

/* A static string, such as "copying". Cannot fail; thread-safe. */
SDBS_API const char *sdbs_split_phase_name(sdbs_split_phase phase);

typedef struct sdbs_split_info {
    sdbs_split_phase phase;
    unsigned round; /* of copying, from 1 */
    const char *source;
    const char *destination;
    const char *location; /* of the destination; "" for the client's own endpoint */
    /* A migration may have several of each, and the names above are then those of the first. */
    size_t source_count;
    size_t destination_count;
} sdbs_split_info;

/* It is borrowed until the callback returns. */
typedef struct sdbs_split_progress {
    const sdbs_split_info *split;
    const char *step;      /* for people, such as "waiting for leases" */
    uint64_t items_done;   /* in this step */
    uint64_t items_total;  /* an estimate, or 0 */
    uint64_t seconds_left; /* an estimate: the rest of this step, and the waits that must follow */
} sdbs_split_progress;

/* Called several times a second while requests succeed. Return false to stop. Keep it short. */
typedef bool sdbs_split_fn(const sdbs_split_progress *progress, void *data);

/* Later releases may add more. */
typedef enum sdbs_domain_fate {
    SDBS_FATE_KEPT = 0,
    SDBS_FATE_NEW = 1,
    SDBS_FATE_SHRUNK = 2,  /* some of its items move away */
    SDBS_FATE_RETIRED = 3, /* its tag leaves the active list */
    SDBS_FATE_DELETED = 4,
    SDBS_FATE_RELEASED = 5 /* it was adopted, so it leaves the table as it is, for you to delete */
} sdbs_domain_fate;

/* A static string, such as "new". Cannot fail; thread-safe. */
SDBS_API const char *sdbs_domain_fate_name(sdbs_domain_fate fate);

typedef struct sdbs_planned_domain {
    const char *domain; /* a new one's number is higher if the layout changes first */
    const char *location;
    const char *leaves; /* as in sdbs_shard_info */
    sdbs_domain_fate fate;
    uint64_t items; /* estimates of what it will hold or, if it leaves the table, holds now */
    uint64_t bytes;
} sdbs_planned_domain;

/* What a migration is about to do. It is borrowed until the callback returns. */
typedef struct sdbs_migration_plan {
    size_t domain_count;
    const sdbs_planned_domain *const *domains; /* the present ones, and then the new ones */
    size_t domains_needed;  /* of the account's quota: the new ones, and journals for a while */
    uint64_t items_to_copy; /* an estimate */
    uint64_t seconds;       /* an estimate, for domains that take 25 batches a second */
    bool changes_format;    /* so release 0.1 will refuse the table */
} sdbs_migration_plan;

typedef void sdbs_plan_fn(const sdbs_migration_plan *plan, void *data);

typedef struct sdbs_split_options {
    size_t size;
    /* Of the new domain; "" is the client's own endpoint. Default: that of the old one. */
    const char *location;
    uint32_t timeout_ms; /* for each step of a few requests; default: the client's */
    /* Writes are frozen only once a round of changes is copied within this time. Default 1,000. */
    uint32_t replay_ms;
    sdbs_split_fn *on_progress;
    void *data;            /* passed to both callbacks */
    bool dry_run;          /* stop after `on_plan`, and change nothing */
    sdbs_plan_fn *on_plan; /* called before anything changes */
} sdbs_split_options;

#define SDBS_SPLIT_OPTIONS(...) \
    (&(sdbs_split_options){.size = sizeof(sdbs_split_options), __VA_ARGS__})

/*
 * Moves half of a domain's items to a new domain, and returns when that is done: after at least
 * four times the lease and margin. In format 2 that lease is 2 s, once the table's own lease and
 * any newly found grace have been waited out. A dead split that is in the way is cleared first.
 * After a failure the split is aborted, unless it has switched; the message says what is left to
 * do. Errors: SDBS_ERR_BUSY if another split is running; SDBS_ERR_MARGIN; SDBS_ERR_ABORTED;
 * SDBS_ERR_CANCELLED if the callback stopped it; SDBS_ERR_DOMAIN_FULL, SDBS_ERR_DOMAIN_QUOTA,
 * SDBS_ERR_TABLE_LIMIT. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_split(sdbs_table *table, const char *domain,
                                      const sdbs_split_options *options, sdbs_error **err);

/*
 * Ends the table's split or other migration, whether or not its process lives: undoes it or, if it
 * has switched, finishes it. Succeeds if there is none. Errors: SDBS_ERR_CANCELLED if the callback
 * stopped it; SDBS_ERR_INVALID with `dry_run`. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_abort_split(sdbs_table *table, const sdbs_split_options *options,
                                            sdbs_error **err);

SDBS_END_DECLS

#endif
