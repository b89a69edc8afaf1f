#include "admin/indexer.h"

#include "admin/status.h"
#include "base/attrs.h"
#include "base/options.h"
#include "base/text.h"

sdbs_status sdbs__indexer_begin(sdbs__indexer *self, sdbs_table *table, const char *attribute,
                                const sdbs_index_options *options)
{
    sdbs_error *error = &self->task.error;

    *self = (sdbs__indexer){.table = table, .attribute = attribute};
    if (!table || !attribute)
        return SDBS__NULL_ARGUMENT(error);
    if (sdbs__options_copy(&self->options, sizeof(self->options), options, error) < 0 ||
        sdbs__name_check("attribute name", attribute, strlen(attribute), error) < 0)
        return error->status;
    self->census = (sdbs__census){&self->task, self->options.timeout_ms, self->options.on_progress,
                                  self->options.data};
    return sdbs__blocking_begin(&self->task, table->client, self->options.timeout_ms);
}

sdbs_status sdbs__indexer_end(sdbs__indexer *self, sdbs_status status, sdbs_error **err)
{
    sdbs__lease_release(&self->lease);
    return sdbs__blocking_end(&self->task, status, err);
}

sdbs_status sdbs__indexer_read(sdbs__indexer *self)
{
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    return sdbs__lease_await(&self->lease, &self->task, self->table, sdbs__now());
}

sdbs_status sdbs__indexer_update(sdbs__indexer *self, sdbs__edit_fn *edit, void *data)
{
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__layout_update(&self->task, self->table, edit, data, SDBS__AWAITED);
    if (sdbs__await(&self->task) < 0)
        return self->task.error.status;
    return sdbs__lease_await(&self->lease, &self->task, self->table, 0);
}

/* The name of an index's table is never used again. */
const sdbs__index *sdbs__indexer_find(const sdbs__indexer *self, const sdbs__layout *layout)
{
    const sdbs__index *index = sdbs__index_find(layout, self->attribute, SDBS_NUL_TERMINATED);

    return index && strcmp(index->link.table, self->index.link.table) == 0 ? index : NULL;
}

sdbs_status sdbs__indexer_publish(sdbs__indexer *self)
{
    return sdbs__census_wait(&self->census, sdbs__now() + sdbs__publish_time(self->lease.layout));
}

sdbs_status sdbs__indexer_measure(sdbs_index_plan *out, sdbs__indexer *self, sdbs_table *measured)
{
    sdbs_table_info *info = NULL;

    *out = (sdbs_index_plan){self->attribute};
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    if (!measured || sdbs__status_take(&info, &self->task, measured) < 0)
        return self->task.error.status;
    for (size_t i = 0; i < info->shard_count; i++) {
        out->items += info->shards[i]->items;
        out->domain_count += info->shards[i]->active;
    }
    sdbs_table_info_free(info);
    return SDBS_OK;
}
