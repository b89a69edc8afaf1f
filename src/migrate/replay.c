/* Replaying a round: making the destinations equal the sources for each item in the journals. */
#include "base/text.h"
#include "migrate/batch_writer.h"
#include "migrate/both_copies.h"
#include "migrate/scan.h"

typedef struct replay {
    sdbs__migrator *migrator;
    sdbs__batch_writer deletes;
    sdbs__batch_writer puts;
    sdbs_item *entries[SDBS__COPIES_AT_ONCE];
    size_t count;
    sdbs__time waited; /* for lost requests */
} replay;

static bool has_name(const sdbs_item *item, const sdbs_attr *pair)
{
    for (const sdbs_attr *own = item->attrs; own < item->attrs + item->attr_count; own++) {
        if (sdbs__text_equal(own->name, own->name_length, pair->name, pair->name_length))
            return true;
    }
    return false;
}

/* Whether the copy has an attribute that a put of the original would not replace. */
static bool has_surplus(const sdbs__both_copies *item)
{
    for (size_t i = 0; item->copy && i < item->copy->attr_count; i++) {
        if (!item->original || !has_name(item->original, &item->copy->attrs[i]))
            return true;
    }
    return false;
}

/* A lost delete must not overtake the put that follows it (S6). */
static sdbs_status finish_deletes(replay *self)
{
    if (sdbs__batch_writer_flush(&self->deletes) < 0)
        return self->migrator->task.error.status;

    sdbs__time flushed_at = sdbs__now();
    sdbs_status status = sdbs__migrator_settle(self->migrator);
    self->waited += sdbs__now() - flushed_at;
    return status;
}

static sdbs_status put_original(replay *self, sdbs__both_copies *item)
{
    sdbs_item *original = item->original;

    item->original = NULL;
    for (size_t i = 0; i < original->attr_count; i++)
        original->attrs[i].mode = SDBS_PUT_REPLACE;
    return sdbs__batch_writer_add(&self->puts, item->destination->index, original);
}

/*
 * A stale read may later show any state that a copy has passed through. So it is replaced by one
 * put or, if that cannot do it, first deleted whole.
 */
static sdbs_status mend(replay *self, sdbs__both_copies *items)
{
    sdbs_status status = SDBS_OK;
    bool puts_again = false;

    for (const sdbs__both_copies *item = items; item < items + self->count && status == SDBS_OK;
         item++) {
        if (!has_surplus(item))
            continue;
        puts_again = puts_again || item->original;
        status = sdbs__batch_writer_add(
            &self->deletes, item->destination->index,
            sdbs__item_new(item->named->name, item->named->name_length, NULL, 0));
    }
    if (status == SDBS_OK && puts_again)
        status = finish_deletes(self);
    for (size_t i = 0; i < self->count && status == SDBS_OK; i++) {
        if (items[i].original && sdbs__copies_differ(&items[i]))
            status = put_original(self, &items[i]);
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

    sdbs__time started_at = sdbs__now();
    sdbs_status status = replay_round(&work, round);
    *spent = sdbs__now() - started_at - work.waited;
    forget_entries(&work);
    sdbs__batch_writer_close(&work.deletes);
    sdbs__batch_writer_close(&work.puts);
    return status;
}
