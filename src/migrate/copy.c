/* Moving the data of a split, a page at a time. */
#include <stdio.h>
#include <stdlib.h>

#include "base/item.h"
#include "client/client.h"
#include "domain/actions.h"
#include "domain/walk.h"
#include "engine/parallel.h"
#include "migrate/splitter.h"
#include "table/journal.h"

enum {
    ITEMS_PER_STEP = 200
};

static sdbs_status write_moving_items(sdbs__splitter *self, const sdbs_page *page,
                                      const sdbs_place *place, sdbs__action action)
{
    sdbs_status status = sdbs__splitter_check(self);

    for (size_t at = 0; status == SDBS_OK && at < sdbs_page_count(page);) {
        const sdbs_item *moving[ITEMS_PER_STEP];
        size_t count = 0;
        size_t first = at;

        for (; at < sdbs_page_count(page) && count < ITEMS_PER_STEP; at++) {
            const sdbs_item *item = sdbs_page_item(page, at);

            if (sdbs__leaf_holds(
                    self->split.branch.leaf,
                    sdbs__item_hash(self->table->opened, item->name, item->name_length)))
                moving[count++] = item;
        }
        status = sdbs__batch_write(self, place, action, moving, count);
        self->progress.items_done += at - first;
    }
    return status;
}

/* Walks the source, and puts or deletes each item of the moving half. */
static sdbs_status write_half(sdbs__splitter *self, const char *step, const sdbs_place *place,
                              sdbs__action action)
{
    sdbs__walk walk = {&self->places.source,
                       action == SDBS__BATCH_PUT_ATTRIBUTES ? "*" : "itemName()"};
    sdbs_domain_info source = {0};

    sdbs__domain_metadata(&source, &self->task, &self->places.source, SDBS__AWAITED);

    sdbs_status status = sdbs__await(&self->task);
    sdbs__splitter_announce(self, step, source.item_count);
    while (status == SDBS_OK &&
           (status = sdbs__walk_next(&walk, &self->task, self->options.timeout_ms)) == SDBS_OK)
        status = write_moving_items(self, walk.page, place, action);
    sdbs__walk_dispose(&walk);
    return status < 0 ? status : SDBS_OK;
}

sdbs_status sdbs__copy_half(sdbs__splitter *self)
{
    return write_half(self, "copying items", &self->places.destination, SDBS__BATCH_PUT_ATTRIBUTES);
}

sdbs_status sdbs__purge(sdbs__splitter *self)
{
    self->purge_gap = 0;
    self->was_throttled = false;
    return write_half(self, "deleting the old copies", &self->places.source,
                      SDBS__BATCH_DELETE_ATTRIBUTES);
}

typedef struct changed_items {
    const sdbs_place *source;
    const sdbs_page *entries;
    sdbs_item **items; /* one for each entry; NULL where it is absent */
} changed_items;

static void get_changed_item(sdbs__worker *worker, sdbs__step *next)
{
    changed_items *self = worker->data;
    const sdbs_item *entry = sdbs_page_item(self->entries, worker->index);

    sdbs__get_attributes(&self->items[worker->index], &worker->task, self->source,
                         &(sdbs__get){entry->name, entry->name_length, .consistent = true}, next);
}

static sdbs_status delete_copies(sdbs__splitter *self, const sdbs_page *entries)
{
    return sdbs__batch_write(self, &self->places.destination, SDBS__BATCH_DELETE_ATTRIBUTES,
                             (const sdbs_item *const *)(const void *)entries->items.data,
                             sdbs_page_count(entries));
}

static sdbs_status copy_again(sdbs__splitter *self, const sdbs_page *entries)
{
    static const sdbs__work work = {get_changed_item};
    sdbs_item **items = calloc(sdbs_page_count(entries) + 1, sizeof(sdbs_item *));
    changed_items changed = {&self->places.source, entries, items};
    size_t found = 0;

    if (!items)
        return SDBS__NO_MEMORY(&self->task.error);
    sdbs__parallel(&self->task, sdbs_page_count(entries), &work, &changed, SDBS__AWAITED);

    sdbs_status status = sdbs__await(&self->task);
    for (size_t i = 0; i < sdbs_page_count(entries); i++) {
        if (items[i])
            items[found++] = items[i];
    }
    if (status == SDBS_OK)
        status = sdbs__batch_write(self, &self->places.destination, SDBS__BATCH_PUT_ATTRIBUTES,
                                   (const sdbs_item *const *)items, found);
    while (found > 0)
        sdbs_item_free(items[--found]);
    free(items);
    return status;
}

typedef sdbs_status entries_fn(sdbs__splitter *self, const sdbs_page *entries);

static sdbs_status walk_round(sdbs__splitter *self, unsigned round, entries_fn *act,
                              sdbs__time *spent)
{
    char condition[64];
    sdbs__walk walk = {&self->places.journal, "itemName()", condition, ITEMS_PER_STEP};
    sdbs_status status = sdbs__batch_write_settle(self);
    sdbs__time start = sdbs__now();

    snprintf(condition, sizeof(condition), SDBS__JOURNAL_FIELD " = '%u'", round);
    sdbs__splitter_announce(self, "copying changes", 0);
    while (status == SDBS_OK &&
           (status = sdbs__walk_next(&walk, &self->task, self->options.timeout_ms)) == SDBS_OK) {
        status = act(self, walk.page);
        self->progress.items_done += sdbs_page_count(walk.page);
    }
    sdbs__walk_dispose(&walk);
    *spent += sdbs__now() - start;
    return status < 0 ? status : SDBS_OK;
}

/*
 * No client reads the destination yet, so it can be made equal to the source by deleting each
 * changed item and copying it anew. All the deletes come first, so that one wait covers any that
 * were lost. The round's entries are complete, so both walks see the same ones.
 */
sdbs_status sdbs__replay(sdbs__splitter *self, unsigned round, sdbs__time *spent)
{
    *spent = 0;
    if (walk_round(self, round, delete_copies, spent) < 0)
        return self->task.error.status;
    return walk_round(self, round, copy_again, spent);
}
