/*
 * Many operations at once on one thread. The blocking functions run on the same engine, so an
 * operation checks, retries and fails just as its namesake does.
 */
#ifndef SDBSHARD_LOOP_H
#define SDBSHARD_LOOP_H

#include "sdbshard/domain.h"
#include "sdbshard/select.h"
#include "sdbshard/update.h"

SDBS_BEGIN_DECLS

typedef struct sdbs_loop sdbs_loop;

/* Each kind is named after its blocking function, and reads the fields of sdbs_op listed here. */
typedef enum sdbs_op_kind {
    SDBS_OP_DOMAIN_CREATE = 1,              /* domain */
    SDBS_OP_DOMAIN_DROP = 2,                /* domain */
    SDBS_OP_DOMAIN_LIST = 3,                /* page_size, next_token */
    SDBS_OP_DOMAIN_METADATA = 4,            /* domain */
    SDBS_OP_DOMAIN_PUT = 5,                 /* domain, item, attrs */
    SDBS_OP_DOMAIN_GET = 6,                 /* domain, item */
    SDBS_OP_DOMAIN_DELETE_ATTRS = 7,        /* domain, item, attrs */
    SDBS_OP_DOMAIN_DELETE_ITEM = 8,         /* domain, item */
    SDBS_OP_DOMAIN_BATCH_PUT = 9,           /* domain, items */
    SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS = 10, /* domain, items */
    SDBS_OP_DOMAIN_BATCH_DELETE_ITEMS = 11, /* domain, items */
    SDBS_OP_DOMAIN_SELECT = 12,             /* expression, next_token */
    SDBS_OP_DOMAIN_BATCH_DELETE = 13,       /* domain, items */

    SDBS_OP_TABLE_INSERT = 32,          /* table, attrs */
    SDBS_OP_TABLE_INSERT_NUMBERED = 33, /* table, number, attrs */
    SDBS_OP_TABLE_GET = 34,             /* table, item */
    SDBS_OP_TABLE_PUT = 35,             /* table, item, attrs */
    SDBS_OP_TABLE_DELETE_ATTRS = 36,    /* table, item, attrs */
    SDBS_OP_TABLE_DELETE_ITEM = 37,     /* table, item */
    SDBS_OP_TABLE_SELECT = 38,          /* table, query */
    SDBS_OP_TABLE_GET_MANY = 39,        /* table, ids */
    SDBS_OP_TABLE_BATCH_PUT = 40,       /* table, items */
    SDBS_OP_TABLE_BATCH_DELETE = 41,    /* table, items */
    SDBS_OP_TABLE_NEXT_ID = 42,         /* table */
    /* It opens a table of any kind. It creates nothing, so a table that is only half created is
     * SDBS_ERR_NO_SUCH_TABLE. */
    SDBS_OP_TABLE_OPEN = 43, /* table_name */
    /* A loop runs its updates of one item in turn, so that they do not conflict with each other. */
    SDBS_OP_TABLE_UPDATE = 44,    /* table, item, update, update_data */
    SDBS_OP_TABLE_INCREMENT = 45, /* table, item, attr_name, amount */
    SDBS_OP_TABLE_LOOK_UP = 46    /* table, attr_name, attr_value */
} sdbs_op_kind;

/* What to do. */
typedef struct sdbs_op {
    size_t size;
    sdbs_op_kind kind;
    sdbs_table *table;
    const char *domain;
    const char *item; /* the item's name, or its ID in a table */

    uint64_t number;
    const sdbs_attr *attrs;
    size_t attr_count;
    const sdbs_batch_item *items;
    size_t item_count;
    const char *expression;
    const char *next_token;
    size_t page_size;
    const sdbs_call_options *options;
    const sdbs_query *query;
    const char *const *ids;
    size_t id_count;
    const char *table_name;
    sdbs_update_fn *update;
    void *update_data; /* borrowed until the operation's callback */
    const char *attr_name;
    const char *attr_value;
    int64_t amount;
} sdbs_op;

#define SDBS_OP(...) (&(sdbs_op){.size = sizeof(sdbs_op), __VA_ARGS__})

/* What one operation has asked of the service, apart from work that it shared with others. */
typedef struct sdbs_cost {
    uint64_t requests; /* each attempt is one, and so is a share in a combined write */
    uint64_t throttles;
    double box_usage; /* in machine hours */
} sdbs_cost;

/*
 * The outcome; a field that does not apply is NULL. It is all freed when the callback returns. To
 * keep the item, page, names, table or one of the items, take the pointer and leave NULL there.
 */
typedef struct sdbs_result {
    sdbs_status status;
    const sdbs_error *error;
    const sdbs_id *id; /* of a table write; NULL for an insert that certainly stored nothing */
    sdbs_item *item;
    sdbs_page *page;
    sdbs_names *names;
    const sdbs_domain_info *info;
    sdbs_table *table;
    sdbs_item **items; /* one for each of the IDs, in their order; NULL where there is none */
    size_t item_count;
    sdbs_cost cost;
    /* Even if the write succeeded: an earlier attempt got no answer, and may yet apply. */
    bool unsettled;
    int64_t sum; /* of an increment that succeeded */
} sdbs_result;

/* A callback may submit, cancel, and close its loop. It may not run a loop or block on sdbshard. */
typedef void sdbs_result_fn(sdbs_result *result, void *data);

