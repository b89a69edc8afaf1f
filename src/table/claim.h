/*
 * One claim of a unique index: reading it, judging it (U3), and writing it (U2). Each function
 * borrows its arguments until the wait ends. `table` is the one that has the index.
 *
 * Beside the usual errors, each can fail with SDBS__LEASE_EXPIRED if the index has been dropped,
 * and with SDBS_ERR_BAD_LAYOUT if it is damaged.
 */
#ifndef SDBS_TABLE_CLAIM_H
#define SDBS_TABLE_CLAIM_H

#include "route/claim_codec.h"
#include "table/table.h"

/* The least time that a write needs between its sending and the end of its claims. */
#define SDBS__TIME_TO_SEND SDBS__MS(1000)

#define SDBS__MAX_CLAIM_TERM SDBS__MS(300000)

/* A claim that is wanted for an item. Set the first four fields, and zero the rest. */
typedef struct sdbs__claim {
    const sdbs__index *index;
    sdbs__claim_name name;
    const sdbs_id *id;
    sdbs__claim_mark *mark; /* of an insert, or NULL */

    /* From its last inspection. */
    bool is_available;       /* it may be written, if it still has this token */
    bool is_shared;          /* another writer, or the item as stored, may rely on it */
    sdbs__claim_token token; /* "" if it was absent */
    uint64_t end_ms;
    sdbs__time available_at; /* if it is not yet, and unless its holder renews it */

    sdbs__time held_until; /* once it has been written */
} sdbs__claim;

/* An absent claim gives a zeroed record. */
void sdbs__claim_read(sdbs__claim_record *out, sdbs__task *parent, sdbs_table *table,
                      const sdbs__index *index, const sdbs__claim_name *name, bool consistent,
                      sdbs__step *next);

/*
 * Succeeds if the claim is absent, names the item already, bears `mark` (U8), or is stale.
 * SDBS_ERR_DUPLICATE if another item has the value, and SDBS__CLAIMED if another may yet get it.
 */
void sdbs__claim_inspect(sdbs__task *parent, sdbs_table *table, sdbs__claim *claim,
                         sdbs__step *next);

/*
 * Makes, takes or renews an available claim with a new token, for about `term` from its sending.
 * SDBS_ERR_CONDITION if it has changed since it was inspected.
 */
void sdbs__claim_write(sdbs__task *parent, sdbs_table *table, sdbs__claim *claim, sdbs__time term,
                       sdbs__step *next);

typedef enum sdbs__claim_standing {
    SDBS__CLAIM_IN_USE, /* its item has the value */
    SDBS__CLAIM_LIVE,   /* its item may yet get the value, or it has just changed */
    SDBS__CLAIM_STALE
} sdbs__claim_standing;

/* Judges an item that a scan of the index's table gave, and removes it if stale, unless dry. */
void sdbs__claim_sweep(sdbs__claim_standing *out, sdbs__task *parent, sdbs_table *table,
                       const sdbs__index *index, const sdbs_item *item, bool dry_run,
                       sdbs__step *next);

#endif
