#include "client/table_stats.h"

#include <stdlib.h>

#include "base/text.h"

static const size_t max_names[] = {
    [SDBS__NAME_ON_TRUST] = 25, [SDBS__NAME_OF_DOMAIN] = 250, [SDBS__NAME_OF_TABLE] = 1000};

sdbs__table_stats *sdbs__table_stats_find(sdbs__table_stats_map *map, sdbs__name_kind kind,
                                          const char *name)
{
    if (!name)
        return &map->rest;

    sdbs__table_stats **slot = &map->buckets[sdbs__name_hash(name) % SDBS__COUNT(map->buckets)];

    sdbs__lock();
    while (*slot && strcmp((*slot)->name, name) != 0)
        slot = &(*slot)->next;
    if (!*slot && map->counts[kind] < max_names[kind] &&
        sdbs__is_domain_text(name, 1, SDBS_MAX_DOMAIN_NAME) &&
        (*slot = calloc(1, sizeof(**slot)))) {
        memcpy((*slot)->name, name, strlen(name));
        map->counts[kind]++;
    }
    sdbs__table_stats *found = *slot ? *slot : &map->rest;
    sdbs__unlock();
    return found;
}

void sdbs__table_stats_dispose(sdbs__table_stats_map *map)
{
    for (size_t i = 0; i < SDBS__COUNT(map->buckets); i++) {
        while (map->buckets[i]) {
            sdbs__table_stats *first = map->buckets[i];

            map->buckets[i] = first->next;
            free(first);
        }
    }
}
