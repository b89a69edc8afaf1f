/* The tables that are open, by name. Any of them can be forgotten, and opened again. */
#ifndef SDBS_GATEWAY_TABLES_H
#define SDBS_GATEWAY_TABLES_H

#include "base/list.h"
#include "sdbshard/table.h"

typedef struct table_cache {
    sdbs__link entries; /* the latest to be used is last */
    size_t count;
} table_cache;

typedef struct table_entry {
    sdbs__link link;
    table_cache *cache;
    sdbs_table *table; /* NULL while it opens */
    int64_t opened_ms;
    sdbs__link waiting; /* the calls that wait for that */
    char name[];
} table_entry;

void table_cache_init(table_cache *cache);

/* No table may be opening. Harmless on a zeroed cache. */
void table_cache_dispose(table_cache *cache);

/* NULL if there is none. */
table_entry *table_cache_find(table_cache *cache, const char *name);

/* Adds an entry with no table yet, perhaps in place of an old one. NULL for lack of memory. */
table_entry *table_cache_add(table_cache *cache, const char *name);

/* Closes its table, which lives on for the operations that have it. No call may be waiting. */
void table_cache_forget(table_entry *entry);

#endif
