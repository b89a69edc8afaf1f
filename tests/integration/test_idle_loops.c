/* How long the loops of blocking calls stay in the client's pool. */
#include "fixture.h"

static void put(void *data)
{
    (void)data;
    assert_int_equal(sdbs_domain_put(client, DOMAIN, "item", PAIR("a", "1"), NULL, NULL), SDBS_OK);
}

/* Gives the number of the newest connection that they used. */
static uint64_t put_two_at_once(void)
{
    sdbs_mock_clear_log(mock);

    test_thread *other = start_thread(put, NULL);
    put(NULL);
    join_thread(other);

    const sdbs_mock_request *const *puts = read_log()->requests;
    assert_int_not_equal(puts[0]->connection, puts[1]->connection);
    return puts[0]->connection > puts[1]->connection ? puts[0]->connection : puts[1]->connection;
}

static void use_one_loop_for(unsigned seconds)
{
    for (unsigned i = 0; i < seconds; i++) {
        sleep_ms(900);
        put(NULL);
    }
}

TEST(a_loop_is_closed_after_30_idle_seconds)
{
    set_mock("latency-ms=100");

    uint64_t newest = put_two_at_once();
    use_one_loop_for(28);
    assert_int_equal(put_two_at_once(), newest);
    use_one_loop_for(31);
    assert_int_equal(put_two_at_once(), newest + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_loop_is_closed_after_30_idle_seconds)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
