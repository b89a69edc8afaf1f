#include "table/spread.h"

#include "engine/parallel.h"

typedef struct share {
    const sdbs__shard *shard;
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];
    size_t count;
} share;

typedef struct spread_task {
    sdbs__task task;
    sdbs_table *table;
    size_t count;
    share shares[];
} spread_task;

static share *share_of(spread_task *self, const sdbs__shard *shard)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->shares[i].shard == shard)
            return &self->shares[i];
    }
    self->shares[self->count].shard = shard;
    return &self->shares[self->count++];
}

static void send_share(sdbs__worker *worker, sdbs__step *next)
{
    const spread_task *self = worker->data;
    const share *own = &self->shares[worker->index];

    sdbs__send_writes(&worker->task, self->table, own->writes, own->count, next);
}

void sdbs__spread_writes(sdbs__task *parent, const sdbs__router *router, sdbs__write *const *writes,
                         size_t count, sdbs__step *next)
{
    static const sdbs__work work = {send_share};
    const sdbs__layout *layout = router->lease.layout;
    size_t most_shares = SDBS__MIN(count, sdbs__shard_count(layout));
    spread_task *self = sdbs__task_spawn(parent, sizeof(*self) + most_shares * sizeof(share), next);

    if (!self)
        return;
    self->table = router->table;
    for (size_t i = 0; i < count; i++) {
        share *own = share_of(self, sdbs__shard_of(layout, &writes[i]->id));

        own->writes[own->count++] = writes[i];
    }
    sdbs__parallel(&self->task, self->count, &work, self, sdbs__task_exit);
}
