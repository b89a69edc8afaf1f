/* Virtual time, simulated processes, and the library and the mock on top of them. */
#include "kernel/network.h"
#include "kernel/random.h"
#include "os/os.h"
#include "sdbshard/sdbshard.h"
#include "support/testing.h"

static sdbs_mock *mock;
static sdbs_client *client;

static int set_up(void **state)
{
    (void)state;
    sim_network_set_latency((sim_latency){.least = SIM_MS(10), .most = SIM_MS(10)});
    assert_true(sdbs_mock_start(&mock, NULL, NULL));

    const sdbs_client_options *options =
        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .access_key_id = "test",
                            .secret_access_key = "test", .max_attempts = 1);
    assert_int_equal(sdbs_client_open(&client, options, NULL), SDBS_OK);
    return sdbs_domain_create(client, "abc", NULL, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    sdbs_client_close(client);
    sdbs_mock_stop(mock);
    return 0;
}

static sdbs_status put(sdbs_error **err)
{
    return sdbs_domain_put(client, "abc", "item", &(sdbs_attr)SDBS_ATTR("a", "1"), 1, NULL, err);
}

static uint64_t item_count(void)
{
    sdbs_domain_info info;

    assert_int_equal(sdbs_domain_metadata(&info, client, "abc", NULL, NULL), SDBS_OK);
    return info.item_count;
}

static sim_time last_due;
static size_t fired_count;

static void check_order(sim_event *event)
{
    assert_true(event->due >= last_due);
    assert_int_equal(sim_now(), event->due);
    last_due = event->due;
    fired_count++;
}

static void events_fire_in_order_unless_cancelled(void **state)
{
    static sim_event events[300];

    (void)state;
    for (size_t i = 0; i < 2 * COUNT(events); i++) {
        events[i % COUNT(events)].fire = check_order;
        sim_schedule(&events[i % COUNT(events)], sim_now() + sim_between(0, 1000));
    }
    for (size_t i = 0; i < COUNT(events); i += 3)
        sim_cancel(&events[i]);
    sim_sleep(1001);
    assert_int_equal(fired_count, 200);
}

static void note_time_after_a_second(void *data)
{
    sim_sleep(SIM_SECONDS(1));
    *(sim_time *)data = sim_now();
}

static void a_pause_holds_a_process_and_a_kill_ends_it(void **state)
{
    sim_process *paused = sim_process_new("paused");
    sim_process *killed = sim_process_new("killed");
    sim_time start = sim_now();
    sim_time woke_at[2] = {0};
    sim_thread *survivor = sim_thread_start(paused, note_time_after_a_second, &woke_at[0]);

    (void)state;
    sim_thread_start(killed, note_time_after_a_second, &woke_at[1]);
    sim_sleep(SIM_MS(500));
    sim_process_pause(paused, SIM_SECONDS(3));
    sim_process_kill(killed);
    assert_false(sim_thread_join(survivor, start + SIM_SECONDS(3)));
    assert_true(sim_thread_join(survivor, SIM_NEVER));
    assert_int_equal(woke_at[0] - start, SIM_MS(3500));
    assert_int_equal(woke_at[1], 0);
}

static void measure_100_seconds(void *data)
{
    sdbs__time start = sdbs__now();

    sim_sleep(SIM_SECONDS(100));
    *(sdbs__time *)data = sdbs__now() - start;
}

static void a_process_has_its_own_clock(void **state)
{
    sim_process *fast = sim_process_new("fast");
    sdbs__time measured = 0;

    (void)state;
    fast->drift_ppm = 10000;
    sim_thread_join(sim_thread_start(fast, measure_100_seconds, &measured), SIM_NEVER);
    assert_int_equal(measured, SIM_SECONDS(101));
}

static void a_request_takes_a_round_trip(void **state)
{
    sim_time start = sim_now();

    (void)state;
    assert_int_equal(put(NULL), SDBS_OK);
    assert_int_equal((sim_now() - start) / SIM_MS(1), 20);
    assert_int_equal(item_count(), 1);
}

static void put_in_thread(void *data)
{
    *(sdbs_status *)data = put(NULL);
}

static void the_request_of_a_killed_process_still_arrives(void **state)
{
    sim_process *process = sim_process_new("killed");
    sdbs_status status = SDBS_DONE;

    (void)state;
    sim_thread_start(process, put_in_thread, &status);
    sim_sleep(SIM_MS(5));
    sim_process_kill(process);
    sim_sleep(SIM_SECONDS(1));
    assert_int_equal(item_count(), 1);
    assert_int_equal(status, SDBS_DONE);
}

static void only_a_reused_connection_is_resent_on(void **state)
{
    sdbs_error *err = NULL;

    (void)state;
    assert_true(
        sdbs_mock_script(mock, SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_DROP_REQUEST), NULL));
    assert_int_equal(put(NULL), SDBS_OK);

    assert_true(sdbs_mock_script(
        mock, SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_DROP_REQUEST, .times = 2), NULL));
    assert_int_equal(put(&err), SDBS_ERR_NETWORK);
    assert_true(sdbs_error_may_have_applied(err));
    sdbs_error_free(err);
}

static void a_server_that_is_cut_off_gets_nothing(void **state)
{
    (void)state;
    sim_network_cut_off(mock, sim_now() + SIM_SECONDS(5));
    assert_int_equal(put(NULL), SDBS_ERR_NETWORK);
    sim_sleep(SIM_SECONDS(5));
    assert_int_equal(item_count(), 0);
}

#define WITH_SERVER(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_fire_in_order_unless_cancelled),
        cmocka_unit_test(a_pause_holds_a_process_and_a_kill_ends_it),
        cmocka_unit_test(a_process_has_its_own_clock),
        WITH_SERVER(a_request_takes_a_round_trip),
        WITH_SERVER(the_request_of_a_killed_process_still_arrives),
        WITH_SERVER(only_a_reused_connection_is_resent_on),
        WITH_SERVER(a_server_that_is_cut_off_gets_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
