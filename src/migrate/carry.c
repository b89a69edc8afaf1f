/* The splitter's own writes. Like any other, each is fenced by a lease. */
#include "base/item.h"
#include "client/client.h"
#include "domain/build.h"
#include "engine/parallel.h"
#include "migrate/splitter.h"
#include "wire/params.h"

enum {
    WIDTH = 8,
    FIRST_GAP_MS = 100,
    MAX_GAP_MS = 250
};

typedef struct batch {
    const sdbs_item *const *items;
    size_t count;
    bool done;
} batch;

/* Batches that are sent together. */
typedef struct wave {
    sdbs__splitter *splitter;
    const sdbs_place *place;
    sdbs__action action;
    batch batches[WIDTH];
    size_t count;
    bool throttled;
} wave;

static const sdbs_item *pairs_of(const wave *self, const sdbs_item *item)
{
    return self->action == SDBS__BATCH_PUT_ATTRIBUTES ? item : NULL;
}

/* Returns how many items the new batch took. */
static size_t add_batch(wave *self, const sdbs_item *const *items, size_t count)
{
    size_t taken = 0;

    for (size_t bytes = 0; taken < SDBS__MIN(count, SDBS_MAX_BATCH_ITEMS); taken++) {
        bytes +=
            sdbs__params_batch_item_bound(items[taken]->name_length, pairs_of(self, items[taken]));
        if (taken > 0 && bytes > SDBS__ITEM_BYTES_PER_BATCH)
            break;
    }
    self->batches[self->count++] = (batch){items, taken};
    return taken;
}

static void send_batch(sdbs__worker *worker, sdbs__step *next)
{
    const wave *self = worker->data;
    const batch *own = &self->batches[worker->index];
    const sdbs_item *first = own->items[0];

    /* The largest items fit a plain put, but no batch. */
    if (own->count == 1 && self->action == SDBS__BATCH_PUT_ATTRIBUTES) {
        sdbs__build_write(&worker->request, SDBS__PUT_ATTRIBUTES, self->place->domain, first->name,
                          first->name_length, first, NULL);
    } else {
        sdbs__request_begin(&worker->request, self->action, self->place->domain);
        for (size_t i = 0; i < own->count; i++)
            sdbs__params_batch_item(&worker->request.form, i, own->items[i]->name,
                                    own->items[i]->name_length, pairs_of(self, own->items[i]));
    }
    sdbs__lease_fence(&self->splitter->lease, &worker->request);
    sdbs__request_send_to(&worker->request, self->place->location, &worker->task, next);
}

static void note_outcome(sdbs__worker *worker)
{
    wave *self = worker->data;
    sdbs__splitter *splitter = self->splitter;

    self->batches[worker->index].done = !sdbs__task_failed(&worker->task);
    self->throttled = self->throttled || worker->request.throttled;
    if (worker->request.uncertain)
        splitter->settled_at = sdbs__lease_settled_at(&splitter->lease);
    if (worker->request.postponed)
        sdbs__task_clear_error(&worker->task);
}

/* Leaves in the wave the batches that need a newer lease. */
static sdbs_status send_wave(wave *self)
{
    static const sdbs__work work = {send_batch, note_outcome};
    sdbs__splitter *splitter = self->splitter;
    size_t left = 0;

    if (sdbs__splitter_check(splitter) < 0)
        return splitter->task.error.status;
    sdbs__parallel(&splitter->task, self->count, &work, self, SDBS__AWAITED);
    if (sdbs__await(&splitter->task) < 0)
        return splitter->task.error.status;
    for (size_t i = 0; i < self->count; i++) {
        if (!self->batches[i].done)
            self->batches[left++] = self->batches[i];
    }
    self->count = left;
    return left > 0 ? sdbs__splitter_lease(splitter, splitter->lease.read_at + 1) : SDBS_OK;
}

/*
 * The source's limit on writes is shared with live traffic. So deletes start slowly and gather
 * speed only until the first 503; from then on they keep to ten a second or fewer.
 */
static void make_way(sdbs__splitter *self, bool throttled, sdbs__time sent_at)
{
    sdbs__time gap = self->purge_gap ? self->purge_gap : SDBS__MS(FIRST_GAP_MS);

    self->was_throttled = self->was_throttled || throttled;
    gap = throttled ? SDBS__MIN(2 * gap, SDBS__MS(MAX_GAP_MS)) : gap - gap / 32;
    self->purge_gap = self->was_throttled ? SDBS__MAX(gap, SDBS__MS(FIRST_GAP_MS)) : gap;
    sdbs__pause(&self->task, sent_at + self->purge_gap);
}

sdbs_status sdbs__carry(sdbs__splitter *self, const sdbs_place *place, sdbs__action action,
                        const sdbs_item *const *items, size_t count)
{
    bool is_live = place == &self->places.source;
    wave next = {self, place, action};

    for (size_t taken = 0; taken < count || next.count > 0;) {
        sdbs__time sent_at = sdbs__now();

        while (taken < count && next.count < (is_live ? 1 : WIDTH))
            taken += add_batch(&next, items + taken, count - taken);
        next.throttled = false;
        if (send_wave(&next) < 0)
            return self->task.error.status;
        if (is_live)
            make_way(self, next.throttled, sent_at);
    }
    return SDBS_OK;
}

sdbs_status sdbs__carry_settle(sdbs__splitter *self)
{
    return sdbs__splitter_wait(self, "waiting for a lost request to expire", self->settled_at);
}
