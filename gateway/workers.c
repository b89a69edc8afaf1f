#include "gateway/workers.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    WORKERS = 16,
    MOST_WAITING = 512
};

struct worker_pool {
    sdbs_loop *loop;
    void (*perform)(sdbs__link *job);
    pthread_t threads[WORKERS];
    size_t thread_count;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    sdbs__link waiting;
    size_t waiting_count;
    sdbs__link done;
    bool is_stopping;
};

static sdbs__link *take_waiting(worker_pool *pool)
{
    pool->waiting_count--;
    return sdbs__list_shift(&pool->waiting);
}

static void *work(void *argument)
{
    worker_pool *pool = argument;

    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        if (pool->waiting_count == 0) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }

        sdbs__link *job = take_waiting(pool);
        pthread_mutex_unlock(&pool->lock);
        pool->perform(job);
        pthread_mutex_lock(&pool->lock);
        sdbs__list_append(&pool->done, job);
        sdbs_loop_wake(pool->loop);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

worker_pool *workers_start(sdbs_loop *loop, void (*perform)(sdbs__link *job))
{
    worker_pool *pool = malloc(sizeof(*pool));

    if (!pool)
        return NULL;
    *pool = (worker_pool){loop, perform, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    sdbs__list_init(&pool->waiting);
    sdbs__list_init(&pool->done);
    for (; pool->thread_count < WORKERS; pool->thread_count++) {
        if (pthread_create(&pool->threads[pool->thread_count], NULL, work, pool) != 0) {
            workers_stop(pool);
            return NULL;
        }
    }
    return pool;
}

void workers_stop(worker_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

bool workers_submit(worker_pool *pool, sdbs__link *job)
{
    pthread_mutex_lock(&pool->lock);
    bool has_room = pool->waiting_count < MOST_WAITING;
    if (has_room) {
        sdbs__list_append(&pool->waiting, job);
        pool->waiting_count++;
        pthread_cond_signal(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

sdbs__link *workers_collect(worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    sdbs__link *job = sdbs__list_is_empty(&pool->done) ? NULL : sdbs__list_shift(&pool->done);
    pthread_mutex_unlock(&pool->lock);
    return job;
}

sdbs__link *workers_withdraw(worker_pool *pool, bool (*test)(sdbs__link *job))
{
    pthread_mutex_lock(&pool->lock);
    sdbs__link *job =
        pool->waiting_count > 0 && test(pool->waiting.next) ? take_waiting(pool) : NULL;
    pthread_mutex_unlock(&pool->lock);
    return job;
}
