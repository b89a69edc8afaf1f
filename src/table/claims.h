/* Taking all the claims that a write needs before it is sent (U2). See claim.h for the errors. */
#ifndef SDBS_TABLE_CLAIMS_H
#define SDBS_TABLE_CLAIMS_H

#include "table/claim.h"
#include "table/router.h"
#include "table/write.h"

/* Whether any of the writes sets an indexed value for which it has no claim with time left. */
bool sdbs__needs_claims(sdbs__write *const *writes, size_t count, const sdbs__layout *layout);

typedef enum sdbs__if_claimed {
    SDBS__WAIT_IF_CLAIMED,
    SDBS__FAIL_IF_CLAIMED /* with SDBS__CLAIMED */
} sdbs__if_claimed;

/*
 * Takes the claims of writes that are to be sent together, under the router's lease. That takes
 * time, so route the writes again afterwards. It borrows the router and the writes.
 */
void sdbs__claim_for_writes(sdbs__task *parent, const sdbs__router *router,
                            sdbs__write *const *writes, size_t count, sdbs__if_claimed if_claimed,
                            sdbs__step *next);

/*
 * The same for one value that an item has already, as the builder of an index needs (U5). The
 * claim always gets a new token. It copies the value, and borrows the index and the ID.
 * SDBS_ERR_DUPLICATE, with the holder in the error, if another item has the value.
 */
void sdbs__claim_value(sdbs__task *parent, sdbs_table *table, const sdbs__index *index,
                       const sdbs_id *id, const char *value, size_t length, sdbs__step *next);

#endif
