/* Checking what a caller wants to write against SimpleDB's limits. */
#ifndef SDBS_BASE_ATTRS_H
#define SDBS_BASE_ATTRS_H

#include "base/error.h"
#include "sdbshard/domain.h"

/* Checks an item's or attribute's name, of exact length. `what` is for the message. */
sdbs_status sdbs__name_check(const char *what, const char *name, size_t length, sdbs_error *error);

/* Checks one pair, whose value may be NULL, and copies it with exact lengths. */
sdbs_status sdbs__attr_check(sdbs_attr *out, const sdbs_attr *attr, sdbs_error *error);

/*
 * These check a list and return it as a nameless item, in a form whose meaning is documented:
 * no pair twice, and one mode, add or replace, for all the pairs of a name.
 */
sdbs_status sdbs__attrs_for_put(sdbs_item **out, const sdbs_attr *attrs, size_t count,
                                sdbs_put_mode default_mode, sdbs_error *error);
sdbs_status sdbs__attrs_for_delete(sdbs_item **out, const sdbs_attr *attrs, size_t count,
                                   bool allow_empty_value, sdbs_error *error);

/* The rules of a batch: its count of items, and that no name is `earlier` in it too. */
sdbs_status sdbs__batch_check_count(const sdbs_batch_item *items, size_t count, sdbs_error *error);
sdbs_status sdbs__batch_check_distinct(const char *name, size_t length, const char *earlier,
                                       size_t earlier_length, sdbs_error *error);

/* For deleting a whole item: a list would suggest that the caller meant less than that. */
sdbs_status sdbs__attrs_check_none(size_t count, sdbs_error *error);

#endif
