#include "client/server_clock.h"
#include "support/testing.h"

/* The date is in seconds on the server's clock; the other two are in milliseconds on ours. */
static void observe(sdbs__server_clock *clock, int64_t date, int64_t sent, int64_t arrived)
{
    sdbs__server_clock_observe(clock, date, SDBS__MS(sent), SDBS__MS(arrived));
}

static void a_date_is_taken_to_hold_as_the_reply_arrives(void **state)
{
    sdbs__server_clock clock = {0};

    (void)state;
    observe(&clock, 1, 5000, 5200);
    assert_true(clock.known);
    assert_int_equal(clock.offset, SDBS__MS(1000 - 5200));
}

static void the_best_sample_is_kept_for_a_minute(void **state)
{
    sdbs__server_clock clock = {0};

    (void)state;
    observe(&clock, 100, 890, 900);
    observe(&clock, 101, 1000, 1010);
    assert_int_equal(clock.offset, SDBS__MS(99990));
    observe(&clock, 160, 60490, 60500);
    assert_int_equal(clock.offset, SDBS__MS(99990));
    observe(&clock, 161, 61490, 61500);
    assert_int_equal(clock.offset, SDBS__MS(99500));
}

static void a_slow_reply_is_ignored_but_a_clock_set_back_is_followed(void **state)
{
    sdbs__server_clock clock = {0};

    (void)state;
    observe(&clock, 100, 0, 0);
    observe(&clock, 101, 1000, 9000);
    assert_int_equal(clock.offset, SDBS__MS(100000));
    observe(&clock, 105, 10000, 10010);
    assert_int_equal(clock.offset, SDBS__MS(105000 - 10010));
}

static void the_error_shrinks_only_when_a_tick_is_seen_closely(void **state)
{
    sdbs__server_clock clock = {0};

    (void)state;
    observe(&clock, 100, 0, 10);
    assert_int_equal(sdbs__server_clock_error(&clock), SDBS__MS(1010));
    observe(&clock, 100, 20, 3000);
    assert_int_equal(sdbs__server_clock_error(&clock), SDBS__MS(990));
    observe(&clock, 103, 3480, 3490);
    observe(&clock, 104, 3510, 3520);
    assert_int_equal(sdbs__server_clock_error(&clock), SDBS__MS(40));
    observe(&clock, 200, 4000, 4010);
    assert_int_equal(sdbs__server_clock_error(&clock), SDBS__MS(1010));
}

static void the_estimate_closes_in_and_is_never_ahead(void **state)
{
    const int64_t true_offset = 1700000000123;
    sdbs__server_clock clock = {0};

    (void)state;
    for (int64_t sent = 0; sent < 50000; sent += 37) {
        observe(&clock, (sent + 3 + true_offset) / 1000, sent, sent + 10);
        assert_true(clock.offset <= SDBS__MS(true_offset));
    }
    assert_true(clock.offset >= SDBS__MS(true_offset - 10));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_date_is_taken_to_hold_as_the_reply_arrives),
        cmocka_unit_test(the_best_sample_is_kept_for_a_minute),
        cmocka_unit_test(a_slow_reply_is_ignored_but_a_clock_set_back_is_followed),
        cmocka_unit_test(the_error_shrinks_only_when_a_tick_is_seen_closely),
        cmocka_unit_test(the_estimate_closes_in_and_is_never_ahead),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
