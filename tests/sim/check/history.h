/*
 * What happened to one table, from its creation to its drop: what callers asked and were told, and
 * the moments at which the servers applied their writes.
 *
 * Those moments are the order in which one consistent domain would have had to take the writes.
 * So the checker need not search for an order; it tests that one.
 */
#ifndef SIM_HISTORY_H
#define SIM_HISTORY_H

#include "kernel/servers.h"
#include "sdbshard/error.h"

typedef struct sim_op sim_op;

/* An operation's number, which no other has. A put stores its own as the value. 0 is none. */
typedef uint32_t sim_token;

/* All that can change in an item. */
typedef struct sim_state {
    sim_token value;  /* every put sets it, so 0 means that the item is absent */
    sim_token extra;  /* some puts set it, and it can be deleted alone; an index may be on it */
    uint64_t counter; /* only updates add to it */
} sim_state;

/* One application of a write. */
typedef struct sim_effect {
    sim_moment at;
    const sim_op *op;
    const sim_attempt *attempt;
    sim_state after;
    uint64_t sum; /* what an update that adds gave the counter, as the server saw it */
} sim_effect;

enum {
    SIM_RANKS = 40, /* few, so that sorted selects meet ties */
    SIM_OWNERS = 20
};

typedef struct sim_item {
    const char *id;
    unsigned rank; /* what selects filter and sort by; every put gives the same one */
    SIM_ARRAY(sim_effect) effects;
    SIM_ARRAY(sim_op *) unmarked; /* its deletes and increments, whose requests hold no token */
    struct sim_item *next_in_bucket;
} sim_item;

/* An item as a read returned it. */
typedef struct sim_row {
    sim_item *item;
    sim_state state;
    sim_moment asked_at;
    sim_moment given_at;
    bool malformed; /* it has attributes that no write gave it */
} sim_row;

/* Two items that are said to share an extra. */
typedef struct sim_duplicate {
    sim_token extra;
    sim_item *holder;
    sim_item *other;
} sim_duplicate;

typedef enum sim_op_kind {
    SIM_INSERT,
    SIM_PUT,
    SIM_INCREMENT,
    SIM_DELETE_ITEM,
    SIM_DELETE_EXTRA,
    SIM_GET, /* of one item or many */
    SIM_SELECT,
    SIM_LOOK_UP, /* of the items that have an extra, by its index or by a select */
    SIM_COUNT,
    SIM_NEXT_ID,
    SIM_OPEN,
    SIM_COMMAND /* such as a split */
} sim_op_kind;

typedef enum sim_order {
    SIM_BY_ID,
    SIM_BY_RANK,
    SIM_BY_RANK_DESCENDING,
    SIM_UNORDERED
} sim_order;

/* The items that a select or count asks for. A zeroed scope is all of them. */
typedef struct sim_scope {
    unsigned least_rank;
    bool has_owner;
    unsigned owner; /* the key of a table that is hashed by one: the rank modulo SIM_OWNERS */
} sim_scope;

/* A set of failures, such as SIM_FAILURE(SDBS_ERR_BUSY) | SIM_FAILURE(SDBS_ERR_ABORTED). */
typedef uint64_t sim_failures;
#define SIM_FAILURE(status) (UINT64_C(1) << -(status))

struct sim_op {
    /* What was asked. */
    sim_op_kind kind;
    const char *name; /* of the function, for people */
    sim_item *item;   /* of a write; an insert or a next ID gets it with its ID */
    unsigned rank;
    bool sets_extra;
    sim_token extra; /* the value to set or look up; 0 sets the put's own token */
    bool is_update;  /* which applies once at most */
    unsigned amount; /* that an update adds to the counter */
    unsigned tries;  /* after which an update's callback declines; 0 is no limit */
    bool must_exist;
    bool conditional;
    sim_token expected; /* by the condition */
    bool settles;
    bool confirms_full;
    bool eventual;
    bool is_in_batch; /* whose items are one operation each, and all end alike */
    sim_op *next_in_batch;
    sim_op *repeats;        /* an earlier sending of the same put, by another process */
    sim_token ordered_loop; /* the same for the writes on a loop that keeps their order, or 0 */
    sim_token bulk_writer;  /* the same for all the writes of one, or 0 */
    sim_scope scope;
    sim_order order;
    sim_failures excuses; /* those that this call may meet beside its kind's */

    /* What became of it. */
    struct sim_history *history;
    sim_token token;
    const sim_thread *thread;
    sim_op *repeated_by;
    sim_moment start;
    sim_moment end;
    unsigned completions;
    sdbs_status status; /* a select that reached its end has SDBS_DONE */
    bool may_have_applied;
    const char *message;
    SIM_ARRAY(sim_row) rows;
    uint64_t count;                      /* or the sum of an increment */
    sim_item *holder;                    /* that a duplicate names */
    SIM_ARRAY(sim_duplicate) duplicates; /* that the making of an index lists */
    SIM_ARRAY(sim_item *) written;       /* the item of each effect */
};

#define SIM_NO_MOMENT INT64_MAX

/* It includes `from`, and not `to`. */
typedef struct sim_period {
    sim_moment from;
    sim_moment to;
} sim_period;

typedef struct sim_history {
    bool can_fill;        /* a domain may be full */
    bool can_reach_quota; /* of domains */
    sim_moment lateness;  /* the lease and the widest margin */
    sim_moment drop_began_at;
    sim_moment dropped_at;
    sim_moment healthy_from;     /* a call that starts after this meets no fault */
    SIM_ARRAY(sim_period) ready; /* when the catalog showed the index on the extra as ready */

    SIM_ARRAY(sim_op *) ops;
    SIM_ARRAY(sim_item *) items;
    sim_item *buckets[1024];
} sim_history;

sim_history *sim_history_new(void);

/* Records what the catalog shows of the index from now on. */
void sim_history_set_ready(sim_history *history, bool is_ready);
bool sim_history_is_ready(const sim_history *history);

/* Finds an item, or adds it. */
sim_item *sim_history_item(sim_history *history, const char *id);

/* Records that the calling thread begins a copy of this operation. */
sim_op *sim_op_begin(sim_history *history, sim_op asked);

/* The error may be NULL. */
void sim_op_end(sim_op *op, sdbs_status status, const sdbs_error *error);

/* NULL if there is none. */
sim_op *sim_op_with_token(sim_token token);

/* Records that a server applies the write to this item now. */
sim_effect *sim_op_apply(sim_op *op, sim_item *item, const sim_attempt *attempt);

bool sim_op_is_write(const sim_op *op);

/* Whether it may have stopped waiting for a combined batch, which is then still sent. */
bool sim_op_may_have_left_a_batch(const sim_op *op);

/* What a put stores: the token of its first sending. */
sim_token sim_op_value(const sim_op *op);

/* What a put with `sets_extra` stores there. */
sim_token sim_op_extra(const sim_op *op);

/* Such as "put #12 of 4B if #7". */
const char *sim_op_describe(const sim_op *op);

/* The last such write of the item that this thread began before that moment, or NULL. */
sim_op *sim_item_last_delete(const sim_item *item, const sim_thread *thread, sim_moment before);
sim_op *sim_item_last_increment(const sim_item *item, const sim_thread *thread, sim_moment before);

#endif
