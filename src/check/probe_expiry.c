/* Probes of the fence: that the service stops taking a write at a time that a client can set. */
#include <inttypes.h>
#include <stdio.h>

#include "check/checker.h"
#include "client/locations.h"
#include "table/grace.h"

enum {
    IN_TIME_MS = 5000, /* half the default lease, which is what a write usually has left at least */
};

static sdbs_status knows_the_clock(sdbs__checker *self)
{
    sdbs__task *task = &self->task;
    sdbs__endpoint *endpoint = NULL;

    if (sdbs__locations_find(&endpoint, task->loop->client, self->scratch.location, &task->error) <
        0)
        return task->error.status;
    sdbs__lock();
    bool is_known = endpoint->clock.known;
    sdbs__unlock();
    return is_known ? SDBS_OK : sdbs__checker_refute(self, "no reply had a Date header");
}

/* Like a table's fence, but a refusal is final. */
static sdbs__fence fence_in(const sdbs__checker *self, int64_t ms)
{
    return (sdbs__fence){sdbs__now() + SDBS__MS(ms), SDBS__NEVER,
                         .grace = SDBS__MS(self->grace_ms)};
}

static sdbs_status send_fenced(sdbs__checker *self, sdbs__action action, sdbs__fence fence)
{
    const sdbs__get get = {self->item, strlen(self->item), .fence = fence};
    const sdbs__change change = {action, .fence = fence};
    bool puts = action == SDBS__PUT_ATTRIBUTES || action == SDBS__BATCH_PUT_ATTRIBUTES;
    sdbs_item *item = NULL;

    if (sdbs__action_writes_items(action))
        sdbs__checker_send(&self->task, self, self->item,
                           (const sdbs_attr[]){sdbs__checker_pair(SDBS__PROBE_FIELD, "fenced")},
                           puts ? 1 : 0, change, SDBS__AWAITED);
    else if (action == SDBS__GET_ATTRIBUTES)
        sdbs__get_attributes(&item, &self->task, &self->scratch, &get, SDBS__AWAITED);
    else
        sdbs__send_change(&self->task, &self->scratch, &change, SDBS__AWAITED);
    sdbs__await(&self->task);
    sdbs_item_free(item);
    return self->task.error.status;
}

/* A refusal that was slow to come may be of a request that was held up, so that is sent again. */
static sdbs_status is_taken_in_time(sdbs__checker *self, sdbs__action action)
{
    for (;;) {
        sdbs__time prompt_by = sdbs__now() + SDBS__MS(IN_TIME_MS / 2);

        send_fenced(self, action, fence_in(self, IN_TIME_MS));
        if (!sdbs__task_catch(&self->task, SDBS__LEASE_EXPIRED))
            return self->task.error.status;
        if (sdbs__now() < prompt_by)
            return sdbs__checker_refute(self, "%s was refused as expired with %d ms to go",
                                        sdbs__action_name(action), IN_TIME_MS);
    }
}

static sdbs_status is_refused_late(sdbs__checker *self, sdbs__action action)
{
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    if (send_fenced(self, action, fence_in(self, -SDBS__DEFAULT_MARGIN_MS)) == SDBS_OK)
        return sdbs__checker_refute(self, "%s was taken %" PRIu32 " ms after its Expires",
                                    sdbs__action_name(action),
                                    self->grace_ms + SDBS__DEFAULT_MARGIN_MS);
    sdbs__task_catch(&self->task, SDBS__LEASE_EXPIRED);
    return self->task.error.status;
}

static sdbs_status date_tells_the_time(sdbs__checker *self, const void *data)
{
    (void)data;
    self->clock_holds =
        knows_the_clock(self) == SDBS_OK && is_taken_in_time(self, SDBS__GET_ATTRIBUTES) == SDBS_OK;
    return self->task.error.status;
}

static sdbs_status grace_is_bounded(sdbs__checker *self, const void *data)
{
    const sdbs__grace_query query = {self->scratch, SDBS__DEFAULT_MARGIN_MS};

    (void)data;
    if (!self->clock_holds)
        return sdbs__checker_skip(self, "it needs the probe clock to hold");
    sdbs__measure_grace(&self->grace_ms, &self->task, &query, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_ERR_MARGIN)
        return sdbs__checker_refute(self, "a get was taken over an hour after its Expires");
    if (sdbs__task_failed(&self->task))
        return self->task.error.status;

    self->grace_is_known = true;
    if (self->grace_ms == 0) {
        snprintf(self->detail, sizeof(self->detail), "the default margin covers the grace");
    } else {
        snprintf(self->detail, sizeof(self->detail), "the grace is about %" PRIu32 " ms",
                 self->grace_ms);
        self->consequence = "a new table records it, and so is in format 2, which release 0.1 "
                            "refuses; run verify on each table that 0.1 made";
    }
    return SDBS_OK;
}

/* The grace is measured with reads, but it is writes that must keep to it. */
static sdbs_status writes_expire_alike(sdbs__checker *self, const void *data)
{
    static const sdbs__action writes[] = {SDBS__PUT_ATTRIBUTES, SDBS__BATCH_PUT_ATTRIBUTES,
                                          SDBS__DELETE_ATTRIBUTES, SDBS__BATCH_DELETE_ATTRIBUTES};

    (void)data;
    if (!self->grace_is_known)
        return sdbs__checker_skip(self, "it needs the probe grace to hold");
    if (is_taken_in_time(self, SDBS__PUT_ATTRIBUTES) < 0 || sdbs__checker_put(self, "1") < 0)
        return self->task.error.status;
    for (size_t i = 0; i < SDBS__COUNT(writes); i++) {
        if (is_refused_late(self, writes[i]) < 0)
            return self->task.error.status;
    }
    if (sdbs__checker_expect(self, "1", "writes that were refused as expired") < 0)
        return self->task.error.status;
    self->uncertainty = (sdbs__uncertainty){0}; /* there may be no domain to run it again in */
    return is_refused_late(self, SDBS__DELETE_DOMAIN);
}

const sdbs__probe sdbs__expiry_probes[] = {
    {"clock", date_tells_the_time, NULL, "Expires goes by the clock of the Date header",
     "writes to a table fail; look for a proxy that drops or rewrites that header"},
    {"grace", grace_is_bounded, NULL, "a read is refused within an hour of its Expires",
     "no margin can keep a late write out, so create, adopt and split fail"},
    {"write-expiry", writes_expire_alike, NULL, "writes expire when reads do",
     "writes can fail, or a late one can store an insert twice or be lost in a split; keep no "
     "table here"},
    {NULL},
};
