#include "migrate/forecast.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/parallel.h"
#include "route/map_codec.h"

/* Rates to plan with, in items a second. The first is 25 batches for each destination. */
enum {
    COPY_RATE = 25 * SDBS_MAX_BATCH_ITEMS,
    READ_RATE = 10000,
    PURGE_RATE = 10 * SDBS_MAX_BATCH_ITEMS
};

typedef struct row {
    sdbs_planned_domain domain;
    sdbs__buffer leaves;
} row;

typedef struct forecast {
    const sdbs__layout *before;
    const sdbs__layout *after;
    bool measures_all;
    sdbs_domain_info *sizes; /* of the shards of `before` */
    row *rows;
    const sdbs_planned_domain **pointers;
    sdbs_migration_plan plan;
    uint64_t items_to_purge;
} forecast;

const char *sdbs_domain_fate_name(sdbs_domain_fate fate)
{
    static const char *const names[] = {
        [SDBS_FATE_KEPT] = "kept",       [SDBS_FATE_NEW] = "new",
        [SDBS_FATE_SHRUNK] = "shrunk",   [SDBS_FATE_RETIRED] = "retired",
        [SDBS_FATE_DELETED] = "deleted", [SDBS_FATE_RELEASED] = "released",
    };

    return (size_t)fate < SDBS__COUNT(names) ? names[fate] : "unknown";
}

static bool is_source(const forecast *self, const sdbs__shard *shard)
{
    return sdbs__map_find_domain(&self->after->migration.sources, shard->place.domain) != NULL;
}

static void measure(sdbs__worker *worker, sdbs__step *next)
{
    const forecast *self = worker->data;
    const sdbs__shard *shard = sdbs__shard_at(self->before, worker->index);

    if (self->measures_all || is_source(self, shard))
        sdbs__domain_metadata(&self->sizes[worker->index], &worker->task, &shard->place, next);
    else
        sdbs__task_continue(&worker->task, next);
}

static double weight_of(sdbs__leaf leaf)
{
    return leaf.depth < SDBS__MAX_LEAF_DEPTH ? 1 / (double)(UINT64_C(1) << leaf.depth) : 0;
}

/* The part of an old shard that a new one gets, if items are spread evenly over its hashes. */
static double share_between(const forecast *self, const sdbs__shard *old, const sdbs__shard *new)
{
    const sdbs__map *map = &self->before->map;
    double whole = 0;
    double part = 0;

    for (const sdbs__map_entry *entry = sdbs__map_entry_at(map, old->first_entry); entry;
         entry = sdbs__map_entry_at(map, entry->next)) {
        whole += weight_of(entry->leaf);
        part += weight_of(entry->leaf) *
                sdbs__map_share_of(&self->after->map, new->index, entry->tag, entry->leaf);
    }
    return whole > 0 ? part / whole : 0;
}

static void add_share(sdbs_planned_domain *domain, const sdbs_domain_info *size, double share)
{
    domain->items += (uint64_t)((double)size->item_count * share + 0.5);
    domain->bytes += (uint64_t)((double)sdbs__domain_bytes(size) * share);
}

static sdbs_planned_domain *add_row(forecast *self, const sdbs__layout *layout,
                                    const sdbs__shard *shard, sdbs_domain_fate fate)
{
    row *added = &self->rows[self->plan.domain_count];

    sdbs__leaves_print(&added->leaves, &layout->map, shard, layout);
    added->domain = (sdbs_planned_domain){shard->place.domain, shard->place.location,
                                          sdbs__buffer_text(&added->leaves), fate};
    self->pointers[self->plan.domain_count++] = &added->domain;
    return &added->domain;
}

/* A domain that takes from only one other is no fuller than that. */
static sdbs_status add_new(forecast *self, const sdbs__shard *shard, sdbs_error *error)
{
    sdbs_planned_domain *domain = add_row(self, self->after, shard, SDBS_FATE_NEW);
    size_t source_count = 0;

    for (size_t i = 0; i < sdbs__shard_count(self->before); i++) {
        double share = share_between(self, sdbs__shard_at(self->before, i), shard);

        add_share(domain, &self->sizes[i], share);
        source_count += share > 0;
    }
    self->plan.domains_needed++;
    self->plan.items_to_copy += domain->items;
    if (source_count < 2 || domain->bytes <= self->after->capacity)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_DOMAIN_FULL,
                      "%zu domains of table %s would not fit in one: it would get about %" PRIu64
                      " bytes, and holds %" PRIu64 "; keep more domains, or delete data first",
                      source_count, self->after->table, domain->bytes, self->after->capacity);
}

