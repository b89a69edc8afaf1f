/* Numbers for new items, reserved from the table's counter in blocks. */
#ifndef SDBS_TABLE_NUMBERS_H
#define SDBS_TABLE_NUMBERS_H

#include "engine/task.h"
#include "table/table.h"

/*
 * Takes a number that nobody else has had or will have. If there is none in stock, it returns
 * false, and `retry` runs after a block of about `least_block` or more is reserved, or with the
 * failure.
 */
bool sdbs__numbers_take(uint64_t *out, sdbs__task *task, sdbs_table *table, uint64_t least_block,
                        sdbs__step *retry);

/* Whether the counter is known to have passed `number`. */
bool sdbs__numbers_reached(sdbs_table *table, uint64_t number);

/* Remembers a value that the counter has had. */
void sdbs__numbers_saw(sdbs_table *table, uint64_t counter);

#endif
