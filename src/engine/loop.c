#include "engine/loop.h"

#include <assert.h>
#include <stdlib.h>

/* Callbacks can make new work without end, which must not keep the sockets waiting. */
enum {
    MAX_TIMERS_PER_TURN = 1024
};

/*
 * Loops that the child of a fork has let go of. Their connections are the parent's too, and
 * closing them would end the parent's TLS sessions, so they are left as they are.
 */
static sdbs__link inherited_loops = {&inherited_loops, &inherited_loops};

sdbs_loop *sdbs__loop_new(sdbs__socket_budget *budget, const sdbs_loop_hooks *hooks)
{
    sdbs_loop *loop = calloc(1, sizeof(*loop));

    if (!loop || !(loop->http = sdbs__http_new(hooks ? &loop->hooks : NULL))) {
        free(loop);
        return NULL;
    }
    if (hooks)
        loop->hooks = *hooks;
    loop->hook_due = SDBS__NEVER;
    atomic_init(&loop->wake_is_due, true); /* until it accepts wakes, none is sent */
    loop->sockets.budget = budget;
    loop->fork_count = sdbs__fork_count();
    sdbs__list_init(&loop->operations);
    sdbs__list_init(&loop->jobs);
    sdbs__list_init(&loop->guests);
    sdbs__list_init(&loop->connection_waiters);
    sdbs__list_init(&loop->rate_queues);
    return loop;
}

static void set_callers_timer(sdbs_loop *loop, sdbs__time due)
{
    if (due == loop->hook_due)
        return;
    loop->hook_due = due;
    loop->hooks.set_timer(due == SDBS__NEVER ? -1 : SDBS__MAX(due - sdbs__now() + 999, 0) / 1000,
                          loop->hooks.data);
}

void sdbs__loop_free(sdbs_loop *loop)
{
    if (sdbs__loop_is_inherited(loop)) {
        sdbs__lock();
        sdbs__list_append(&inherited_loops, &loop->link);
        sdbs__unlock();
        return;
    }
    loop->closing = true;
    sdbs__loop_drain(loop);
    assert(loop->pending == 0 && sdbs__list_is_empty(&loop->jobs));
    assert(sdbs__list_is_empty(&loop->connection_waiters));
    assert(sdbs__list_is_empty(&loop->rate_queues));

    while (!sdbs__list_is_empty(&loop->guests)) {
        sdbs__guest *guest = SDBS__OWNER(sdbs__list_shift(&loop->guests), sdbs__guest, link);

        guest->on_loop_freed(guest);
    }
    sdbs__http_free(loop->http);
    sdbs__lock();
    sdbs__socket_claim_drop(&loop->sockets);
    sdbs__unlock();
    set_callers_timer(loop, SDBS__NEVER);
    sdbs__tickets_dispose(&loop->item_tickets);
    sdbs__signer_dispose(&loop->signer);
    sdbs__xml_parser_dispose(&loop->parser);
    free(loop);
}

bool sdbs__loop_is_inherited(const sdbs_loop *loop)
{
    return loop->fork_count != sdbs__fork_count();
}

sdbs_status sdbs__loop_check_can_run(const sdbs_loop *loop, sdbs_error *error)
{
    if (*sdbs__callback_depth() > 0)
        return SDBS__FAIL(error, SDBS_ERR_MISUSE,
                          "a callback may not make a call that waits, since that would stall its "
                          "loop; use sdbs_loop_submit(), or make the call afterwards");
    if (loop && sdbs__loop_is_inherited(loop))
        return SDBS__FAIL(error, SDBS_ERR_MISUSE,
                          "a loop or bulk writer cannot be used after a fork; open a new one");
    return SDBS_OK;
}

sdbs_status sdbs__loop_check_takes_work(const sdbs_loop *loop, sdbs_error *error)
{
    if (sdbs__loop_is_inherited(loop))
        return sdbs__loop_check_can_run(loop, error);
    if (loop->closing)
        return SDBS__FAIL(error, SDBS_ERR_CANCELLED, "the loop is closing, and takes no more work");
    return SDBS_OK;
}

