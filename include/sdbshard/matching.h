/*
 * Deleting, or putting to, every item of a table that matches a condition.
 *
 * A call counts the matches, and then reads them consistently, in the order of their IDs, and
 * writes as it goes. Its memory does not grow with their number. It is no transaction: others see
 * each write as it is made, and a call that stops has made some. Calling again does the rest.
 *
 * In either form, a call that succeeds has written every item that matched from its start to its
 * end, and none that matched at no time in between. The forms differ for an item that changes.
 * To keep that promise, it divides a long `in` list only if that is of IDs or of the table's key.
 *
 * By default the writes go in batches, with no condition. An item that matched when it was read is
 * written, whatever has happened to it since. So a delete can take a session that was just renewed,
 * and a put can bring back a deleted item, with only the pairs of the put.
 *
 * With `recheck` each write is a request of its own, which SimpleDB applies only if one attribute,
 * the guard, is as it was when the item matched. If it is not, the item is tested again. The guard
 * is the attribute that the condition tests, so an item matches at the moment that it is written,
 * and a put revives nothing. The condition may also test itemName() and the table's key, which
 * never change. What one guard cannot cover is refused:
 *  - a condition on several attributes, unless you name the guard;
 *  - a put whose condition holds for items that lack the guard, as a deleted item lacks it too;
 *  - an item that has several values of the guard, or whose guard changes under ten writes in a
 *    row. It is left as it is.
 */
#ifndef SDBSHARD_MATCHING_H
#define SDBSHARD_MATCHING_H

#include "sdbshard/select.h"

SDBS_BEGIN_DECLS

/* Numbers of items. A plain value. */
typedef struct sdbs_matching_totals {
    uint64_t counted; /* at the start; under other writes the rest need not add up to it */
    /* Or that a dry run would write. With `recheck`, an item whose write got no reply counts here
     * if it is then found as that write would leave it. */
    uint64_t written;
    uint64_t spared; /* by `recheck`, since they had stopped matching or were gone */
    /* Since their guard could not make a write safe, their name is no ID, or they lie in a domain
     * to which their ID does not lead. */
    uint64_t refused;
    uint64_t reserved[4]; /* zero; room for later releases */
} sdbs_matching_totals;

/*
 * Called once the matches are counted and before any write, then after every 100 items, and at the
 * end. Return false to stop: the writes under way are finished, so the totals are exact.
 */
typedef bool sdbs_matching_progress_fn(const sdbs_matching_totals *totals, void *data);

/* Called for each item that counts as written, in any order. It may not block on sdbshard. */
typedef void sdbs_matching_item_fn(const char *id, void *data);

typedef struct sdbs_matching {
    size_t size;
    /* What would follow `where` in a select, and nothing more: no `order by` and no `limit`. For
     * every item, say `itemName() is not null`. */
    const char *condition;
    /* As in sdbs_query: each `?` stands for the next of these, which is text whatever it holds. */
    const char *const *arguments;
    size_t argument_count;
    const size_t *argument_lengths;

    bool recheck;
    bool dry_run;        /* read and check all that the call would, but write nothing */
    bool settle;         /* do not return while a write that got no reply can still apply */
    sdbs_put_mode mode;  /* for a put */
    uint32_t timeout_ms; /* for the count, and for each page and write; default: the client's */
    /* Implies `recheck`, with this attribute as the guard. Only a change to it is sure to be
     * noticed, so name one that changes whenever an item stops matching. It cannot be
     * SDBS_VERSION_ATTR. */
    const char *guard;

    sdbs_matching_progress_fn *on_progress;
    sdbs_matching_item_fn *on_written;
    void *data; /* passed to both */
} sdbs_matching;

/* SDBS_MATCHING("expires < ?", SDBS_ARGUMENTS(now), .recheck = true) */
#define SDBS_MATCHING(...) (&(sdbs_matching){.size = sizeof(sdbs_matching), __VA_ARGS__})

/*
 * Deletes the matching items whole. It writes the totals to `out`, unless that is NULL, even if it
 * fails, and keeps none of its arguments. It stops at the first write that fails. Then items beyond
 * the totals may have been written too; if sdbs_error_may_have_applied() is false, none at all was.
 * Errors, beside the common ones of table.h: SDBS_ERR_INVALID, before any request, for a condition
 * that is malformed, has too many comparisons or cannot be rechecked; SDBS_ERR_CANCELLED if
 * `on_progress` stops it; SDBS_ERR_CONDITION, after all the others are written, if items were
 * refused. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_delete_matching(sdbs_matching_totals *out, sdbs_table *table,
                                                const sdbs_matching *matching, sdbs_error **err);

/*
 * The same for a put of these pairs to each, as sdbs_table_put() would make it.
 * Errors: those of both; SDBS_ERR_INVALID, before any write, if a pair is the table's key, or has a
 * unique index and several items match. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_put_matching(sdbs_matching_totals *out, sdbs_table *table,
                                             const sdbs_matching *matching, const sdbs_attr *attrs,
                                             size_t attr_count, sdbs_error **err);

SDBS_END_DECLS

#endif
