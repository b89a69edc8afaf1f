/*
 * The bulk writer: many writes to a table, batched per domain and sent in parallel.
 *
 * It has no thread. By default work goes on, and results arrive, only inside its functions, which
 * wait when they must. Given a loop, it never waits: its work goes on, and all its callbacks come,
 * when that loop runs. It then belongs to the loop's thread, and any callback may use it.
 *
 * Writes to one item apply in the order given; results for different items come in any order.
 * Inserts skip the counter's numbers that would put them in a domain whose queue is full, so a slow
 * domain gets fewer items and holds up no other.
 *
 * With a unique index (index.h), a write whose value another item has gets SDBS_ERR_DUPLICATE as
 * its result, and fails alone. One can also wait some seconds for another item's claim. Different
 * items have no order, so of two writes with one value either may win. For the same reason, flush
 * between a delete and a write that gives the deleted value to another item.
 */
#ifndef SDBSHARD_BULK_H
#define SDBSHARD_BULK_H

#include "sdbshard/loop.h"
#include "sdbshard/table.h"

SDBS_BEGIN_DECLS

typedef struct sdbs_bulk sdbs_bulk;

/* The outcome of one write, borrowed until the callback returns. */
typedef struct sdbs_bulk_result {
    uint64_t index; /* 0 for the first write that was accepted, 1 for the next, ... */
    sdbs_status status;
    const sdbs_error *error; /* NULL on success */
    const sdbs_id *id;       /* NULL for an insert that certainly stored nothing */
} sdbs_bulk_result;

/*
 * Called once for each accepted write. It may close the writer, and may not block. It may otherwise
 * use the writer only if that is on a loop.
 */
typedef void sdbs_bulk_fn(const sdbs_bulk_result *result, void *data);

/* Called once after any number of writes were refused as SDBS_ERR_BUSY, when one would fit. */
typedef void sdbs_bulk_room_fn(sdbs_bulk *bulk, void *data);

typedef struct sdbs_bulk_options {
    size_t size;
    sdbs_bulk_fn *on_result;
    void *data;          /* passed to both callbacks */
    uint32_t timeout_ms; /* for each batch; with no loop, only time in the writer's calls counts */
    sdbs_put_mode mode;  /* for puts */
    bool settle;         /* a flush also waits until no lost attempt can still apply */
    /* With this many writes unfinished, or 32 MB of them, the next one waits for room or, on a
     * loop, is refused. Default: 300 for each active domain, and at least 1,000. */
    size_t max_pending;
    /* How long a write may wait for its batch to fill. With no loop, the batch leaves during the
     * first write after that time. Default: until the loop next runs or, with none, until a flush.
     */
    uint32_t linger_ms;
    /* A loop of the table's client, with or without hooks. Each callback that the writer owes is
     * one of sdbs_loop_pending(), so sdbs_loop_run() waits for it. */
    sdbs_loop *loop;
    sdbs_bulk_room_fn *on_room; /* only on a loop */
} sdbs_bulk_options;

#define SDBS_BULK_OPTIONS(...) \
    (&(sdbs_bulk_options){.size = sizeof(sdbs_bulk_options), __VA_ARGS__})

/*
 * Makes a writer, without contacting the service. Close it with sdbs_bulk_close().
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_NO_MEMORY; SDBS_ERR_NETWORK for lack of descriptors; those of
 * sdbs_loop_submit() for its loop. Threads: safe, but one at a time per loop.
 */
SDBS_API sdbs_status sdbs_bulk_open(sdbs_bulk **out, sdbs_table *table,
                                    const sdbs_bulk_options *options, sdbs_error **err);

/*
 * Each of these copies and queues one write, like its namesake in table.h. SDBS_OK means accepted:
 * the outcome goes to the callback. Any other status means that this write was refused and gets
 * no callback; the writer stays usable.
 * Errors: faults in the call. With no loop, an insert's failure to get a number; on a loop that
 * goes to the callback. On a loop, SDBS_ERR_BUSY while the writer is full, and SDBS_ERR_CANCELLED
 * once the loop is closing or closed.
 * Threads: one at a time per writer.
 */
SDBS_API sdbs_status sdbs_bulk_insert(sdbs_bulk *bulk, const sdbs_attr *attrs, size_t attr_count,
                                      sdbs_error **err);
SDBS_API sdbs_status sdbs_bulk_insert_numbered(sdbs_bulk *bulk, uint64_t number,
                                               const sdbs_attr *attrs, size_t attr_count,
                                               sdbs_error **err);
SDBS_API sdbs_status sdbs_bulk_put(sdbs_bulk *bulk, const char *id, const sdbs_attr *attrs,
                                   size_t attr_count, sdbs_error **err);
SDBS_API sdbs_status sdbs_bulk_delete_attrs(sdbs_bulk *bulk, const char *id, const sdbs_attr *attrs,
                                            size_t attr_count, sdbs_error **err);
SDBS_API sdbs_status sdbs_bulk_delete_item(sdbs_bulk *bulk, const char *id, sdbs_error **err);

/*
 * Waits until every accepted write has its result.
 * Errors: that of the first write to fail since the last flush; SDBS_ERR_MISUSE on a loop.
 * Threads: one at a time per writer.
 */
SDBS_API sdbs_status sdbs_bulk_flush(sdbs_bulk *bulk, sdbs_error **err);

/*
 * The flush of a writer on a loop. It is an operation there, with no deadline, whose callback comes
 * after the results of all writes accepted so far. Later writes do not hold it up. It fails as the
 * first of those writes to fail since the last flush. Cancelling it cancels no write.
 * Errors: those of sdbs_loop_submit(); SDBS_ERR_MISUSE with no loop.
 * Threads: one at a time per writer.
 */
SDBS_API sdbs_status sdbs_bulk_submit_flush(sdbs_bulk *bulk, sdbs_result_fn *callback, void *data,
                                            sdbs_error **err);

/*
 * Frees the writer. Flush first: writes that are still unfinished end with SDBS_ERR_CANCELLED.
 * Cannot fail. Threads: one at a time per writer. If its callback calls this, the other results
 * come after that callback, before the writer's function that is running returns.
 *
 * On a loop, those results come when the loop next runs or closes, so keep `data` until then;
 * `on_room` is not called again. Closing the loop first ends the writes in the same way, and leaves
 * the writer for you to close.
 */
SDBS_API void sdbs_bulk_close(sdbs_bulk *bulk);

SDBS_END_DECLS

#endif
