#include "table/id_blocks.h"

#include <string.h>

enum {
    GROWTH = 8,
    MAX_BLOCK = 1 << 20,
    MIN_FETCHED_AHEAD = 256
};

/* Its key is the least size of the block. */
typedef struct reserve_job {
    sdbs__job job;
    struct sdbs__block block;
    size_t tries;
} reserve_job;

static void reserve(sdbs__task *task);

bool sdbs__counter_has_passed(sdbs_table *table, uint64_t number)
{
    sdbs__table_lock(table);
    bool reached = number < table->counter_seen;
    sdbs__unlock();
    return reached;
}

void sdbs__counter_observe(sdbs_table *table, uint64_t counter)
{
    sdbs__table_lock(table);
    table->counter_seen = SDBS__MAX(table->counter_seen, counter);
    sdbs__unlock();
}

/*
 * One number at first, so that one-shot processes leave no gaps. Later sizes are jittered: with a
 * fixed stride, short-lived processes could all start on the same domain.
 */
static uint64_t next_block_size(sdbs_table *table, uint64_t least)
{
    sdbs__table_lock(table);
    uint64_t size = SDBS__MIN(table->id_blocks.handed_out, MAX_BLOCK / GROWTH) * GROWTH;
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

/* Only a 200 grants the block: after a lost reply, the new value might be a rival's. */
static void on_counter_written(sdbs__task *task)
{
    reserve_job *self = SDBS__STEP(task, reserve_job);

    if (task->error.status == SDBS_ERR_CONDITION) {
        sdbs__task_back_off(task, ++self->tries, reserve);
        return;
    }
    if (!sdbs__task_failed(task))
        add_block(self->job.spec.owner, self->block);
    sdbs__job_finish(task);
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
        sdbs__job_finish(task);
        return;
    }

    uint64_t size = next_block_size(table, self->job.spec.key);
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
        sdbs__job_finish(task);
    else
        sdbs__catalog_read_counter(&self->block.next, task, table->opened, on_counter_read);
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
