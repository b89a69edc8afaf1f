/* What a client has counted under the name of each table, or plain domain, that it has used. */
#ifndef SDBS_CLIENT_TABLE_STATS_H
#define SDBS_CLIENT_TABLE_STATS_H

#include "engine/tally.h"
#include "wire/action.h"

/* It lasts as long as the client. Use all but its name under sdbs__lock(). */
typedef struct sdbs__table_stats {
    struct sdbs__table_stats *next; /* in its bucket */
    char name[SDBS_MAX_DOMAIN_NAME + 1];
    sdbs__tally by_action[SDBS__SELECT + 1];
    uint64_t survey; /* the number of the latest */
} sdbs__table_stats;

/* Each has room of its own, so that no run of misspelt domains can crowd out real ones. */
typedef enum sdbs__name_kind {
    SDBS__NAME_ON_TRUST, /* of a domain that may not exist */
    SDBS__NAME_OF_DOMAIN,
    SDBS__NAME_OF_TABLE
} sdbs__name_kind;

/* Zeroed is empty. */
typedef struct sdbs__table_stats_map {
    sdbs__table_stats *buckets[256];
    size_t counts[SDBS__NAME_OF_TABLE + 1];
    sdbs__table_stats rest; /* for operations with no name, and names that there is no room for */
} sdbs__table_stats_map;

/* `name` may be NULL, or no valid name. Only a name's first use allocates. */
sdbs__table_stats *sdbs__table_stats_find(sdbs__table_stats_map *map, sdbs__name_kind kind,
                                          const char *name);

void sdbs__table_stats_dispose(sdbs__table_stats_map *map);

#endif
