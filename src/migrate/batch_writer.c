#include "migrate/batch_writer.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BATCHES_PER_LANE = 8,
    MAX_BYTES = 32 * 1000 * 1000,
    FIRST_GAP_MS = 100,
    MAX_GAP_MS = 250,
    LONGEST_THROTTLING_MS = 300000
};

typedef struct batch {
    sdbs__task task;
    sdbs__link link;
    size_t domain;
    sdbs_item *items[SDBS_MAX_BATCH_ITEMS];
    size_t count;
    size_t bytes;
    sdbs__time lease_read_at;
    sdbs__attempts attempts;
    sdbs__time failing_since; /* or 0 */
} batch;

typedef struct sdbs__lane {
    batch *open; /* that is still being filled, or NULL */
    size_t sent_count;
} lane;

static void free_batch(sdbs__batch_writer *self, batch *own)
{
    self->bytes -= own->bytes;
    while (own->count > 0)
        sdbs_item_free(own->items[--own->count]);
    free(own);
}

static const sdbs_item *pairs_of(const sdbs_item *item)
{
    return item->attr_count > 0 ? item : NULL;
}

/* It comes back after each lease, and check_stall() says whether it goes again. */
static void send_batch(sdbs__batch_writer *self, batch *own)
{
    sdbs__migrator *migrator = self->migrator;
    sdbs__item_change items[SDBS_MAX_BATCH_ITEMS];
    sdbs__action action = self->action;

    for (size_t i = 0; i < own->count; i++)
        items[i] = (sdbs__item_change){own->items[i]->name, own->items[i]->name_length,
                                       pairs_of(own->items[i])};
    /* The largest items fit a plain request, but no batch. */
    if (own->count == 1 && items[0].pairs)
        action = SDBS__PUT_ATTRIBUTES;
    own->lease_read_at = migrator->lease.read_at;
    sdbs__task_init(&own->task, migrator->task.loop, migrator->options.timeout_ms);
    sdbs__send_fenced(&own->task, NULL, &migrator->lease,
                      &sdbs__map_shard(self->domains, own->domain)->place,
                      (sdbs__change){action, items, own->count, &migrator->uncertainty,
                                     .attempts = &own->attempts},
                      SDBS__AWAITED);
}

/* Gentle batches start slowly and gather speed only until the first 503; then ten a second at most.
 */
static void adjust_gap(sdbs__batch_writer *self, bool throttled)
{
    sdbs__time gap = self->gap ? self->gap : SDBS__MS(FIRST_GAP_MS);

    self->was_throttled = self->was_throttled || throttled;
    gap = throttled ? SDBS__MIN(2 * gap, SDBS__MS(MAX_GAP_MS)) : gap - gap / 32;
    self->gap = self->was_throttled ? SDBS__MAX(gap, SDBS__MS(FIRST_GAP_MS)) : gap;
}

/*
 * Writers need the journals, which are at the destinations' locations. So an outage there must end
 * the migration. Throttling is more likely to pass, and gets longer.
 */
static sdbs_status check_stall(const sdbs__batch_writer *self, batch *own)
{
    sdbs__migrator *migrator = self->migrator;
    uint32_t limit_ms = migrator->options.timeout_ms ? migrator->options.timeout_ms
                                                     : migrator->task.loop->timeout_ms;

    if (own->attempts.failed == 0)
        return SDBS_OK;
    if (own->attempts.throttled)
        limit_ms = SDBS__MAX(limit_ms, LONGEST_THROTTLING_MS);
    if (!own->failing_since)
        own->failing_since = sdbs__now();

    sdbs__time stalled_for = sdbs__now() - own->failing_since;
    if (stalled_for < SDBS__MS(limit_ms))
        return SDBS_OK;
    return SDBS__FAIL(&migrator->task.error, SDBS_ERR_TIMEOUT,
                      "domain %s has not taken a batch in %" PRId64 " s of trying",
                      sdbs__map_shard(self->domains, own->domain)->place.domain,
                      stalled_for / SDBS__MS(1000));
}

