#include "gateway/tables.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

enum {
    MOST_TABLES = 1000 /* beside those that are opening, each of which has a call in flight */
};

static table_entry *entry_at(sdbs__link *link)
{
    return SDBS__OWNER(link, table_entry, link);
}

void table_cache_init(table_cache *cache)
{
    sdbs__list_init(&cache->entries);
}

void table_cache_dispose(table_cache *cache)
{
    while (cache->count > 0)
        table_cache_forget(entry_at(sdbs__list_shift(&cache->entries)));
}

table_entry *table_cache_find(table_cache *cache, const char *name)
{
    for (sdbs__link *link = cache->entries.previous; link != &cache->entries;
         link = link->previous) {
        if (strcmp(entry_at(link)->name, name) == 0) {
            sdbs__list_remove(link);
            sdbs__list_append(&cache->entries, link);
            return entry_at(link);
        }
    }
    return NULL;
}

static void forget_stalest(table_cache *cache)
{
    for (sdbs__link *link = cache->entries.next; link != &cache->entries; link = link->next) {
        if (entry_at(link)->table) {
            table_cache_forget(entry_at(link));
            return;
        }
    }
}

table_entry *table_cache_add(table_cache *cache, const char *name)
{
    size_t size = strlen(name) + 1;
    table_entry *entry = calloc(1, sizeof(*entry) + size);

    if (!entry)
        return NULL;
    if (cache->count >= MOST_TABLES)
        forget_stalest(cache);
    entry->cache = cache;
    memcpy(entry->name, name, size);
    sdbs__list_init(&entry->waiting);
    sdbs__list_append(&cache->entries, &entry->link);
    cache->count++;
    return entry;
}

void table_cache_forget(table_entry *entry)
{
    entry->cache->count--;
    sdbs__list_remove(&entry->link);
    sdbs_table_close(entry->table);
    free(entry);
}
