/* Keeping the writes to one item in order: only the oldest unfinished one is ever in a queue. */
#include <stdlib.h>

#include "bulk/bulk.h"

enum {
    MAX_BUCKETS = 1 << 16
};

bool sdbs__order_init(sdbs_bulk *bulk)
{
    bulk->bucket_count = 1;
    while (bulk->bucket_count < SDBS__MIN(bulk->options.max_pending, MAX_BUCKETS))
        bulk->bucket_count *= 2;
    bulk->buckets = malloc(bulk->bucket_count * sizeof(*bulk->buckets));
    for (size_t i = 0; bulk->buckets && i < bulk->bucket_count; i++)
        sdbs__list_init(&bulk->buckets[i]);
    return bulk->buckets != NULL;
}

static sdbs__link *bucket_of(const sdbs_bulk *bulk, uint64_t key)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;

    return &bulk->buckets[(key * golden_ratio >> 32) & (bulk->bucket_count - 1)];
}

/* In a tagged table it is the number alone, since an insert's tag can still change. */
static uint64_t key_of(sdbs__write *write, const sdbs__layout *layout)
{
    if (layout->kind == SDBS_TABLE_TAGGED)
        return write->id.number;
    sdbs__write_place(write, layout);
    return sdbs__hash(write->id.text, write->id.length);
}

/* The last write that was accepted for this key, or NULL. */
static sdbs__entry *last_with_key(const sdbs_bulk *bulk, uint64_t key)
{
    sdbs__link *bucket = bucket_of(bulk, key);

    for (sdbs__link *link = bucket->next; link != bucket; link = link->next) {
        if (SDBS__OWNER(link, sdbs__entry, bucket)->item_key == key)
            return SDBS__OWNER(link, sdbs__entry, bucket);
    }
    return NULL;
}

void sdbs__order_admit(sdbs__entry *entry)
{
    entry->item_key = key_of(&entry->write, entry->bulk->table->opened);

    sdbs__entry *earlier = last_with_key(entry->bulk, entry->item_key);

    sdbs__list_append(bucket_of(entry->bulk, entry->item_key), &entry->bucket);
    if (earlier) {
        earlier->follower = entry;
        sdbs__list_remove(&earlier->bucket);
    } else {
        sdbs__queues_enqueue(entry);
    }
}

/* An insert that has skipped to another number must hold back the writes to that one (G5). */
static void follow_number(sdbs__entry *entry)
{
    uint64_t number = entry->write.id.number;

    if (!sdbs__write_chooses_domain(&entry->write, entry->bulk->table) || entry->item_key == number)
        return;
    if (entry->follower)
        sdbs__queues_enqueue(entry->follower);
    entry->follower = NULL;
    entry->item_key = number;
    sdbs__list_remove(&entry->bucket);
    if (!last_with_key(entry->bulk, number))
        sdbs__list_append(bucket_of(entry->bulk, number), &entry->bucket);
}

static void on_settled(sdbs__timer *settle_timer)
{
    sdbs__entry *entry = SDBS__OWNER(settle_timer, sdbs__entry, settle_timer);

    entry->bulk->unsettled--;
    sdbs__list_remove(&entry->link);
    sdbs__flushes_note_settled(entry);
    if (entry->follower)
        sdbs__queues_enqueue(entry->follower);
    sdbs__list_remove(&entry->bucket);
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
    bulk->loop->pending--;
    bulk->pending--;
    bulk->pending_bytes -= entry->bytes;
    bulk->unsettled++;
    sdbs__list_append(&bulk->settling, &entry->link);
    sdbs__loop_writer_nudge(bulk);
    follow_number(entry);
    report(entry, outcome);
    sdbs__write_dispose(&entry->write);

    /* A lost attempt might yet land on top of the next write, even one that is still to come (G5).
     */
    if (entry->write.uncertainty.may_have_applied && !sdbs__bulk_is_closing(bulk))
        sdbs__timer_start(&bulk->loop->timers, &entry->settle_timer,
                          entry->write.uncertainty.settled_at, on_settled);
    else
        on_settled(&entry->settle_timer);
}
