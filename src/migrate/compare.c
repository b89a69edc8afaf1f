/*
 * Comparing the sources with the destinations (M4), in a fixed amount of memory. Each item's digest
 * goes into a bucket by its name, where those of the two sides cancel out. Only if a bucket is left
 * over, and the journals do not explain it, are its items looked at one by one.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "migrate/both_copies.h"
#include "migrate/scan.h"
#include "table/journal.h"

enum {
    BUCKETS_PER_ITEM = 64,
    MIN_BUCKETS = 1 << 12,
    MAX_BUCKETS = 1 << 20
};

typedef struct comparison {
    sdbs__migrator *migrator;
    uint32_t *buckets;
    size_t bucket_count;
} comparison;

typedef sdbs_status item_fn(comparison *self, const sdbs_item *item, bool is_copy);

static uint32_t *bucket_of(const comparison *self, const sdbs_item *item)
{
    /* The low bits choose the leaf. */
    return &self->buckets[(sdbs__hash(item->name, item->name_length) >> 32) % self->bucket_count];
}

/* A sum, since pairs come in no order. */
static sdbs_status add_digest(comparison *self, const sdbs_item *item, bool is_copy)
{
    uint64_t digest = 0;

    for (const sdbs_attr *pair = item->attrs; pair < item->attrs + item->attr_count; pair++)
        digest += (sdbs__hash(pair->name, pair->name_length) | 1) *
                  (sdbs__hash(pair->value, pair->value_length) + 1);
    digest *= sdbs__hash(item->name, item->name_length) | 1;
    *bucket_of(self, item) += is_copy ? 0 - (uint32_t)(digest >> 32) : (uint32_t)(digest >> 32);
    return SDBS_OK;
}

static sdbs_status excuse(comparison *self, const sdbs_item *entry, bool is_copy)
{
    (void)is_copy;
    *bucket_of(self, entry) = 0;
    return SDBS_OK;
}

/* Our own writers stop noting as soon as a rival aborts, so the layout is read again first. */
static sdbs_status blame_outsider(sdbs__migrator *migrator, const sdbs_item *item,
                                  const sdbs__shard *source)
{
    if (sdbs__migrator_lease(migrator, sdbs__now()) < 0 || sdbs__migrator_check(migrator) < 0)
        return migrator->task.error.status;
    return SDBS__FAIL(&migrator->task.error, SDBS_ERR_ABORTED,
                      "item \"%s\" of domain %s was changed by something that does not go "
                      "through this library, and such writes would be lost; stop that writer, "
                      "and try again",
                      sdbs__excerpt(item->name, item->name_length).text, source->place.domain);
}

/* The entry is read after the item, so it shows any write of ours that the item did. */
static sdbs_status require_note(sdbs__migrator *migrator, const sdbs__both_copies *item)
{
    const sdbs_place journal = sdbs__journal_of(migrator->plan, item->source);
    const sdbs_item *named = item->named;
    sdbs_item *entry = NULL;
    char round[16];

    snprintf(round, sizeof(round), "%u", migrator->round);
    sdbs__get_attributes(&entry, &migrator->task, &journal,
                         &(sdbs__get){named->name, named->name_length, .consistent = true},
                         SDBS__AWAITED);

    const sdbs_attr note = {SDBS__JOURNAL_FIELD, strlen(SDBS__JOURNAL_FIELD), round, strlen(round)};
    if (sdbs__await(&migrator->task) == SDBS_OK && !(entry && sdbs__item_has_pair(entry, &note)))
        blame_outsider(migrator, named, item->source);
    sdbs_item_free(entry);
    return migrator->task.error.status;
}

static sdbs_status examine(comparison *self, const sdbs_item *named, bool is_copy)
{
    sdbs__both_copies item = {named};

    (void)is_copy;
    if (*bucket_of(self, named) == 0)
        return SDBS_OK;

    sdbs_status status = sdbs__read_both_copies(self->migrator, &item, 1);
    if (status == SDBS_OK && sdbs__copies_differ(&item))
        status = require_note(self->migrator, &item);
    sdbs__both_copies_dispose(&item);
    return status;
}

/* The copy has refused any stray that it met, so one that is there now is an outsider's. */
static sdbs_status visit_page(comparison *self, const sdbs__scan *scan, item_fn *act)
{
    const sdbs__layout *plan = self->migrator->plan;
    const sdbs_item *stray = sdbs__scan_find_stray(scan);
    sdbs_status status = stray ? blame_outsider(self->migrator, stray, scan->origin) : SDBS_OK;

    for (size_t i = 0; i < sdbs_page_count(&scan->page) && status == SDBS_OK; i++) {
        const sdbs_item *item = sdbs_page_item(&scan->page, i);

        /* A page with no origin is a destination's or a journal's, and all of it counts. */
        if (!scan->origin ||
            sdbs__map_find_item(&plan->migration.destinations, plan, scan->origin, item))
            status = act(self, item, !scan->origin);
    }
    return status;
}

static sdbs_status visit(comparison *self, sdbs__scan *scan, item_fn *act)
{
    sdbs_status status = SDBS_OK;

    while (status == SDBS_OK && (status = sdbs__scan_next(scan)) == SDBS_OK)
        status = visit_page(self, scan, act);
    return sdbs__scan_end(scan, status);
}

static sdbs_status visit_both_sides(comparison *self, bool reads_pairs, item_fn *act)
{
    sdbs__migrator *migrator = self->migrator;
    const sdbs__map *destinations = &migrator->plan->migration.destinations;
    sdbs__scan scan = {migrator, reads_pairs};

    sdbs__migrator_announce(migrator, "comparing the copies", 2 * migrator->source_items);
    sdbs__scan_add_sources(&scan);
    for (size_t i = 0; i < sdbs__map_shard_count(destinations); i++)
        sdbs__scan_add(&scan, &sdbs__map_shard(destinations, i)->place, NULL);
    return visit(self, &scan, act);
}

static bool has_difference(const comparison *self)
{
    for (size_t i = 0; i < self->bucket_count; i++) {
        if (self->buckets[i] != 0)
            return true;
    }
    return false;
}

static sdbs_status compare(comparison *self)
{
    sdbs__migrator *migrator = self->migrator;
    sdbs__scan journals = {migrator};

    if (sdbs__migrator_settle(migrator) < 0 || visit_both_sides(self, true, add_digest) < 0 ||
        !has_difference(self))
        return migrator->task.error.status;
    sdbs__scan_add_journals(&journals, migrator->round);
    if (visit(self, &journals, excuse) < 0 || !has_difference(self))
        return migrator->task.error.status;
    return visit_both_sides(self, false, examine);
}

sdbs_status sdbs__compare(sdbs__migrator *self)
{
    uint64_t wanted =
        SDBS__MIN(self->source_items, MAX_BUCKETS / BUCKETS_PER_ITEM) * BUCKETS_PER_ITEM;
    comparison work = {self, .bucket_count = SDBS__MAX((size_t)wanted, MIN_BUCKETS)};

    if (!(work.buckets = calloc(work.bucket_count, sizeof(*work.buckets))))
        return SDBS__NO_MEMORY(&self->task.error);

    sdbs_status status = compare(&work);
    free(work.buckets);
    self->has_compared = true;
    return status;
}
