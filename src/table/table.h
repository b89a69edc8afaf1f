/* The handle to a table: what its threads share. */
#ifndef SDBS_TABLE_TABLE_H
#define SDBS_TABLE_TABLE_H

#include "client/client.h"
#include "engine/job.h"
#include "route/indexes.h"
#include "route/shard.h"
#include "table/heartbeat.h"
#include "table/strain.h"

/* The numbers that this process may hand out (G7). */
typedef struct sdbs__id_blocks {
    struct sdbs__block {
        uint64_t next;
        uint64_t end;
    } blocks[4];
    size_t block_count;
    uint64_t handed_out;
    uint64_t last_block_size;
    sdbs__time fetching_until; /* a fetch ahead may be under way until then */
} sdbs__id_blocks;

struct sdbs_table {
    atomic_size_t references; /* of users and operations; together they hold the client */
    atomic_size_t holds;      /* on its memory: one for those, and one for each job */
    sdbs_client *client;
    sdbs__layout *opened; /* the first layout seen, for what never changes: name, identity, kind */
    bool is_dropper;      /* so it goes on working while the table is being dropped */
    bool is_part;         /* of another handle, which holds the client in its place */

    /* Under sdbs__table_lock(). */
    uint32_t fork_count;
    const char *gone; /* what became of the table, or NULL */
    sdbs__lease lease;
    sdbs__time version_known_at; /* when the version of that layout was first seen */
    sdbs__time refreshing_until; /* a refresh ahead may be under way until then */
    sdbs__time slow_read;        /* how long the last refresh took, if that used up its lease */
    sdbs__graces graces;         /* that it has measured, in place of those of `graces_version` */
    uint64_t graces_version;
    sdbs__id_blocks id_blocks;
    uint64_t counter_seen;       /* every lower number has been given out */
    sdbs__heartbeat_watch watch; /* of a split that holds up writes */
    sdbs__strain strain;
    sdbs_throttling strain_verdict;             /* the last */
    sdbs_table *index_tables[SDBS_MAX_INDEXES]; /* see index_tables.h */
};

/* NULL for lack of memory. */
sdbs_table *sdbs__table_new(sdbs_client *client, const sdbs__lease *lease);

/* The same for a handle that `whole` keeps, and that is used only while that one is open. */
sdbs_table *sdbs__table_new_part(const sdbs_table *whole, const sdbs__lease *lease);

/* Undo it with sdbs_table_close(). */
sdbs_table *sdbs__table_retain(sdbs_table *table);

/* A job that keeps the table alive, but not its client: the job's loop may be the client's own. */
sdbs__job_spec sdbs__table_job(sdbs_table *table, sdbs__step *first, size_t size, uint64_t key);

/* The time limit of a job that nobody waits for. */
#define SDBS__BACKGROUND_TIME SDBS__MS(10000)

/* sdbs__lock(), after which the child of a fork finds no lease or numbers of its parent's. */
void sdbs__table_lock(sdbs_table *table);

static inline sdbs__tally *sdbs__table_tally(const sdbs_table *table, sdbs__action action)
{
    sdbs__table_stats_map *map = &table->client->stats.tables;

    return &sdbs__table_stats_find(map, SDBS__NAME_OF_TABLE, table->opened->table)
                ->by_action[action];
}

#endif
