/*
 * Inside the bulk writer. A write gets any number that it needs (numbers.c), waits for earlier
 * writes to its item (order.c), then in the queue of its domain (queues.c), and leaves in a batch
 * (batch.c). The caller's own calls drive all that (blocking.c), or the caller's loop (on_loop.c).
 */
#ifndef SDBS_BULK_BULK_H
#define SDBS_BULK_BULK_H

#include "engine/operation.h"
#include "sdbshard/bulk.h"
#include "table/router.h"
#include "table/write.h"

enum {
    SDBS__MAX_PENDING_BYTES = 32 * 1000 * 1000,
    SDBS__BULK_BLOCK = 4096 /* the least block of numbers */
};

typedef struct sdbs__entry {
    sdbs__write write;
    sdbs_bulk *bulk;
    uint64_t index;
    size_t bytes;      /* the most that it adds to a request */
    bool takes_number; /* from the writer, as it arrives */
    bool has_ticket;   /* which an insert that got no number has not */
    bool must_wait;    /* for another item's claim on one of its values, so it goes alone */
    bool is_over;      /* and has been reported */
    sdbs__time lingers_until;
    sdbs__link link;           /* in a queue, a batch or one of the writer's lists */
    struct sdbs__queue *queue; /* that it counts against, or NULL */
    sdbs__ticket ticket;       /* among the writes to its item */
    sdbs__timer settle_timer;  /* runs while an uncertain attempt might still apply */
} sdbs__entry;

/* Writes that can share a batch: the same domain, and all puts or all deletes. */
typedef struct sdbs__queue {
    sdbs__link entries;
    size_t count;
    size_t batches; /* in flight */
    size_t load;    /* writes that are waiting or in those batches */
    size_t load_bytes;
    sdbs__link link;   /* in the writer's list while it has entries */
    sdbs_error outage; /* of a batch that its domain failed, until the domain answers again (H5) */
    sdbs__time refused_at; /* when writes last failed unsent for that */
} sdbs__queue;

struct sdbs_bulk {
    sdbs_table *table;
    sdbs_loop *loop; /* its own, or the caller's until that is freed */
    sdbs_bulk_options options;
    sdbs__time clock;           /* when it was last entered or waited; saves reading the clock */
    sdbs__time lease_check_due; /* inserts before this time share the last check of the lease */
    size_t skips;               /* numbers that the insert being numbered has passed over */
    bool is_closed;             /* by the caller, and yet to be freed */

    /* With a loop of its own. */
    sdbs__time away; /* how long before it was last entered */
    sdbs__time turned_at;
    bool entered; /* one of its functions is running, so the caller can only be its callback */

    /* On the caller's loop. */
    sdbs__guest guest;
    sdbs__timer timer;    /* for its next look at what there is to do */
    sdbs__link arrivals;  /* accepted writes, in order, that are yet to be admitted */
    sdbs__task numbering; /* of the first of those */
    sdbs__link flushes;   /* their tasks, oldest first */
    bool owes_room;       /* a call of `on_room` */

    uint64_t accepted;
    size_t pending;
    size_t pending_bytes;
    sdbs__link batches;  /* the tasks of those in flight */
    size_t unsettled;    /* writes that are over, but of which a lost attempt may still apply */
    sdbs__link settling; /* their entries */
    sdbs_error first_failure; /* since the last flush */

    sdbs__link spare_entries; /* they are too large for the quick paths of malloc() */
    sdbs__tickets tickets;

    sdbs__buffer queues;   /* an array of sdbs__queue *, two for each shard */
    sdbs__queue unbatched; /* for writes that must first consult the catalog, or wait for a claim */
    sdbs__queue frozen;    /* for those that a split holds up, so that they hold up no others */
    sdbs__link waiting_queues;

    size_t claiming;          /* batches that are taking claims */
    sdbs__link claim_waiters; /* the tasks of those that wait to */
};

static inline sdbs__entry *sdbs__entry_at(sdbs__link *link)
{
    return SDBS__OWNER(link, sdbs__entry, link);
}

static inline bool sdbs__bulk_is_on_loop(const sdbs_bulk *bulk)
{
    return bulk->options.loop != NULL;
}

static inline bool sdbs__bulk_is_closing(const sdbs_bulk *bulk)
{
    return bulk->is_closed || bulk->loop->closing;
}

static inline bool sdbs__bulk_is_full(const sdbs_bulk *bulk)
{
    return bulk->pending >= bulk->options.max_pending ||
           bulk->pending_bytes >= SDBS__MAX_PENDING_BYTES;
}

/* bulk.c: frees a writer that has no work left, and no loop of its own. */
void sdbs__bulk_free(sdbs_bulk *bulk);

