/*
 * Tables: many domains that act as one.
 *
 * Each function blocks until it has an answer or its deadline comes. Beside the errors that it
 * lists, it can return a fault in the call, a request error (see error.h), or one of the table
 * errors: SDBS_ERR_NO_SUCH_TABLE, SDBS_ERR_BAD_LAYOUT, and SDBS_ERR_NO_SUCH_DOMAIN if someone
 * has deleted one of the table's domains.
 *
 * A write that sets a value of a unique index (index.h) fails with SDBS_ERR_DUPLICATE if another
 * item has that value. If a recent write to another item has claimed it, it can first wait for some
 * seconds, within its deadline.
 */
#ifndef SDBSHARD_TABLE_H
#define SDBSHARD_TABLE_H

#include "sdbshard/domain.h"
#include "sdbshard/id.h"

SDBS_BEGIN_DECLS

#define SDBS_MAX_TABLE_LOCATIONS 16

typedef struct sdbs_table sdbs_table;

/* How a table places its items. */
typedef enum sdbs_table_kind {
    SDBS_TABLE_TAGGED = 0,   /* by number; an ID is like 6D */
    SDBS_TABLE_HASHED = 1,   /* by the hash of an ID that you choose; items are written with put */
    SDBS_TABLE_HASHED_BY = 2 /* by the hash of one attribute, the key; an ID is like 1234@42 */
} sdbs_table_kind;

typedef struct sdbs_table_options {
    size_t size;
    uint32_t timeout_ms; /* the deadline for opening; default: the client's */
    bool create;         /* create the table if it is absent */
    bool exclusive;      /* with `create`: fail unless this call is the one that makes it */

    /* The rest shapes a new table. An existing one keeps its shape. */
    bool own_ids;               /* inserts take the caller's numbers, not the counter's */
    uint32_t lease_ms;          /* how long a client trusts the layout; default 10,000, min 2,000 */
    uint32_t margin_ms;         /* how late the service may apply a write; default 3,000 */
    uint32_t writes_per_second; /* what the plan allows one domain; default 25 */
    size_t domains;             /* default: planned from `requests_per_hour`, or else 1 */
    uint64_t requests_per_hour;
    uint64_t capacity;    /* the bytes that a domain is taken to hold; default 10,000,000,000 */
    sdbs_table_kind kind; /* a hashed table's count of domains is a power of two */
    const char *key; /* the attribute of SDBS_TABLE_HASHED_BY: required, single, unchangeable */
    /* Domains take these locations in turn; "" is the client's own endpoint, and the default. */
    const char *const *locations;
    size_t location_count;
    /* Inserts take large random numbers, and so need no counter. Release 0.1 refuses the table. */
    bool random_ids;
    /* Fail with SDBS_ERR_INVALID if the table exists with another `kind` or `key` than these. */
    bool must_match;
    char reserved[6]; /* leave it zero */
} sdbs_table_options;

#define SDBS_TABLE_OPTIONS(...) \
    (&(sdbs_table_options){.size = sizeof(sdbs_table_options), __VA_ARGS__})

/*
 * Opens a table, creating it if asked, and finishing a creation that was cut short. Close it with
 * sdbs_table_close(). It opens an existing table of any kind and key, unless `must_match` is set.
 * Errors: SDBS_ERR_EXISTS, SDBS_ERR_DOMAIN_QUOTA, SDBS_ERR_TABLE_LIMIT.
 * Threads: safe. All threads may share the table, and the child of a fork may go on using it.
 */
SDBS_API sdbs_status sdbs_table_open(sdbs_table **out, sdbs_client *client, const char *name,
                                     const sdbs_table_options *options, sdbs_error **err);

/*
 * Gives up your hold on the table. Submitted operations, cursors and bulk writers keep it alive
 * until they end. Cannot fail.
 * Threads: no other thread may still be passing this pointer to a call.
 */
SDBS_API void sdbs_table_close(sdbs_table *table);

/* The table's kind, and its key's name or NULL, borrowed from it. Cannot fail; thread-safe. */
SDBS_API sdbs_table_kind sdbs_table_kind_of(const sdbs_table *table);
SDBS_API const char *sdbs_table_key(const sdbs_table *table);

/* Whether the table takes the caller's numbers or names. Cannot fail; thread-safe. */
SDBS_API bool sdbs_table_has_own_ids(const sdbs_table *table);

/* Whether its inserts take random numbers. Cannot fail; thread-safe. */
SDBS_API bool sdbs_table_has_random_ids(const sdbs_table *table);

