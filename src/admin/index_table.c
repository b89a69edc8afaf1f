#include "admin/index_table.h"

#include <string.h>

#include "admin/create.h"
#include "table/catalog.h"
#include "table/index_tables.h"

static sdbs_status draft(sdbs__creation *self, const sdbs__layout *owner, const sdbs__index *index,
                         size_t domain_count)
{
    const sdbs_table_options options = {.kind = SDBS_TABLE_HASHED,
                                        .domains = domain_count,
                                        .lease_ms = owner->own_lease_ms,
                                        .margin_ms = owner->margin_ms,
                                        .capacity = owner->capacity};

    if (sdbs__creation_draft(self, &options) < 0)
        return self->task.error.status;
    self->draft->format = 2;
    self->draft->index_of = sdbs__index_mark(owner, index);
    self->draft->location_count = owner->location_count;
    memcpy(self->draft->locations, owner->locations, sizeof(owner->locations));
    return sdbs__layout_map_tags(self->draft, &self->task.error);
}

static sdbs_status create(sdbs__creation *self, sdbs__index *index, const sdbs__layout *owner,
                          size_t domain_count)
{
    if (draft(self, owner, index, domain_count) < 0 || sdbs__creation_reach_stable(self) < 0)
        return self->task.error.status;
    if (!sdbs__is_table_of_index(self->seen.layout, owner, index))
        return SDBS__FAIL(&self->task.error, SDBS_ERR_EXISTS,
                          "another table has the name %s, which the index needs", self->table);
    memcpy(index->link.identity, self->seen.layout->identity, sizeof(index->link.identity));
    return SDBS_OK;
}

sdbs_status sdbs__index_table_create(sdbs__index *index, sdbs__task *task,
                                     const sdbs__layout *owner, size_t domain_count,
                                     uint32_t timeout_ms)
{
    sdbs__creation self;
    sdbs_status status =
        sdbs__creation_begin(&self, task->loop->client, index->link.table, timeout_ms);

    if (status == SDBS_OK)
        status = create(&self, index, owner, domain_count);
    if (status < 0)
        task->error = self.task.error;
    return sdbs__creation_end(&self, status, NULL);
}

sdbs_status sdbs__index_table_open(sdbs_table **out, sdbs__task *task, sdbs_table *table,
                                   const sdbs__index *index)
{
    *out = NULL;
    while (sdbs__index_is_kept(index) &&
           !sdbs__index_table_take(out, task, table, index, SDBS__AWAITED)) {
        if (sdbs__await(task) < 0)
            break;
    }
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TABLE);
    sdbs__task_catch(task, SDBS_ERR_BAD_LAYOUT);
    return task->error.status;
}

sdbs_status sdbs__index_table_find_use(sdbs__index *out, sdbs__task *task, const char *owner,
                                       const char *name)
{
    sdbs__lease lease = {0};

    *out = (sdbs__index){0};
    sdbs__catalog_read_layout(&lease, task, owner, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK && lease.layout->state == SDBS__STABLE) {
        const sdbs__index *index = sdbs__index_find_by_table(lease.layout, name);

        if (index && sdbs__index_is_kept(index))
            *out = *index;
    }
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TABLE);
    sdbs__lease_release(&lease);
    return task->error.status;
}
