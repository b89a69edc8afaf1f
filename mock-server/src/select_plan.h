/*
 * What a `where` clause says about where to look. Both answers may include too much, as every
 * item found is then matched against the whole clause.
 */
#ifndef SDBS_MOCK_SELECT_PLAN_H
#define SDBS_MOCK_SELECT_PLAN_H

#include "value_index.h"

/* Every match has a value of the key that is at least `low`, and one that is at most `high`. */
typedef struct mock_range {
    server_text low;
    server_text high; /* points into `room` */
    char room[SDBS_MAX_TEXT_BYTES + 1];
} mock_range;

void sdbs__mock_plan_range(mock_range *out, const sdbs__expr *where, server_text key);

/* One value of one key. */
typedef struct mock_lookup {
    int64_t index; /* 0 if the value is an item's name */
    server_text value;
    int64_t next_id; /* 0 once it has no item left */
} mock_lookup;

/* Every match is among the items that these find. */
typedef struct mock_lookups {
    mock_db *db;
    const mock_domain *domain;
    size_t count;
    mock_lookup at[SDBS__QUERY_MAX_TESTS];
} mock_lookups;

enum {
    MANY_ITEMS = 1000
};

/* False if some match might be found by no equality. */
bool sdbs__mock_plan_lookups(mock_lookups *out, mock_db *db, const mock_domain *domain,
                             const sdbs__expr *where);

/* Whether they find fewer than MANY_ITEMS. */
bool sdbs__mock_lookups_find_few(const mock_lookups *lookups);

/* Lists the items found, each once and by ID, from the one after `id`. 0 is the end. */
void sdbs__mock_lookups_start(mock_lookups *lookups, int64_t id);
int64_t sdbs__mock_lookups_next(mock_lookups *lookups);

#endif
