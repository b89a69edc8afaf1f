/* What a handle knows of its table's counter. id_blocks.c is what moves that on. */
#ifndef SDBS_TABLE_COUNTER_H
#define SDBS_TABLE_COUNTER_H

#include "table/table.h"

/* Reads the first number that has not been given out. `out` is borrowed until the wait ends. */
void sdbs__counter_read(uint64_t *out, sdbs__task *parent, sdbs_table *table, sdbs__step *next);

/* Remembers a value that the counter has had. */
void sdbs__counter_observe(sdbs_table *table, uint64_t counter);

/* Whether the counter is known to have passed `number`. */
bool sdbs__counter_has_passed(sdbs_table *table, uint64_t number);

/* Waits until that is known of the ID's number, or fails with SDBS_ERR_BAD_ID. Borrows the ID. */
void sdbs__counter_check(sdbs__task *parent, sdbs_table *table, const sdbs_id *id,
                         sdbs__step *next);

#endif
