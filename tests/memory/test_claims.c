/* Lack of memory in writes that take claims, and in look-ups: no value comes to be shared. */
#include "sweep.h"

static void start(void)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_create_index(table, "a", NULL, &err));
    sdbs_table_close(table);
    table = open_table(); /* so that the watched calls open the index */
}

SWEEP(a_claim_a_duplicate_and_a_look_up)
{
    static const char *const names[] = {"b"};
    sdbs_item *item = NULL;

    start();
    WORKS(sdbs_table_put(table, "i", ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("b", "2")), NULL, &err));
    GIVES(sdbs_table_put(table, "j", PAIR("a", "1"), NULL, &err), SDBS_ERR_DUPLICATE);
    assert_string_equal(sdbs_error_holder(err), "i");
    WORKS(sdbs_table_look_up(&item, table, "a", "1",
                             SDBS_CALL_OPTIONS(.names = names, .name_count = 1), &err));
    assert_pairs(item, "b=2");
    sdbs_item_free(item);
    assert_int_equal(table_item_count(), 1);
}

static void count_success(const sdbs_bulk_result *result, void *count)
{
    *(uint64_t *)count += result->status == SDBS_OK;
}

SWEEP(rivals_in_a_bulk_writer)
{
    sdbs_bulk *bulk = NULL;
    uint64_t written = 0;

    start();
    OK(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = count_success, .data = &written),
                      &err));
    OK(sdbs_bulk_put(bulk, "i", PAIR("a", "1"), &err));
    OK(sdbs_bulk_put(bulk, "j", PAIR("a", "1"), &err));
    if (!RAN_OUT_OR(sdbs_bulk_flush(bulk, &err), SDBS_ERR_DUPLICATE))
        assert_true(written == 1 || failure_has_come());
    sdbs_bulk_close(bulk);
    assert_in_range(table_item_count(), written, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_claim_a_duplicate_and_a_look_up),
        CASE(rivals_in_a_bulk_writer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
