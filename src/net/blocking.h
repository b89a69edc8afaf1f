/*
 * Sequential code on the engine. Start any wait with SDBS__AWAITED as its next step, then await:
 *
 *     sdbs__task_sleep(task, until, SDBS__AWAITED);
 *     status = sdbs__await(task);
 */
#ifndef SDBS_NET_BLOCKING_H
#define SDBS_NET_BLOCKING_H

#include "net/task.h"

void sdbs__awaited(sdbs__task *task);
#define SDBS__AWAITED sdbs__awaited

/* Borrows a loop for the task. Whatever this returns, end with sdbs__blocking_end(). */
sdbs_status sdbs__blocking_begin(sdbs__task *task, sdbs_client *client, uint32_t timeout_ms);

/* Runs the loop until the task's wait is over, and returns how that ended. */
sdbs_status sdbs__await(sdbs__task *task);

/* A wait that cannot fail, since it does not count against the deadline. */
void sdbs__pause(sdbs__task *task, sdbs__time until);

/* Returns the loop, and reports `status` and the task's error to the user. */
sdbs_status sdbs__blocking_end(sdbs__task *task, sdbs_status status, sdbs_error **err);

#endif