/* Sends again each batch that its lease has outlasted, if the migration is still its own. */
static sdbs_status collect(sdbs__batch_writer *self)
{
    sdbs__migrator *migrator = self->migrator;

    for (sdbs__link *link = self->sent.next; link != &self->sent;) {
        batch *own = SDBS__OWNER(link, batch, link);

        link = link->next;
        if (!sdbs__task_is_idle(&own->task))
            continue;
        adjust_gap(self, own->attempts.throttled);
        if (own->task.error.status == SDBS__LEASE_EXPIRED) {
            if (sdbs__migrator_lease(migrator, own->lease_read_at + 1) < 0 ||
                sdbs__migrator_check(migrator) < 0 || check_stall(self, own) < 0)
                break;
            send_batch(self, own);
        } else if (sdbs__task_failed(&own->task)) {
            migrator->task.error = own->task.error;
            break;
        } else {
            self->lanes[own->domain].sent_count--;
            sdbs__list_remove(&own->link);
            free_batch(self, own);
        }
    }
    return migrator->task.error.status;
}

static sdbs_status wait_until_at_most(sdbs__batch_writer *self, const lane *own, size_t count)
{
    while (collect(self) == SDBS_OK && own->sent_count > count &&
           sdbs__migrator_turn(self->migrator) == SDBS_OK)
        continue;
    return self->migrator->task.error.status;
}

static sdbs_status send_open(sdbs__batch_writer *self, lane *own)
{
    sdbs__migrator *migrator = self->migrator;

    if (!own->open || wait_until_at_most(self, own, BATCHES_PER_LANE - 1) < 0 ||
        sdbs__migrator_check(migrator) < 0)
        return migrator->task.error.status;

    sdbs__time sent_at = sdbs__now();
    sdbs__list_append(&self->sent, &own->open->link);
    own->sent_count++;
    send_batch(self, own->open);
    own->open = NULL;
    if (self->is_gentle && wait_until_at_most(self, own, 0) == SDBS_OK)
        sdbs__pause(&migrator->task, sent_at + self->gap);
    return migrator->task.error.status;
}

static sdbs_status make_room(sdbs__batch_writer *self, size_t domain, size_t bytes)
{
    sdbs_error *error = &self->migrator->task.error;

    if (!self->lanes) {
        sdbs__list_init(&self->sent);
        if (!(self->lanes = calloc(sdbs__map_shard_count(self->domains), sizeof(lane))))
            return SDBS__NO_MEMORY(error);
    }

    lane *own = &self->lanes[domain];
    if ((self->bytes > MAX_BYTES && sdbs__batch_writer_flush(self) < 0) ||
        (own->open && !sdbs__fits_batch(own->open->count + 1, own->open->bytes + bytes) &&
         send_open(self, own) < 0))
        return error->status;
    if (!own->open && !(own->open = calloc(1, sizeof(batch))))
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

sdbs_status sdbs__batch_writer_add(sdbs__batch_writer *self, size_t domain, sdbs_item *item)
{
    if (!item)
        return SDBS__NO_MEMORY(&self->migrator->task.error);

    size_t bytes = sdbs__params_batch_item_bound(item->name_length, pairs_of(item));
    sdbs_status status = make_room(self, domain, bytes);
    if (status != SDBS_OK) {
        sdbs_item_free(item);
        return status;
    }

    batch *open = self->lanes[domain].open;
    open->domain = domain;
    open->items[open->count++] = item;
    open->bytes += bytes;
    self->bytes += bytes;
    return SDBS_OK;
}

sdbs_status sdbs__batch_writer_send(sdbs__batch_writer *self)
{
    sdbs_status status = SDBS_OK;

    for (size_t i = 0; self->lanes && i < sdbs__map_shard_count(self->domains) && status == SDBS_OK;
         i++)
        status = send_open(self, &self->lanes[i]);
    return status;
}

sdbs_status sdbs__batch_writer_flush(sdbs__batch_writer *self)
{
    sdbs_status status = sdbs__batch_writer_send(self);

    for (size_t i = 0; self->lanes && i < sdbs__map_shard_count(self->domains) && status == SDBS_OK;
         i++)
        status = wait_until_at_most(self, &self->lanes[i], 0);
    return status;
}

void sdbs__batch_writer_close(sdbs__batch_writer *self)
{
    if (!self->lanes)
        return;
    while (!sdbs__list_is_empty(&self->sent)) {
        batch *own = SDBS__OWNER(sdbs__list_shift(&self->sent), batch, link);

        sdbs__task_cancel(&own->task);
        sdbs__await(&own->task);
        free_batch(self, own);
    }
    for (size_t i = 0; i < sdbs__map_shard_count(self->domains); i++) {
        if (self->lanes[i].open)
            free_batch(self, self->lanes[i].open);
    }
    free(self->lanes);
}
