/*
 * Where a loop's writes to one paced domain wait their turn. They hold no connection meanwhile, so
 * they delay nothing else. Only the first has a turn booked, so a change of pace takes effect at
 * once.
 */
#ifndef SDBS_NET_GATE_H
#define SDBS_NET_GATE_H

#include "net/meter.h"
#include "net/task.h"

/* Whether the task may write now. If not, `next` runs at its turn, or with the failure. */
bool sdbs__gate_pass(sdbs__task *task, sdbs__meter *meter, bool goes_first, sdbs__step *next);

#endif
