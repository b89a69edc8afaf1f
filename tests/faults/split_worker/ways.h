/* The ways to use a table. Each is a thread's function, takes a lane, and runs until the stop. */
#ifndef SPLIT_WORKER_WAYS_H
#define SPLIT_WORKER_WAYS_H

void *write_by_calls(void *own_lane);
void *read_by_calls(void *own_lane);
void *work_on_a_loop(void *own_lane);
void *write_in_bulk(void *own_lane);
void *walk_slowly(void *own_lane);

#endif
