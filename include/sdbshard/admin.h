/* Listing, inspecting, changing and dropping tables. The common errors of table.h apply. */
#ifndef SDBSHARD_ADMIN_H
#define SDBSHARD_ADMIN_H

#include "sdbshard/split.h"

SDBS_BEGIN_DECLS

/*
 * The names of all tables in the client's catalog, sorted, but for those that hold an index's
 * claims. Free them with sdbs_names_free().
 * Errors: only the common ones. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_list(sdbs_names **out, sdbs_client *client,
                                     const sdbs_call_options *options, sdbs_error **err);

/*
 * Retires a tag and appends a new one. The retired domain stays readable and writable. Succeeds,
 * changing nothing, if the tag is already retired. Other clients follow within one lease. If the
 * new tag's location is down or at its quota, one of a table's first 16 tags goes to another.
 * Errors: SDBS_ERR_NO_SUCH_TAG, SDBS_ERR_DOMAIN_QUOTA, SDBS_ERR_TABLE_LIMIT; SDBS_ERR_EXISTS if
 * the new tag's domain already holds items; SDBS_ERR_INVALID for a hashed table.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_rotate(sdbs_table *table, const char *tag,
                                       const sdbs_call_options *options, sdbs_error **err);

/*
 * Appends `count` new tags to the active list. Other clients follow within one lease. For more than
 * one, it first tries the account's quota with scratch domains, which the deadline does not count,
 * and changes nothing if they do not fit. It grows in steps, each with its own deadline, so after a
 * later failure the message says how far it got, and sdbs_error_may_have_applied() is true if it
 * has grown at all. Errors: those of sdbs_table_rotate(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_grow(sdbs_table *table, size_t count,
                                     const sdbs_call_options *options, sdbs_error **err);

/* Zero leaves a setting as it is. */
typedef struct sdbs_table_settings {
    size_t size;
    uint32_t margin_ms;
    uint64_t capacity;
    /* A long lease rides out an outage of the catalog. Setting it makes the layout format 2. */
    uint64_t lease_ms;
    /* While it stays throttled, the table may grow until this many domains take its writes. The
     * writers of a tagged table see to that; a hashed one needs sdbs_table_watch(). From 1 to
     * SDBS_MAX_TAGS, or SDBS_AUTO_GROW_OFF. Setting it keeps the format. */
    uint64_t auto_grow;
} sdbs_table_settings;

#define SDBS_AUTO_GROW_OFF UINT64_MAX

#define SDBS_TABLE_SETTINGS(...) \
    (&(sdbs_table_settings){.size = sizeof(sdbs_table_settings), __VA_ARGS__})

/*
 * Changes settings, then waits for the old lease and the margin, which the deadline does not count,
 * so that every client has them. With a margin or a lease, it also measures each location's grace;
 * one that is new is recorded, in format 2, and waited out too. Each index then gets the same
 * lease, margin and capacity, in the same way.
 * Errors: SDBS_ERR_BUSY during a split; SDBS_ERR_MARGIN; SDBS_ERR_INVALID for a setting that is out
 * of range. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_set(sdbs_table *table, const sdbs_table_settings *settings,
                                    const sdbs_call_options *options, sdbs_error **err);

/*
 * The format of the newest layout that the handle has seen. Release 0.1 refuses a table whose
 * format is above 1. Cannot fail. Threads: safe.
 */
SDBS_API unsigned sdbs_table_format(sdbs_table *table);

