#include "engine/operation.h"

#include <assert.h>

void sdbs__operation_start(sdbs__operation *operation, sdbs_loop *loop, uint32_t timeout_ms,
                           sdbs__completion completion)
{
    operation->completion = completion;
    operation->started_at = sdbs__now();
    operation->turn = NULL;
    loop->pending++;
    sdbs__list_append(&loop->operations, &operation->task.root);
    sdbs__task_init(&operation->task, loop, timeout_ms);
    operation->task.cost = &operation->cost;
}

void sdbs__operation_complete(sdbs__operation *operation, sdbs_result *result)
{
    sdbs__task *task = &operation->task;
    sdbs_loop *loop = task->loop;

    assert(sdbs__task_is_idle(task) && !sdbs__list_is_empty(&task->root));
    assert(task->error.status != SDBS__LEASE_EXPIRED);
    result->status = task->error.status;
    result->error = sdbs__task_failed(task) ? &task->error : NULL;
    result->cost = operation->cost;
    sdbs__tally_add(operation->completion.tally, result->status, &result->cost,
                    operation->started_at);
    sdbs__turn_end(operation->turn);
    loop->pending--;
    sdbs__list_remove(&task->root);
    operation->completion.callback(result, operation->completion.data);
    /* Shared work that nobody waits for any more would keep the loop running. */
    if (task->cancelled && loop->pending == 0) {
        for (sdbs__link *link = loop->jobs.next; link != &loop->jobs; link = link->next)
            sdbs__task_cancel(SDBS__OWNER(link, sdbs__task, root));
    }

    sdbs_item_free(result->item);
    sdbs_page_free(result->page);
    sdbs_names_free(result->names);
}

size_t sdbs__operations_cancel(sdbs_loop *loop, const void *data)
{
    size_t count = 0;

    for (sdbs__link *link = loop->operations.next; link != &loop->operations; link = link->next) {
        sdbs__operation *operation = SDBS__OWNER(link, sdbs__operation, task.root);

        if (operation->completion.data == data && !operation->task.cancelled) {
            sdbs__task_cancel(&operation->task);
            count++;
        }
    }
    return count;
}
