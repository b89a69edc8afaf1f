#include "table/index_tables.h"

#include <string.h>

#include "base/text.h"
#include "table/lease.h"

typedef struct open_job {
    sdbs__job job;
    sdbs__index_link link;
    sdbs__lease seen;
} open_job;

typedef struct explain_task {
    sdbs__task task;
    sdbs_table *table;
    const sdbs__index *index;
    sdbs__time failed_at;
    sdbs__lease lease;
} explain_task;

static uint64_t key_of(const char *identity)
{
    return sdbs__hash(identity, strlen(identity));
}

static const sdbs__index *find_by_key(const sdbs__layout *layout, uint64_t key)
{
    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        if (key_of(sdbs__index_at(layout, i)->link.identity) == key)
            return sdbs__index_at(layout, i);
    }
    return NULL;
}

/* Under the lock. */
static sdbs_table *find_handle(const sdbs_table *table, const char *identity)
{
    for (size_t i = 0; i < SDBS_MAX_INDEXES; i++) {
        sdbs_table *handle = table->index_tables[i];

        if (handle && strcmp(handle->opened->identity, identity) == 0)
            return handle;
    }
    return NULL;
}

static bool is_wanted(const sdbs_table *table, const sdbs_table *handle)
{
    return handle && find_by_key(table->lease.layout, key_of(handle->opened->identity));
}

/* It takes the place of any dropped index's handle. Another loop may have been quicker. */
static void keep_handle(sdbs_table *table, sdbs_table *handle)
{
    sdbs_table *spare = handle;

    sdbs__table_lock(table);
    bool is_new = is_wanted(table, handle) && !find_handle(table, handle->opened->identity);
    for (size_t i = 0; is_new && spare == handle && i < SDBS_MAX_INDEXES; i++) {
        if (!is_wanted(table, table->index_tables[i])) {
            spare = table->index_tables[i];
            table->index_tables[i] = handle;
        }
    }
    sdbs__unlock();
    sdbs_table_close(spare);
}

static void fail_as_gone(sdbs__task *task)
{
    sdbs__error_set(&task->error, SDBS_ERR_NO_SUCH_TABLE, "the table of an index is gone");
}

static bool is_table_of_claims(const sdbs__layout *seen, const sdbs__index_link *link)
{
    return strcmp(seen->identity, link->identity) == 0 && seen->kind == SDBS_TABLE_HASHED &&
           !sdbs__layout_is_dropping(seen);
}

static void on_layout_read(sdbs__task *task)
{
    open_job *self = SDBS__STEP(task, open_job);
    sdbs_table *table = self->job.spec.owner;

    if (!sdbs__task_failed(task) && !is_table_of_claims(self->seen.layout, &self->link))
        fail_as_gone(task);
    if (!sdbs__task_failed(task)) {
        sdbs_table *handle = sdbs__table_new_part(table, &self->seen);

        if (handle)
            keep_handle(table, handle);
        else
            (void)SDBS__NO_MEMORY(&task->error);
    }
    sdbs__lease_release(&self->seen);
    sdbs__job_finish(task);
}

/* The job's key stands for the index's identity. */
static void open_table(sdbs__task *task)
{
    open_job *self = SDBS__STEP(task, open_job);
    sdbs__layout *layout = sdbs__lease_peek(self->job.spec.owner);
    const sdbs__index *index = find_by_key(layout, self->job.spec.key);

    if (index) {
        self->link = index->link;
        sdbs__catalog_read_layout(&self->seen, task, self->link.table, on_layout_read);
    } else {
        fail_as_gone(task);
        sdbs__job_finish(task);
    }
    sdbs__layout_release(layout);
}

bool sdbs__index_table_take(sdbs_table **out, sdbs__task *task, sdbs_table *table,
                            const sdbs__index *index, sdbs__step *retry)
{
    const char *identity = index->link.identity;

    if (*out)
        return true;
    sdbs__table_lock(table);
    if ((*out = find_handle(table, identity)))
        sdbs__table_retain(*out);
    sdbs__unlock();

    if (!*out)
        sdbs__job_join(task, sdbs__table_job(table, open_table, sizeof(open_job), key_of(identity)),
                       retry);
    return *out != NULL;
}

size_t sdbs__least_index_width(sdbs_table *table)
{
    size_t least = SIZE_MAX;

    sdbs__table_lock(table);
    for (size_t i = 0; i < sdbs__index_count(table->lease.layout); i++) {
        const sdbs_table *handle =
            find_handle(table, sdbs__index_at(table->lease.layout, i)->link.identity);

        if (handle)
            least = SDBS__MIN(least, sdbs__shard_count(handle->lease.layout));
    }
    sdbs__unlock();
    return least == SIZE_MAX ? 1 : least;
}

static void check_layout(sdbs__task *task)
{
    explain_task *self = SDBS__STEP(task, explain_task);
    const sdbs__index_link *link = &self->index->link;

    if (!sdbs__task_failed(task)) {
        if (!sdbs__lease_take(&self->lease, task, self->table, self->failed_at, check_layout))
            return;

        const sdbs__index *index = sdbs__index_find_same(self->lease.layout, self->index);
        if (index && sdbs__index_is_kept(index))
            sdbs__error_set(&task->error, SDBS_ERR_BAD_LAYOUT,
                            "table %s, which holds the index on \"%s\" of table %s, is gone; drop "
                            "that index, and make it again",
                            link->table, sdbs__excerpt(link->attribute, SDBS_NUL_TERMINATED).text,
                            self->table->opened->table);
        else
            sdbs__error_set(&task->error, SDBS__LEASE_EXPIRED, "the index has been dropped");
    }
    sdbs__lease_release(&self->lease);
    sdbs__task_exit(task);
}

void sdbs__index_explain_failure(sdbs__task *task, sdbs_table *table, const sdbs__index *index,
                                 sdbs__step *next)
{
    if (task->error.status != SDBS_ERR_NO_SUCH_TABLE) {
        sdbs__task_continue(task, next);
        return;
    }

    explain_task *self = sdbs__task_spawn(task, sizeof(*self), next);
    if (!self)
        return;
    self->table = table;
    self->index = index;
    self->failed_at = sdbs__now();
    check_layout(&self->task);
}
