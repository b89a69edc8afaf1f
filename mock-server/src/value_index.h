/*
 * The items that hold each value of an attribute. An index is built when a select first needs it,
 * so that writes pay only for attributes that are searched. It is known by an ID; 0 is empty.
 */
#ifndef SDBS_MOCK_VALUE_INDEX_H
#define SDBS_MOCK_VALUE_INDEX_H

#include "items.h"

/* A place in an index, whose order is by value and then newest item first. */
typedef struct mock_entry {
    server_text value;
    int64_t item_id;
} mock_entry;

bool sdbs__mock_has_indexes(mock_db *db, const mock_domain *domain);
int64_t sdbs__mock_index_find(mock_db *db, const mock_domain *domain, server_text name);

/* Finds the index, or builds it if any item has the attribute. */
int64_t sdbs__mock_index_open(mock_db *db, const mock_domain *domain, server_text name);

void sdbs__mock_index_update(mock_db *db, int64_t index, int64_t item_id, mock_values before,
                             mock_values after);

/* The first item with the value whose ID is above `place.item_id`, or 0. */
int64_t sdbs__mock_index_next_holder(mock_db *db, int64_t index, mock_entry place);

/* How many items have the value, counting no further than `most`. */
int64_t sdbs__mock_index_count(mock_db *db, int64_t index, server_text value, int64_t most);

/* The entries after `start`, as far as those of the value `end`. */
mock_rows *sdbs__mock_entries_through(mock_db *db, int64_t index, mock_entry start, server_text end,
                                      bool descending);

/* The entries after `start` of items with several values, stopping short of the value `end`. */
mock_rows *sdbs__mock_multivalued_entries_until(mock_db *db, int64_t index, mock_entry start,
                                                server_text end, bool descending);

bool sdbs__mock_entries_next(mock_entry *out, mock_db *db, mock_rows *rows);

#endif
