/*
 * Making a table of domains that already hold its items: adopting those that other code has filled,
 * and recovering a table whose layout is lost. Both read the name of every item, several domains at
 * a time, in memory that does not grow with their number. Neither changes an item. The table has
 * format 2, which release 0.1 refuses. The common errors of table.h apply.
 *
 * `settings`, which may be NULL, are those of a new table, with no count of domains. Their deadline
 * is for each step of a few requests.
 */
#ifndef SDBSHARD_ADOPT_H
#define SDBSHARD_ADOPT_H

#include "sdbshard/split.h"

SDBS_BEGIN_DECLS

/* It is borrowed until the callback returns. */
typedef struct sdbs_census_progress {
    const char *step;      /* for people, such as "reading names" */
    uint64_t items_done;   /* in this step */
    uint64_t items_total;  /* an estimate, or 0 */
    uint64_t seconds_left; /* of a wait, or 0 */
} sdbs_census_progress;

/* Called on the caller's thread, between requests. Return false to stop. */
typedef bool sdbs_census_fn(const sdbs_census_progress *progress, void *data);

typedef struct sdbs_adopt_options {
    size_t size;
    bool dry_run; /* make every check, and change nothing */
    sdbs_census_fn *on_progress;
    void *data;
} sdbs_adopt_options;

#define SDBS_ADOPT_OPTIONS(...) \
    (&(sdbs_adopt_options){.size = sizeof(sdbs_adopt_options), __VA_ARGS__})

/*
 * Makes a hashed table of one domain, or of 2, 4, 8... where the Nth holds the names whose MD5 has
 * N in its lowest bits. The items' names are their IDs. The domains take the settings' locations in
 * turn, and the settings' kind need not be set. sdbs_table_forget() undoes it.
 * Keeps none of its arguments.
 * Errors, all found before anything changes: SDBS_ERR_BAD_ID, with examples, if a name is no ID or
 * is in the wrong domain; SDBS_ERR_EXISTS if the table exists, or another uses one of the domains;
 * SDBS_ERR_NO_SUCH_DOMAIN; SDBS_ERR_CONFIG for an unknown location; SDBS_ERR_INVALID for a list
 * that no table can have; SDBS_ERR_CANCELLED if the callback stopped it. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_adopt_hashed(sdbs_client *client, const char *name,
                                             const char *const *domains, size_t domain_count,
                                             const sdbs_table_options *settings,
                                             const sdbs_adopt_options *options, sdbs_error **err);

/* The table that a recovery has worked out. It is borrowed until the callback returns. */
typedef struct sdbs_recovery_plan {
    const char *kind;     /* "tagged", "hashed" or "hashed-by" */
    const char *active;   /* such as "A,C,D"; "" in a hashed table */
    uint64_t next_number; /* 0 with no counter */
    size_t domain_count;
    /* Each is kept or new, or else it is empty and released, as the table has no use for it. */
    const sdbs_planned_domain *const *domains;
} sdbs_recovery_plan;

typedef void sdbs_recovery_fn(const sdbs_recovery_plan *plan, void *data);

typedef struct sdbs_recover_options {
    size_t size;
    const char *const *adopted; /* the table's domains that are not named after it */
    size_t adopted_count;
    const char *const *ignored; /* domains to leave out, such as a half-made copy */
    size_t ignored_count;
    const char *active; /* such as "A,C,D"; default: the tags that seem to have been in use last */
    uint64_t next_number; /* default: one above the highest item's */
    bool allow_gaps;      /* go on although a part of the table is in none of the domains found */
    bool dry_run;         /* stop after `on_plan`; wait for nothing, and change nothing */
    sdbs_recovery_fn *on_plan; /* called once, before the new layout is recorded */
    sdbs_census_fn *on_progress;
    void *data; /* passed to both callbacks */
} sdbs_recover_options;

#define SDBS_RECOVER_OPTIONS(...) \
    (&(sdbs_recover_options){.size = sizeof(sdbs_recover_options), __VA_ARGS__})

/*
 * Rebuilds a layout and counter that are lost, damaged or out of date, from the domains at the
 * settings' locations. What the settings leave unset comes from the remains of the old layout, if
 * there are any. It first waits out the old table's lease and margin, so set those if they were
 * above the defaults and the layout is lost. Old handles then fail for good. After a failure, call
 * it again. Any index that the old layout shows is kept, but must be made again to be ready.
 * Keeps none of its arguments.
 * Errors: SDBS_ERR_EXISTS if the layout is sound and matches the domains; SDBS_ERR_BAD_LAYOUT if
 * two domains hold items of one leaf, or a later release wrote the layout; SDBS_ERR_BAD_ID if an
 * item cannot be this table's; SDBS_ERR_NO_SUCH_DOMAIN if a domain seems to be missing;
 * SDBS_ERR_INVALID if the items leave something open, or contradict an option, or the table holds
 * another's index that is building or ready; SDBS_ERR_BUSY during a migration; SDBS_ERR_CANCELLED
 * if the callback stopped it. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_recover(sdbs_client *client, const char *name,
                                        const sdbs_table_options *settings,
                                        const sdbs_recover_options *options, sdbs_error **err);

SDBS_END_DECLS

#endif
