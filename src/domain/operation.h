/* An operation is a task that a user started, and that ends in the user's callback. */
#ifndef SDBS_DOMAIN_OPERATION_H
#define SDBS_DOMAIN_OPERATION_H

#include "net/task.h"

typedef struct sdbs__completion {
    sdbs_result_fn *callback;
    void *data;
} sdbs__completion;

typedef struct sdbs__operation {
    sdbs__task task;
    sdbs__completion completion;
} sdbs__operation;

/* Checks and copies `op`, which has this release's size, and starts it unless that fails. */
typedef sdbs_status sdbs__submit_fn(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                    sdbs_error *error);

/* `first` runs on the loop's next turn. */
void sdbs__operation_start(sdbs__operation *operation, sdbs_loop *loop, uint32_t timeout_ms,
                           sdbs__completion completion, sdbs__step *first);

/* Calls back with the task's outcome, then frees what the callback has left in `result`. */
void sdbs__operation_complete(sdbs__operation *operation, sdbs_result *result);

/* Where a blocking call wants its results. Any may be NULL. */
typedef struct sdbs__outputs {
    sdbs_id *id;
    sdbs_item **item;
    sdbs_page **page;
    sdbs_names **names;
    sdbs_domain_info *info;
} sdbs__outputs;

/* A blocking call: borrows a loop, submits, and runs the loop. `outputs` may be NULL. */
sdbs_status sdbs__submit_and_wait(const sdbs__outputs *outputs, sdbs_client *client,
                                  sdbs__submit_fn *submit, const sdbs_op *op, sdbs_error **err);

/* The length of `op->item`, given its loaded options. */
size_t sdbs__op_item_length(const sdbs_op *op, const sdbs_call_options *options);

#endif
