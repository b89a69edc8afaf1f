/*
 * A writer on the caller's loop. Its functions only note what is wanted, and one timer does the
 * rest. So no callback comes from inside them, and any callback may call them.
 */
#include "bulk/bulk.h"

static void look_for_work(sdbs__timer *timer);

void sdbs__loop_writer_nudge(sdbs_bulk *bulk)
{
    if (sdbs__bulk_is_on_loop(bulk) && (!bulk->timer.fire || bulk->timer.due > 0))
        sdbs__timer_start(&bulk->loop->timers, &bulk->timer, 0, look_for_work);
}

/* The catalog's failure is that of every insert that waits, or each would wait out its own. */
static void fail_waiting_inserts(sdbs_bulk *bulk, const sdbs_error *failure)
{
    uint64_t end = bulk->accepted; /* a callback may add more */

    for (sdbs__link *link = bulk->arrivals.next;
         link != &bulk->arrivals && sdbs__entry_at(link)->index < end;) {
        sdbs__entry *entry = sdbs__entry_at(link);

        link = link->next;
        if (entry->takes_number) {
            sdbs__list_remove(&entry->link);
            sdbs__order_complete(entry, failure);
        }
    }
}

static void on_catalog_answered(sdbs__task *task);

/* False if the first of those that are left waits for room in its queue. */
static bool admit_arrivals(sdbs_bulk *bulk)
{
    while (!sdbs__list_is_empty(&bulk->arrivals)) {
        sdbs__entry *entry = sdbs__entry_at(bulk->arrivals.next);
        sdbs__numbering state =
            entry->takes_number ? sdbs__number_insert(entry, &bulk->numbering, on_catalog_answered)
                                : SDBS__NUMBERED;

        if (state != SDBS__NUMBERED)
            return state != SDBS__WAITS_FOR_ROOM;
        sdbs__list_remove(&entry->link);
        sdbs__order_admit(entry);
        sdbs__task_renew(&bulk->numbering, bulk->options.timeout_ms);
    }
    return true;
}

/* Asking again from here keeps the deadline, which a look for work would renew. */
static void on_catalog_answered(sdbs__task *task)
{
    sdbs_bulk *bulk = SDBS__OWNER(SDBS__STEP(task, sdbs__task), sdbs_bulk, numbering);

    bulk->clock = sdbs__now();
    if (sdbs__task_failed(task))
        fail_waiting_inserts(bulk, &task->error);
    else if (!sdbs__bulk_is_closing(bulk))
        admit_arrivals(bulk);
    sdbs__loop_writer_nudge(bulk);
}

static void set_owes_room(sdbs_bulk *bulk, bool owes_room)
{
    bulk->loop->pending -= bulk->owes_room;
    bulk->loop->pending += owes_room;
    bulk->owes_room = owes_room;
}

static void move_writes(sdbs_bulk *bulk)
{
    bool has_room = !sdbs__bulk_is_full(bulk);

    bulk->clock = sdbs__now();
    if (sdbs__task_is_idle(&bulk->numbering)) {
        sdbs__task_init(&bulk->numbering, bulk->loop, bulk->options.timeout_ms);
        has_room = admit_arrivals(bulk) && has_room;
    }
    if (sdbs__list_is_empty(&bulk->flushes))
        sdbs__queues_dispatch(bulk, has_room ? SDBS__SEND_FULL : SDBS__SEND_IF_IDLE);
    else
        sdbs__queues_dispatch(bulk, SDBS__SEND_ALL);

    sdbs__time due = sdbs__queues_next_due(bulk);
    if (!bulk->timer.fire && due != SDBS__NEVER)
        sdbs__timer_start(&bulk->loop->timers, &bulk->timer, due, look_for_work);
}

static void cancel_once(sdbs__task *task)
{
    if (!task->cancelled)
        sdbs__task_cancel(task);
}

