#include "net/blocking.h"

#include "net/client.h"

void sdbs__awaited(sdbs__task *task)
{
    (void)task;
}

sdbs_status sdbs__blocking_begin(sdbs__task *task, sdbs_client *client, uint32_t timeout_ms)
{
    sdbs_status status = sdbs__client_borrow_loop(&task->loop, client, &task->error);

    if (status == SDBS_OK)
        sdbs__task_init(task, task->loop, timeout_ms);
    return status;
}

sdbs_status sdbs__await(sdbs__task *task)
{
    while (task->next)
        sdbs__loop_turn(task->loop, SDBS__NEVER);
    return task->error.status;
}

void sdbs__pause(sdbs__task *task, sdbs__time until)
{
    sdbs__time deadline = task->deadline + SDBS__MAX(until - sdbs__now(), 0);

    task->deadline = SDBS__NEVER;
    sdbs__task_sleep(task, until, SDBS__AWAITED);
    sdbs__await(task);
    task->deadline = deadline;
}

sdbs_status sdbs__blocking_end(sdbs__task *task, sdbs_status status, sdbs_error **err)
{
    if (task->loop)
        sdbs__client_return_loop(task->loop);
    return sdbs__report(status, &task->error, err);
}
