/* Moving home a stray: an item that other code has stored where its ID does not lead. */
#ifndef SDBS_ADMIN_REPAIR_H
#define SDBS_ADMIN_REPAIR_H

#include "table/table.h"

typedef enum sdbs__repair_outcome {
    SDBS__STRAY_MOVED,
    SDBS__STRAY_WAS_COPY, /* of the item at home, so it had only to be deleted */
    SDBS__STRAY_WAS_GONE
} sdbs__repair_outcome;

/*
 * Sequential code. `holder` must be from a layout in which it neither owns the ID nor has an old
 * copy of it. It then never will, since a domain gains no leaves (M2).
 * After a failure the stray has not been lost, and a later call can finish the move.
 * SDBS_ERR_EXISTS if its home has a different item; SDBS_ERR_BUSY if `holder` is being migrated.
 */
sdbs_status sdbs__repair_item(sdbs__repair_outcome *out, sdbs__task *task, sdbs_table *table,
                              const sdbs__shard *holder, const sdbs_id *id, bool dry_run);

#endif
