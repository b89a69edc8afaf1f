/* The heap against a model that searches an array. */
#include "engine/timer.h"
#include "support/testing.h"

enum {
    TIMERS = 64,
    STEPS = 20000,
    SEEDS = 10,
    TIMES = 40 /* few, so that ties are common */
};

typedef struct entry {
    sdbs__timer timer;
    bool armed;
    sdbs__time due;
    size_t armed_at_step;
} entry;

static sdbs__timer *last_fired;

static void on_fire(sdbs__timer *timer)
{
    assert_null(timer->fire); /* idle, so that the callback may arm it again */
    last_fired = timer;
}

static uint32_t draw(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 33) % bound;
}

static entry *soonest(entry *entries)
{
    entry *best = NULL;

    for (entry *at = entries; at < entries + TIMERS; at++) {
        if (at->armed && (!best || at->due < best->due ||
                          (at->due == best->due && at->armed_at_step < best->armed_at_step)))
            best = at;
    }
    return best;
}

static bool fire_and_compare(sdbs__timers *timers, entry *entries, sdbs__time now)
{
    entry *expected = soonest(entries);
    bool is_due = expected && expected->due <= now;

    last_fired = NULL;
    assert_int_equal(sdbs__timers_fire_one(timers, now), is_due);
    assert_ptr_equal(last_fired, is_due ? &expected->timer : NULL);
    if (is_due)
        expected->armed = false;
    return is_due;
}

static void run_from(uint64_t seed)
{
    sdbs__timers timers = {0};
    entry entries[TIMERS] = {0};

    for (size_t step = 0; step < STEPS; step++) {
        entry *chosen = &entries[draw(&seed, TIMERS)];
        sdbs__time time = draw(&seed, TIMES);
        uint32_t action = draw(&seed, 5);

        if (action == 0) {
            fire_and_compare(&timers, entries, time);
        } else if (action == 1) {
            sdbs__timer_stop(&timers, &chosen->timer);
            chosen->armed = false;
        } else {
            sdbs__timer_start(&timers, &chosen->timer, time, on_fire);
            *chosen = (entry){chosen->timer, true, time, step};
        }
    }
    while (fire_and_compare(&timers, entries, TIMES))
        continue;
    assert_null(timers.first);
}

static void timers_fire_by_time_then_in_order_of_arming(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        run_from(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_by_time_then_in_order_of_arming),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
