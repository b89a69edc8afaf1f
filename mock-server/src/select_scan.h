/* Finding a query's matches in order. The order never depends on which index is used. */
#ifndef SDBS_MOCK_SELECT_SCAN_H
#define SDBS_MOCK_SELECT_SCAN_H

#include "items.h"
#include "token.h"

typedef struct mock_scan {
    mock_db *db;
    const mock_domain *domain;
    const sdbs__query *query;
    mock_position start; /* only matches after this are visited */

    /* Returns false to stop. `key` is what the item is sorted by, or empty. */
    bool (*visit)(void *context, const mock_item *item, server_text key);
    void *context;
} mock_scan;

/* Returns false if the visitor stopped it. */
bool sdbs__mock_scan(const mock_scan *scan);

#endif
