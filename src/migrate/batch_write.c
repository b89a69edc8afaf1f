/* The splitter's own writes. Like any other, each is fenced by a lease. */
#include "engine/parallel.h"
#include "migrate/splitter.h"

enum {
    MAX_BATCHES_AT_ONCE = 8,
    FIRST_GAP_MS = 100,
    MAX_GAP_MS = 250
};

typedef struct batch {
    sdbs__item_change items[SDBS_MAX_BATCH_ITEMS];
    size_t count;
    sdbs__attempts attempts;
    bool done;
} batch;

/* Batches that are sent together. */
typedef struct batch_group {
    sdbs__splitter *splitter;
    const sdbs_place *place;
    sdbs__action action;
    batch batches[MAX_BATCHES_AT_ONCE];
    size_t count;
} batch_group;

/* Returns how many items the new batch took. */
static size_t add_batch(batch_group *group, const sdbs_item *const *items, size_t count)
{
    batch *added = &group->batches[group->count++];

    *added = (batch){0};
    for (size_t bytes = 0; added->count < count; added->count++) {
        const sdbs_item *item = items[added->count];
        const sdbs_item *pairs = group->action == SDBS__BATCH_PUT_ATTRIBUTES ? item : NULL;

        bytes += sdbs__params_batch_item_bound(item->name_length, pairs);
        if (!sdbs__fits_batch(added->count + 1, bytes))
            break;
        added->items[added->count] = (sdbs__item_change){item->name, item->name_length, pairs};
    }
    return added->count;
}

static void send_batch(sdbs__worker *worker, sdbs__step *next)
{
    batch_group *group = worker->data;
    sdbs__splitter *splitter = group->splitter;
    batch *own = &group->batches[worker->index];
    /* The largest items fit a plain put, but no batch. */
    bool is_plain_put = own->count == 1 && group->action == SDBS__BATCH_PUT_ATTRIBUTES;

    /* It comes back after each lease, so that a long stall is reported and gets a new deadline. */
    sdbs__send_fenced(&worker->task, NULL, &splitter->lease, group->place,
                      (sdbs__change){is_plain_put ? SDBS__PUT_ATTRIBUTES : group->action,
                                     own->items, own->count, &splitter->uncertainty,
                                     .attempts = &own->attempts},
                      next);
}

static void on_batch_sent(sdbs__worker *worker)
{
    batch_group *group = worker->data;

    group->batches[worker->index].done = !sdbs__task_catch(&worker->task, SDBS__LEASE_EXPIRED);
}

/* Leaves in the group the batches that must be sent again, if the split is still its own. */
static sdbs_status send_group(batch_group *group)
{
    static const sdbs__work work = {send_batch, on_batch_sent};
    sdbs__splitter *splitter = group->splitter;
    size_t left = 0;

    if (sdbs__splitter_check(splitter) < 0)
        return splitter->task.error.status;
    sdbs__parallel(&splitter->task, group->count, &work, group, SDBS__AWAITED);
    sdbs__await(&splitter->task);
    for (size_t i = 0; i < group->count; i++) {
        if (!group->batches[i].done)
            group->batches[left++] = group->batches[i];
    }
    group->count = left;
    if (left > 0 && !sdbs__task_failed(&splitter->task))
        sdbs__splitter_lease(splitter, splitter->lease.read_at + 1);
    return splitter->task.error.status;
}

/*
 * The source's limit on writes is shared with live traffic. So deletes start slowly and gather
 * speed only until the first 503; from then on they keep to ten a second or fewer.
 */
static void throttle_deletes(sdbs__splitter *self, bool throttled, sdbs__time sent_at)
{
    sdbs__time gap = self->purge_gap ? self->purge_gap : SDBS__MS(FIRST_GAP_MS);

    self->was_throttled = self->was_throttled || throttled;
    gap = throttled ? SDBS__MIN(2 * gap, SDBS__MS(MAX_GAP_MS)) : gap - gap / 32;
    self->purge_gap = self->was_throttled ? SDBS__MAX(gap, SDBS__MS(FIRST_GAP_MS)) : gap;
    sdbs__pause(&self->task, sent_at + self->purge_gap);
}

sdbs_status sdbs__batch_write(sdbs__splitter *self, const sdbs_place *place, sdbs__action action,
                              const sdbs_item *const *items, size_t count)
{
    bool is_live = place == &self->places.source;
    batch_group group = {self, place, action};

    for (size_t taken = 0; taken < count || group.count > 0;) {
        sdbs__time sent_at = sdbs__now();

        while (taken < count && group.count < (is_live ? 1 : MAX_BATCHES_AT_ONCE))
            taken += add_batch(&group, items + taken, count - taken);
        if (send_group(&group) < 0)
            return self->task.error.status;
        if (is_live)
            throttle_deletes(self, group.batches[0].attempts.throttled, sent_at);
    }
    return SDBS_OK;
}

sdbs_status sdbs__batch_write_settle(sdbs__splitter *self)
{
    return sdbs__splitter_wait(self, "waiting for a lost request to expire",
                               self->uncertainty.settled_at);
}
