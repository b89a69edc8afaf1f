#include "select/holders.h"

#include <stdlib.h>

#include "engine/parallel.h"
#include "index/look_up.h"
#include "query/prune.h"
#include "route/indexes.h"

typedef struct holder {
    sdbs__span value;
    char *id;               /* or NULL */
    sdbs__look_up *look_up; /* while it is under way */
} holder;

typedef struct holders_task {
    sdbs__task task;
    sdbs__holders *holders;
    sdbs_table *table;
    bool consistent;
} holders_task;

static holder *entries_of(const sdbs__holders *self)
{
    return (holder *)(void *)self->list.data;
}

size_t sdbs__holders_count(const sdbs__holders *self)
{
    return self->list.length / sizeof(holder);
}

static int by_value(const void *first, const void *second)
{
    return sdbs__span_compare(((const holder *)first)->value, ((const holder *)second)->value);
}

static void add_value(sdbs__span value, bool is_item_name, void *data)
{
    if (!is_item_name)
        sdbs__buffer_append(&((sdbs__holders *)data)->list, &(holder){value}, sizeof(holder));
}

static void sort_and_drop_repeats(sdbs__holders *self)
{
    holder *entries = entries_of(self);
    size_t kept = 0;

    if (entries)
        qsort(entries, sdbs__holders_count(self), sizeof(*entries), by_value);
    for (size_t i = 0; entries && i < sdbs__holders_count(self); i++) {
        if (kept == 0 || by_value(&entries[kept - 1], &entries[i]) != 0)
            entries[kept++] = entries[i];
    }
    self->list.length = kept * sizeof(*entries);
}

/* False for lack of memory. */
static bool consider(sdbs__holders *best, const char *attribute, const sdbs__expr *where)
{
    sdbs__holders other = {0};

    if (!sdbs__prune(where, attribute, add_value, &other))
        return true;
    sort_and_drop_repeats(&other);

    bool has_memory = !other.list.failed && (other.attribute = strdup(attribute)) != NULL;
    if (has_memory &&
        (!best->attribute || sdbs__holders_count(&other) < sdbs__holders_count(best))) {
        sdbs__holders_dispose(best);
        *best = other;
    } else {
        sdbs__holders_dispose(&other);
    }
    return has_memory;
}

sdbs_status sdbs__holders_choose(sdbs__holders *self, const sdbs__layout *layout,
                                 const sdbs__expr *where, sdbs_error *error)
{
    sdbs__holders_dispose(self);
    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        const sdbs__index *index = sdbs__index_at(layout, i);

        if (index->state == SDBS__INDEX_READY && !consider(self, index->link.attribute, where))
            return SDBS__NO_MEMORY(error);
    }
    return SDBS_OK;
}

static void read_claim(sdbs__worker *worker, sdbs__step *next)
{
    const holders_task *self = worker->data;
    holder *entry = &entries_of(self->holders)[worker->index];

    if (!(entry->look_up = malloc(sizeof(*entry->look_up)))) {
        sdbs__task_out_of_memory(&worker->task, next);
        return;
    }
    *entry->look_up =
        (sdbs__look_up){self->holders->attribute, entry->value.bytes, entry->value.length,
                        .consistent = self->consistent, .only_id = true};
    sdbs__look_up_item(&worker->task, self->table, entry->look_up, next);
}

static void on_claim(sdbs__worker *worker)
{
    holder *entry = &entries_of(((holders_task *)worker->data)->holders)[worker->index];

    if (!sdbs__task_failed(&worker->task) && !(entry->id = strdup(entry->look_up->id.text)))
        (void)SDBS__NO_MEMORY(&worker->task.error);
    sdbs__task_catch(&worker->task, SDBS_ERR_NOT_FOUND);
    free(entry->look_up);
    entry->look_up = NULL;
}

static void on_claims(sdbs__task *task)
{
    sdbs__holders *holders = SDBS__STEP(task, holders_task)->holders;

    if (sdbs__task_catch(task, SDBS_ERR_NO_SUCH_INDEX))
        sdbs__holders_dispose(holders);
    holders->are_known = !sdbs__task_failed(task);
    sdbs__task_exit(task);
}

void sdbs__holders_look_up(sdbs__holders *self, sdbs_table *table, bool consistent,
                           sdbs__task *parent, sdbs__step *next)
{
    static const sdbs__work work = {read_claim, on_claim};
    holders_task *reading = sdbs__task_spawn(parent, sizeof(*reading), next);

    if (!reading)
        return;
    reading->holders = self;
    reading->table = table;
    reading->consistent = consistent;
    sdbs__parallel(&reading->task, sdbs__holders_count(self), &work, reading, on_claims);
}

const char *sdbs__holder_of(const sdbs__holders *self, sdbs__span value)
{
    const holder *found = self->list.data
                              ? bsearch(&(holder){value}, self->list.data,
                                        sdbs__holders_count(self), sizeof(holder), by_value)
                              : NULL;

    return found ? found->id : NULL;
}

void sdbs__holders_dispose(sdbs__holders *self)
{
    for (size_t i = 0; i < sdbs__holders_count(self); i++)
        free(entries_of(self)[i].id);
    sdbs__buffer_dispose(&self->list);
    free(self->attribute);
    *self = (sdbs__holders){0};
}
