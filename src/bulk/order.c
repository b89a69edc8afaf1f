/* Keeping the writes to one item in order: only the oldest unfinished one is ever in a queue. */
#include "bulk/bulk.h"

void sdbs__order_admit(sdbs__entry *entry)
{
    sdbs_bulk *bulk = entry->bulk;

    entry->has_ticket = true;
    if (sdbs__ticket_take(&bulk->tickets, &entry->ticket,
                          sdbs__write_item_key(&entry->write, bulk->table->opened)))
        sdbs__queues_enqueue(entry);
}

static void let_next_go(sdbs__entry *entry)
{
    sdbs__ticket *ticket =
        entry->has_ticket ? sdbs__ticket_return(&entry->bulk->tickets, &entry->ticket) : NULL;
    sdbs__entry *next = ticket ? SDBS__OWNER(ticket, sdbs__entry, ticket) : NULL;

    if (next && !next->is_over)
        sdbs__queues_enqueue(next);
}

/* An insert that has skipped to another number must hold back the writes to that one (G5). */
static void follow_number(sdbs__entry *entry)
{
    uint64_t number = entry->write.id.number;

    if (!entry->has_ticket || !sdbs__write_chooses_domain(&entry->write, entry->bulk->table) ||
        entry->ticket.key == number)
        return;
    let_next_go(entry);
    sdbs__ticket_take(&entry->bulk->tickets, &entry->ticket, number);
}

static void on_settled(sdbs__timer *settle_timer)
{
    sdbs__entry *entry = SDBS__OWNER(settle_timer, sdbs__entry, settle_timer);

    entry->bulk->unsettled--;
    sdbs__list_remove(&entry->link);
    sdbs__flushes_note_settled(entry);
    let_next_go(entry);
    sdbs__list_append(&entry->bulk->spare_entries, &entry->link);
}

void sdbs__order_stop_settling(sdbs_bulk *bulk)
{
    while (!sdbs__list_is_empty(&bulk->settling)) {
        sdbs__timer *timer = &sdbs__entry_at(bulk->settling.next)->settle_timer;

        sdbs__timer_stop(&bulk->loop->timers, timer);
        on_settled(timer);
    }
}

static void report(const sdbs__entry *entry, const sdbs_error *outcome)
{
    sdbs_bulk *bulk = entry->bulk;
    sdbs_bulk_result result = {
        .index = entry->index, .status = outcome->status, .id = &entry->write.id};
    sdbs_error failure;

    if (outcome->status < 0) {
        failure = *outcome;
        result.id = sdbs__write_conclude(&entry->write, &failure);
        result.status = failure.status;
        result.error = &failure;
    }
    sdbs__flushes_note_result(entry, result.error);
    if (bulk->options.on_result)
        bulk->options.on_result(&result, bulk->options.data);
}

void sdbs__order_complete(sdbs__entry *entry, const sdbs_error *outcome)
{
    sdbs_bulk *bulk = entry->bulk;

    sdbs__queue_leave(entry);
    entry->is_over = true;
    bulk->loop->pending--;
    bulk->pending--;
    bulk->pending_bytes -= entry->bytes;
    bulk->unsettled++;
    sdbs__list_append(&bulk->settling, &entry->link);
    sdbs__loop_writer_nudge(bulk);
    follow_number(entry);
    report(entry, outcome);
    sdbs__write_dispose(&entry->write);

    /* A lost attempt might yet land on top of the next write, even a future one (G5). */
    if (entry->write.uncertainty.may_have_applied && !sdbs__bulk_is_closing(bulk))
        sdbs__timer_start(&bulk->loop->timers, &entry->settle_timer,
                          entry->write.uncertainty.settled_at, on_settled);
    else
        on_settled(&entry->settle_timer);
}
