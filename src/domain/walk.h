/* Sequential code: reading one domain consistently, in name order, which holds under writes. */
#ifndef SDBS_DOMAIN_WALK_H
#define SDBS_DOMAIN_WALK_H

#include "client/request.h"

/* Set the first fields of a zeroed struct. */
typedef struct sdbs__walk {
    const sdbs_place *place;
    const char *output;    /* such as "*" */
    const char *condition; /* one comparison, or NULL */
    size_t page_size;      /* default: the largest */
    sdbs__buffer after;    /* the last name so far */

    sdbs__request request;
} sdbs__walk;

/*
 * Lends the next page, which may be empty, until the next call; SDBS_DONE after the last. Each page
 * gets `timeout_ms` afresh.
 */
sdbs_status sdbs__walk_next(const sdbs_page **out, sdbs__walk *walk, sdbs__task *task,
                            uint32_t timeout_ms);

void sdbs__walk_dispose(sdbs__walk *walk);

#endif