/* entry.c */
/* Checks and copies a write. */
sdbs_status sdbs__entry_new(sdbs__entry **out, sdbs_bulk *bulk, const sdbs_op *op,
                            sdbs_error *error);
/* From now on the write is owed a result. */
void sdbs__entry_accept(sdbs__entry *entry);
/* For one that was not accepted. */
void sdbs__entry_free(sdbs__entry *entry);

/* blocking.c */
sdbs_status sdbs__blocking_writer_add(sdbs_bulk *bulk, const sdbs_op *op, sdbs_error *error);
sdbs_status sdbs__blocking_writer_flush(sdbs_bulk *bulk, sdbs_error *error);
void sdbs__blocking_writer_close(sdbs_bulk *bulk);

/* on_loop.c */
void sdbs__loop_writer_start(sdbs_bulk *bulk);
sdbs_status sdbs__loop_writer_add(sdbs_bulk *bulk, const sdbs_op *op, sdbs_error *error);
sdbs_status sdbs__loop_writer_flush(sdbs_bulk *bulk, sdbs__completion completion,
                                    sdbs_error *error);
void sdbs__loop_writer_close(sdbs_bulk *bulk);
/* After any change that may let work go on. It does nothing for a blocking writer. */
void sdbs__loop_writer_nudge(sdbs_bulk *bulk);

/* flush.c */
/* False for lack of memory. */
bool sdbs__flush_start(sdbs_bulk *bulk, sdbs__completion completion);
/* `failure` may be NULL. */
void sdbs__flushes_note_result(const sdbs__entry *entry, const sdbs_error *failure);
void sdbs__flushes_note_settled(const sdbs__entry *entry);

typedef enum sdbs__numbering {
    SDBS__NUMBERED,
    SDBS__WAITS_FOR_CATALOG, /* the task does, and `retry` then asks again */
    SDBS__WAITS_FOR_ROOM     /* ask again when a batch has ended */
} sdbs__numbering;

/* numbers.c: finds an insert a number that has room. Ask for one insert at a time. */
sdbs__numbering sdbs__number_insert(sdbs__entry *insert, sdbs__task *task, sdbs__step *retry);

/* order.c */
void sdbs__order_admit(sdbs__entry *entry);
/* Reports the outcome, lets the item's next write go when that is safe, and frees the entry. */
void sdbs__order_complete(sdbs__entry *entry, const sdbs_error *outcome);
/* For a writer that is closing: stops waiting for lost attempts. */
void sdbs__order_stop_settling(sdbs_bulk *bulk);

/* Which batches to start, besides those that have lingered for long enough. */
typedef enum sdbs__flush_mode {
    SDBS__SEND_FULL,
    SDBS__SEND_IF_IDLE, /* also a part of one, where a queue has none in flight */
    SDBS__SEND_ALL
} sdbs__flush_mode;

typedef enum sdbs__room {
    SDBS__ROOM_HERE,
    SDBS__ROOM_ELSEWHERE, /* its domain's queue is full, and another's is running dry */
    SDBS__ROOM_LATER
} sdbs__room;

/* queues.c */
void sdbs__queues_init(sdbs_bulk *bulk);
/* The queue that this layout gives the write, placing it first if it is an insert. */
sdbs__queue *sdbs__queue_for(sdbs__entry *entry, const sdbs__layout *layout);
/* For an insert into a tagged table, under the number that it has after `skips` others. */
sdbs__room sdbs__queues_room_for(sdbs__entry *insert, size_t skips);
void sdbs__queue_add(sdbs__queue *queue, sdbs__entry *entry);
/* Adds the write to its queue under the newest layout known. */
void sdbs__queues_enqueue(sdbs__entry *entry);
sdbs__entry *sdbs__queue_take(sdbs__queue *queue);
/* Stops counting a write against its queue. */
void sdbs__queue_leave(sdbs__entry *entry);
void sdbs__queues_dispatch(sdbs_bulk *bulk, sdbs__flush_mode mode);
/* When the next batch will have lingered for long enough, or SDBS__NEVER. */
sdbs__time sdbs__queues_next_due(const sdbs_bulk *bulk);
/* Ends the writes that are still waiting, and any arrivals, as cancelled. */
void sdbs__queues_cancel(sdbs_bulk *bulk);
void sdbs__queues_dispose(sdbs_bulk *bulk);

/*
 * claiming.c: whether each of a batch's entries has its claims under the router's lease (U2). While
 * they are taken, an entry that fails is completed and leaves the list.
 */
bool sdbs__batch_take_claims(sdbs__task *task, const sdbs__router *router, sdbs__link *entries,
                             sdbs__step *retry);

/* batch.c: takes at least one write from the queue. */
void sdbs__batch_start(sdbs_bulk *bulk, sdbs__queue *queue);

#endif
