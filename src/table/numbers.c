#include "table/numbers.h"

#include <string.h>

#include "engine/job.h"

enum {
    GROWTH = 8,
    MAX_BLOCK = 1 << 20,
    MIN_FETCHED_AHEAD = 256
};

/* Its key is the least size of the block. */
typedef struct reserve_job {
    sdbs__catalog_job job;
    struct sdbs__block block;
    size_t tries;
} reserve_job;

static void reserve(sdbs__task *task);

bool sdbs__numbers_reached(sdbs_table *table, uint64_t number)
{
    sdbs__table_lock(table);
    bool reached = number < table->counter_seen;
    sdbs__unlock();
    return reached;
}

void sdbs__numbers_saw(sdbs_table *table, uint64_t counter)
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
    uint64_t size = SDBS__MIN(table->stock.handed_out, MAX_BLOCK / GROWTH) * GROWTH;
    sdbs__unlock();

    size = SDBS__MAX(size, least);
    return sdbs__jitter(size - size / 2, size);
}

static void add_to_stock(sdbs_table *table, struct sdbs__block block)
{
    sdbs__stock *stock = &table->stock;

    sdbs__numbers_saw(table, block.end);
    sdbs__table_lock(table);
    /* If many threads reserved at once, the surplus just becomes a gap. */
    if (stock->block_count < SDBS__COUNT(stock->blocks))
        stock->blocks[stock->block_count++] = block;
    stock->last_block_size = block.end - block.next;
    stock->fetching_until = 0;
    sdbs__unlock();
}

/* Only a 200 grants the block: after a lost reply, the new value might be a rival's. */
static void on_counter_written(sdbs__task *task)
{
    reserve_job *self = SDBS__OWNER(task, reserve_job, job.job.task);

    if (task->error.status == SDBS_ERR_CONDITION) {
        sdbs__task_back_off(task, ++self->tries, reserve);
        return;
    }
    if (!sdbs__task_failed(task))
        add_to_stock(((sdbs_table *)self->job.job.spec.owner), self->block);
    sdbs__catalog_job_finish(task);
}

static void on_counter_read(sdbs__task *task)
{
    reserve_job *self = SDBS__OWNER(task, reserve_job, job.job.task);
    sdbs_table *table = ((sdbs_table *)self->job.job.spec.owner);
    uint64_t counter = 0;

    if (sdbs__catalog_take_counter(&counter, &self->job.call, task, table->opened) == SDBS_OK &&
        counter == UINT64_MAX)
        sdbs__error_set(&task->error, SDBS_ERR_TABLE_LIMIT,
                        "table %s has used all its numbers; use another table",
                        table->opened->table);
    if (sdbs__task_failed(task)) {
        sdbs__catalog_job_finish(task);
        return;
    }

    uint64_t size = next_block_size(table, self->job.job.spec.key);
    self->block = (struct sdbs__block){counter, counter + SDBS__MIN(size, UINT64_MAX - counter)};
    sdbs__catalog_write_counter(&self->job.call, task, table->opened, self->block.end, counter,
                                on_counter_written);
}

static bool has_stock(sdbs_table *table)
{
    sdbs__table_lock(table);
    bool stocked = table->stock.block_count > 0;
    sdbs__unlock();
    return stocked;
}

/* The rival that won may be another thread, whose block serves this one too. */
static void reserve(sdbs__task *task)
{
    sdbs__catalog_job *job = sdbs__job_of(task);

    if (sdbs__task_failed(task) || (SDBS__OWNER(job, reserve_job, job)->tries > 0 &&
                                    has_stock(((sdbs_table *)job->job.spec.owner))))
        sdbs__catalog_job_finish(task);
    else
        sdbs__catalog_read_counter(&job->call, task, ((sdbs_table *)job->job.spec.owner)->opened,
                                   on_counter_read);
}

static bool take_from_stock(uint64_t *out, sdbs__stock *stock)
{
    struct sdbs__block *first = &stock->blocks[0];

    if (stock->block_count == 0)
        return false;
    *out = first->next++;
    stock->handed_out++;
    if (first->next == first->end)
        memmove(first, first + 1, --stock->block_count * sizeof(*first));
    return true;
}

static bool claim_fetch_ahead(sdbs__stock *stock)
{
    bool running_low = stock->block_count == 1 && stock->last_block_size >= MIN_FETCHED_AHEAD &&
                       stock->blocks[0].end - stock->blocks[0].next < stock->last_block_size / 4;

    if (!running_low || sdbs__now() < stock->fetching_until)
        return false;
    stock->fetching_until = sdbs__now() + SDBS__BACKGROUND_TIME;
    return true;
}

bool sdbs__numbers_take(uint64_t *out, sdbs__task *task, sdbs_table *table, uint64_t least_block,
                        sdbs__step *retry)
{
    const sdbs__job_spec spec = sdbs__table_job(table, reserve, sizeof(reserve_job), least_block);

    sdbs__table_lock(table);
    bool taken = take_from_stock(out, &table->stock);
    bool fetch_ahead = claim_fetch_ahead(&table->stock);
    sdbs__unlock();

    if (!taken)
        sdbs__job_join(task, spec, retry);
    else if (fetch_ahead)
        sdbs__job_start_ahead(task, spec, SDBS__BACKGROUND_TIME);
    return taken;
}
