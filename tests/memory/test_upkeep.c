/* Lack of memory in the calls that reshape a table, and wait for no lease. */
#include "sweep.h"

SWEEP(rotate_and_grow)
{
    create_table(2);
    WORKS(sdbs_table_rotate(table, "A", NULL, &err));
    if (RAN_OUT(sdbs_table_grow(table, 1, NULL, &err)))
        OK(sdbs_table_rotate(table, "A", NULL, &err)); /* a second grow might add a second tag */
    else
        assert_active("B,C,D");
}

SWEEP(grow_by_several)
{
    create_table(1);
    OK(sdbs_domain_create(client, TABLE "_room-1", NULL, &err));
    if (!RAN_OUT(sdbs_table_grow(table, 2, NULL, &err))) {
        assert_active("A,B,C");
        assert_false(domain_exists(TABLE "_room-1"));
    }
}

SWEEP(adopt)
{
    OK(sdbs_domain_create(client, TABLE "_A", NULL, &err));
    OK(sdbs_domain_create(client, TABLE "_B", NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_A", "4A", PAIR("a", "1"), NULL, &err));
    if (RAN_OUT(sdbs_table_adopt(client, TABLE, "B", 5, NULL, &err))) {
        sdbs_status again = sdbs_table_adopt(client, TABLE, "B", 5, NULL, NULL);

        assert_true(again == SDBS_OK || again == SDBS_ERR_EXISTS);
    }
    table = open_table();
    assert_in_table("4A", "a=1");
    assert_string_equal(insert(table, "2").text, "5B");
}

SWEEP(maintain)
{
    create_table_with((sdbs_table_options){.capacity = 10});
    insert(table, "nearly full");
    OK(sdbs_domain_create(client, TABLE "_A.1.log", NULL, &err));
    WORKS(sdbs_table_maintain(table, NULL, &err));
    assert_active("B");
    assert_false(domain_exists(TABLE "_A.1.log"));
}

SWEEP(shape)
{
    sdbs_table_shape *shape = NULL;

    create_table(2);
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    WORKS(sdbs_table_shape_of(&shape, table, NULL, &err));
    if (RAN_OUT(sdbs_table_create_shaped(client, "copy", shape, NULL, &err))) {
        sdbs_status again = sdbs_table_create_shaped(client, "copy", shape, NULL, NULL);

        assert_true(again == SDBS_OK || again == SDBS_ERR_EXISTS);
    }
    sdbs_table_shape_free(shape);
    sdbs_table_close(table);
    OK(sdbs_table_open(&table, client, "copy", NULL, &err));
    assert_active("B,C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(rotate_and_grow), CASE(grow_by_several), CASE(adopt), CASE(maintain), CASE(shape),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
