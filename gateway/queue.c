#include "gateway/queue.h"

#include "base/macros.h"
#include "base/text.h"

enum {
    SLOTS_FOR_EACH_FREE_ONE = 3 /* so a lane by itself leaves a quarter of them */
};

void queue_init(call_queue *queue, size_t slots)
{
    queue->free_slots = slots;
    sdbs__list_init(&queue->waiting_lanes);
    for (queue_lane *lane = queue->lanes; lane < queue->lanes + SDBS__COUNT(queue->lanes); lane++) {
        lane->queue = queue;
        lane->slots = 0;
        sdbs__list_init(&lane->calls);
    }
}

/* A domain limits only writes, so its reads need not stand behind them. */
queue_lane *queue_lane_for(call_queue *queue, const char *domain, bool writes)
{
    return &queue->lanes[(2 * sdbs__name_hash(domain) + writes) % SDBS__COUNT(queue->lanes)];
}

void queue_add(queue_lane *lane, sdbs__link *call)
{
    if (sdbs__list_is_empty(&lane->calls))
        sdbs__list_append(&lane->queue->waiting_lanes, &lane->link);
    sdbs__list_append(&lane->calls, call);
}

/* The lane then goes to the back, so that lanes take turns. */
static sdbs__link *shift(queue_lane *lane)
{
    sdbs__link *call = sdbs__list_shift(&lane->calls);

    sdbs__list_remove(&lane->link);
    if (!sdbs__list_is_empty(&lane->calls))
        sdbs__list_append(&lane->queue->waiting_lanes, &lane->link);
    return call;
}

sdbs__link *queue_take(call_queue *queue)
{
    sdbs__link *lanes = &queue->waiting_lanes;

    for (sdbs__link *link = lanes->next; link != lanes; link = link->next) {
        queue_lane *lane = SDBS__OWNER(link, queue_lane, link);

        if (lane->slots < SLOTS_FOR_EACH_FREE_ONE * queue->free_slots) {
            lane->slots++;
            queue->free_slots--;
            return shift(lane);
        }
    }
    return NULL;
}

void queue_release(queue_lane *lane)
{
    lane->slots--;
    lane->queue->free_slots++;
}

sdbs__link *queue_withdraw(call_queue *queue, bool (*is_overdue)(sdbs__link *call))
{
    sdbs__link *lanes = &queue->waiting_lanes;

    for (sdbs__link *link = lanes->next; link != lanes; link = link->next) {
        queue_lane *lane = SDBS__OWNER(link, queue_lane, link);

        if (is_overdue(lane->calls.next))
            return shift(lane);
    }
    return NULL;
}
