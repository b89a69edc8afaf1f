/* A few threads for slow, rare work that needs blocking calls. A job is a link in its owner. */
#ifndef SDBS_GATEWAY_WORKERS_H
#define SDBS_GATEWAY_WORKERS_H

#include "base/list.h"
#include "sdbshard/loop.h"

typedef struct worker_pool worker_pool;

/* The workers run `perform` on each job, and then wake the loop. NULL if they cannot start. */
worker_pool *workers_start(sdbs_loop *loop, void (*perform)(sdbs__link *job));

/* No job may be left. The pool may be NULL. */
void workers_stop(worker_pool *pool);

/* False if too many jobs are waiting. */
bool workers_submit(worker_pool *pool, sdbs__link *job);

/* Takes a job that is done, or gives NULL. */
sdbs__link *workers_collect(worker_pool *pool);

/* Takes back the job that has waited longest if it passes the test, or gives NULL. */
sdbs__link *workers_withdraw(worker_pool *pool, bool (*test)(sdbs__link *job));

#endif
