#include "table/lease.h"

#include <assert.h>
#include <inttypes.h>

#include "route/timing.h"
#include "table/grace.h"

#define MAX_LAYOUT_AGE SDBS__MS(5000)
#define BRIEF_WAIT SDBS__MS(1000)

/* Nobody waits for a refresh of the second kind, so one that hangs holds up no call. */
enum {
    NEEDED,
    AHEAD,
    AHEAD_BRIEFLY
};

typedef struct lease_read {
    sdbs__task task;
    sdbs_table *table;
    sdbs__lease *out;
} lease_read;

typedef struct refresh_job {
    sdbs__job job;
    sdbs__lease lease;
} refresh_job;

sdbs__layout *sdbs__lease_peek(sdbs_table *table)
{
    sdbs__table_lock(table);
    sdbs__layout *layout = sdbs__layout_retain(table->lease.layout);
    sdbs__unlock();
    return layout;
}

void sdbs__lease_offer(sdbs_table *table, const sdbs__lease *lease)
{
    sdbs__layout *layout = lease->layout;
    sdbs__lease *held = &table->lease;
    sdbs__layout *replaced = NULL;

    assert(sdbs__layout_same_table(layout, table->opened));
    sdbs__table_lock(table);
    if (layout->version > held->layout->version) {
        replaced = held->layout;
        table->version_known_at = sdbs__now();
        *held = (sdbs__lease){sdbs__layout_retain(layout), lease->read_at};
    } else if (layout->version == held->layout->version) {
        held->read_at = SDBS__MAX(held->read_at, lease->read_at);
    }
    table->refreshing_until = 0;
    sdbs__unlock();
    if (replaced)
        sdbs__log(&table->client->logger, SDBS_LOG_INFO, table->client->catalog.domain,
                  "table %s has changed to version %" PRIu64 ", with %zu domains", layout->table,
                  layout->version, sdbs__shard_count(layout));
    sdbs__layout_release(replaced);
}

static void fail_as_gone(const sdbs_table *table, const char *fate, sdbs_error *error)
{
    sdbs__error_set(error, SDBS_ERR_NO_SUCH_TABLE,
                    "table %s %s since it was opened; close this handle and open it anew",
                    table->opened->table, fate);
}

/* What a read shows to have become of the handle's table, or NULL if it is still there. */
static const char *fate_of(const sdbs_table *table, const sdbs__layout *seen, sdbs_status status)
{
    if (seen && !sdbs__layout_same_table(seen, table->opened))
        return "has been dropped and created again";
    if (seen ? sdbs__layout_is_dropping(seen) && !table->is_dropper
             : status == SDBS_ERR_NO_SUCH_TABLE)
        return "has been dropped";
    return NULL;
}

/* An older version is normal in a reply that was overtaken, but not in one asked for later. */
static bool has_gone_back(sdbs_table *table, const sdbs__lease *seen)
{
    sdbs__table_lock(table);
    bool gone_back = seen->layout->version < table->lease.layout->version &&
                     seen->read_at > table->version_known_at;
    sdbs__unlock();
    return gone_back;
}

static void on_layout_read(sdbs__task *task)
{
    lease_read *self = SDBS__STEP(task, lease_read);
    sdbs_table *table = self->table;
    const sdbs__layout *seen = self->out->layout;
    const char *fate = fate_of(table, seen, task->error.status);

    if (sdbs__layout_same_table(seen, table->opened) && has_gone_back(table, self->out)) {
        sdbs__error_set(
            &task->error, SDBS_ERR_BAD_LAYOUT,
            "the layout of table %s has gone back to an older version; if the catalog was "
            "restored, check that it names every tag in use, and open the table anew",
            table->opened->table);
    } else if (fate) {
        sdbs__table_lock(table);
        table->gone = fate;
        sdbs__unlock();
        fail_as_gone(table, fate, &task->error);
    } else if (seen) {
        sdbs__lease_offer(table, self->out);
    }
    sdbs__task_exit(task);
}

