/* On a loop that keeps order, an operation on some items waits for the earlier ones on them (B3).
 */
#ifndef SDBS_ENGINE_TURN_H
#define SDBS_ENGINE_TURN_H

#include "engine/task.h"

typedef struct sdbs__turn sdbs__turn;

/*
 * Whether the task may go ahead at once. If not, `next` runs when it may, or with the failure.
 * `keys` stand for items of the table or domain `scope`. In either case, end the turn in `*out`.
 */
bool sdbs__turn_take(sdbs__turn **out, sdbs__task *task, const char *scope, const uint64_t *keys,
                     size_t count, sdbs__step *next);

/* `turn` may be NULL. */
void sdbs__turn_end(sdbs__turn *turn);

#endif
