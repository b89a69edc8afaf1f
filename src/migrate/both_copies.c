#include "migrate/both_copies.h"

#include "engine/parallel.h"

static void locate(sdbs__both_copies *item, const sdbs__layout *plan)
{
    const sdbs__map *destinations = &plan->migration.destinations;
    const sdbs__map_entry *entry = NULL;
    sdbs_id id;

    item->source = sdbs__shard_of_name(&id, plan, item->named->name, item->named->name_length);
    if (item->source && (entry = sdbs__map_find_id(destinations, plan, &id)))
        item->destination = sdbs__map_shard(destinations, entry->shard);
}

static void read_one(sdbs__worker *worker, sdbs__step *next)
{
    sdbs__both_copies *item = (sdbs__both_copies *)worker->data + worker->index / 2;
    bool is_copy = worker->index % 2;

    if (!item->destination)
        sdbs__task_continue(&worker->task, next);
    else
        sdbs__get_attributes(
            is_copy ? &item->copy : &item->original, &worker->task,
            &(is_copy ? item->destination : item->source)->place,
            &(sdbs__get){item->named->name, item->named->name_length, .consistent = true}, next);
}

sdbs_status sdbs__read_both_copies(sdbs__migrator *migrator, sdbs__both_copies *items, size_t count)
{
    static const sdbs__work work = {read_one, .width = SDBS__COPIES_AT_ONCE};

    if (sdbs__migrator_check(migrator) < 0)
        return migrator->task.error.status;
    for (size_t i = 0; i < count; i++)
        locate(&items[i], migrator->plan);
    sdbs__parallel(&migrator->task, 2 * count, &work, items, SDBS__AWAITED);
    return sdbs__await(&migrator->task);
}

bool sdbs__copies_differ(const sdbs__both_copies *item)
{
    if (!item->original || !item->copy)
        return item->original != item->copy;
    return item->original->attr_count != item->copy->attr_count ||
           !sdbs__item_includes(item->copy, item->original);
}

void sdbs__both_copies_dispose(sdbs__both_copies *item)
{
    sdbs_item_free(item->original);
    sdbs_item_free(item->copy);
}