void sdbs__lease_read(sdbs__lease *out, sdbs__task *task, sdbs_table *table, sdbs__step *next)
{
    lease_read *self = sdbs__task_spawn(task, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->out = out;
    sdbs__catalog_read_layout(out, &self->task, table->opened->table, on_layout_read);
}

static void explain_outage(sdbs_table *table, sdbs_error *error)
{
    const char *name = table->opened->table;

    sdbs__table_lock(table);
    sdbs__time slow_read = table->slow_read;
    uint32_t lease_ms = table->lease.layout->lease_ms;
    sdbs__unlock();

    if (slow_read > 0)
        sdbs__error_reword(
            error, error->status,
            "catalog %s takes %" PRId64 " ms to answer, which uses up the lease of %" PRIu32
            " ms on table %s; lengthen that with: sdbshard set %s --lease-ms MS",
            table->client->catalog.domain, slow_read / SDBS__MS(1), lease_ms, name, name);
    else
        sdbs__error_reword(error, error->status,
                           "catalog %s did not renew the lease on table %s (a longer one rides out "
                           "an outage: sdbshard set %s --lease-ms MS): %s",
                           table->client->catalog.domain, name, name, error->message);
}

static void on_refreshed(sdbs__task *task)
{
    refresh_job *self = SDBS__STEP(task, refresh_job);
    sdbs_table *table = self->job.spec.owner;

    if (sdbs__is_outage(task->error.status)) {
        explain_outage(table, &task->error);
    } else if (!sdbs__task_failed(task) && !self->job.was_left) {
        bool is_used_up = sdbs__now() >= sdbs__lease_time_left(&self->lease, 1);

        sdbs__table_lock(table);
        table->slow_read = is_used_up ? sdbs__now() - self->lease.read_at : 0;
        sdbs__unlock();
    }
    sdbs__lease_release(&self->lease);
    sdbs__job_finish(task);
}

static void refresh(sdbs__task *task)
{
    refresh_job *self = SDBS__STEP(task, refresh_job);

    sdbs__lease_read(&self->lease, task, self->job.spec.owner, on_refreshed);
}

static sdbs__job_spec refresh_of(sdbs_table *table, uint64_t kind)
{
    return sdbs__table_job(table, refresh, sizeof(refresh_job), kind);
}

void sdbs__lease_start_refresh(const sdbs__task *task, sdbs_table *table)
{
    sdbs__job_start_ahead(task, refresh_of(table, NEEDED), SDBS__REFRESH_AHEAD_EVERY);
}

/* A rare caller's loop never runs for long enough to read the reply to a refresh that it left. */
static void refresh_ahead(const sdbs__task *task, sdbs_table *table, bool has_lost_the_last)
{
    sdbs__job_spec spec = refresh_of(table, has_lost_the_last ? AHEAD_BRIEFLY : AHEAD);

    spec.may_be_left = !has_lost_the_last;
    sdbs__job_start_ahead(task, spec, has_lost_the_last ? BRIEF_WAIT : SDBS__BACKGROUND_TIME);
}

bool sdbs__lease_take(sdbs__lease *lease, sdbs__task *task, sdbs_table *table,
                      sdbs__time not_before, sdbs__step *retry)
{
    const sdbs__lease *held = &table->lease;
    sdbs__layout *replaced = lease->layout;
    sdbs__time now = sdbs__now();

    sdbs__table_lock(table);
    const char *fate = table->gone;
    bool usable = !fate && held->read_at >= not_before && now < sdbs__lease_time_left(held, 1);
    bool ageing = usable && now >= table->refreshing_until &&
                  now >= SDBS__MIN(sdbs__lease_time_left(held, 2), held->read_at + MAX_LAYOUT_AGE);
    bool has_lost_the_last =
        table->refreshing_until > 0 &&
        now >= table->refreshing_until - SDBS__REFRESH_AHEAD_EVERY + SDBS__BACKGROUND_TIME;
    if (usable)
        *lease = (sdbs__lease){sdbs__layout_retain(held->layout), held->read_at};
    if (ageing)
        table->refreshing_until = now + SDBS__REFRESH_AHEAD_EVERY;
    sdbs__unlock();

    if (fate) {
        fail_as_gone(table, fate, &task->error);
        sdbs__task_continue(task, retry);
    } else if (!usable) {
        sdbs__job_join(task, refresh_of(table, NEEDED), retry);
    } else {
        sdbs__layout_release(replaced);
    }
    if (ageing)
        refresh_ahead(task, table, has_lost_the_last);
    return usable;
}

sdbs_status sdbs__lease_await(sdbs__lease *lease, sdbs__task *task, sdbs_table *table,
                              sdbs__time not_before)
{
    while (!sdbs__lease_take(lease, task, table, not_before, SDBS__AWAITED)) {
        if (sdbs__await(task) < 0)
            return task->error.status;
    }
    return SDBS_OK;
}

bool sdbs__fence_shows_less_grace(sdbs__fence *fence)
{
    if (!fence->was_refused || fence->grace == 0 || sdbs__now() >= fence->send_by)
        return false;
    fence->send_by = 0;
    return true;
}

static bool renew_fence(sdbs__fence *fence, sdbs__task *task, const sdbs_place *place,
                        sdbs__step *retry);

static sdbs__fence renewable_fence(sdbs_table *table, const sdbs__lease *lease,
                                   const sdbs_place *place, sdbs__cutoff cutoff)
{
    sdbs__fence fence =
        sdbs__lease_fence(lease, sdbs__table_grace(table, lease->layout, place->location));

    fence.renew = renew_fence;
    fence.table = table;
    fence.version = lease->layout->version;
    fence.cutoff = cutoff;
    sdbs__fence_shorten(&fence, &cutoff);
    return fence;
}

static bool renew_fence(sdbs__fence *fence, sdbs__task *task, const sdbs_place *place,
                        sdbs__step *retry)
{
    sdbs__lease lease = {0};

    if (sdbs__fence_shows_less_grace(fence)) {
        sdbs__remeasure_grace(task, fence->table, place, retry);
        return false;
    }
    if (sdbs__cutoff_has_come(&fence->cutoff)) {
        sdbs__error_set(&task->error, SDBS__LEASE_EXPIRED, "the write's claims have run out");
        sdbs__task_continue(task, retry);
        return false;
    }
    if (fence->was_refused)
        sdbs__lease_start_refresh(task, fence->table);
    if (!sdbs__lease_take(&lease, task, fence->table, 0, retry))
        return false;

    bool is_same_layout = lease.layout->version == fence->version;
    if (is_same_layout) {
        *fence = renewable_fence(fence->table, &lease, place, fence->cutoff);
    } else {
        sdbs__error_set(&task->error, SDBS__LEASE_EXPIRED, "the table's layout has changed");
        sdbs__task_continue(task, retry);
    }
    sdbs__lease_release(&lease);
    return is_same_layout;
}

void sdbs__send_fenced(sdbs__task *task, sdbs_table *table, const sdbs__lease *lease,
                       const sdbs_place *place, sdbs__change change, sdbs__step *next)
{
    change.fence =
        table ? renewable_fence(table, lease, place, change.fence.cutoff)
              : sdbs__lease_fence(lease, sdbs__grace_at(&lease->layout->graces, place->location));
    sdbs__send_change(task, place, &change, next);
}
