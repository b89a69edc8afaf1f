/* Measuring how long after its Expires the service still takes a request. AWS does not say. */
#ifndef SDBS_MIGRATE_TOLERANCE_H
#define SDBS_MIGRATE_TOLERANCE_H

#include "engine/task.h"
#include "route/layout.h"

/*
 * Sequential code, which only reads, and takes over a second. Fails with SDBS_ERR_MARGIN, advising
 * a margin, if the table's is too small for the place's location. The domain need not exist there.
 */
sdbs_status sdbs__tolerance_check(sdbs__task *task, const sdbs__layout *layout,
                                  const sdbs_place *place);

#endif
