#include "table/directory_lease.h"

#include "domain/walk.h"
#include "table/grace.h"
#include "table/lease.h"

/* However many calls want a fresh look, a loop reads the catalog no more often than this. */
#define LOOK_EVERY SDBS__MS(100)
#define MEASURE_EVERY SDBS__MS(600000)

typedef struct look_job {
    sdbs__job job;
    sdbs__walk walk;
    sdbs__directory_lease lease;
} look_job;

typedef struct measure_job {
    sdbs__job job;
    uint32_t grace_ms;
} measure_job;

/* sdbs__lock(), after which the child of a fork finds no lease of its parent's (G7). */
static sdbs__outside *lock(sdbs_client *client)
{
    sdbs__outside *outside = &client->outside;

    sdbs__lock();
    if (outside->fork_count != sdbs__fork_count()) {
        outside->fork_count = sdbs__fork_count();
        outside->lease.read_at = -SDBS__NEVER;
    }
    return outside;
}

static bool is_current(const sdbs__outside *outside)
{
    return outside->lease.directory && outside->lease.read_at >= outside->changed_at;
}

/* The latest read wins. This leaves the other in `lease`. */
static void offer(sdbs_client *client, sdbs__directory_lease *lease)
{
    sdbs__outside *outside = lock(client);
    const sdbs__directory_lease held = outside->lease;

    if (!held.directory || lease->read_at >= held.read_at) {
        outside->lease = *lease;
        *lease = held;
    }
    outside->refreshing_until = 0;
    sdbs__unlock();
}

static void finish_look(look_job *self)
{
    sdbs__task *task = &self->job.task;
    sdbs_client *client = task->loop->client;

    if (!sdbs__task_failed(task)) {
        sdbs__directory_index(self->lease.directory);
        offer(client, &self->lease);
    } else if (sdbs__is_outage(task->error.status) || task->error.status == SDBS_ERR_AUTH) {
        sdbs__error_reword(&task->error, task->error.status,
                           "catalog %s did not say which domains belong to tables: %s",
                           client->catalog.domain, task->error.message);
    }
    sdbs__directory_release(self->lease.directory);
    sdbs__walk_dispose(&self->walk);
    sdbs__job_finish(task);
}

static void add_page(look_job *self)
{
    sdbs__task *task = &self->job.task;

    sdbs__walk_accept(&self->walk);
    for (size_t i = 0; i < sdbs_page_count(self->walk.page) && !sdbs__task_failed(task); i++) {
        const sdbs_item *item = sdbs_page_item(self->walk.page, i);
        const char *table = sdbs__catalog_table_of(item);

        if (table)
            sdbs__directory_add(self->lease.directory, table, item, &task->error);
    }
}

static void on_page(sdbs__task *task)
{
    look_job *self = SDBS__STEP(task, look_job);

    /* The first table creates the catalog. */
    self->lease.has_catalog = !sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN);
    if (self->lease.has_catalog && !sdbs__task_failed(task))
        add_page(self);
    if (!self->lease.has_catalog || sdbs__task_failed(task) || self->walk.is_over)
        finish_look(self);
    else
        sdbs__walk_ask(&self->walk, task, on_page);
}

/* The lease runs from before the first page, so it misses no table that is older than itself. */
static void read_catalog(sdbs__task *task)
{
    look_job *self = SDBS__STEP(task, look_job);
    const sdbs_place *catalog = &task->loop->client->catalog;

    self->lease = (sdbs__directory_lease){sdbs__directory_new(catalog->domain), sdbs__now()};
    self->walk = (sdbs__walk){catalog, "*", "itemName() like '" SDBS__LAYOUT_PREFIX "%'"};
    if (!self->lease.directory)
        (void)SDBS__NO_MEMORY(&task->error);
    if (sdbs__task_failed(task))
        finish_look(self);
    else
        sdbs__walk_ask(&self->walk, task, on_page);
}

static void look(sdbs__task *task)
{
    SDBS__STEP(task, look_job);

    const sdbs__outside *outside = lock(task->loop->client);
    sdbs__time due = outside->lease.directory ? outside->lease.read_at + LOOK_EVERY : 0;
    sdbs__unlock();

    sdbs__task_sleep(task, SDBS__MAX(due, sdbs__now()), read_catalog);
}

