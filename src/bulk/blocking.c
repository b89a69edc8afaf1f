/* A writer with a loop of its own, which runs only inside the writer's functions. */
#include "bulk/bulk.h"

enum {
    TURN_EVERY_MS = 1,
    SLOW_CALLER_MS = 100
};

/* Nothing moves while the caller is away, so that time is not held against any deadline. */
static sdbs_status enter(sdbs_bulk *bulk, sdbs_error *error)
{
    if (sdbs__loop_check_can_run(bulk->loop, error) < 0)
        return error->status;
    if (bulk->entered)
        return SDBS__FAIL(error, SDBS_ERR_MISUSE, "a bulk writer's callback may only close it");

    sdbs__time now = sdbs__now();
    bulk->away = now - bulk->clock;
    bulk->clock = now;
    bulk->loop->paused += bulk->away;
    bulk->entered = true;
    return SDBS_OK;
}

/* The callback may have closed the writer meanwhile. */
static void leave(sdbs_bulk *bulk)
{
    bulk->entered = false;
    if (bulk->is_closed)
        sdbs__blocking_writer_close(bulk);
}

static void note_wait(sdbs_bulk *bulk)
{
    bulk->clock = sdbs__now();
    bulk->lease_check_due = 0;
}

static void turn(sdbs_bulk *bulk, sdbs__time until)
{
    sdbs__loop_turn(bulk->loop, until);
    note_wait(bulk);
}

static void make_progress(sdbs_bulk *bulk)
{
    sdbs__queues_dispatch(bulk, SDBS__SEND_IF_IDLE);
    turn(bulk, SDBS__NEVER);
}

/* A request takes several turns, so between the calls of a slow caller it would time out. */
static void keep_moving(sdbs_bulk *bulk)
{
    if (bulk->accepted % SDBS_MAX_BATCH_ITEMS != 0 &&
        bulk->clock < bulk->turned_at + SDBS__MS(TURN_EVERY_MS))
        return;
    sdbs__queues_dispatch(bulk, SDBS__SEND_FULL);
    turn(bulk, 0);
    while (bulk->away >= SDBS__MS(SLOW_CALLER_MS) && !sdbs__list_is_empty(&bulk->batches) &&
           !sdbs__loop_only_sleeps(bulk->loop))
        turn(bulk, SDBS__NEVER);
    bulk->turned_at = bulk->clock;
}

static sdbs_status take_number(sdbs_bulk *bulk, sdbs__entry *insert, sdbs_error *error)
{
    for (;;) {
        sdbs__task task;
        sdbs__numbering state;

        sdbs__task_init_until(&task, bulk->loop, bulk->clock + SDBS__MS(bulk->options.timeout_ms));
        while ((state = sdbs__number_insert(insert, &task, SDBS__AWAITED)) ==
               SDBS__WAITS_FOR_CATALOG) {
            sdbs__await(&task);
            note_wait(bulk);
            if (sdbs__task_failed(&task)) {
                *error = task.error;
                return error->status;
            }
        }
        if (state == SDBS__NUMBERED)
            return SDBS_OK;
        make_progress(bulk);
    }
}

static sdbs_status accept_write(sdbs_bulk *bulk, const sdbs_op *op, sdbs_error *error)
{
    sdbs__entry *entry = NULL;
    sdbs_status status = sdbs__entry_new(&entry, bulk, op, error);

    if (status != SDBS_OK)
        return status;
    while (sdbs__bulk_is_full(bulk))
        make_progress(bulk);
    if (entry->takes_number)
        status = take_number(bulk, entry, error);
    if (status == SDBS_OK && bulk->is_closed)
        status = SDBS__FAIL(error, SDBS_ERR_CANCELLED, "cancelled: the bulk writer was closed");
    if (status < 0) {
        sdbs__entry_free(entry);
        return status;
    }
    sdbs__entry_accept(entry);
    sdbs__order_admit(entry);
    keep_moving(bulk);
    return SDBS_OK;
}

sdbs_status sdbs__blocking_writer_add(sdbs_bulk *bulk, const sdbs_op *op, sdbs_error *error)
{
    sdbs_status status = enter(bulk, error);

    if (status == SDBS_OK) {
        status = accept_write(bulk, op, error);
        leave(bulk);
    }
    return status;
}

sdbs_status sdbs__blocking_writer_flush(sdbs_bulk *bulk, sdbs_error *error)
{
    if (enter(bulk, error) < 0)
        return error->status;
    while (bulk->pending > 0) {
        sdbs__queues_dispatch(bulk, SDBS__SEND_ALL);
        turn(bulk, SDBS__NEVER);
    }
    while (bulk->options.settle && bulk->unsettled > 0)
        turn(bulk, SDBS__NEVER);

    *error = bulk->first_failure;
    bulk->first_failure.status = SDBS_OK;
    leave(bulk);
    return error->status;
}

void sdbs__blocking_writer_close(sdbs_bulk *bulk)
{
    bool inherited = sdbs__loop_is_inherited(bulk->loop);

    bulk->loop->closing = true;
    if (bulk->entered && !inherited)
        return; /* leave() frees it */
    bulk->entered = true;
    if (inherited) /* the writes are the parent's to report */
        bulk->options.on_result = NULL;
    else
        sdbs__loop_drain(bulk->loop);
    sdbs__queues_cancel(bulk);
    sdbs__loop_free(bulk->loop);
    sdbs__bulk_free(bulk);
}
