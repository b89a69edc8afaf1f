/* Reading one domain consistently, in name order, which holds under writes. */
#ifndef SDBS_DOMAIN_WALK_H
#define SDBS_DOMAIN_WALK_H

#include "domain/actions.h"

/* Set the first fields of a zeroed struct. */
typedef struct sdbs__walk {
    const sdbs_place *place;
    const char *output;    /* such as "*" */
    const char *condition; /* one comparison, or NULL */
    size_t page_size;      /* default: the largest */
    sdbs__buffer after;    /* the last name so far */

    sdbs_page *page;
    bool is_over;
    bool needs_token; /* only an empty page leaves no name to go on from */
} sdbs__walk;

/* Asks for the next `page`, which may be empty. Accept it before asking again. */
void sdbs__walk_ask(sdbs__walk *walk, sdbs__task *task, sdbs__step *next);
void sdbs__walk_accept(sdbs__walk *walk);

/* Both of those for sequential code; SDBS_DONE after the last page. Renews the deadline. */
sdbs_status sdbs__walk_next(sdbs__walk *walk, sdbs__task *task, uint32_t timeout_ms);

void sdbs__walk_dispose(sdbs__walk *walk);

#endif
