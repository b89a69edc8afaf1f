/* The SQLite database, and the domains in it. Call all but the first inside a transaction. */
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

/* In memory if `path` is NULL. */
bool sdbs__mock_store_open(mock_db **out, const char *path, sdbs_mock_error *error);

bool sdbs__mock_domain_find(mock_domain *out, mock_db *db, server_text name);
void sdbs__mock_domain_save(mock_db *db, const mock_domain *domain);
int64_t sdbs__mock_domain_count(mock_db *db);

/* Does nothing if the domain exists. */
void sdbs__mock_domain_create(mock_db *db, server_text name);
void sdbs__mock_domain_delete(mock_db *db, const mock_domain *domain);

/* Rows of (id, name), newest first, from the one after `id`. 0 is the start. */
mock_rows *sdbs__mock_domains_after(mock_db *db, int64_t id);

#endif
