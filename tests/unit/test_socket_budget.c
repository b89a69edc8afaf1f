#include "engine/socket_budget.h"

#include "support/testing.h"

enum {
    OWN = SDBS__HTTP_OWN_SOCKETS,
    NOW = 1000000
};

/* Asks for connections one by one, each of which is then open, and gives how many it got. */
static size_t fill_at(sdbs__socket_claim *claim, size_t wanted, sdbs__time now)
{
    size_t got = 0;

    while (got < wanted &&
           sdbs__socket_claim_renew(claim, (sdbs__socket_need){{got}, got, true}, now).has_another)
        got++;
    return got;
}

static size_t fill(sdbs__socket_claim *claim, size_t wanted)
{
    return fill_at(claim, wanted, NOW);
}

/* How many of its open connections a loop may keep. */
static size_t keep(sdbs__socket_claim *claim, size_t open)
{
    return sdbs__socket_claim_renew(claim, (sdbs__socket_need){{open}}, NOW).connections;
}

static void a_loop_may_take_all_that_is_spare(void **state)
{
    sdbs__socket_budget budget = {100};
    sdbs__socket_claim small = {&budget};
    sdbs__socket_claim large = {&budget};

    (void)state;
    assert_int_equal(keep(&small, 5), 5);
    assert_int_equal(fill(&large, 1000), 100 - 5 - 2 * OWN);
    assert_int_equal(budget.total.claimed, 100);
    sdbs__socket_claim_drop(&small);
    assert_int_equal(fill(&large, 1000), 100 - OWN);
    sdbs__socket_claim_drop(&large);
    assert_memory_equal(&budget.total, &(sdbs__socket_tally){0}, sizeof(budget.total));
}

static void the_sockets_for_wakes_count_too(void **state)
{
    sdbs__socket_budget budget = {100};
    sdbs__socket_claim claim = {&budget, .for_wakes = SDBS__HTTP_WAKE_SOCKETS};

    (void)state;
    assert_int_equal(fill(&claim, 1000), 100 - OWN - SDBS__HTTP_WAKE_SOCKETS);
    assert_int_equal(budget.total.claimed, 100);
}

static void a_latecomer_gets_one_at_once_and_then_its_share(void **state)
{
    sdbs__socket_budget budget = {100};
    sdbs__socket_claim first = {&budget};
    sdbs__socket_claim second = {&budget};

    (void)state;
    assert_int_equal(fill(&first, 1000), 100 - OWN);
    assert_int_equal(fill(&second, 1000), 1);
    assert_int_equal(keep(&first, 100 - OWN), 50 - OWN);
    assert_int_equal(keep(&first, 50 - OWN), 50 - OWN);
    assert_int_equal(fill(&second, 1000), 50 - OWN);
    assert_int_equal(budget.total.loops_short, 0);
}

static void a_resting_loop_is_owed_no_share(void **state)
{
    sdbs__socket_budget budget = {100};
    sdbs__socket_claim resting = {&budget};
    sdbs__socket_claim busy = {&budget};

    (void)state;
    keep(&resting, 10);
    assert_int_equal(fill(&busy, 1000), 90 - 2 * OWN);
    assert_int_equal(budget.total.loops_short, 0);
    sdbs__socket_claim_rest(&resting);
    assert_int_equal(fill(&busy, 1000), 90 - 2 * OWN);
    assert_int_equal(budget.total.loops_short, 1);
}

static void a_request_has_room_beside_idle_connections(void **state)
{
    sdbs__socket_budget budget = {100};
    sdbs__socket_claim claim = {&budget};
    const sdbs__socket_need need = {{.open = 3}, .in_flight = 1, .wants_another = true};

    (void)state;
    assert_int_equal(sdbs__socket_claim_renew(&claim, need, NOW).connections, 5);
}

static void running_out_lowers_the_limit_for_a_while(void **state)
{
    sdbs__socket_budget budget = {100};
    sdbs__socket_claim claim = {&budget};

    (void)state;
    sdbs__socket_claim_renew(&claim, (sdbs__socket_need){{.open = 40, .ran_out_at = NOW}}, NOW);
    assert_int_equal(fill_at(&claim, 1000, NOW + SDBS__MS(4999)), 30 - OWN);
    assert_int_equal(fill_at(&claim, 1000, NOW + SDBS__MS(5000)), 100 - OWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_may_take_all_that_is_spare),
        cmocka_unit_test(the_sockets_for_wakes_count_too),
        cmocka_unit_test(a_latecomer_gets_one_at_once_and_then_its_share),
        cmocka_unit_test(a_resting_loop_is_owed_no_share),
        cmocka_unit_test(a_request_has_room_beside_idle_connections),
        cmocka_unit_test(running_out_lowers_the_limit_for_a_while),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
