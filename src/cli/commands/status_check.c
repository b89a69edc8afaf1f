#include "commands/status_check.h"

#include <string.h>

typedef struct checker {
    const sdbs_table_info *info;
    size_t causes;
} checker;

static void check_domains(checker *self, const sdbs_table_info *info)
{
    for (size_t i = 0; i < info->shard_count; i++) {
        const sdbs_shard_info *shard = info->shards[i];

        if (!shard->missing)
            continue;
        report("domain %s is missing%s%s; check the region, or restore the table from a backup",
               shard->domain, *shard->location ? " at location " : "", shard->location);
        self->causes++;
    }
}

static void check_indexes(checker *self)
{
    for (size_t i = 0; i < self->info->index_count; i++) {
        const sdbs_index_info *index = self->info->indexes[i];

        if (index->claims)
            check_domains(self, index->claims);
        if (index->claims && strcmp(index->state, "ready") == 0)
            continue;
        report("the index on \"%s\" is %s; unless that is under way, see: sdbshard verify %s",
               index->attribute, strcmp(index->state, "ready") == 0 ? "lost" : index->state,
               self->info->name);
        self->causes++;
    }
}

/* Tidying can wait, and it is normal for a retired tag to be full. */
static void note_finding(const sdbs_finding *finding, void *data)
{
    checker *self = data;
    sdbs_finding_kind kind = finding->kind;

    if (kind == SDBS_FINDING_RETIRE || kind == SDBS_FINDING_SPLIT || kind == SDBS_FINDING_CLEAR)
        report("\"sdbshard maintain %s\" has work to do: %s", self->info->name, finding->message);
    else if (kind == SDBS_FINDING_DECLINE && strcmp(self->info->kind, "tagged") != 0)
        report("%s", finding->message);
    else
        return;
    self->causes++;
}

bool check_status(invocation *cli, const sdbs_table_info *info)
{
    checker self = {info};

    check_domains(&self, info);
    check_indexes(&self);
    if (strcmp(info->state, "restoring") == 0) {
        report("a restore has not finished; unless it is running, finish it with: sdbshard "
               "restore %s FILE --resume",
               info->name);
        self.causes++;
    }
    /* Maintenance knows when a domain is too full, and when a migration is dead. */
    if (self.causes == 0 &&
        sdbs_table_maintain(
            cli->table,
            SDBS_MAINTAIN_OPTIONS(.dry_run = true, .on_finding = note_finding, .data = &self),
            &cli->error) < 0)
        return false;
    return self.causes == 0 || FAIL("table %s needs attention", info->name);
}
