#include "table/table.h"

#include <stdlib.h>

static sdbs_table *new_handle(sdbs_client *client, const sdbs__lease *lease)
{
    sdbs_table *table = calloc(1, sizeof(*table));

    if (!table)
        return NULL;
    atomic_init(&table->references, 1);
    atomic_init(&table->holds, 1);
    table->client = client;
    table->opened = sdbs__layout_retain(lease->layout);
    table->fork_count = sdbs__fork_count();
    table->version_known_at = sdbs__now();
    table->lease = (sdbs__lease){sdbs__layout_retain(lease->layout), lease->read_at};
    return table;
}

sdbs_table *sdbs__table_new(sdbs_client *client, const sdbs__lease *lease)
{
    sdbs_table *table = new_handle(client, lease);

    if (table)
        sdbs__client_retain(client);
    return table;
}

sdbs_table *sdbs__table_new_part(const sdbs_table *whole, const sdbs__lease *lease)
{
    sdbs_table *table = new_handle(whole->client, lease);

    if (table)
        table->is_part = true;
    return table;
}

sdbs_table *sdbs__table_retain(sdbs_table *table)
{
    atomic_fetch_add(&table->references, 1);
    return table;
}

static void hold(void *table)
{
    atomic_fetch_add(&((sdbs_table *)table)->holds, 1);
}

static void let_go(void *data)
{
    sdbs_table *table = data;

    if (atomic_fetch_sub(&table->holds, 1) > 1)
        return;
    for (size_t i = 0; i < SDBS_MAX_INDEXES; i++)
        sdbs_table_close(table->index_tables[i]);
    sdbs__layout_release(table->lease.layout);
    sdbs__layout_release(table->opened);
    free(table);
}

void sdbs_table_close(sdbs_table *table)
{
    if (!table || atomic_fetch_sub(&table->references, 1) > 1)
        return;

    sdbs_client *client = table->is_part ? NULL : table->client;
    let_go(table);
    sdbs_client_close(client);
}

sdbs__job_spec sdbs__table_job(sdbs_table *table, sdbs__step *first, size_t size, uint64_t key)
{
    return (sdbs__job_spec){first, size, table, key, hold, let_go, .may_be_left = true};
}

sdbs_table_kind sdbs_table_kind_of(const sdbs_table *table)
{
    return table->opened->kind;
}

const char *sdbs_table_key(const sdbs_table *table)
{
    return *table->opened->key ? table->opened->key : NULL;
}

bool sdbs_table_has_own_ids(const sdbs_table *table)
{
    return table->opened->ids == SDBS__OWN_IDS;
}

bool sdbs_table_has_random_ids(const sdbs_table *table)
{
    return table->opened->ids == SDBS__RANDOM_IDS;
}

void sdbs__table_lock(sdbs_table *table)
{
    sdbs__lock();
    if (table->fork_count != sdbs__fork_count()) {
        table->fork_count = sdbs__fork_count();
        table->lease.read_at = -SDBS__NEVER;
        table->id_blocks = (sdbs__id_blocks){0};
    }
}
