/* Replaying a round: making the destinations equal the sources for each item in the journals. */
#include "migrate/batch_writer.h"
#include "migrate/both_copies.h"
#include "migrate/scan.h"

typedef struct replay {
    sdbs__migrator *migrator;
    sdbs__batch_writer deletes;
    sdbs__batch_writer puts;
    sdbs_item *entries[SDBS__COPIES_AT_ONCE];
    size_t count;
} replay;

/* Deletes the copy's pairs that the original lacks, and says whether the put must wait for that. */
static sdbs_status delete_surplus(replay *self, const sdbs__both_copies *item, bool *needs_room)
{
    const sdbs_item *copy = item->copy;
    sdbs_attr surplus[SDBS_MAX_PAIRS];
    size_t count = 0;

    for (size_t i = 0; item->original && i < SDBS__MIN(copy->attr_count, SDBS_MAX_PAIRS); i++) {
        if (!sdbs__item_has_pair(item->original, &copy->attrs[i]))
            surplus[count++] = copy->attrs[i];
    }
    if (item->original && count == 0)
        return SDBS_OK;
    if (item->original && item->original->attr_count + count > SDBS_MAX_PAIRS)
        *needs_room = true;
    return sdbs__batch_writer_add(&self->deletes, item->destination->index,
                                  sdbs__item_new(copy->name, copy->name_length, surplus, count));
}

/* The deletes and puts name different pairs, so a lost one does no harm by applying late. */
static sdbs_status mend(replay *self, sdbs__both_copies *items)
{
    sdbs_status status = SDBS_OK;
    bool needs_room = false;

    for (size_t i = 0; i < self->count && status == SDBS_OK; i++) {
        if (items[i].copy)
            status = delete_surplus(self, &items[i], &needs_room);
    }
    if (status == SDBS_OK && needs_room)
        status = sdbs__batch_writer_flush(&self->deletes);
    for (size_t i = 0; i < self->count && status == SDBS_OK; i++) {
        if (!items[i].original || !sdbs__copies_differ(&items[i]))
            continue;
        status =
            sdbs__batch_writer_add(&self->puts, items[i].destination->index, items[i].original);
        items[i].original = NULL;
    }
    return status;
}

static void forget_entries(replay *self)
{
    while (self->count > 0)
        sdbs_item_free(self->entries[--self->count]);
}

static sdbs_status replay_entries(replay *self)
{
    sdbs__both_copies items[SDBS__COPIES_AT_ONCE];

    for (size_t i = 0; i < self->count; i++)
        items[i] = (sdbs__both_copies){self->entries[i]};

    sdbs_status status = sdbs__read_both_copies(self->migrator, items, self->count);
    if (status == SDBS_OK)
        status = mend(self, items);
    for (size_t i = 0; i < self->count; i++)
        sdbs__both_copies_dispose(&items[i]);
    forget_entries(self);
    return status;
}

/* The journals' pages are gathered, so that a small round takes three round trips in all. */
static sdbs_status gather(replay *self, sdbs_page *page)
{
    sdbs_item **entries = (sdbs_item **)(void *)page->items.data;
    sdbs_status status = SDBS_OK;

    for (size_t i = 0; i < sdbs_page_count(page) && status == SDBS_OK; i++) {
        self->entries[self->count++] = entries[i];
        entries[i] = NULL;
        if (self->count == SDBS__COPIES_AT_ONCE)
            status = replay_entries(self);
    }
    return status;
}

static sdbs_status replay_round(replay *self, unsigned round)
{
    sdbs__scan scan = {self->migrator};
    sdbs_status status = SDBS_OK;

    sdbs__scan_add_journals(&scan, round);
    while (status == SDBS_OK && (status = sdbs__scan_next(&scan)) == SDBS_OK)
        status = gather(self, &scan.page);
    if (sdbs__scan_end(&scan, status) < 0 || replay_entries(self) < 0 ||
        sdbs__batch_writer_send(&self->deletes) < 0 || sdbs__batch_writer_flush(&self->puts) < 0)
        return self->migrator->task.error.status;
    return sdbs__batch_writer_flush(&self->deletes);
}

sdbs_status sdbs__replay(sdbs__migrator *self, unsigned round, sdbs__time *spent)
{
    const sdbs__map *destinations = &self->plan->migration.destinations;
    replay work = {self,
                   {self, destinations, SDBS__BATCH_DELETE_ATTRIBUTES},
                   {self, destinations, SDBS__BATCH_PUT_ATTRIBUTES}};

    if (sdbs__migrator_settle(self) < 0)
        return self->task.error.status;
    sdbs__migrator_announce(self, "copying changes", 0);

    sdbs_status status = replay_round(&work, round);
    *spent = sdbs__now() - self->step_started_at;
    forget_entries(&work);
    sdbs__batch_writer_close(&work.deletes);
    sdbs__batch_writer_close(&work.puts);
    return status;
}
