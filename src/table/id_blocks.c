#include "table/id_blocks.h"

#include <string.h>

#include "table/counter.h"

enum {
    GROWTH = 8,
    MAX_BLOCK = 1 << 20,
    MIN_FETCHED_AHEAD = 256,
    MIN_CONTENDED_BLOCK = 256,
    LEASE_MS_PER_NUMBER = 5, /* so 25 a second are still in hand when the next block is fetched */
    FIRST_BACKOFF_MS = 50,
    MAX_BACKOFF_MS = 3200,
    HTTP_UNAVAILABLE = 503
};

/* Its key is the least size of the block. */
typedef struct reserve_job {
    sdbs__job job;
    struct sdbs__block block;
    size_t tries; /* that were throttled, or lost to a rival */
    size_t throttles;
} reserve_job;

static void reserve(sdbs__task *task);

/*
 * One number at first, so that one-shot processes leave no gaps. Later sizes are jittered: with a
 * fixed stride, short-lived processes could all start on the same domain.
 */
static uint64_t next_block_size(sdbs_table *table, uint64_t least)
{
    sdbs__table_lock(table);
    const sdbs__layout *layout = table->lease.layout;
    uint64_t size = SDBS__MIN(table->id_blocks.handed_out, MAX_BLOCK / GROWTH) * GROWTH;

    /* The numbers must last as long as the lease (L4), but format 1 promises that first one. */
    if (sdbs__layout_has_long_lease(layout) && (size > 0 || layout->format >= 2))
        size = SDBS__MAX(size, layout->own_lease_ms / LEASE_MS_PER_NUMBER);
    sdbs__unlock();

    size = SDBS__MAX(size, least);
    return sdbs__jitter(size - size / 2, size);
}

static void add_block(sdbs_table *table, struct sdbs__block block)
{
    sdbs__id_blocks *reserved = &table->id_blocks;

    sdbs__counter_observe(table, block.end);
    sdbs__table_lock(table);
    /* If many threads reserved at once, the surplus just becomes a gap. */
    if (reserved->block_count < SDBS__COUNT(reserved->blocks))
        reserved->blocks[reserved->block_count++] = block;
    reserved->last_block_size = block.end - block.next;
    reserved->fetching_until = 0;
    sdbs__unlock();
}

/* More domains are the usual cure for throttling, and would not help here. */
static void finish(reserve_job *self)
{
    const sdbs_table *table = self->job.spec.owner;
    sdbs_error *error = &self->job.task.error;

    if (error->status == SDBS_ERR_THROTTLED ||
        (error->status == SDBS_ERR_TIMEOUT &&
         (self->tries > 0 || error->http_status == HTTP_UNAVAILABLE)))
        sdbs__error_reword(error, error->status,
                           "%sthe counter of table %s, in the catalog %s, is %s; keep the table "
                           "open between inserts, or use one created with --random-ids",
                           error->status == SDBS_ERR_TIMEOUT ? "out of time: " : "",
                           table->opened->table, table->client->catalog.domain,
                           self->throttles > 0 || error->http_status == HTTP_UNAVAILABLE
                               ? "being throttled"
                               : "wanted by too many processes at once");
    else if (sdbs__is_outage(error->status))
        sdbs__error_reword(error, error->status,
                           "catalog %s gave no numbers for table %s (one created with --random-ids "
                           "needs none): %s",
                           table->client->catalog.domain, table->opened->table, error->message);
    sdbs__job_finish(&self->job.task);
}

/* Only one rival wins in each round trip, so a crowd must spread out further than retries do. */
static void back_off(reserve_job *self)
{
    uint64_t most_ms = FIRST_BACKOFF_MS;

    for (size_t i = 1; i < self->tries && most_ms < MAX_BACKOFF_MS; i++)
        most_ms *= 2;
    sdbs__task_sleep(&self->job.task, sdbs__now() + SDBS__MS(sdbs__jitter(0, most_ms)), reserve);
}

/* Only a 200 grants the block: after a lost reply, the new value might be a rival's. */
static void on_counter_written(sdbs__task *task)
{
    reserve_job *self = SDBS__STEP(task, reserve_job);
    sdbs_status status = task->error.status;
    bool may_retry =
        status == SDBS_ERR_THROTTLED && ++self->throttles != task->loop->client->max_attempts;

    if (status == SDBS_ERR_CONDITION || may_retry) {
        self->tries++;
        back_off(self);
        return;
    }
    if (status == SDBS_OK)
        add_block(self->job.spec.owner, self->block);
    finish(self);
}

static void on_counter_read(sdbs__task *task)
{
    reserve_job *self = SDBS__STEP(task, reserve_job);
    sdbs_table *table = self->job.spec.owner;
    uint64_t counter = self->block.next;

    if (!sdbs__task_failed(task) && counter == UINT64_MAX)
        sdbs__error_set(&task->error, SDBS_ERR_TABLE_LIMIT,
                        "table %s has used all its numbers; use another table",
                        table->opened->table);
    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }

    /* A process that had to fight for the counter should not need it again soon. */
    uint64_t least = SDBS__MAX(self->job.spec.key, self->tries > 1 ? MIN_CONTENDED_BLOCK : 0);
    uint64_t size = next_block_size(table, least);

    self->block.end = counter + SDBS__MIN(size, UINT64_MAX - counter);
    sdbs__catalog_write_counter(task, table->opened, self->block.end, counter, on_counter_written);
}

static bool has_block(sdbs_table *table)
{
    sdbs__table_lock(table);
    bool has_one = table->id_blocks.block_count > 0;
    sdbs__unlock();
    return has_one;
}

/* The rival that won may be another thread, whose block serves this one too. */
static void reserve(sdbs__task *task)
{
    reserve_job *self = SDBS__STEP(task, reserve_job);
    sdbs_table *table = self->job.spec.owner;

    if (sdbs__task_failed(task) || (self->tries > 0 && has_block(table)))
        finish(self);
    else
        sdbs__counter_read(&self->block.next, task, table, on_counter_read);
}

static bool take_from_blocks(uint64_t *out, sdbs__id_blocks *reserved)
{
    struct sdbs__block *first = &reserved->blocks[0];

    if (reserved->block_count == 0)
        return false;
    *out = first->next++;
    reserved->handed_out++;
    if (first->next == first->end)
        memmove(first, first + 1, --reserved->block_count * sizeof(*first));
    return true;
}

static bool claim_fetch_ahead(sdbs__id_blocks *reserved)
{
    bool running_low =
        reserved->block_count == 1 && reserved->last_block_size >= MIN_FETCHED_AHEAD &&
        reserved->blocks[0].end - reserved->blocks[0].next < reserved->last_block_size / 4;

    if (!running_low || sdbs__now() < reserved->fetching_until)
        return false;
    reserved->fetching_until = sdbs__now() + SDBS__BACKGROUND_TIME;
    return true;
}

bool sdbs__id_blocks_take(uint64_t *out, sdbs__task *task, sdbs_table *table, uint64_t least_block,
                          sdbs__step *retry)
{
    const sdbs__job_spec spec = sdbs__table_job(table, reserve, sizeof(reserve_job), least_block);

    sdbs__table_lock(table);
    bool taken = take_from_blocks(out, &table->id_blocks);
    bool fetch_ahead = claim_fetch_ahead(&table->id_blocks);
    sdbs__unlock();

    if (!taken)
        sdbs__job_join(task, spec, retry);
    else if (fetch_ahead)
        sdbs__job_start_ahead(task, spec, SDBS__BACKGROUND_TIME);
    return taken;
}
