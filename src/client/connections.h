/* A request's right to a connection, within the limits of its loop and of the whole client. */
#ifndef SDBS_CLIENT_CONNECTIONS_H
#define SDBS_CLIENT_CONNECTIONS_H

#include "engine/task.h"

/* False if none is free, or others are waiting for one. */
bool sdbs__connection_take(sdbs_loop *loop);

/* For a task that could not take one. Unless the wait fails, `next` has one. */
void sdbs__connection_wait(sdbs__task *task, sdbs__step *next);

void sdbs__connection_release(sdbs_loop *loop);

#endif