/*
 * Stores a new item under a new number, and writes its ID to `out` unless that is NULL. A tagged
 * table rotates a full domain out, and skips the numbers of one that is down. After a failure the
 * ID is empty, unless the write may have applied: then a put to that ID completes it or, if its
 * domain is full, a get after one lease and margin tells whether it was stored.
 * Errors: SDBS_ERR_DOMAIN_QUOTA, SDBS_ERR_TABLE_LIMIT or SDBS_ERR_EXISTS if a rotation fails and no
 * other domain has room; SDBS_ERR_DOMAIN_FULL in a hashed table, or if even an empty domain refuses
 * the item; SDBS_ERR_DUPLICATE. It can wait for another item's claim, as above.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_insert(sdbs_id *out, sdbs_table *table, const sdbs_attr *attrs,
                                       size_t attr_count, const sdbs_call_options *options,
                                       sdbs_error **err);

/*
 * The same, for a table created with `own_ids`. Keeping numbers unique is your job: a repeated
 * one writes over the first item or, if the active list has changed, gets another tag.
 * Errors: those of sdbs_table_insert(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_insert_numbered(sdbs_id *out, sdbs_table *table, uint64_t number,
                                                const sdbs_attr *attrs, size_t attr_count,
                                                const sdbs_call_options *options, sdbs_error **err);

/*
 * Writes to your struct an ID that nobody else will get, for a later put, and stores nothing.
 * Unlike an insert, that put cannot go elsewhere if its domain turns out to be full. Errors:
 * SDBS_ERR_INVALID unless the table is tagged and makes its own numbers; SDBS_ERR_TABLE_LIMIT.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_next_id(sdbs_id *out, sdbs_table *table,
                                        const sdbs_call_options *options, sdbs_error **err);

/*
 * Reads an item, consistently unless the options say otherwise. Free it with sdbs_item_free().
 * Errors: SDBS_ERR_NO_SUCH_TAG; SDBS_ERR_NOT_FOUND if the item is absent or has none of the names
 * asked for. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_get(sdbs_item **out, sdbs_table *table, const char *id,
                                    const sdbs_call_options *options, sdbs_error **err);

/*
 * Replaces the values of the given names, or adds to them if asked; other names stay. It creates
 * an absent item, but not under a number that the counter has yet to reach. Put only to IDs that
 * an insert or sdbs_table_next_id() returned: a later insert may use any other number.
 *
 * For an ID from outside, such as a URL's, set `must_exist`. The put is then an update (update.h),
 * and never creates an item, nor revives one that sdbs_table_delete_item() removes meanwhile. It
 * cannot have a condition too; one on a value already needs the item to exist.
 * Errors: SDBS_ERR_NO_SUCH_TAG, SDBS_ERR_DOMAIN_FULL, SDBS_ERR_CONDITION, SDBS_ERR_UNCERTAIN;
 * SDBS_ERR_NOT_FOUND, with `must_exist`; SDBS_ERR_DUPLICATE. It can wait for another item's claim,
 * as above. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_put(sdbs_table *table, const char *id, const sdbs_attr *attrs,
                                    size_t attr_count, const sdbs_call_options *options,
                                    sdbs_error **err);

/*
 * Deletes the given pairs and names. An empty list and an empty value are refused.
 * Errors: SDBS_ERR_NO_SUCH_TAG, SDBS_ERR_CONDITION, SDBS_ERR_UNCERTAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_delete_attrs(sdbs_table *table, const char *id,
                                             const sdbs_attr *attrs, size_t attr_count,
                                             const sdbs_call_options *options, sdbs_error **err);

/*
 * Deletes a whole item. Succeeds if it is absent.
 * Errors: SDBS_ERR_NO_SUCH_TAG, SDBS_ERR_CONDITION, SDBS_ERR_UNCERTAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_delete_item(sdbs_table *table, const char *id,
                                            const sdbs_call_options *options, sdbs_error **err);

/*
 * Up to SDBS_MAX_BATCH_ITEMS puts, or deletes, of different items, whose names are their IDs. In a
 * delete, an item that lists no attributes goes whole. They take one request for each domain, which
 * applies whole or not at all. If only some have applied, the call fails, and
 * sdbs_error_may_have_applied() is true. The limit on a batch's size counts all its domains. They
 * keep none of their arguments.
 * Errors: SDBS_ERR_NO_SUCH_TAG, SDBS_ERR_DOMAIN_FULL; SDBS_ERR_DUPLICATE for a put, also if two of
 * its items share a value. A put can wait for another item's claim, as above. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_batch_put(sdbs_table *table, const sdbs_batch_item *items,
                                          size_t item_count, const sdbs_call_options *options,
                                          sdbs_error **err);
SDBS_API sdbs_status sdbs_table_batch_delete(sdbs_table *table, const sdbs_batch_item *items,
                                             size_t item_count, const sdbs_call_options *options,
                                             sdbs_error **err);

/*
 * A cursor over every item, in retired domains too, in the byte order of their IDs. An item written
 * during the scan may or may not show. Close it with sdbs_cursor_close(). Errors: only faults in
 * the call. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_scan(sdbs_cursor **out, sdbs_table *table,
                                     const sdbs_call_options *options, sdbs_error **err);

/* Where an item lives. A plain value. */
typedef struct sdbs_place {
    char domain[SDBS_MAX_DOMAIN_NAME + 1];
    char location[SDBS_MAX_LOCATION_NAME + 1]; /* "" for the client's own endpoint */
} sdbs_place;

/*
 * Writes to your struct which domain owns an ID, whether or not the item exists.
 * Errors: SDBS_ERR_NO_SUCH_TAG. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_locate(sdbs_place *out, sdbs_table *table, const char *id,
                                       const sdbs_call_options *options, sdbs_error **err);

SDBS_END_DECLS

#endif
