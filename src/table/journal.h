/*
 * While a split copies, a write to a moving item is first noted in the journal under the current
 * round. The splitter replays a round only after every lease that showed it has ended, so the note
 * serves for as long as the writer's leases show that round.
 */
#ifndef SDBS_TABLE_JOURNAL_H
#define SDBS_TABLE_JOURNAL_H

#include "table/router.h"
#include "table/write.h"

#define SDBS__JOURNAL_FIELD "round"

bool sdbs__journal_is_needed(const sdbs__write *write, const sdbs__layout *layout);

/*
 * Notes up to one batch of writes that need it under the router's lease. It borrows the router and
 * the writes. Success may also mean that the layout has moved on, so `next` must route again.
 */
void sdbs__journal_note(sdbs__task *parent, sdbs__router *router, sdbs__write *const *writes,
                        size_t count, sdbs__step *next);

#endif
