#include "table/lease.h"

#include <inttypes.h>

#include "base/log.h"
#include "client/client.h"
#include "engine/job.h"

/* The time at which the lease has this many quarters of its life left. */
static sdbs__time when_left(const sdbs__lease *lease, int quarters)
{
    return lease->read_at + SDBS__MS(lease->layout->lease_ms) / 4 * (4 - quarters);
}

sdbs__time sdbs__lease_end(const sdbs__lease *lease)
{
    return when_left(lease, 0);
}

sdbs__time sdbs__lease_settled_at(const sdbs__lease *lease)
{
    return sdbs__lease_end(lease) + SDBS__MS(lease->layout->margin_ms);
}

void sdbs__lease_fence(const sdbs__lease *lease, sdbs__request *request)
{
    sdbs__request_fence(request, lease->read_at, SDBS__MS(lease->layout->lease_ms));
}

void sdbs__lease_release(sdbs__lease *lease)
{
    sdbs__layout_release(lease->layout);
    lease->layout = NULL;
}

sdbs__layout *sdbs__lease_peek(sdbs_table *table)
{
    sdbs__table_lock(table);
    sdbs__layout *layout = sdbs__layout_retain(table->lease.layout);
    sdbs__unlock();
    return layout;
}

void sdbs__lease_offer(sdbs_table *table, sdbs__layout *layout, sdbs__time read_at)
{
    sdbs__lease *held = &table->lease;
    sdbs__layout *replaced = NULL;

    sdbs__table_lock(table);
    if (layout->version > held->layout->version) {
        replaced = held->layout;
        table->version_known_at = sdbs__now();
        *held = (sdbs__lease){sdbs__layout_retain(layout), read_at};
    } else if (layout->version == held->layout->version && read_at > held->read_at) {
        held->read_at = read_at;
    }
    table->refreshing_until = 0;
    sdbs__unlock();
    if (replaced)
        sdbs__log(&table->client->logger, SDBS_LOG_INFO, table->client->catalog,
                  "table %s has changed to version %" PRIu64 ", with %zu domains", layout->table,
                  layout->version, sdbs__shard_count(layout));
    sdbs__layout_release(replaced);
}

static sdbs_status fail_as_gone(const sdbs_table *table, const char *fate, sdbs_error *error)
{
    return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_TABLE,
                      "table %s %s since it was opened; close this handle and open it anew",
                      table->opened->table, fate);
}

/* An older version is normal in a reply that was overtaken, but not in one asked for later. */
static bool has_gone_back(sdbs_table *table, const sdbs__layout *layout, sdbs__time read_at)
{
    sdbs__table_lock(table);
    bool gone_back =
        layout->version < table->lease.layout->version && read_at > table->version_known_at;
    sdbs__unlock();
    return gone_back;
}

sdbs_status sdbs__lease_learn(sdbs__layout **out, sdbs__catalog_call *call, sdbs__task *task,
                              sdbs_table *table)
{
    sdbs_status status = sdbs__catalog_take_layout(out, call, task, table->opened->table);
    bool replaced = *out && !sdbs__layout_same_table(*out, table->opened);

    if (*out && !replaced && has_gone_back(table, *out, call->request.sent_at)) {
        sdbs__layout_release(*out);
        *out = NULL;
        return SDBS__FAIL(
            &task->error, SDBS_ERR_BAD_LAYOUT,
            "the layout of table %s has gone back to an older version; if the catalog was "
            "restored, check that it names every tag in use, and open the table anew",
            table->opened->table);
    }
    if (*out && !replaced && !sdbs__layout_is_going(*out)) {
        sdbs__lease_offer(table, *out, call->request.sent_at);
        return SDBS_OK;
    }
    if (!*out && status != SDBS_ERR_NO_SUCH_TABLE)
        return status;

    const char *fate = replaced ? "has been dropped and created again" : "has been dropped";
    sdbs__layout_release(*out);
    *out = NULL;
    sdbs__table_lock(table);
    table->gone = fate;
    sdbs__unlock();
    return fail_as_gone(table, fate, &task->error);
}

static void on_refreshed(sdbs__task *task)
{
    sdbs__catalog_job *job = sdbs__job_of(task);
    sdbs__layout *layout = NULL;

    sdbs__lease_learn(&layout, &job->call, task, ((sdbs_table *)job->job.spec.owner));
    sdbs__layout_release(layout);
    sdbs__catalog_job_finish(task);
}

static void refresh(sdbs__task *task)
{
    sdbs__catalog_job *job = sdbs__job_of(task);

    sdbs__catalog_read_layout(&job->call, task, ((sdbs_table *)job->job.spec.owner)->opened->table,
                              on_refreshed);
}

static sdbs__job_spec refresh_of(sdbs_table *table)
{
    return sdbs__table_job(table, refresh, sizeof(sdbs__catalog_job), 0);
}

void sdbs__lease_refresh_ahead(const sdbs__task *task, sdbs_table *table)
{
    const sdbs__job_spec spec = refresh_of(table);

    sdbs__job_start_ahead(task, spec, SDBS__BACKGROUND_TIME);
}

bool sdbs__lease_take(sdbs__lease *lease, sdbs__task *task, sdbs_table *table,
                      sdbs__time not_before, sdbs__step *retry)
{
    const sdbs__job_spec spec = refresh_of(table);
    sdbs__time now = sdbs__now();

    sdbs__lease_release(lease);
    sdbs__table_lock(table);
    const char *fate = table->gone;
    bool usable = !fate && table->lease.read_at >= not_before && now < when_left(&table->lease, 1);
    bool ageing = usable && now >= when_left(&table->lease, 2) && now >= table->refreshing_until;
    if (usable)
        *lease = (sdbs__lease){sdbs__layout_retain(table->lease.layout), table->lease.read_at};
    if (ageing)
        table->refreshing_until = now + SDBS__BACKGROUND_TIME;
    sdbs__unlock();

    if (fate) {
        fail_as_gone(table, fate, &task->error);
        sdbs__task_continue(task, retry);
    } else if (!usable) {
        sdbs__job_join(task, spec, retry);
    } else if (ageing) {
        sdbs__job_start_ahead(task, spec, SDBS__BACKGROUND_TIME);
    }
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
