/* Writing matches one by one, each on the condition that its guard has not changed. */
#ifndef SDBS_MATCHING_RECHECK_H
#define SDBS_MATCHING_RECHECK_H

#include "matching/pass.h"
#include "sdbshard/loop.h"

/* Writes one round of rows side by side on an idle loop, and returns when all are accounted for. */
void sdbs__recheck_and_write(sdbs__pass *pass, sdbs_loop *loop, sdbs_item *const *rows,
                             size_t count);

#endif
