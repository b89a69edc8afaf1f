/*
 * Exact updates: read an item, change it and write it, exactly once, whatever other updates run and
 * whichever replies are lost. See docs/updates.md.
 *
 * An attribute that is updated must be written only by updates, once it has its first value. An
 * ordinary put to it can be overwritten unseen. Other attributes of the item are free.
 *
 * These functions block, and can return the errors that table.h lists at its top. They take the
 * options `timeout_ms`, `mode`, `settle` and `must_exist`. Without the last, they create an absent
 * item as sdbs_table_put() does.
 */
#ifndef SDBSHARD_UPDATE_H
#define SDBSHARD_UPDATE_H

#include "sdbshard/table.h"

SDBS_BEGIN_DECLS

/* Each updated item has this attribute. A table's reads leave it out, and its writes refuse it. */
#define SDBS_VERSION_ATTR "sdbshard:version"

/* What an update is to put. Names that it does not mention stay as they are. */
typedef struct sdbs_changes sdbs_changes;

/*
 * Decides on the changes to `item`, which is NULL if it is absent. Both are borrowed until it
 * returns. Return SDBS_OK to write the changes, SDBS_DONE to decline, or a failure for the update
 * to end with. Making no changes declines too.
 *
 * It may be called several times, each with a newer item and no changes yet, and only the last call
 * counts. It runs on the update's thread, within its deadline, and may not use the client.
 */
typedef sdbs_status sdbs_update_fn(sdbs_changes *changes, const sdbs_item *item, void *data);

/*
 * These copy one pair, or several, into the changes. Repeat a name to give it several values. If
 * one fails, so does the update, with the full message, whatever the callback returns.
 * Errors: faults in the call. Threads: only inside the callback.
 */
SDBS_API sdbs_status sdbs_changes_set(sdbs_changes *changes, const char *name, const char *value);
SDBS_API sdbs_status sdbs_changes_put(sdbs_changes *changes, const sdbs_attr *attrs,
                                      size_t attr_count);

/*
 * Reads the item, calls `callback`, and writes its changes unless another update or a delete came
 * between. In that case it backs off and starts again, until its deadline. It keeps no argument.
 *
 * After SDBS_OK the changes were applied once. After SDBS_DONE, the callback declined. After
 * SDBS_ERR_UNCERTAIN they were applied once or not at all. After any other failure they were not,
 * but for a cancel or a lack of memory of which sdbs_error_may_have_applied() is true.
 * Like a put, it can wait some seconds for another item's claim on a unique value (index.h).
 * Errors: SDBS_ERR_NOT_FOUND, with `must_exist`; SDBS_ERR_UNCERTAIN; SDBS_ERR_DUPLICATE; the
 * callback's; those of sdbs_table_put(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_update(sdbs_table *table, const char *id, sdbs_update_fn *callback,
                                       void *data, const sdbs_call_options *options,
                                       sdbs_error **err);

/*
 * An update that adds `amount` to the attribute `name`, and writes the sum to `out` unless that is
 * NULL. After a failure that is 0. An absent attribute counts as 0.
 *
 * The value keeps its form, which is a plain decimal such as -42 or that of sdbs_encode_int64(). A
 * new one is plain, unless the option `encoded` is set.
 * Errors: SDBS_ERR_INVALID if the attribute has another form or several values, or the sum would
 * overflow; those of sdbs_table_update(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_increment(int64_t *out, sdbs_table *table, const char *id,
                                          const char *name, int64_t amount,
                                          const sdbs_call_options *options, sdbs_error **err);

SDBS_END_DECLS

#endif
