/* What an update's callback asks to put. */
#ifndef SDBS_UPDATE_CHANGES_H
#define SDBS_UPDATE_CHANGES_H

#include "base/item.h"
#include "sdbshard/update.h"

struct sdbs_changes {
    sdbs_put_mode mode; /* of the pairs that have none */
    sdbs_error *error;  /* the first failure, which ends the update */
    sdbs_item *pairs;   /* checked, or NULL if there are none */
};

/*
 * Has a callback fill in empty changes. SDBS_DONE if it declines. Whatever this returns, free the
 * pairs.
 */
sdbs_status sdbs__changes_collect(sdbs_changes *changes, sdbs_update_fn *callback,
                                  const sdbs_item *item, void *data);

#endif