bool sdbs__loop_accept_wakes(sdbs_loop *loop, sdbs_wake_fn *callback, void *data)
{
    if (!loop->on_wake) {
        if (!sdbs__http_accept_wakes(loop->http))
            return false;
        loop->sockets.for_wakes = SDBS__HTTP_WAKE_SOCKETS;
        atomic_store(&loop->wake_is_due, false);
    }
    loop->on_wake = callback;
    loop->wake_data = data;
    return true;
}

_Static_assert(ATOMIC_BOOL_LOCK_FREE == 2, "a signal handler may wake a loop");

/* In the child of a fork, it would wake the parent. */
void sdbs__loop_wake(sdbs_loop *loop)
{
    if (!sdbs__loop_is_inherited(loop) && !atomic_exchange(&loop->wake_is_due, true))
        sdbs__http_wake(loop->http);
}

/* The exchange also shows this thread the work of those whose wakes were not sent. */
static void answer_wake(sdbs_loop *loop)
{
    if (loop->on_wake && sdbs__http_take_wake(loop->http) &&
        atomic_exchange(&loop->wake_is_due, false) && !loop->closing)
        loop->on_wake(loop, loop->wake_data);
}

static bool is_busy(const sdbs_loop *loop)
{
    return loop->timers.first || sdbs__http_is_busy(loop->http);
}

static sdbs__time next_timer_due(const sdbs_loop *loop)
{
    return loop->timers.first ? loop->timers.first->due : SDBS__NEVER;
}

bool sdbs__loop_only_sleeps(const sdbs_loop *loop)
{
    return !sdbs__http_is_busy(loop->http) && next_timer_due(loop) > sdbs__now();
}

static bool fire_timers(sdbs_loop *loop, sdbs__time now)
{
    size_t fired = 0;

    while (fired < MAX_TIMERS_PER_TURN && sdbs__timers_fire_one(&loop->timers, now))
        fired++;
    return fired > 0;
}

static void start_running(sdbs_loop *loop)
{
    assert(!loop->running);
    loop->running = true;
    ++*sdbs__callback_depth();
}

static void stop_running(sdbs_loop *loop)
{
    --*sdbs__callback_depth();
    loop->running = false;
}

void sdbs__loop_turn(sdbs_loop *loop, sdbs__time until)
{
    start_running(loop);
    if (fire_timers(loop, sdbs__now()))
        until = 0; /* that may be what the caller is waiting for */
    if (loop->closing) {
        /* Each task leaves by its usual error path. */
        sdbs__http_abort_all(loop->http);
        fire_timers(loop, INT64_MAX);
    } else if (is_busy(loop) || loop->on_wake) {
        sdbs__http_wait(loop->http, SDBS__MIN(until, next_timer_due(loop)));
        answer_wake(loop);
        fire_timers(loop, sdbs__now());
    }
    stop_running(loop);
}

void sdbs__loop_drain(sdbs_loop *loop)
{
    while (is_busy(loop))
        sdbs__loop_turn(loop, SDBS__NEVER);
}

void sdbs__loop_act(sdbs_loop *loop, int fd, unsigned events)
{
    if (fd < 0)
        loop->hook_due = SDBS__NEVER; /* the caller's timer is spent, even if it came early */
    start_running(loop);
    sdbs__http_act(loop->http, fd, events);
    answer_wake(loop);
    fire_timers(loop, sdbs__now());
    stop_running(loop);
    sdbs__loop_tell_hooks(loop);
}

void sdbs__loop_tell_hooks(sdbs_loop *loop)
{
    if (loop->hooks.set_timer)
        set_callers_timer(loop, SDBS__MIN(sdbs__http_due(loop->http), next_timer_due(loop)));
}
