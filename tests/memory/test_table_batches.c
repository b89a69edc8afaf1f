/* Lack of memory in a table's batches and next IDs: a failure never hides what was written. */
#include "sweep.h"

static const sdbs_attr pair = SDBS_ATTR("a", "1");
static const sdbs_batch_item items[] = {SDBS_BATCH_ITEM("1A", &pair, 1),
                                        SDBS_BATCH_ITEM("2B", &pair, 1),
                                        SDBS_BATCH_ITEM("3A", &pair, 1)};

SWEEP(puts_and_deletes)
{
    create_table_with((sdbs_table_options){.domains = 2, .own_ids = true});
    if (RAN_OUT(sdbs_table_batch_put(table, items, COUNT(items), NULL, &err))) {
        bool may_have_applied = sdbs_error_may_have_applied(err);

        assert_true(may_have_applied || table_item_count() == 0);
        OK(sdbs_table_batch_put(table, items, COUNT(items), NULL, &err));
    }
    assert_int_equal(table_item_count(), COUNT(items));
    WORKS(sdbs_table_batch_delete(table, items, COUNT(items), NULL, &err));
    assert_int_equal(table_item_count(), 0);
}

SWEEP(settling)
{
    create_table_with((sdbs_table_options){.domains = 2, .own_ids = true});
    SCRIPT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "BatchPutAttributes", .times = 2);
    WORKS(
        sdbs_table_batch_put(table, items, COUNT(items), SDBS_CALL_OPTIONS(.settle = true), &err));
    assert_int_equal(table_item_count(), COUNT(items));
}

SWEEP(a_next_id_in_a_full_domain)
{
    sdbs_id id;

    create_table(1);
    WORKS(sdbs_table_next_id(&id, table, NULL, &err));
    fill_domain(TABLE "_A");
    GIVES(sdbs_table_put(table, id.text, &pair, 1, SDBS_CALL_OPTIONS(.confirm_full = true), &err),
          SDBS_ERR_DOMAIN_FULL);
    assert_false(sdbs_error_may_have_applied(err));
    assert_int_equal(table_item_count(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(puts_and_deletes),
        CASE(settling),
        CASE(a_next_id_in_a_full_domain),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
