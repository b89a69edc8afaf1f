/*
 * The bulk writer: many writes to a table, batched per domain and sent in parallel.
 *
 * It has no thread, so work goes on, and results arrive, only inside its functions. A write may
 * wait for its batch to fill until the next flush. Writes to one item apply in the order given;
 * results for different items come in any order. Inserts skip the counter's numbers that would put
 * them in a domain whose queue is full, so a slow domain gets fewer items and holds up no other.
 */
#ifndef SDBSHARD_BULK_H
#define SDBSHARD_BULK_H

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

/* Called once for each accepted write. It may close the writer, but not use it or block. */
typedef void sdbs_bulk_fn(const sdbs_bulk_result *result, void *data);

typedef struct sdbs_bulk_options {
    size_t size;
    sdbs_bulk_fn *on_result;
    void *data;          /* passed to `on_result` */
    uint32_t timeout_ms; /* for each batch, counting only time inside the writer's functions */
    sdbs_put_mode mode;  /* for puts */
    bool settle;         /* a flush also waits until no lost attempt can still apply */
    /* With this many writes unfinished, or 32 MB of them, the next one waits for room. Default:
     * 300 for each active domain, and at least 1,000. */
    size_t max_pending;
} sdbs_bulk_options;

#define SDBS_BULK_OPTIONS(...) \
    (&(sdbs_bulk_options){.size = sizeof(sdbs_bulk_options), __VA_ARGS__})

/*
 * Makes a writer, without contacting the service. Close it with sdbs_bulk_close().
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_NO_MEMORY; SDBS_ERR_NETWORK for lack of descriptors.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_bulk_open(sdbs_bulk **out, sdbs_table *table,
                                    const sdbs_bulk_options *options, sdbs_error **err);

/*
 * Each of these copies and queues one write, like its namesake in table.h. SDBS_OK means accepted:
 * the outcome goes to the callback. Any other status means that this write was refused and gets
 * no callback; the writer stays usable.
 * Errors: faults in the call; for sdbs_bulk_insert(), also a failure to get a number.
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
 * Errors: that of the first write to fail since the last flush. Threads: one at a time per writer.
 */
SDBS_API sdbs_status sdbs_bulk_flush(sdbs_bulk *bulk, sdbs_error **err);

/*
 * Frees the writer. Flush first: writes that are still unfinished end with SDBS_ERR_CANCELLED.
 * Cannot fail. Threads: one at a time per writer. If its callback calls this, the other results
 * come after that callback, before the writer's function that is running returns.
 */
SDBS_API void sdbs_bulk_close(sdbs_bulk *bulk);

SDBS_END_DECLS

#endif
