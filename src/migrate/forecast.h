/* What a change of layout would come to: each domain's fate and size, and the time that it takes.
 */
#ifndef SDBS_MIGRATE_FORECAST_H
#define SDBS_MIGRATE_FORECAST_H

#include "migrate/migrator.h"

/*
 * Sequential code. `after` is a successor of `before` that is not stored, whose migration, if any,
 * has switched. This measures the domains, sets `source_items`, and shows the plan to the callback.
 * SDBS_ERR_DOMAIN_FULL if a destination would not hold what comes to it.
 */
sdbs_status sdbs__forecast(sdbs__migrator *self, const sdbs__layout *before,
                           const sdbs__layout *after);

#endif
