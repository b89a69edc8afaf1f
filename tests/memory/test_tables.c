/* Lack of memory in tables of each kind, and in rotation. */
#include "sweep.h"

SWEEP(create_and_open)
{
    const sdbs_table_options *options = SDBS_TABLE_OPTIONS(.create = true, .domains = 2);

    WORKS(sdbs_table_open(&table, client, TABLE, options, &err));
    WATCHED(sdbs_table_close(table));
    WORKS(sdbs_table_open(&table, client, TABLE, NULL, &err));
    assert_active("A,B");
}

SWEEP(tagged_items)
{
    sdbs_item *item = NULL;
    sdbs_place place;

    create_table(1);
    sdbs_id id = insert_watched(PAIR("a", "1"));
    assert_int_equal(table_item_count(), 1);
    WORKS(sdbs_table_put(table, id.text, PAIR("b", "2"),
                         SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", "1")), &err));
    WORKS(sdbs_table_delete_attrs(table, id.text, PAIR("a", NULL), NULL, &err));
    WORKS(sdbs_table_get(&item, table, id.text, NULL, &err));
    assert_pairs(item, "b=2");
    sdbs_item_free(item);
    WORKS(sdbs_table_locate(&place, table, id.text, NULL, &err));
    assert_string_equal(place.domain, TABLE "_A");
    WORKS(sdbs_table_delete_item(table, id.text, NULL, &err));
    assert_in_table(id.text, "");
    GIVES(sdbs_table_get(&item, table, "1Z", NULL, &err), SDBS_ERR_NO_SUCH_TAG);
}

SWEEP(own_numbers)
{
    sdbs_id id;

    create_table_with((sdbs_table_options){.own_ids = true});
    WORKS(sdbs_table_insert_numbered(&id, table, 7, PAIR("a", "1"), NULL, &err));
    assert_in_table("7A", "a=1");
}

SWEEP(random_numbers)
{
    create_table_with((sdbs_table_options){.random_ids = true});
    assert_in_table(insert_watched(PAIR("a", "1")).text, "a=1");
    assert_int_equal(table_item_count(), 1);
}

SWEEP(hashed_items)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 2});
    WORKS(sdbs_table_put(table, "1", PAIR("a", "1"), NULL, &err));
    assert_stored(TABLE "_B", "1", "a=1");
}

SWEEP(keyed_items)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY, .key = "k"});
    sdbs_id id = insert_watched(PAIR("k", "42"));
    WORKS(sdbs_table_put(table, id.text, PAIR("a", "1"), NULL, &err));
    assert_in_table(id.text, "a=1 k=42");
    assert_int_equal(table_item_count(), 1);
}

SWEEP(rotation_of_a_full_domain)
{
    create_table(1);
    insert(table, "0");
    fill_domain(TABLE "_A");
    if (RAN_OUT(sdbs_table_insert(NULL, table, PAIR("a", "1"), NULL, &err)) &&
        (!sdbs_error_may_have_applied(err) || table_item_count() == 1))
        insert(table, "1");
    assert_active("B");
    assert_int_equal(domain_item_count(TABLE "_B"), 1);
}

SWEEP(scan)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;

    create_table(2);
    insert(table, "1");
    WORKS(sdbs_table_scan(&cursor, table, NULL, &err));
    if (!RAN_OUT(sdbs_cursor_next(&item, cursor, &err)))
        assert_pairs(item, "a=1");
    WATCHED(sdbs_cursor_close(cursor));
}

SWEEP(status_and_list)
{
    sdbs_table_info *info = NULL;
    sdbs_names *names = NULL;

    create_table(2);
    insert(table, "1");
    WORKS(sdbs_table_status(&info, table, NULL, &err));
    assert_int_equal(info->shard_count, 2);
    assert_string_equal(info->shards[1]->domain, TABLE "_B");
    assert_int_equal(info->shards[1]->items, 1);
    sdbs_table_info_free(info);
    WORKS(sdbs_table_list(&names, client, NULL, &err));
    assert_int_equal(sdbs_names_count(names), 1);
    assert_string_equal(sdbs_names_at(names, 0), TABLE);
    sdbs_names_free(names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(create_and_open),
        CASE(tagged_items),
        CASE(own_numbers),
        CASE(random_numbers),
        CASE(hashed_items),
        CASE(keyed_items),
        CASE(rotation_of_a_full_domain),
        CASE(scan),
        CASE(status_and_list),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
