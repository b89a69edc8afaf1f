/* A write to one item of a table, and what is known of its fate, however it comes to be sent. */
#ifndef SDBS_TABLE_WRITE_H
#define SDBS_TABLE_WRITE_H

#include "table/lease.h"

typedef enum sdbs__write_kind {
    SDBS__INSERT,
    SDBS__PUT,
    SDBS__DELETE
} sdbs__write_kind;

typedef struct sdbs__write {
    sdbs__write_kind kind;
    bool needs_number;    /* an insert that has yet to get `id.number` from the counter */
    sdbs_id id;           /* an insert's tag is provisional while no attempt may have applied */
    sdbs_item *pairs;     /* NULL to delete the whole item */
    sdbs_item *condition; /* one pair, or NULL */
    sdbs__uncertainty uncertainty;
    uint64_t noted_split; /* whose journal has it under `noted_round`; see journal.h */
    unsigned noted_round;
} sdbs__write;

/* Checks and copies a table write into a zeroed struct. Dispose of it even on failure. */
sdbs_status sdbs__write_init(sdbs__write *write, const sdbs_op *op,
                             const sdbs_call_options *options, sdbs_error *error);

/* Gives an insert the ID that this layout has for it, unless it must keep the one it has (R2). */
void sdbs__write_place(sdbs__write *write, const sdbs__layout *layout);

/* Whether this is a put under a number that the counter is not known to have given out. */
bool sdbs__write_is_ahead_of_counter(const sdbs__write *write, sdbs_table *table);

/* Adds the write's fate to its outcome, and returns the ID to report or NULL. */
const sdbs_id *sdbs__write_conclude(const sdbs__write *write, sdbs_error *outcome);

void sdbs__write_dispose(sdbs__write *write);

/* send.c. `write` is borrowed until the wait ends. Pass the outcome to sdbs__write_conclude(). */
void sdbs__send_write(sdbs__task *parent, sdbs_table *table, sdbs__write *write, sdbs__step *next);

#endif
