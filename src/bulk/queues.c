/* Sorting writes by domain, and deciding when a batch leaves. */
#include <stdlib.h>
#include <string.h>

#include "bulk/bulk.h"
#include "route/migration_rules.h"

enum {
    BATCHES_PER_QUEUE = 4,
    SKIPS_PER_DOMAIN =
        8 /* no number may lead to the domain that runs dry, and nothing moves meanwhile */
};

static void init_queue(sdbs__queue *queue)
{
    *queue = (sdbs__queue){0};
    sdbs__list_init(&queue->entries);
    sdbs__list_init(&queue->link);
}

void sdbs__queues_init(sdbs_bulk *bulk)
{
    init_queue(&bulk->unbatched);
    init_queue(&bulk->frozen);
    sdbs__list_init(&bulk->waiting_queues);
}

static size_t queue_count(const sdbs_bulk *bulk)
{
    return bulk->queues.length / sizeof(sdbs__queue *);
}

static sdbs__queue **queues_of(const sdbs_bulk *bulk)
{
    return (sdbs__queue **)(void *)bulk->queues.data;
}

static bool add_queue(sdbs_bulk *bulk)
{
    sdbs__queue *queue =
        sdbs__buffer_reserve(&bulk->queues, sizeof(sdbs__queue *)) ? malloc(sizeof(*queue)) : NULL;

    if (!queue)
        return false;
    init_queue(queue);
    queues_of(bulk)[queue_count(bulk)] = queue;
    sdbs__buffer_commit(&bulk->queues, sizeof(sdbs__queue *));
    return true;
}

sdbs__queue *sdbs__queue_for(sdbs__entry *entry, const sdbs__layout *layout)
{
    sdbs_bulk *bulk = entry->bulk;
    sdbs__write *write = &entry->write;

    sdbs__write_place(write, layout);
    if (sdbs__rule_for_write(layout, &write->id) == SDBS__WAIT_FOR_SWITCH)
        return &bulk->frozen;

    const sdbs__shard *shard = sdbs__shard_of(layout, &write->id);
    if (!shard || entry->must_wait || sdbs__write_is_ahead_of_counter(write, bulk->table))
        return &bulk->unbatched;

    size_t index = 2 * shard->index + (write->kind == SDBS__DELETE);
    while (index >= queue_count(bulk)) {
        if (!add_queue(bulk))
            return &bulk->unbatched;
    }
    return queues_of(bulk)[index];
}

/* Each active domain has an equal share of both of the writer's limits. */
static bool is_full(const sdbs__queue *queue, const sdbs_bulk *bulk, size_t shares)
{
    return queue->load >= SDBS__MAX(bulk->options.max_pending / shares, 1) ||
           queue->load_bytes >= SDBS__MAX_PENDING_BYTES / shares;
}

/*
 * Domains that merely take turns at being ahead do not count, so even ones leave no gaps. Nor does
 * a frozen one, whose writes wait in another queue.
 */
static bool any_runs_dry(const sdbs_bulk *bulk, const sdbs__layout *layout)
{
    const sdbs_active_list *active = &layout->active;

    for (size_t i = 0; i < active->count; i++) {
        size_t shard = sdbs__map_find(&layout->map, active->tags[i].tag, 0)->shard;
        size_t index = 2 * shard;
        const sdbs__queue *queue = index < queue_count(bulk) ? queues_of(bulk)[index] : NULL;

        if (sdbs__shard_is_frozen(layout, sdbs__shard_at(layout, shard)))
            continue;
        if (!queue || (queue->count < SDBS_MAX_BATCH_ITEMS && !is_full(queue, bulk, active->count)))
            return true;
    }
    return false;
}

sdbs__room sdbs__queues_room_for(sdbs__entry *insert, size_t skips)
{
    sdbs_bulk *bulk = insert->bulk;
    sdbs__layout *layout = sdbs__lease_peek(bulk->table);
    sdbs__room room = SDBS__ROOM_HERE;

    if (is_full(sdbs__queue_for(insert, layout), bulk, layout->active.count))
        room = skips < SKIPS_PER_DOMAIN * sdbs__shard_count(layout) && any_runs_dry(bulk, layout)
                   ? SDBS__ROOM_ELSEWHERE
                   : SDBS__ROOM_LATER;
    sdbs__layout_release(layout);
    return room;
}

