/*
 * Domains, items and pairs in SQLite. Call these inside a transaction. Each change adjusts the
 * running totals of the mock_domain that it is given; saving those is up to the caller.
 */
#ifndef SDBS_MOCK_STORE_H
#define SDBS_MOCK_STORE_H

#include "db.h"

enum {
    DEFAULT_QUOTA = -1
};

typedef struct mock_domain {
    int64_t id;
    int64_t quota; /* bytes, or DEFAULT_QUOTA */
    int64_t item_count;
    int64_t item_bytes;
    int64_t name_count; /* of distinct attribute names */
    int64_t name_bytes;
    int64_t pair_count;
    int64_t value_bytes;
} mock_domain;

static inline int64_t domain_bytes(const mock_domain *domain)
{
    return domain->item_bytes + domain->name_bytes + domain->value_bytes;
}

/* An item in a domain. Its `id` is 0 while it does not exist. */
typedef struct mock_item {
    mock_domain *domain;
    mock_text name;
    int64_t id;
} mock_item;

bool sdbs__mock_store_open(mock_db **out, sdbs_mock_error *error);

bool sdbs__mock_domain_find(mock_domain *out, mock_db *db, mock_text name);
void sdbs__mock_domain_save(mock_db *db, const mock_domain *domain);
int64_t sdbs__mock_domain_count(mock_db *db);

/* Does nothing if the domain exists. */
void sdbs__mock_domain_create(mock_db *db, mock_text name);
void sdbs__mock_domain_delete(mock_db *db, const mock_domain *domain);

mock_item sdbs__mock_item_find(mock_db *db, mock_domain *domain, mock_text name);
int64_t sdbs__mock_item_pair_count(mock_db *db, const mock_item *item);

/* Adds a pair unless the item has it, creating the item if need be. */
void sdbs__mock_item_add(mock_db *db, mock_item *item, mock_text name, mock_text value);

/* Removes a pair; with no value, all of that name's; with no name either, all the item's. */
void sdbs__mock_item_remove(mock_db *db, const mock_item *item, mock_text name, mock_text value);

/* Deletes the item if it has no pair left. */
void sdbs__mock_item_prune(mock_db *db, mock_item *item);

/* Rows of (id, name), newest first, from the one after `id`. INT64_MAX is the start. */
mock_rows *sdbs__mock_domains_after(mock_db *db, int64_t id);
mock_rows *sdbs__mock_items_after(mock_db *db, const mock_domain *domain, int64_t id);

/* Rows of (name, value), sorted. */
mock_rows *sdbs__mock_item_pairs(mock_db *db, int64_t item_id);

/* Rows of (value), sorted. */
mock_rows *sdbs__mock_item_values(mock_db *db, int64_t item_id, mock_text name);

#endif