/* Each task that is still under way asks for another look as it ends. */
static void wind_up(sdbs_bulk *bulk)
{
    set_owes_room(bulk, false);
    for (sdbs__link *link = bulk->batches.next; link != &bulk->batches; link = link->next)
        cancel_once(SDBS__OWNER(link, sdbs__task, root));
    cancel_once(&bulk->numbering);
    sdbs__order_stop_settling(bulk);
    sdbs__queues_cancel(bulk);
    if (!bulk->is_closed || !sdbs__list_is_empty(&bulk->batches) ||
        !sdbs__task_is_idle(&bulk->numbering))
        return;
    sdbs__timer_stop(&bulk->loop->timers, &bulk->timer);
    sdbs__list_remove(&bulk->guest.link);
    sdbs__bulk_free(bulk);
}

static void look_for_work(sdbs__timer *timer)
{
    sdbs_bulk *bulk = SDBS__OWNER(timer, sdbs_bulk, timer);

    if (sdbs__bulk_is_closing(bulk)) {
        wind_up(bulk);
    } else if (bulk->owes_room && !sdbs__bulk_is_full(bulk)) {
        /* What it adds can then share a batch with what is waiting. */
        set_owes_room(bulk, false);
        sdbs__loop_writer_nudge(bulk);
        bulk->options.on_room(bulk, bulk->options.data);
    } else {
        move_writes(bulk);
    }
}

static void on_loop_freed(sdbs__guest *guest)
{
    SDBS__OWNER(guest, sdbs_bulk, guest)->loop = NULL;
}

void sdbs__loop_writer_start(sdbs_bulk *bulk)
{
    bulk->loop = bulk->options.loop;
    bulk->guest.on_loop_freed = on_loop_freed;
    sdbs__list_append(&bulk->loop->guests, &bulk->guest.link);
    sdbs__task_init(&bulk->numbering, bulk->loop, bulk->options.timeout_ms);
}

static sdbs_status check_loop(const sdbs_bulk *bulk, sdbs_error *error)
{
    if (!bulk->loop)
        return SDBS__FAIL(error, SDBS_ERR_CANCELLED,
                          "the bulk writer's loop is closed; close the writer too");
    return sdbs__loop_check_takes_work(bulk->loop, error);
}

static void ask_loop_to_run(sdbs_bulk *bulk)
{
    sdbs__loop_writer_nudge(bulk);
    sdbs__loop_tell_hooks(bulk->loop);
}

sdbs_status sdbs__loop_writer_add(sdbs_bulk *bulk, const sdbs_op *op, sdbs_error *error)
{
    sdbs__entry *entry = NULL;

    if (check_loop(bulk, error) < 0)
        return error->status;
    if (sdbs__bulk_is_full(bulk)) {
        set_owes_room(bulk, bulk->options.on_room != NULL);
        return SDBS__FAIL(error, SDBS_ERR_BUSY,
                          "the bulk writer is full, with %zu writes unfinished; let its loop run, "
                          "and try again from on_room",
                          bulk->pending);
    }

    sdbs_status status = sdbs__entry_new(&entry, bulk, op, error);
    if (status != SDBS_OK)
        return status;
    bulk->clock = sdbs__now();
    sdbs__entry_accept(entry);
    sdbs__list_append(&bulk->arrivals, &entry->link);
    ask_loop_to_run(bulk);
    return SDBS_OK;
}

sdbs_status sdbs__loop_writer_flush(sdbs_bulk *bulk, sdbs__completion completion, sdbs_error *error)
{
    if (check_loop(bulk, error) < 0)
        return error->status;
    if (!sdbs__flush_start(bulk, completion))
        return SDBS__NO_MEMORY(error);
    ask_loop_to_run(bulk);
    return SDBS_OK;
}

void sdbs__loop_writer_close(sdbs_bulk *bulk)
{
    sdbs_loop *loop = bulk->loop;

    if (sdbs__loop_is_inherited(loop)) {
        sdbs_table_close(bulk->table); /* the rest is left as it is, along with the loop */
        return;
    }
    if (loop->running || bulk->pending > 0)
        sdbs__loop_writer_nudge(bulk);
    else
        wind_up(bulk); /* which has no callback to make */
    sdbs__loop_tell_hooks(loop);
}