/*
 * Makes a loop with connections of its own. Close it with sdbs_loop_close(). It does not carry
 * over a fork: there the child can only close it, and gets no callbacks.
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_NO_MEMORY; SDBS_ERR_NETWORK for lack of descriptors.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_loop_open(sdbs_loop **out, sdbs_client *client, sdbs_error **err);

/*
 * Copies the operation and starts its deadline. After SDBS_OK, and only then, the callback is
 * called exactly once, when the loop next runs or closes. Operations in flight have no order among
 * them, except under the client's `combine_writes`. A table must belong to the loop's client.
 * Errors: faults in the call; SDBS_ERR_CANCELLED while the loop is closing.
 * Threads: one at a time per loop.
 */
SDBS_API sdbs_status sdbs_loop_submit(sdbs_loop *loop, const sdbs_op *op, sdbs_result_fn *callback,
                                      void *data, sdbs_error **err);

/*
 * Runs until every operation is over. Failed operations go to their callbacks, not here.
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_MISUSE. Threads: one at a time per loop.
 */
SDBS_API sdbs_status sdbs_loop_run(sdbs_loop *loop, sdbs_error **err);

/*
 * Does the work that is ready, waiting up to `wait_ms` if an operation is under way and none is.
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_MISUSE. Threads: one at a time per loop.
 */
SDBS_API sdbs_status sdbs_loop_poll(sdbs_loop *loop, uint32_t wait_ms, sdbs_error **err);

/* How many callbacks are still to come. Cannot fail. Threads: one at a time per loop. */
SDBS_API size_t sdbs_loop_pending(const sdbs_loop *loop);

/*
 * Cancels every unfinished operation that was submitted with `data`, and says how many there were.
 * Their callbacks still come, when the loop next runs: with SDBS_ERR_CANCELLED, unless the outcome
 * was already known. A cancelled write may have applied, and its error says so. This looks at
 * every operation that is pending. Cannot fail.
 * Threads: one at a time per loop. A callback may call it.
 */
SDBS_API size_t sdbs_loop_cancel(sdbs_loop *loop, const void *data);

/*
 * Ends each unfinished operation with SDBS_ERR_CANCELLED, then frees the loop. Cannot fail.
 * Threads: one at a time per loop. If one of its callbacks calls this, the other callbacks and the
 * last calls of the hooks come after that callback, before the function that ran the loop returns.
 */
SDBS_API void sdbs_loop_close(sdbs_loop *loop);

/* It is a callback like any other, so it may submit work or close the loop. */
typedef void sdbs_wake_fn(sdbs_loop *loop, void *data);

/*
 * Lets other threads hand work to the loop, which then keeps two more descriptors until it closes.
 * From now on sdbs_loop_poll() waits even when no operation is under way, and a loop with hooks
 * always watches a descriptor. sdbs_loop_run() still returns once no operation is left, and a loop
 * that is closing ignores wakes. Calling this again replaces the callback.
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_MISUSE, SDBS_ERR_NO_MEMORY; SDBS_ERR_NETWORK for lack of
 * descriptors. Threads: one at a time per loop.
 */
SDBS_API sdbs_status sdbs_loop_accept_wakes(sdbs_loop *loop, sdbs_wake_fn *callback, void *data,
                                            sdbs_error **err);

/*
 * Has that callback called soon, on the thread that runs the loop, which sees all that this thread
 * did before. Wakes that come together may share one call. Cannot fail, and never blocks.
 * Threads: safe, even in a signal handler, between sdbs_loop_accept_wakes() and the loop's close.
 */
SDBS_API void sdbs_loop_wake(sdbs_loop *loop);

typedef enum sdbs_socket_events {
    SDBS_READABLE = 1,
    SDBS_WRITABLE = 2
} sdbs_socket_events;

/* How a loop waits inside your own event loop. The hooks may not call sdbshard. */
typedef struct sdbs_loop_hooks {
    size_t size;
    /* Watch a socket for these sdbs_socket_events, level-triggered, in place of the earlier ones.
     * With 0, forget it at once: it may be about to close. */
    void (*watch)(int fd, unsigned events, void *data);
    /* Set your one timer for this loop, which fires once. A negative wait stops it. */
    void (*set_timer)(int64_t wait_ms, void *data);
    void *data;
} sdbs_loop_hooks;

#define SDBS_LOOP_HOOKS(...) (&(sdbs_loop_hooks){.size = sizeof(sdbs_loop_hooks), __VA_ARGS__})

/*
 * Makes a loop that never waits itself, and cannot be run or polled. It copies the hooks, and may
 * call them until sdbs_loop_close() returns; by then it watches nothing and has no timer.
 * Errors: those of sdbs_loop_open(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_loop_open_hooked(sdbs_loop **out, sdbs_client *client,
                                           const sdbs_loop_hooks *hooks, sdbs_error **err);

/*
 * Call these when a watched socket is ready, or the timer fires. For an error or a hang-up, give
 * both events. Operations' callbacks run inside them.
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_MISUSE. Threads: one at a time per loop.
 */
SDBS_API sdbs_status sdbs_loop_on_socket(sdbs_loop *loop, int fd, unsigned events,
                                         sdbs_error **err);
SDBS_API sdbs_status sdbs_loop_on_timer(sdbs_loop *loop, sdbs_error **err);

SDBS_END_DECLS

#endif
