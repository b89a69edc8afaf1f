/* Keeping a table healthy, and checking that it is. The common errors of table.h apply. */
#ifndef SDBSHARD_HEALTH_H
#define SDBSHARD_HEALTH_H

#include "sdbshard/split.h"

SDBS_BEGIN_DECLS

/* Later releases may add more. */
typedef enum sdbs_finding_kind {
    /* What maintenance is about to do, or leaves alone. */
    SDBS_FINDING_RETIRE = 1,
    SDBS_FINDING_CREATE = 2, /* the next tag's domain */
    SDBS_FINDING_SPLIT = 3,
    SDBS_FINDING_DECLINE = 4, /* a domain is nearly full, but is not to be split */
    SDBS_FINDING_BUSY = 5,    /* another process is splitting */
    SDBS_FINDING_CLEAR = 6,   /* a dead split */
    SDBS_FINDING_DROP = 7,    /* a domain that a split, an index or a quota's trial left */
    SDBS_FINDING_MERGE = 8,   /* sparse domains, of which `domain` is the fullest */
    SDBS_FINDING_RESHARD = 9, /* a hashed table that stays throttled */
    SDBS_FINDING_SWEEP = 10,  /* claims of an index whose items no longer have their values */

    /* What a check has put right or, in a dry run, would. */
    SDBS_FINDING_REPAIR = 15,

    /* What maintenance or a check could not do. The call goes on with the rest, and then fails. */
    SDBS_FINDING_UNREACHABLE = 16, /* a domain or, if that is "", a location */
    SDBS_FINDING_FAILED = 17,      /* a step of maintenance, beside the one that the call returns */

    /* Faults that a check finds. */
    SDBS_FINDING_MISSING = 32,
    SDBS_FINDING_LEFT_OVER = 33, /* maintenance reports this too, for a domain that it leaves */
    SDBS_FINDING_MISPLACED = 34, /* an item that its name does not lead to */
    SDBS_FINDING_COUNTER = 35,   /* an item has a number that the counter has yet to give out */
    SDBS_FINDING_MARGIN = 36,    /* the service takes writes later than the margin allows for */
    SDBS_FINDING_RESTORING = 37, /* a restore of the table has not finished */
    SDBS_FINDING_BUILDING = 38,  /* an index is not ready; maintenance reports this too */
    SDBS_FINDING_UNCLAIMED = 39, /* an index does not lead to an item that has a value */
    SDBS_FINDING_DUPLICATE = 40  /* two items share an indexed value */
} sdbs_finding_kind;

/* A static string, such as "left-over". Cannot fail; thread-safe. */
SDBS_API const char *sdbs_finding_name(sdbs_finding_kind kind);

/* It is borrowed until the callback returns. */
typedef struct sdbs_finding {
    sdbs_finding_kind kind;
    const char *domain;
    const char *message; /* one line */
} sdbs_finding;

typedef void sdbs_finding_fn(const sdbs_finding *finding, void *data);

/* Return false to stop. Keep it short. */
typedef bool sdbs_keep_going_fn(void *data);

typedef struct sdbs_maintain_options {
    size_t size;
    uint32_t timeout_ms; /* for each step of a few requests; default: the client's */
    bool dry_run;        /* report, and change nothing */
    /* Split full retired tags. From then on a tag alone no longer names the domain, so every
     * reader and writer must use this library. */
    bool split_tags;
    sdbs_finding_fn *on_finding;
    sdbs_split_fn *on_progress;
    void *data; /* passed to each callback */
    /* Merge a tagged table's sparse retired domains, into new ones that are at most 60% full. That
     * changes the table to format 2, and a tag alone no longer names the domain. */
    bool merge;
    uint32_t interval_ms; /* between the passes of sdbs_table_watch(); default 60,000 */
    /* Asked between steps, and several times a second during a migration or between passes. */
    sdbs_keep_going_fn *keep_going;
} sdbs_maintain_options;

#define SDBS_MAINTAIN_OPTIONS(...) \
    (&(sdbs_maintain_options){.size = sizeof(sdbs_maintain_options), __VA_ARGS__})

/*
 * One pass: clears a dead split and the empty domains that splits have left, retires or splits the
 * domains that are nearly full, and creates the next tag's domain. It reshards a hashed table with
 * `auto_grow` that is throttled now. It does the same for each index, deletes stale claims, and
 * finishes an index's drop. Any number of hosts may run it at once. After a step fails it goes on
 * with the others, and returns the first failure.
 * Errors: those of sdbs_table_rotate() and of migrate.h, but not SDBS_ERR_BUSY; SDBS_ERR_CANCELLED
 * if a callback stops it; SDBS_ERR_NO_SUCH_INDEX if an index's table is lost. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_maintain(sdbs_table *table, const sdbs_maintain_options *options,
                                         sdbs_error **err);

/*
 * Makes such a pass at once, then after each interval, and within 5 s of a report that calls for a
 * reshard. It blocks until `keep_going` or `on_progress` returns false, and then gives SDBS_OK; a
 * migration that has not switched is aborted first. A failure, such as an outage, is reported as
 * SDBS_FINDING_FAILED, and the watch goes on. Keeps none of its arguments.
 * Errors: SDBS_ERR_NO_SUCH_TABLE once the table is dropped; SDBS_ERR_BAD_LAYOUT. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_watch(sdbs_table *table, const sdbs_maintain_options *options,
                                      sdbs_error **err);

typedef struct sdbs_verify_options {
    size_t size;
    uint32_t timeout_ms; /* for each step of a few requests; default: the client's */
    sdbs_finding_fn *on_finding;
    void *data; /* passed to `on_finding` */
    /* Move each misplaced item to the domain that its ID leads to. One that cannot be moved, as
     * when that has a different item of the name, stays where it is and remains a fault. Also
     * claim each indexed value that is unclaimed. */
    bool repair;
    bool dry_run;     /* report those repairs, but make none, so that each remains a fault */
    char reserved[6]; /* leave it zero */
} sdbs_verify_options;

#define SDBS_VERIFY_OPTIONS(...) \
    (&(sdbs_verify_options){.size = sizeof(sdbs_verify_options), __VA_ARGS__})

/*
 * Reads the name of every item, and each indexed value with its claim. It changes nothing but with
 * `repair`. The table may be in use.
 * SDBS_OK means that the check ran to its end; `*fault_count` is the number of faults found and not
 * repaired, even if it did not. It reports what it cannot reach, checks the rest, and returns the
 * first such failure.
 * Errors: only the common ones. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_verify(uint64_t *fault_count, sdbs_table *table,
                                       const sdbs_verify_options *options, sdbs_error **err);

/*
 * The part of that check which finds what no query or scan shows: misplaced items in domains that
 * have been split. It reads the names in just those domains, and stops at the first failure. The
 * options are the same. Unless `fault_count` is NULL, it gets the number of such items that remain.
 * Errors: only the common ones. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_find_hidden(uint64_t *fault_count, sdbs_table *table,
                                            const sdbs_verify_options *options, sdbs_error **err);

SDBS_END_DECLS

#endif