/*
 * Makes a tagged table of the domains <name>_A, <name>_B, ... that other code has written, and
 * changes no item. `active` is their active list, such as "A,C,D". `next_number` starts the
 * counter, and is checked against the name of every item; it is 0 with own or random IDs. Of the
 * options, the count of domains and the kind must be unset, and the deadline is for each step.
 * Errors: SDBS_ERR_EXISTS; SDBS_ERR_NO_SUCH_DOMAIN if a tag has no domain; SDBS_ERR_INVALID if an
 * item has the next number or a higher one; SDBS_ERR_BAD_ID if most items would be out of reach, as
 * a hashed table's are (see adopt.h). Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_adopt(sdbs_client *client, const char *name, const char *active,
                                      uint64_t next_number, const sdbs_table_options *options,
                                      sdbs_error **err);

/*
 * Deletes a table, with all its items and indexes. It first waits for one lease and margin, and
 * again for each index, so that no client is still writing; the deadline does not count that. Call
 * it again to finish a drop that was cut short. Handles to the table then fail for good, even if
 * the name is used again.
 * Errors: SDBS_ERR_INVALID if it holds the claims of an index that a table has. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_drop(sdbs_client *client, const char *name,
                                     const sdbs_call_options *options, sdbs_error **err);

/*
 * Drops a table but keeps all its domains and items, which undoes an adoption. It waits, and ends
 * the table's handles, as sdbs_table_drop() does. If it is cut short, call it again; not even
 * sdbs_table_drop() deletes an item after that. It can also take over a drop, and keeps what that
 * has yet to delete. sdbs_table_recover() makes a table of the domains again. Its indexes are
 * deleted, since nothing would keep them true.
 * Errors: SDBS_ERR_BUSY during a migration. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_forget(sdbs_client *client, const char *name,
                                       const sdbs_call_options *options, sdbs_error **err);

/* One domain of a table. */
typedef struct sdbs_shard_info {
    const char *domain;
    const char *tag;
    const char *bits; /* its leaf in the hash trie; "" if it holds a whole tag or table */
    bool active;
    bool missing; /* the layout names it, but the service does not have it */
    uint64_t items;
    uint64_t bytes;       /* as the quota counts them */
    const char *location; /* "" for the client's own endpoint */
    uint64_t pairs;       /* of names and values, of which a domain holds a billion */
    /* Why a survey could not measure it, or NULL. Its counts are then 0. */
    const sdbs_error *error;
    /* All its leaves, such as "B+C/01" or, in a hashed table, "/00+/010". `tag` and `bits` give the
     * first. */
    const char *leaves;
    bool adopted; /* the table did not make it */
} sdbs_shard_info;

/* Later releases may add more. */
typedef enum sdbs_throttling_cause {
    SDBS_THROTTLING_LOAD = 1,      /* more writes than the domains take; more domains would help */
    SDBS_THROTTLING_HOT_ITEMS = 2, /* writes to a few keys or, in a tagged table, to old items */
    SDBS_THROTTLING_NOISE = 3      /* the service fails requests whatever their rate */
} sdbs_throttling_cause;

/* A static string, such as "hot-items". Cannot fail; thread-safe. */
SDBS_API const char *sdbs_throttling_cause_name(sdbs_throttling_cause cause);

/* What one writer has reported, after its writes were throttled for 4 s or more. */
typedef struct sdbs_throttling {
    sdbs_throttling_cause cause;
    unsigned percent; /* of its writes, that got a 503 or waited long for their turn */
    uint64_t seconds_ago;
    size_t domain_count; /* that took the table's writes then */
} sdbs_throttling;

/* A unique index of a table. */
typedef struct sdbs_index_info {
    const char *attribute;
    const char *state; /* "creating", "building", "ready" or "dropping" */
    const char *table; /* that holds its claims; its name serves to reshard or move it */
    /* The status of that table. NULL if it is lost, or the index is creating or dropping. */
    const struct sdbs_table_info *claims;
} sdbs_index_info;

/* A table as it is now. */
typedef struct sdbs_table_info {
    const char *name;
    const char *kind;  /* "tagged", "hashed" or "hashed-by" */
    const char *state; /* "stable", or "restoring" until a restore has finished */
    uint64_t version;  /* of the layout; each change adds one */
    bool own_ids;
    uint64_t next_number; /* the first that the counter has not given out; 0 with no counter */
    uint32_t lease_ms;
    uint32_t margin_ms;
    uint64_t capacity;
    const sdbs_active_list *active;
    const char *next_tag;
    size_t shard_count;
    const sdbs_shard_info *const *shards; /* in tag order, retired ones too */
    const char *key;                      /* or NULL */
    const sdbs_split_info *split;         /* under way, or NULL */
    unsigned format;
    size_t auto_grow; /* as in sdbs_table_settings, but 0 if it is off */
    /* The latest report of the last hour, or NULL. Writers make them only with `auto_grow`. */
    const sdbs_throttling *throttling;
    size_t index_count;
    const sdbs_index_info *const *indexes;
    const char *index_of; /* the table whose claims this one holds, or NULL */
} sdbs_table_info;

/*
 * Reads the layout afresh and measures every domain, its indexes' too. Free the result, and with it
 * all that it points to, with sdbs_table_info_free().
 * Errors: only the common ones. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_status(sdbs_table_info **out, sdbs_table *table,
                                       const sdbs_call_options *options, sdbs_error **err);

/*
 * The same, but a domain that cannot be measured does not fail the call: its `error` says why,
 * and is freed with the result. A location that is down holds up no other.
 * Errors: only the common ones, for the catalog. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_survey(sdbs_table_info **out, sdbs_table *table,
                                       const sdbs_call_options *options, sdbs_error **err);

/* Frees a result that no other thread is reading. Cannot fail. */
SDBS_API void sdbs_table_info_free(sdbs_table_info *info);

SDBS_END_DECLS

#endif
