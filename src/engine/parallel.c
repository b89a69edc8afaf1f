#include "engine/parallel.h"

typedef struct worker_pool {
    sdbs__task task;
    const sdbs__work *work;
    size_t count;
    size_t started;
    size_t working;
    sdbs__worker workers[];
} worker_pool;

static void on_finished(sdbs__task *task);

static worker_pool *pool_of(const sdbs__worker *worker)
{
    return SDBS__OWNER(worker->task.parent, worker_pool, task);
}

static void take_next_index(sdbs__task *task)
{
    sdbs__worker *worker = SDBS__STEP(task, sdbs__worker);
    worker_pool *pool = pool_of(worker);

    if (pool->started < pool->count && !sdbs__task_failed(&pool->task)) {
        worker->index = pool->started++;
        pool->work->start(worker, on_finished);
        return;
    }
    if (--pool->working == 0) {
        pool->task.child = NULL;
        sdbs__task_exit(&pool->task);
    }
}

static void on_finished(sdbs__task *task)
{
    sdbs__worker *worker = SDBS__STEP(task, sdbs__worker);
    worker_pool *pool = pool_of(worker);

    if (pool->work->finish)
        pool->work->finish(worker);
    if (sdbs__task_failed(task) && !sdbs__task_failed(&pool->task))
        pool->task.error = task->error;
    take_next_index(task);
}

void sdbs__parallel(sdbs__task *parent, size_t count, const sdbs__work *work, void *data,
                    sdbs__step *next)
{
    size_t width = SDBS__MAX(SDBS__MIN(count, work->width ? work->width : SDBS__PARALLEL_WIDTH), 1);
    worker_pool *pool =
        sdbs__task_spawn(parent, sizeof(*pool) + width * sizeof(sdbs__worker), next);

    if (!pool)
        return;
    pool->work = work;
    pool->count = count;
    pool->working = width;
    for (size_t i = 0; i < width; i++) {
        pool->workers[i].data = data;
        sdbs__task_init_child(&pool->workers[i].task, &pool->task);
        sdbs__task_continue(&pool->workers[i].task, take_next_index);
    }
}
