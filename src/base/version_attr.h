/* The attribute in which exact updates keep an item's version. Users never see or write it (V3). */
#ifndef SDBS_BASE_VERSION_ATTR_H
#define SDBS_BASE_VERSION_ATTR_H

#include "base/item.h"

bool sdbs__is_version_attr(const sdbs_attr *attr);

/*
 * Takes the version out of an item, in place. False if it held nothing else, so that it counts as
 * absent (V2). That proves absence only if all its attributes were asked for.
 */
bool sdbs__item_hide_version(sdbs_item *item);

/* Refuses a user's pairs or condition, which may be NULL, if they name the version. */
sdbs_status sdbs__check_no_version(const sdbs_item *pairs, sdbs_error *error);

#endif
