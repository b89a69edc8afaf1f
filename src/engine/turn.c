#include "engine/turn.h"

#include <stdlib.h>
#include <string.h>

#include "route/leaf.h"

typedef struct claim {
    sdbs__ticket ticket;
    sdbs__turn *turn;
} claim;

/* It takes all its tickets at once, so two turns never wait for each other. */
struct sdbs__turn {
    sdbs__tickets *tickets;
    sdbs__link waiter; /* the task, until it goes ahead or stops waiting */
    size_t held_back;  /* of its tickets */
    size_t count;
    claim claims[];
};

static bool has_key(const sdbs__turn *turn, uint64_t key)
{
    for (size_t i = 0; i < turn->count; i++) {
        if (turn->claims[i].ticket.key == key)
            return true;
    }
    return false;
}

bool sdbs__turn_take(sdbs__turn **out, sdbs__task *task, const char *scope, const uint64_t *keys,
                     size_t count, sdbs__step *next)
{
    sdbs__turn *turn = *out = malloc(sizeof(*turn) + count * sizeof(claim));
    uint64_t scope_key = sdbs__hash(scope, strlen(scope));

    if (!turn) {
        sdbs__task_out_of_memory(task, next);
        return false;
    }
    *turn = (sdbs__turn){.tickets = &task->loop->item_tickets};
    sdbs__list_init(&turn->waiter);
    for (size_t i = 0; i < count; i++) {
        claim *added = &turn->claims[turn->count];
        uint64_t key = scope_key + keys[i];

        if (has_key(turn, key))
            continue;
        added->turn = turn;
        turn->held_back += !sdbs__ticket_take(turn->tickets, &added->ticket, key);
        turn->count++;
    }
    if (turn->held_back > 0)
        sdbs__task_queue(task, &turn->waiter, next);
    return turn->held_back == 0;
}

void sdbs__turn_end(sdbs__turn *turn)
{
    for (size_t i = 0; turn && i < turn->count; i++) {
        sdbs__ticket *ticket = sdbs__ticket_return(turn->tickets, &turn->claims[i].ticket);
        sdbs__turn *later = ticket ? SDBS__OWNER(ticket, claim, ticket)->turn : NULL;

        if (later && --later->held_back == 0)
            sdbs__task_resume_first(&later->waiter);
    }
    free(turn);
}