void sdbs__queue_leave(sdbs__entry *entry)
{
    if (entry->queue) {
        entry->queue->load--;
        entry->queue->load_bytes -= entry->bytes;
    }
    entry->queue = NULL;
}

void sdbs__queue_add(sdbs__queue *queue, sdbs__entry *entry)
{
    sdbs__queue_leave(entry);
    entry->queue = queue;
    queue->load++;
    queue->load_bytes += entry->bytes;
    sdbs__list_append(&queue->entries, &entry->link);
    if (queue->count++ == 0)
        sdbs__list_append(&entry->bulk->waiting_queues, &queue->link);
    sdbs__loop_writer_nudge(entry->bulk);
}

void sdbs__queues_enqueue(sdbs__entry *entry)
{
    sdbs__layout *layout = sdbs__lease_peek(entry->bulk->table);

    sdbs__queue_add(sdbs__queue_for(entry, layout), entry);
    sdbs__layout_release(layout);
}

sdbs__entry *sdbs__queue_take(sdbs__queue *queue)
{
    if (--queue->count == 0)
        sdbs__list_remove(&queue->link);
    return sdbs__entry_at(sdbs__list_shift(&queue->entries));
}

static bool can_send(const sdbs__queue *queue)
{
    return queue->count > 0 && queue->batches < BATCHES_PER_QUEUE;
}

static sdbs__time lingers_until(const sdbs__queue *queue)
{
    return sdbs__entry_at(queue->entries.next)->lingers_until;
}

static bool is_ready(const sdbs__queue *queue, sdbs__flush_mode mode, sdbs__time now)
{
    bool takes_part = mode == SDBS__SEND_ALL || (mode == SDBS__SEND_IF_IDLE && queue->batches == 0);

    return can_send(queue) &&
           (takes_part || queue->count >= SDBS_MAX_BATCH_ITEMS || lingers_until(queue) <= now);
}

void sdbs__queues_dispatch(sdbs_bulk *bulk, sdbs__flush_mode mode)
{
    for (sdbs__link *link = bulk->waiting_queues.next; link != &bulk->waiting_queues;) {
        sdbs__queue *queue = SDBS__OWNER(link, sdbs__queue, link);

        link = link->next;
        while (is_ready(queue, mode, bulk->clock))
            sdbs__batch_start(bulk, queue);
    }
}

sdbs__time sdbs__queues_next_due(const sdbs_bulk *bulk)
{
    sdbs__time due = SDBS__NEVER;

    for (sdbs__link *link = bulk->waiting_queues.next; link != &bulk->waiting_queues;
         link = link->next) {
        const sdbs__queue *queue = SDBS__OWNER(link, sdbs__queue, link);

        if (can_send(queue))
            due = SDBS__MIN(due, lingers_until(queue));
    }
    return due;
}

void sdbs__queues_cancel(sdbs_bulk *bulk)
{
    sdbs_error cancelled;

    sdbs__error_set(&cancelled, SDBS_ERR_CANCELLED,
                    "cancelled: the bulk writer%s was closed without a flush",
                    bulk->is_closed ? "" : "'s loop");
    while (!sdbs__list_is_empty(&bulk->waiting_queues))
        sdbs__order_complete(
            sdbs__queue_take(SDBS__OWNER(bulk->waiting_queues.next, sdbs__queue, link)),
            &cancelled);
    while (!sdbs__list_is_empty(&bulk->arrivals))
        sdbs__order_complete(sdbs__entry_at(sdbs__list_shift(&bulk->arrivals)), &cancelled);
}

void sdbs__queues_dispose(sdbs_bulk *bulk)
{
    for (size_t i = 0; i < queue_count(bulk); i++)
        free(queues_of(bulk)[i]);
    sdbs__buffer_dispose(&bulk->queues);
}