/* Nobody waits for a look ahead, so one that hangs holds up no call. */
static sdbs__job_spec look_of(sdbs_client *client, bool is_ahead)
{
    return (sdbs__job_spec){look, sizeof(look_job), client, is_ahead, .may_be_left = true};
}

bool sdbs__directory_take(sdbs__directory_lease *out, sdbs__task *task, sdbs__time not_before,
                          sdbs__step *retry)
{
    sdbs_client *client = task->loop->client;
    sdbs__time now = sdbs__now();
    sdbs__outside *outside = lock(client);
    const sdbs__term term = sdbs__directory_term(&outside->lease);
    bool usable =
        is_current(outside) && term.read_at >= not_before && now < sdbs__term_time_left(term, 1);
    bool ageing =
        usable && now >= outside->refreshing_until && now >= sdbs__term_time_left(term, 2);

    if (usable) {
        *out = outside->lease;
        sdbs__directory_retain(out->directory);
    }
    if (ageing)
        outside->refreshing_until = now + SDBS__REFRESH_AHEAD_EVERY;
    sdbs__unlock();

    if (!usable)
        sdbs__job_join(task, look_of(client, false), retry);
    if (ageing)
        sdbs__job_start_ahead(task, look_of(client, true), SDBS__BACKGROUND_TIME);
    return usable;
}

/* A read that was sent in this very microsecond may have come first. */
static void expire(sdbs__outside *outside)
{
    outside->changed_at = sdbs__now() + 1;
}

void sdbs__directory_expire(sdbs_client *client)
{
    expire(lock(client));
    sdbs__unlock();
}

/* One that has expired is left so, or a stream of such reads would outdate every new look. */
void sdbs__directory_compare(sdbs_client *client, const char *table, const sdbs__lease *seen)
{
    sdbs__outside *outside = lock(client);

    if (is_current(outside) && seen->read_at >= outside->lease.read_at) {
        const sdbs__layout *known = sdbs__directory_find(outside->lease.directory, table);

        if (known ? !sdbs__layout_same_table(seen->layout, known) : seen->layout != NULL)
            expire(outside);
    }
    sdbs__unlock();
}

static void on_measured(sdbs__task *task)
{
    measure_job *self = SDBS__STEP(task, measure_job);

    if (!sdbs__task_failed(task)) {
        sdbs__outside *outside = lock(task->loop->client);

        outside->grace_ms = self->grace_ms;
        outside->knows_grace = true;
        outside->measure_at = sdbs__now() + MEASURE_EVERY;
        sdbs__unlock();
    }
    sdbs__job_finish(task);
}

static void measure(sdbs__task *task)
{
    measure_job *self = SDBS__STEP(task, measure_job);
    sdbs_client *client = task->loop->client;
    sdbs__grace_query query = {.margin_ms = SDBS__DEFAULT_MARGIN_MS};

    const sdbs__outside *outside = lock(client);
    query.recorded_ms = outside->grace_ms;
    if (outside->lease.has_catalog)
        query.place = client->catalog;
    sdbs__unlock();

    sdbs__measure_grace(&self->grace_ms, task, &query, on_measured);
}

/* No migration measures for these writes, as one does for a table's (E2), so it is done by age. */
bool sdbs__directory_grace(uint32_t *out_ms, sdbs__task *task, bool has_shrunk, sdbs__step *retry)
{
    const sdbs__job_spec spec = {measure, sizeof(measure_job), task->loop->client};
    sdbs__time now = sdbs__now();
    sdbs__outside *outside = lock(task->loop->client);
    bool usable = outside->knows_grace && !has_shrunk;
    bool ageing = usable && now >= outside->measure_at;

    *out_ms = outside->grace_ms;
    if (ageing)
        outside->measure_at = now + SDBS__BACKGROUND_TIME;
    sdbs__unlock();

    if (!usable)
        sdbs__job_join(task, spec, retry);
    if (ageing)
        sdbs__job_start_ahead(task, spec, SDBS__BACKGROUND_TIME);
    return usable;
}
