/* Full domains leave the active list, and nothing moves. */
#include "fixture.h"

TEST(the_worked_example)
{
    create_table(3);
    assert_string_equal(insert(table, "1").text, "1B");
    assert_string_equal(insert(table, "2").text, "2C");
    assert_string_equal(insert(table, "3").text, "3A");
    assert_string_equal(insert(table, "4").text, "4B");

    fill_domain(TABLE "_B");
    FAILS(sdbs_table_put(table, "4B", PAIR("b", "more"), NULL, &err), SDBS_ERR_DOMAIN_FULL,
          "usuarios_B is full");
    assert_active("A,C,D");
    assert_string_equal(insert(table, "5").text, "5D");

    OK(sdbs_table_grow(table, 1, NULL, &err));
    assert_active("A,C,D,E");
    assert_string_equal(insert(table, "6").text, "6D");
    assert_string_equal(insert(table, "7").text, "7E");
    assert_in_table("4B", "a=4");
    assert_stored(TABLE "_B", "4B", "a=4");
}

TEST(an_insert_that_meets_a_full_domain_takes_its_new_tag)
{
    create_table(3);
    fill_domain(TABLE "_B");
    assert_string_equal(insert(table, "x").text, "1C");
    assert_active("A,C,D");
    assert_int_equal(table_item_count(), 1);
}

TEST(so_does_one_that_meets_the_attribute_quota)
{
    create_table(1);
    set_mock("domain-attributes=20");
    for (int i = 0; i < 20; i++)
        assert_string_equal(insert(table, "x").tag, "A");
    assert_string_equal(insert(table, "x").text, "21B");
}

TEST(a_full_retired_domain_refuses_growth_and_costs_no_second_domain)
{
    create_table(1);
    insert(table, "old");
    fill_domain(TABLE "_A");
    for (int i = 0; i < 2; i++)
        FAILS(sdbs_table_put(table, "1A", PAIR("a", "longer"), NULL, &err), SDBS_ERR_DOMAIN_FULL,
              "maintain usuarios --split-tags");
    assert_false(sdbs_error_may_have_applied(err));
    assert_active("B");
    assert_in_table("1A", "a=old");
    OK(sdbs_table_put(table, "1A", PAIR("a", "new"), NULL, &err));
}

TEST(tags_go_on_past_z)
{
    create_table(26);
    OK(sdbs_table_rotate(table, "a", NULL, &err));
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    OK(sdbs_table_grow(table, 1, NULL, &err));
    assert_active("B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,AA,AB");
    for (int i = 1; i < 25; i++)
        insert(table, "x");
    assert_string_equal(insert(table, "x").text, "25AA");
    assert_stored(TABLE "_AA", "25AA", "a=x");
    FAILS(sdbs_table_rotate(table, "AC", NULL, &err), SDBS_ERR_NO_SUCH_TAG, "no tag AC");
}

TEST(a_handle_with_an_old_list_follows_the_stored_one)
{
    create_table(3);

    sdbs_table *other = open_table();
    fill_domain(TABLE "_B");
    OK(sdbs_table_rotate(other, "B", NULL, &err));
    assert_string_equal(insert(table, "x").text, "1C");
    assert_active("A,C,D");

    OK(sdbs_table_grow(other, 1, NULL, &err));
    insert(other, "x");
    assert_string_equal(insert(other, "new").text, "3E");
    assert_in_table("3E", "a=new");
    sdbs_table_close(other);
}

TEST(the_domain_quota_stops_a_rotation_and_loses_nothing)
{
    sdbs_id id;

    create_table(1);
    insert(table, "kept");
    fill_domain(TABLE "_A");
    set_mock("max-domains=3");
    FAILS(sdbs_table_insert(&id, table, PAIR("a", "x"), NULL, &err), SDBS_ERR_DOMAIN_QUOTA,
          "domain quota");
    assert_false(sdbs_error_may_have_applied(err));
    assert_string_equal(id.text, "");
    assert_active("A");
    assert_in_table("1A", "a=kept");

    set_mock("max-domains=4");
    assert_string_equal(insert(table, "x").tag, "B");
}

TEST(a_domain_left_by_an_unfinished_rotation_is_used_even_at_the_quota)
{
    create_table(1);
    OK(sdbs_domain_create(client, TABLE "_B", NULL, &err));
    set_mock("max-domains=4");
    fill_domain(TABLE "_A");
    assert_string_equal(insert(table, "x").text, "1B");
}

TEST(a_strangers_domain_is_not_taken_over)
{
    create_table(1);
    OK(sdbs_domain_create(client, TABLE "_B", NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_B", "theirs", PAIR("a", "1"), NULL, &err));
    FAILS(sdbs_table_grow(table, 1, NULL, &err), SDBS_ERR_EXISTS, "already holds items");
    assert_active("A");
}

TEST(an_item_that_fits_nowhere_does_not_use_up_the_quota)
{
    create_table(1);
    set_mock("domain-bytes=10");
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "much too long for any domain"), NULL, &err),
          SDBS_ERR_DOMAIN_FULL, "empty domain");
    assert_false(domain_exists(TABLE "_C"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_worked_example),
        CASE(an_insert_that_meets_a_full_domain_takes_its_new_tag),
        CASE(so_does_one_that_meets_the_attribute_quota),
        CASE(a_full_retired_domain_refuses_growth_and_costs_no_second_domain),
        CASE(tags_go_on_past_z),
        CASE(a_handle_with_an_old_list_follows_the_stored_one),
        CASE(the_domain_quota_stops_a_rotation_and_loses_nothing),
        CASE(a_domain_left_by_an_unfinished_rotation_is_used_even_at_the_quota),
        CASE(a_strangers_domain_is_not_taken_over),
        CASE(an_item_that_fits_nowhere_does_not_use_up_the_quota),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
