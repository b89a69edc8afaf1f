/* Numbers for new items, reserved from the table's counter in blocks (G7). */
#ifndef SDBS_TABLE_ID_BLOCKS_H
#define SDBS_TABLE_ID_BLOCKS_H

#include "table/table.h"

/* Takes a number that nobody else will ever have. A new block has about `least_block` or more. */
bool sdbs__id_blocks_take(uint64_t *out, sdbs__task *task, sdbs_table *table, uint64_t least_block,
                          sdbs__step *retry);

/* Whether the counter is known to have passed `number`. */
bool sdbs__counter_has_passed(sdbs_table *table, uint64_t number);

/* Remembers a value that the counter has had. */
void sdbs__counter_observe(sdbs_table *table, uint64_t counter);

#endif
