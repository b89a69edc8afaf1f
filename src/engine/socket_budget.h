/*
 * How a client's loops share its sockets. A loop may take whatever is spare. While some loop cannot
 * get an equal share, the others fall back to theirs. Every loop may have one connection whatever
 * the others hold, so none waits on another. All of this is under sdbs__lock().
 */
#ifndef SDBS_ENGINE_SOCKET_BUDGET_H
#define SDBS_ENGINE_SOCKET_BUDGET_H

#include "http/http.h"

typedef struct sdbs__socket_tally {
    size_t claimed; /* open, or about to be */
    size_t open;
    size_t loops_in_use;
    size_t loops_short;
} sdbs__socket_tally;

/* Zeroed, with `most` set, it is unused. */
typedef struct sdbs__socket_budget {
    size_t most;
    size_t lowered;        /* what stands in for that for a while */
    sdbs__time ran_out_at; /* after the process had no descriptor left; or 0 */
    sdbs__socket_tally total;
    uint32_t fork_count;
} sdbs__socket_budget;

/* One loop's part of the total. Zeroed, with `budget` set, it is nothing. */
typedef struct sdbs__socket_claim {
    sdbs__socket_budget *budget;
    sdbs__socket_tally part;
    size_t for_wakes; /* sockets that the loop keeps besides libcurl's */
    uint32_t fork_count;
} sdbs__socket_claim;

typedef struct sdbs__socket_need {
    sdbs__socket_use use;
    size_t in_flight;
    bool wants_another;
} sdbs__socket_need;

typedef struct sdbs__socket_grant {
    bool has_another;
    bool is_short;      /* of its share, because of what others hold */
    size_t connections; /* that it may keep open; at least 1 */
} sdbs__socket_grant;

/* Replaces the claim with one that fits the need, as far as the budget allows. */
sdbs__socket_grant sdbs__socket_claim_renew(sdbs__socket_claim *claim, sdbs__socket_need need,
                                            sdbs__time now);

/* The loop keeps its sockets, but is owed no share until it renews its claim. */
void sdbs__socket_claim_rest(sdbs__socket_claim *claim);

void sdbs__socket_claim_drop(sdbs__socket_claim *claim);

#endif
