/* Items in the store. Call these inside a transaction. */
#ifndef SDBS_MOCK_ITEMS_H
#define SDBS_MOCK_ITEMS_H

#include "pairs.h"
#include "store.h"

/* Its text is borrowed from the query that found it, until that moves on or runs again. */
typedef struct mock_item {
    int64_t id; /* higher in a newer item; 0 while it does not exist */
    server_text name;
    server_text stored; /* the pairs as they were found, packed */
    mock_pairs pairs;
} mock_item;

/* Gives an item with no pairs if there is none of that name. */
void sdbs__mock_item_find(mock_item *out, mock_db *db, const mock_domain *domain, server_text name);

/* 0 if there is none of that name. */
int64_t sdbs__mock_item_id(mock_db *db, const mock_domain *domain, server_text name);
bool sdbs__mock_item_load(mock_item *out, mock_db *db, int64_t id);

/*
 * Stores the item's pairs, or deletes it if it has none. This adjusts the domain's running totals;
 * saving those is up to the caller.
 */
void sdbs__mock_item_save(mock_db *db, mock_domain *domain, const mock_item *item);

/* In order of ID, from the one after `id`. 0 is the start. */
mock_rows *sdbs__mock_items_after(mock_db *db, const mock_domain *domain, int64_t id);

/* In order of name, with both ends included. */
mock_rows *sdbs__mock_items_between(mock_db *db, const mock_domain *domain, server_text first,
                                    server_text last, bool descending);

/* Reads the next row of either listing. */
bool sdbs__mock_items_next(mock_item *out, mock_db *db, mock_rows *rows);

#endif
