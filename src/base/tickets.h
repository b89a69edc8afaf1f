/* Tickets keep the work on each key in the order in which it came. None of this can fail. */
#ifndef SDBS_BASE_TICKETS_H
#define SDBS_BASE_TICKETS_H

#include <stddef.h>
#include <stdint.h>

#include "base/list.h"

typedef struct sdbs__ticket {
    sdbs__link link; /* in its bucket, after the earlier tickets */
    uint64_t key;
    bool is_first;
} sdbs__ticket;

/* Zeroed is empty. It must not move while it has tickets. */
typedef struct sdbs__tickets {
    sdbs__link *buckets;
    size_t bucket_count; /* a power of two */
    size_t count;
    sdbs__link only_bucket; /* until there is need and memory for more */
} sdbs__tickets;

/* Whether the ticket is the first for its key. */
bool sdbs__ticket_take(sdbs__tickets *tickets, sdbs__ticket *ticket, uint64_t key);

/* Gives a ticket back, first or not. Returns the one that has thereby become first, or NULL. */
sdbs__ticket *sdbs__ticket_return(sdbs__tickets *tickets, sdbs__ticket *ticket);

void sdbs__tickets_dispose(sdbs__tickets *tickets);

#endif