static void add_old(forecast *self, const sdbs__shard *old)
{
    const sdbs_domain_info *size = &self->sizes[old->index];
    const sdbs__shard *now = sdbs__map_find_domain(&self->after->map, old->place.domain);
    sdbs_domain_fate fate = is_source(self, old) ? SDBS_FATE_SHRUNK : SDBS_FATE_KEPT;

    if (!now) {
        fate = old->is_adopted ? SDBS_FATE_RELEASED : SDBS_FATE_DELETED;
        add_share(add_row(self, self->before, old, fate), size, 1);
        return;
    }
    if (sdbs__shard_is_active(self->before, old) && !sdbs__shard_is_active(self->after, now))
        fate = SDBS_FATE_RETIRED;

    sdbs_planned_domain *domain = add_row(self, self->after, now, fate);
    add_share(domain, size, share_between(self, old, now));
    self->items_to_purge += size->item_count - SDBS__MIN(domain->items, size->item_count);
}

/* The waits are exact. Format 2 also reads the names first, and compares both sides. */
static uint64_t estimate_seconds(const forecast *self, uint64_t source_items)
{
    const sdbs__layout *after = self->after;
    size_t destination_count = sdbs__map_shard_count(&after->migration.destinations);
    bool is_format_2 = after->format >= 2;
    uint64_t wait_ms = (uint64_t)(is_format_2 ? 5 : 4) * (after->lease_ms + after->margin_ms);

    if (destination_count == 0)
        return 0;
    if (after->wait_ms > after->lease_ms)
        wait_ms += after->wait_ms + after->margin_ms;
    return wait_ms / 1000 + self->plan.items_to_copy / (COPY_RATE * destination_count) +
           (is_format_2 ? 3 * source_items / READ_RATE : 0) + self->items_to_purge / PURGE_RATE + 1;
}

static sdbs_status fill_and_show(forecast *self, sdbs__migrator *migrator)
{
    static const sdbs__work work = {measure};
    sdbs_error *error = &migrator->task.error;

    sdbs__task_renew(&migrator->task, migrator->options.timeout_ms);
    sdbs__parallel(&migrator->task, sdbs__shard_count(self->before), &work, self, SDBS__AWAITED);
    if (sdbs__await(&migrator->task) < 0)
        return error->status;
    migrator->source_items = 0;
    for (size_t i = 0; i < sdbs__shard_count(self->before); i++) {
        add_old(self, sdbs__shard_at(self->before, i));
        if (is_source(self, sdbs__shard_at(self->before, i)))
            migrator->source_items += self->sizes[i].item_count;
    }
    for (size_t i = 0; i < sdbs__shard_count(self->after); i++) {
        const sdbs__shard *shard = sdbs__shard_at(self->after, i);

        if (!sdbs__map_find_domain(&self->before->map, shard->place.domain) &&
            add_new(self, shard, error) < 0)
            return error->status;
    }
    for (size_t i = 0; i < self->plan.domain_count; i++) {
        if (self->rows[i].leaves.failed)
            return SDBS__NO_MEMORY(error);
    }
    self->plan.domains = self->pointers;
    self->plan.domains_needed += self->after->migration.journal_count;
    self->plan.seconds = estimate_seconds(self, migrator->source_items);
    self->plan.changes_format = self->after->format > self->before->format;
    if (migrator->options.on_plan)
        migrator->options.on_plan(&self->plan, migrator->options.data);
    return SDBS_OK;
}

sdbs_status sdbs__forecast(sdbs__migrator *self, const sdbs__layout *before,
                           const sdbs__layout *after)
{
    size_t most_rows = sdbs__shard_count(before) + sdbs__shard_count(after);
    forecast work = {before,
                     after,
                     self->options.on_plan != NULL,
                     calloc(sdbs__shard_count(before), sizeof(sdbs_domain_info)),
                     calloc(most_rows, sizeof(row)),
                     calloc(most_rows, sizeof(const sdbs_planned_domain *))};
    sdbs_status status = work.sizes && work.rows && work.pointers
                             ? fill_and_show(&work, self)
                             : SDBS__NO_MEMORY(&self->task.error);

    for (size_t i = 0; i < work.plan.domain_count; i++)
        sdbs__buffer_dispose(&work.rows[i].leaves);
    free(work.sizes);
    free(work.rows);
    free((void *)work.pointers);
    return status;
}
