/* Sorting writes by domain, and deciding when a batch leaves. */
#include <stdlib.h>
#include <string.h>

#include "bulk/bulk.h"
#include "route/split.h"

enum {
    BATCHES_PER_LANE = 4
};

static void init_lane(sdbs__lane *lane)
{
    *lane = (sdbs__lane){0};
    sdbs__list_init(&lane->entries);
    sdbs__list_init(&lane->link);
}

void sdbs__lanes_init(sdbs_bulk *bulk)
{
    init_lane(&bulk->solo);
    init_lane(&bulk->frozen);
    sdbs__list_init(&bulk->waiting_lanes);
}

static size_t lane_count(const sdbs_bulk *bulk)
{
    return bulk->lanes.length / sizeof(sdbs__lane *);
}

static sdbs__lane **lanes_of(const sdbs_bulk *bulk)
{
    return (sdbs__lane **)(void *)bulk->lanes.data;
}

static bool add_lane(sdbs_bulk *bulk)
{
    sdbs__lane *lane =
        sdbs__buffer_reserve(&bulk->lanes, sizeof(sdbs__lane *)) ? malloc(sizeof(*lane)) : NULL;

    if (!lane)
        return false;
    init_lane(lane);
    lanes_of(bulk)[lane_count(bulk)] = lane;
    sdbs__buffer_commit(&bulk->lanes, sizeof(sdbs__lane *));
    return true;
}

sdbs__lane *sdbs__lane_for(sdbs__entry *entry, const sdbs__layout *layout)
{
    sdbs_bulk *bulk = entry->bulk;
    sdbs__write *write = &entry->write;
    size_t shard = 0;

    sdbs__write_place(write, layout);
    if (layout->split.phase == SDBS_SPLIT_FROZEN && sdbs__split_phase_of_item(layout, &write->id))
        return &bulk->frozen;
    if (!sdbs__shard_index_of(&shard, layout, &write->id) ||
        sdbs__write_is_ahead_of_counter(write, bulk->table))
        return &bulk->solo;

    size_t index = 2 * shard + (write->kind == SDBS__DELETE);
    while (index >= lane_count(bulk)) {
        if (!add_lane(bulk))
            return &bulk->solo;
    }
    return lanes_of(bulk)[index];
}

/* Each active domain has an equal share of both of the writer's limits. */
static bool is_full(const sdbs__lane *lane, const sdbs_bulk *bulk, size_t shares)
{
    return lane->load >= SDBS__MAX(bulk->options.max_pending / shares, 1) ||
           lane->load_bytes >= SDBS__MAX_PENDING_BYTES / shares;
}

/* Domains that merely take turns at being ahead do not count, so even ones leave no gaps. */
static bool any_runs_dry(const sdbs_bulk *bulk, const sdbs_active_list *active)
{
    for (size_t i = 0; i < active->count; i++) {
        size_t index = 2 * (size_t)active->tags[i].tag;
        const sdbs__lane *lane = index < lane_count(bulk) ? lanes_of(bulk)[index] : NULL;

        if (!lane || (lane->count < SDBS_MAX_BATCH_ITEMS && !is_full(lane, bulk, active->count)))
            return true;
    }
    return false;
}

sdbs__room sdbs__lanes_room_for(sdbs__entry *insert)
{
    sdbs_bulk *bulk = insert->bulk;
    sdbs__layout *layout = sdbs__lease_peek(bulk->table);
    sdbs__room room = SDBS__ROOM_HERE;

    if (is_full(sdbs__lane_for(insert, layout), bulk, layout->active.count))
        room = any_runs_dry(bulk, &layout->active) ? SDBS__ROOM_ELSEWHERE : SDBS__ROOM_LATER;
    sdbs__layout_release(layout);
    return room;
}

void sdbs__lane_leave(sdbs__entry *entry)
{
    if (entry->lane) {
        entry->lane->load--;
        entry->lane->load_bytes -= entry->bytes;
    }
    entry->lane = NULL;
}

void sdbs__lane_add(sdbs__lane *lane, sdbs__entry *entry)
{
    sdbs__lane_leave(entry);
    entry->lane = lane;
    lane->load++;
    lane->load_bytes += entry->bytes;
    sdbs__list_append(&lane->entries, &entry->link);
    if (lane->count++ == 0)
        sdbs__list_append(&entry->bulk->waiting_lanes, &lane->link);
}

void sdbs__lanes_enqueue(sdbs__entry *entry)
{
    sdbs__layout *layout = sdbs__lease_peek(entry->bulk->table);

    sdbs__lane_add(sdbs__lane_for(entry, layout), entry);
    sdbs__layout_release(layout);
}

sdbs__entry *sdbs__lane_take(sdbs__lane *lane)
{
    if (--lane->count == 0)
        sdbs__list_remove(&lane->link);
    return sdbs__entry_at(sdbs__list_shift(&lane->entries));
}

static bool is_ready(const sdbs__lane *lane, sdbs__haste haste)
{
    bool takes_part =
        haste == SDBS__SEND_ALL || (haste == SDBS__SEND_IF_IDLE && lane->batches == 0);

    return lane->count >= (takes_part ? 1 : SDBS_MAX_BATCH_ITEMS) &&
           lane->batches < BATCHES_PER_LANE;
}

void sdbs__lanes_dispatch(sdbs_bulk *bulk, sdbs__haste haste)
{
    for (sdbs__link *link = bulk->waiting_lanes.next; link != &bulk->waiting_lanes;) {
        sdbs__lane *lane = SDBS__OWNER(link, sdbs__lane, link);

        link = link->next;
        while (is_ready(lane, haste))
            sdbs__batch_start(bulk, lane);
    }
}

void sdbs__lanes_dispose(sdbs_bulk *bulk)
{
    sdbs_error cancelled;

    sdbs__error_set(&cancelled, SDBS_ERR_CANCELLED,
                    "cancelled: the bulk writer was closed without a flush");
    while (!sdbs__list_is_empty(&bulk->waiting_lanes))
        sdbs__order_complete(
            sdbs__lane_take(SDBS__OWNER(bulk->waiting_lanes.next, sdbs__lane, link)), &cancelled);
    for (size_t i = 0; i < lane_count(bulk); i++)
        free(lanes_of(bulk)[i]);
    sdbs__buffer_dispose(&bulk->lanes);
}
