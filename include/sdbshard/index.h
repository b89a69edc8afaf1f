/*
 * Unique indexes. An index on an attribute keeps any two items of a table from sharing one of its
 * values, and finds the item that has a value in two requests, however many domains there are.
 * Every write through this library keeps it: one that would share a value fails with
 * SDBS_ERR_DUPLICATE. The common errors of table.h apply.
 */
#ifndef SDBSHARD_INDEX_H
#define SDBSHARD_INDEX_H

#include "sdbshard/adopt.h"

SDBS_BEGIN_DECLS

#define SDBS_MAX_INDEXES 8              /* of one table */
#define SDBS_MAX_INDEXED_TABLE_NAME 180 /* since an index's table is named after it */

/* What making or dropping an index is about to do. It is borrowed until the callback returns. */
typedef struct sdbs_index_plan {
    const char *attribute;
    size_t domain_count; /* of the index */
    uint64_t items;      /* an estimate of those to read or, for a drop, of the claims to delete */
    bool exists;         /* the table has the index already, whether ready or building */
    bool changes_format; /* so release 0.1 will refuse the table */
} sdbs_index_plan;

typedef void sdbs_index_plan_fn(const sdbs_index_plan *plan, void *data);

/* Two items that share a value. It is borrowed until the callback returns. */
typedef struct sdbs_duplicate {
    const char *attribute;
    const char *value;
    size_t value_length;
    const char *holder; /* the ID of the item that the index has for the value */
    const char *id;     /* of the other item */
} sdbs_duplicate;

typedef void sdbs_duplicate_fn(const sdbs_duplicate *duplicate, void *data);

/* The callbacks run on the caller's thread, between requests. */
typedef struct sdbs_index_options {
    size_t size;
    uint32_t timeout_ms; /* for each step of a few requests; default: the client's */
    bool dry_run;        /* stop after `on_plan`, and change nothing */
    /* Of a new index, a power of two. Default: one for every four that take the table's writes,
     * rounded up. An index that exists keeps its domains. */
    size_t domain_count;
    sdbs_index_plan_fn *on_plan; /* called before anything changes */
    sdbs_census_fn *on_progress;
    sdbs_duplicate_fn *on_duplicate; /* for each item of a shared value, but its holder */
    void *data;                      /* passed to each callback */
} sdbs_index_options;

#define SDBS_INDEX_OPTIONS(...) \
    (&(sdbs_index_options){.size = sizeof(sdbs_index_options), __VA_ARGS__})

/*
 * Makes a unique index on a table that may be in use, and returns when it is ready. It waits for
 * one lease and margin, and then reads every item, in bounded memory. It changes no item. The table
 * changes to format 2, which release 0.1 refuses.
 *
 * After a failure the index may be left as building: writes keep it, but look-ups cannot use it.
 * Call again to finish it, or drop it. On an index that is ready, the call checks every item again
 * and makes any claim that is missing. Any number of hosts may call it at once.
 * Keeps none of its arguments.
 * Errors: SDBS_ERR_DUPLICATE, after all have been listed, if items share a value; SDBS_ERR_BUSY if
 * a migration keeps the format from changing; SDBS_ERR_ABORTED if the index is dropped meanwhile;
 * SDBS_ERR_CANCELLED if `on_progress` stopped it; SDBS_ERR_TABLE_LIMIT if the table can have no
 * more indexes; SDBS_ERR_EXISTS if another table has the name that the index needs;
 * SDBS_ERR_DOMAIN_QUOTA, SDBS_ERR_DOMAIN_FULL. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_create_index(sdbs_table *table, const char *attribute,
                                             const sdbs_index_options *options, sdbs_error **err);

/*
 * Takes an index off the table, waits until no client uses it, and deletes its domains. That takes
 * three times the lease and margin. It changes no item. If it is cut short, call it again.
 * Keeps none of its arguments.
 * Errors: SDBS_ERR_NO_SUCH_INDEX; SDBS_ERR_CANCELLED if `on_progress` stopped it. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_drop_index(sdbs_table *table, const char *attribute,
                                           const sdbs_index_options *options, sdbs_error **err);

/*
 * Reads the item whose indexed attribute has this value. The options are those of sdbs_table_get().
 * Free the item with sdbs_item_free(); its name is its ID.
 * Errors: SDBS_ERR_NOT_FOUND; SDBS_ERR_NO_SUCH_INDEX unless the attribute has an index that is
 * ready. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_look_up(sdbs_item **out, sdbs_table *table, const char *attribute,
                                        const char *value, const sdbs_call_options *options,
                                        sdbs_error **err);

SDBS_END_DECLS

#endif
