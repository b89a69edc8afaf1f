#include "update/changes.h"

#include <string.h>

#include "base/attrs.h"

sdbs_status sdbs_changes_put(sdbs_changes *changes, const sdbs_attr *attrs, size_t attr_count)
{
    sdbs_attr all[SDBS_MAX_PAIRS];
    sdbs_item *pairs = NULL;

    if (!changes)
        return SDBS_ERR_INVALID;
    if (changes->error->status < 0 || attr_count == 0)
        return changes->error->status;
    if (!attrs)
        return SDBS__NULL_ARGUMENT(changes->error);

    size_t held = changes->pairs ? changes->pairs->attr_count : 0;
    if (attr_count > SDBS_MAX_PAIRS - held)
        return SDBS__FAIL(changes->error, SDBS_ERR_TOO_MANY_PAIRS,
                          "the changes are over SimpleDB's limit of %d name-value pairs for an "
                          "item; spread them over several items",
                          SDBS_MAX_PAIRS);
    if (held > 0)
        memcpy(all, changes->pairs->attrs, held * sizeof(*all));
    memcpy(all + held, attrs, attr_count * sizeof(*all));
    if (sdbs__attrs_for_put(&pairs, all, held + attr_count, changes->mode, changes->error) < 0)
        return changes->error->status;
    sdbs_item_free(changes->pairs);
    changes->pairs = pairs;
    return SDBS_OK;
}

sdbs_status sdbs_changes_set(sdbs_changes *changes, const char *name, const char *value)
{
    const sdbs_attr pair = SDBS_ATTR(name, value);

    return sdbs_changes_put(changes, &pair, 1);
}

sdbs_status sdbs__changes_collect(sdbs_changes *changes, sdbs_update_fn *callback,
                                  const sdbs_item *item, void *data)
{
    sdbs_status status = callback(changes, item, data);

    if (changes->error->status < 0)
        return changes->error->status;
    if (strncmp(sdbs_status_name(status), "SDBS_", strlen("SDBS_")) != 0)
        return SDBS__FAIL(changes->error, SDBS_ERR_INVALID,
                          "the update's callback returned %d, which is not a status", (int)status);
    if (status < 0)
        return SDBS__FAIL(changes->error, status,
                          "the update's callback returned %s, so nothing was written",
                          sdbs_status_name(status));
    return changes->pairs ? status : SDBS_DONE;
}
