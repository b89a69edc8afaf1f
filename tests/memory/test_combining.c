/* Lack of memory while writes wait for their item's turn, and for a throttled domain. */
#include <stdio.h>

#include "sweep.h"

enum {
    ITEMS = 3,
    WRITES = 2 * ITEMS
};

static void keep_status(sdbs_result *result, void *data)
{
    *(sdbs_status *)data = result->status;
}

static sdbs_status put_all(sdbs_loop *loop)
{
    sdbs_status statuses[WRITES] = {0};
    sdbs_status worst = SDBS_OK;

    for (size_t i = 0; i < WRITES; i++) {
        const char item[] = {(char)('0' + i % ITEMS), '\0'};
        const sdbs_attr attr = {"a", 1, i < ITEMS ? "1" : "2", 1, SDBS_PUT_REPLACE};

        statuses[i] = sdbs_loop_submit(loop,
                                       SDBS_OP(SDBS_OP_DOMAIN_PUT, .domain = DOMAIN, .item = item,
                                               .attrs = &attr, .attr_count = 1),
                                       keep_status, &statuses[i], NULL);
    }
    assert_int_equal(sdbs_loop_run(loop, NULL), SDBS_OK);
    for (size_t i = 0; i < WRITES; i++)
        worst = statuses[i] < 0 ? statuses[i] : worst;
    return worst;
}

SWEEP(combined_puts)
{
    sdbs_loop *loop = NULL;

    replace_client((sdbs_client_options){.combine_writes = true});
    OK(sdbs_domain_create(client, DOMAIN, NULL, &err));
    OK(sdbs_loop_open(&loop, client, &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .times = ITEMS);

    start_watching();
    sdbs_status status = put_all(loop);
    bool ran_out = stop_watching();

    assert_int_equal(status, ran_out && status < 0 ? SDBS_ERR_NO_MEMORY : SDBS_OK);
    if (!ran_out)
        assert_int_equal(count_requests("BatchPutAttributes", DOMAIN), 1);
    if (status < 0)
        assert_int_equal(put_all(loop), SDBS_OK);
    sdbs_loop_close(loop);
    assert_stored(DOMAIN, "0", "a=2");
    assert_stored(DOMAIN, "2", "a=2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(combined_puts)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
