/* An operation is a task that a user started, and that ends in the user's callback. */
#ifndef SDBS_ENGINE_OPERATION_H
#define SDBS_ENGINE_OPERATION_H

#include "engine/tally.h"
#include "engine/turn.h"

typedef struct sdbs__completion {
    sdbs_result_fn *callback;
    void *data;
    sdbs__tally *tally; /* that counts it, or NULL */
} sdbs__completion;

typedef struct sdbs__operation {
    sdbs__task task;
    sdbs__completion completion;
    sdbs_cost cost;
    sdbs__time started_at;
    sdbs__turn *turn; /* that it has taken for its items, or NULL */
} sdbs__operation;

/* Checks and copies `op`, which has this release's size, and starts it unless that fails. */
typedef sdbs_status sdbs__submit_fn(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                    sdbs_error *error);

/* The caller then starts the task's first wait. */
void sdbs__operation_start(sdbs__operation *operation, sdbs_loop *loop, uint32_t timeout_ms,
                           sdbs__completion completion);

/* Calls back with the task's outcome, then frees what the callback has left in `result`. */
void sdbs__operation_complete(sdbs__operation *operation, sdbs_result *result);

/* Cancels the operations that were submitted with `data`, and counts them. */
size_t sdbs__operations_cancel(sdbs_loop *loop, const void *data);

#endif
