/* The attribute in which exact updates keep an item's version. Users never see or write it (V3). */
#ifndef SDBS_BASE_VERSION_ATTR_H
#define SDBS_BASE_VERSION_ATTR_H

#include "base/item.h"
#include "base/text.h"
#include "sdbshard/update.h"

static inline bool sdbs__is_version_attr(const sdbs_attr *attr)
{
    return sdbs__text_equal(attr->name, attr->name_length, SDBS_VERSION_ATTR,
                            strlen(SDBS_VERSION_ATTR));
}

/*
 * Takes the version out of an item, in place. False if it held nothing else, so that it counts as
 * absent (V2). That proves absence only if all its attributes were asked for.
 */
static inline bool sdbs__item_hide_version(sdbs_item *item)
{
    size_t count = item->attr_count;

    for (size_t i = count; i-- > 0;) {
        if (sdbs__is_version_attr(&item->attrs[i]))
            sdbs__item_remove(item, i);
    }
    return item->attr_count > 0 || count == 0;
}

/* Refuses a user's pairs or condition, which may be NULL, if they name the version. */
static inline sdbs_status sdbs__check_no_version(const sdbs_item *pairs, sdbs_error *error)
{
    if (!pairs || !sdbs_item_find(pairs, SDBS_VERSION_ATTR, NULL))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "the attribute \"" SDBS_VERSION_ATTR "\" is reserved for exact updates; "
                      "leave it out, or use another name");
}

#endif
