#include "kernel/clock.h"

#include "kernel/memory.h"

static sim_time now;
static sim_moment last_moment;
static uint64_t scheduled_count;
static SIM_ARRAY(sim_event *) queue; /* a binary heap */

sim_time sim_now(void)
{
    return now;
}

sim_moment sim_moment_now(void)
{
    last_moment = SDBS__MAX(last_moment + 1, SIM_MOMENTS(now));
    return last_moment;
}

static sim_event *event_in(size_t slot)
{
    return queue.at[slot - 1];
}

static void place(sim_event *event, size_t slot)
{
    queue.at[slot - 1] = event;
    event->slot = slot;
}

static bool precedes(const sim_event *a, const sim_event *b)
{
    return a->due != b->due ? a->due < b->due : a->order < b->order;
}

/* Puts an event where it belongs, starting from a vacant slot. */
static void sift(sim_event *event, size_t slot)
{
    for (; slot > 1 && precedes(event, event_in(slot / 2)); slot /= 2)
        place(event_in(slot / 2), slot);
    for (size_t child = 2 * slot; child <= queue.count; slot = child, child *= 2) {
        if (child < queue.count && precedes(event_in(child + 1), event_in(child)))
            child++;
        if (!precedes(event_in(child), event))
            break;
        place(event_in(child), slot);
    }
    place(event, slot);
}

void sim_schedule(sim_event *event, sim_time due)
{
    event->due = SDBS__MAX(due, now);
    event->order = scheduled_count++;
    if (!event->slot) {
        SIM_PUSH(queue, event);
        event->slot = queue.count;
    }
    sift(event, event->slot);
}

void sim_cancel(sim_event *event)
{
    if (!event->slot)
        return;

    sim_event *last = queue.at[--queue.count];
    if (last != event)
        sift(last, event->slot);
    event->slot = 0;
}

bool sim_fire_next(void)
{
    if (queue.count == 0)
        return false;

    sim_event *event = event_in(1);
    sim_cancel(event);
    now = event->due;
    sim_kernel_depth++;
    event->fire(event);
    sim_kernel_depth--;
    return true;
}
