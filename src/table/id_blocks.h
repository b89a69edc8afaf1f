/* Numbers for new items, reserved from the table's counter in blocks (G7). */
#ifndef SDBS_TABLE_ID_BLOCKS_H
#define SDBS_TABLE_ID_BLOCKS_H

#include "table/table.h"

/* Takes a number that nobody else will have. A new block has about `least_block` or more. */
bool sdbs__id_blocks_take(uint64_t *out, sdbs__task *task, sdbs_table *table, uint64_t least_block,
                          sdbs__step *retry);

#endif
