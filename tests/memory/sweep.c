#include "sweep.h"

static size_t failing_index;

bool judge_call(sdbs_status status, sdbs_status wanted, const char *file, int line)
{
    bool ran_out = stop_watching() && status == SDBS_ERR_NO_MEMORY;

    if (!ran_out && status != wanted)
        print_error("with allocation %zu failing:\n", failing_index);
    expect_status(status, ran_out ? SDBS_ERR_NO_MEMORY : wanted, ran_out ? "memory" : "", file,
                  line);
    return ran_out;
}

static void start_afresh(void)
{
    forget_error();
    sdbs_table_close(table);
    table = NULL;
    replace_client((sdbs_client_options){0});
    assert_true(sdbs_mock_reset(mock, NULL));
}

/* Returns whether the scenario got as far as the failure. */
static bool run_once(void (*scenario)(void), bool lasting)
{
    plan_failure(failing_index, lasting);
    scenario();
    start_afresh();
    if (live_block_count() > 0)
        fail_msg("%zu blocks leak if allocation %zu fails", live_block_count(), failing_index);
    return failure_has_come();
}

void sweep(void (*scenario)(void))
{
    start_afresh();
    for (failing_index = 0; run_once(scenario, false); failing_index++)
        run_once(scenario, true);
    assert_true(failing_index > 0); /* or the wrappers are not linked in */
    print_message("failed each of %zu allocations\n", failing_index);
}

sdbs_id insert_watched(const sdbs_attr *attrs, size_t attr_count)
{
    sdbs_id id;

    if (!RAN_OUT(sdbs_table_insert(&id, table, attrs, attr_count, NULL, &err)))
        return id;
    assert_int_equal(id.length > 0, sdbs_error_may_have_applied(err));
    if (id.length > 0)
        OK(sdbs_table_put(table, id.text, attrs, attr_count, NULL, &err));
    else
        OK(sdbs_table_insert(&id, table, attrs, attr_count, NULL, &err));
    return id;
}
