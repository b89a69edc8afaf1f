/* Moving the data of a split, a page at a time. */
#include <stdio.h>

#include "base/item.h"
#include "client/client.h"
#include "domain/build.h"
#include "domain/walk.h"
#include "engine/parallel.h"
#include "migrate/splitter.h"
#include "table/journal.h"

enum {
    ITEMS_PER_STEP = 200
};

/* Items that are borrowed from a page. */
typedef struct selection {
    const sdbs_item *items[ITEMS_PER_STEP];
    size_t count;
} selection;

static sdbs_status count_source(uint64_t *out, sdbs__splitter *self)
{
    sdbs__request request = {0};

    sdbs__request_begin(&request, SDBS__DOMAIN_METADATA, self->places.source.domain);
    sdbs__request_send_to(&request, self->places.source.location, &self->task, SDBS__AWAITED);
    sdbs__await(&self->task);
    *out = request.reply.info.item_count;
    sdbs__request_dispose(&request);
    return self->task.error.status;
}

static sdbs_status carry_page(sdbs__splitter *self, const sdbs_page *page, const sdbs_place *place,
                              sdbs__action action)
{
    sdbs_status status = sdbs__splitter_check(self);

    for (size_t at = 0; status == SDBS_OK && at < sdbs_page_count(page);) {
        selection moving = {0};
        size_t first = at;

        for (; at < sdbs_page_count(page) && moving.count < ITEMS_PER_STEP; at++) {
            const sdbs_item *item = sdbs_page_item(page, at);

            if (sdbs__leaf_holds(
                    self->split.branch.leaf,
                    sdbs__item_hash(self->table->opened, item->name, item->name_length)))
                moving.items[moving.count++] = item;
        }
        status = sdbs__carry(self, place, action, moving.items, moving.count);
        self->progress.items_done += at - first;
    }
    return status;
}

/* Walks the source, and carries each item of the moving half. */
static sdbs_status carry_half(sdbs__splitter *self, const char *step, const sdbs_place *place,
                              sdbs__action action)
{
    sdbs__walk walk = {&self->places.source,
                       action == SDBS__BATCH_PUT_ATTRIBUTES ? "*" : "itemName()"};
    const sdbs_page *page = NULL;
    uint64_t total = 0;
    sdbs_status status = count_source(&total, self);

    sdbs__splitter_announce(self, step, total);
    while (status == SDBS_OK && (status = sdbs__walk_next(&page, &walk, &self->task,
                                                          self->options.timeout_ms)) == SDBS_OK)
        status = carry_page(self, page, place, action);
    sdbs__walk_dispose(&walk);
    return status < 0 ? status : SDBS_OK;
}

sdbs_status sdbs__copy_half(sdbs__splitter *self)
{
    return carry_half(self, "copying items", &self->places.destination, SDBS__BATCH_PUT_ATTRIBUTES);
}

sdbs_status sdbs__purge(sdbs__splitter *self)
{
    self->purge_gap = 0;
    self->was_throttled = false;
    return carry_half(self, "deleting the old copies", &self->places.source,
                      SDBS__BATCH_DELETE_ATTRIBUTES);
}

typedef struct fetch {
    const sdbs_place *source;
    const sdbs_page *entries;
    sdbs_page found;
} fetch;

static void start_get(sdbs__worker *worker, sdbs__step *next)
{
    const fetch *self = worker->data;
    const sdbs_item *entry = sdbs_page_item(self->entries, worker->index);

    sdbs__build_get(&worker->request, self->source->domain, entry->name, entry->name_length, NULL,
                    true);
    sdbs__request_send_to(&worker->request, self->source->location, &worker->task, next);
}

static void finish_get(sdbs__worker *worker)
{
    sdbs_item *item = worker->request.reply.item;

    worker->request.reply.item = NULL;
    if (item && !sdbs__page_add(&((fetch *)worker->data)->found, item))
        (void)SDBS__NO_MEMORY(&worker->task.error);
}

static sdbs_status carry_all(sdbs__splitter *self, const sdbs_page *page, sdbs__action action)
{
    return sdbs__carry(self, &self->places.destination, action,
                       (const sdbs_item *const *)(const void *)page->items.data,
                       sdbs_page_count(page));
}

static sdbs_status delete_copies(sdbs__splitter *self, const sdbs_page *entries)
{
    return carry_all(self, entries, SDBS__BATCH_DELETE_ATTRIBUTES);
}

static sdbs_status copy_again(sdbs__splitter *self, const sdbs_page *entries)
{
    static const sdbs__work work = {start_get, finish_get};
    fetch gets = {&self->places.source, entries};

    sdbs__parallel(&self->task, sdbs_page_count(entries), &work, &gets, SDBS__AWAITED);

    sdbs_status status = sdbs__await(&self->task);
    if (status == SDBS_OK)
        status = carry_all(self, &gets.found, SDBS__BATCH_PUT_ATTRIBUTES);
    sdbs__page_clear(&gets.found);
    return status;
}

typedef sdbs_status entries_fn(sdbs__splitter *self, const sdbs_page *entries);

static sdbs_status walk_round(sdbs__splitter *self, unsigned round, entries_fn *act,
                              sdbs__time *spent)
{
    char condition[64];
    sdbs__walk walk = {&self->places.journal, "itemName()", condition, ITEMS_PER_STEP};
    const sdbs_page *page = NULL;
    sdbs_status status = sdbs__carry_settle(self);
    sdbs__time start = sdbs__now();

    snprintf(condition, sizeof(condition), SDBS__JOURNAL_FIELD " = '%u'", round);
    sdbs__splitter_announce(self, "copying changes", 0);
    while (status == SDBS_OK && (status = sdbs__walk_next(&page, &walk, &self->task,
                                                          self->options.timeout_ms)) == SDBS_OK) {
        status = act(self, page);
        self->progress.items_done += sdbs_page_count(page);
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
