/* A write to one item of a table, and what is known of its fate, however it comes to be sent. */
#ifndef SDBS_TABLE_WRITE_H
#define SDBS_TABLE_WRITE_H

#include "route/claim_codec.h"
#include "table/lease.h"

typedef enum sdbs__write_kind {
    SDBS__INSERT,
    SDBS__PUT,
    SDBS__DELETE
} sdbs__write_kind;

typedef struct sdbs__write {
    sdbs__write_kind kind;
    bool needs_number;    /* an insert that has yet to get its `id.number` */
    bool is_free;         /* no item had this insert's random ID when it was looked for */
    bool settles;         /* its caller would rather wait than be left in doubt */
    bool confirms_full;   /* W3 */
    bool only_takes_id;   /* an insert that ends where it would be sent (W3) */
    bool is_in_batch;     /* a user's, which applies whole in each domain (W2) */
    bool is_applied;      /* as is certain */
    sdbs_id id;           /* an insert's tag is provisional while no attempt may have applied */
    sdbs_item *pairs;     /* NULL to delete the whole item */
    sdbs_item *condition; /* one pair, or NULL */
    sdbs__resend resend;  /* V1 and V2 */
    sdbs__uncertainty uncertainty;
    bool is_placed;           /* an insert's ID has been made from its present number */
    uint64_t placed_version;  /* of the layout that made it */
    uint64_t noted_migration; /* whose journal has it under `noted_round`; see journal.h */
    unsigned noted_round;
    /* See claims.h. */
    uint64_t claimed_version; /* of the layout under which its present ID has claims, or 0 */
    sdbs__time claim_term;    /* that they were taken for */
    sdbs__cutoff cutoff;      /* that they set to its fence */
    sdbs__claim_mark claim_mark;
} sdbs__write;

/* Checks and copies a table write into a zeroed struct. Dispose of it even on failure. */
sdbs_status sdbs__write_init(sdbs__write *write, const sdbs_op *op,
                             const sdbs_call_options *options, sdbs_error *error);

/* The same for one item of a batch. */
sdbs_status sdbs__write_init_in_batch(sdbs__write *write, const sdbs_op *batch,
                                      const sdbs_batch_item *item, const sdbs_call_options *options,
                                      sdbs_error *error);

/* Gives an insert a number if it needs one. `least_block` is as for sdbs__id_blocks_take(). */
bool sdbs__write_take_number(sdbs__write *write, sdbs__task *task, sdbs_table *table,
                             uint64_t least_block, sdbs__step *retry);

/* Whether this is an insert whose domain follows from a number that the library chooses. */
bool sdbs__write_chooses_domain(const sdbs__write *write, const sdbs_table *table);

/* Whether it is also free to take another number, since no attempt may have applied (H2). */
bool sdbs__write_can_skip(const sdbs__write *write, const sdbs_table *table);

/* Gives an insert the ID that this layout has for it, unless it must keep the one it has (R2). */
void sdbs__write_place(sdbs__write *write, const sdbs__layout *layout);

/* For an insert that is to change its ID although an attempt was once in doubt (U8). */
void sdbs__write_disown_claims(sdbs__write *write);

/* The same for all writes to one item. An insert must have its number. */
uint64_t sdbs__write_item_key(sdbs__write *write, const sdbs__layout *layout);

/* Whether this is a put under a number that the counter is not known to have given out. */
bool sdbs__write_is_ahead_of_counter(const sdbs__write *write, sdbs_table *table);

/* Adds the write's fate to its outcome, and returns the ID to report or NULL. */
const sdbs_id *sdbs__write_conclude(const sdbs__write *write, sdbs_error *outcome);

void sdbs__write_dispose(sdbs__write *write);

/* send.c. `write` is borrowed until the wait ends. Pass the outcome to sdbs__write_conclude(). */
void sdbs__send_write(sdbs__task *parent, sdbs_table *table, sdbs__write *write, sdbs__step *next);

/* The same for one write, or for some of a batch's. After a failure, a few may be `is_applied`. */
void sdbs__send_writes(sdbs__task *parent, sdbs_table *table, sdbs__write *const *writes,
                       size_t count, sdbs__step *next);

#endif
