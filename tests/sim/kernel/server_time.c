/* The mock's clocks and timers, in place of its clock.c and loop.c. */
#include "kernel/clock.h"
#include "kernel/memory.h"
#include "src/clock.h"
#include "src/loop.h"

struct mock_loop {
    sdbs__link timers;
};

typedef struct timer_event {
    sim_event event;
    sdbs__link link;
    mock_timer *timer;
} timer_event;

int64_t sdbs__mock_monotonic_ms(void)
{
    return sim_now() / SIM_MS(1);
}

int64_t sdbs__mock_epoch_ms(void)
{
    return (SIM_EPOCH + sim_now()) / SIM_MS(1);
}

bool sdbs__mock_loop_start(mock_loop **out, struct MHD_Daemon *daemon, sdbs_mock_error *error)
{
    (void)daemon, (void)error;
    *out = SIM_NEW(mock_loop);
    sdbs__list_init(&(*out)->timers);
    return true;
}

static void on_due(sim_event *event)
{
    timer_event *due = SDBS__OWNER(event, timer_event, event);

    sdbs__list_remove(&due->link);
    due->timer->fire(due->timer, false);
}

void sdbs__mock_loop_schedule(mock_loop *loop, mock_timer *timer, int64_t delay_ms)
{
    timer_event *added = SIM_NEW(timer_event);

    *added = (timer_event){.event.fire = on_due, .timer = timer};
    sdbs__list_append(&loop->timers, &added->link);
    sim_schedule(&added->event, sim_now() + SIM_MS(delay_ms));
}

void sdbs__mock_loop_stop(mock_loop *loop)
{
    while (loop && !sdbs__list_is_empty(&loop->timers)) {
        timer_event *pending = SDBS__OWNER(sdbs__list_shift(&loop->timers), timer_event, link);

        sim_cancel(&pending->event);
        pending->timer->fire(pending->timer, true);
    }
}
