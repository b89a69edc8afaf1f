/* Tables that place items by a hash. */
#include "fixture.h"

static void create_pictures(void)
{
    create_table_with(
        (sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY, .key = "user", .domains = 4});
}

static sdbs_id add_picture(const char *user)
{
    sdbs_id id;

    OK(sdbs_table_insert(&id, table, ATTRS(SDBS_ATTR("user", user), SDBS_ATTR("a", "x")), NULL,
                         &err));
    return id;
}

/* md5 of 1 ends in 9b, of 2 in 2c, and of 42 in a6: the low two bits are 3, 0 and 2. */
TEST(an_item_goes_by_the_hash_of_its_name)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = 4});
    OK(sdbs_table_put(table, "1", PAIR("a", "x"), NULL, &err));
    OK(sdbs_table_put(table, "2", PAIR("a", "y"), NULL, &err));
    OK(sdbs_table_put(table, "42", PAIR("a", "z"), NULL, &err));
    assert_stored(TABLE "_D", "1", "a=x");
    assert_stored(TABLE "_A", "2", "a=y");
    assert_stored(TABLE "_C", "42", "a=z");
    assert_in_table("42", "a=z");

    OK(sdbs_table_put(table, "6d", PAIR("a", "lower"), NULL, &err));
    assert_in_table("6D", "");
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "x"), NULL, &err), SDBS_ERR_INVALID,
          "use a put");
    FAILS(sdbs_table_put(table, "", PAIR("a", "x"), NULL, &err), SDBS_ERR_BAD_ID, "is empty");
}

TEST(a_users_items_share_a_domain_and_the_id_finds_it)
{
    create_pictures();
    assert_string_equal(add_picture("42").text, "1@42");
    assert_string_equal(add_picture("42").text, "2@42");
    assert_string_equal(add_picture("a@b c").text, "3@a@b c");
    assert_stored(TABLE "_C", "1@42", "a=x user=42");
    assert_stored(TABLE "_C", "2@42", "a=x user=42");
    assert_in_table("3@a@b c", "a=x user=a@b c");
    FAILS(sdbs_table_delete_item(table, "6D", NULL, &err), SDBS_ERR_BAD_ID, "such as 1234@42");
}

TEST(the_key_is_required_single_and_unchangeable)
{
    create_pictures();
    add_picture("42");
    FAILS(sdbs_table_insert(NULL, table, PAIR("a", "x"), NULL, &err), SDBS_ERR_INVALID,
          "exactly one");
    FAILS(sdbs_table_insert(NULL, table, ATTRS(SDBS_ATTR("user", "1"), SDBS_ATTR("user", "2")),
                            NULL, &err),
          SDBS_ERR_INVALID, "exactly one");
    FAILS(sdbs_table_insert(NULL, table, PAIR("user", ""), NULL, &err), SDBS_ERR_INVALID,
          "is empty");
    FAILS(sdbs_table_put(table, "1@42", PAIR("user", "43"), NULL, &err), SDBS_ERR_INVALID,
          "cannot change");
    FAILS(sdbs_table_delete_attrs(table, "1@42", PAIR("user", NULL), NULL, &err), SDBS_ERR_INVALID,
          "cannot change");
    FAILS(sdbs_table_put(table, "9@42", PAIR("a", "y"), NULL, &err), SDBS_ERR_BAD_ID, "counter");

    OK(sdbs_table_delete_item(table, "1@42", NULL, &err));
    OK(sdbs_table_put(table, "1@42", PAIR("a", "y"), NULL, &err));
    assert_in_table("1@42", "a=y user=42");
}

TEST(a_pinned_key_costs_one_select)
{
    create_pictures();
    add_picture("42");
    add_picture("1");
    add_picture("42");
    sdbs_mock_clear_log(mock);
    assert_answer(
        SDBS_QUERY("select * from usuarios where user = ? and a = 'x'", SDBS_ARGUMENTS("42")), NULL,
        "1@42 3@42");
    assert_int_equal(count_requests("Select", NULL), 1);

    sdbs_mock_clear_log(mock);
    assert_answer(SDBS_QUERY("select * from usuarios where user = '1' or itemName() = '1@42'"),
                  NULL, "1@42 2@1");
    assert_int_equal(count_requests("Select", NULL), 2);
}

TEST(a_full_domain_is_not_rotated)
{
    create_pictures();
    fill_domain(TABLE "_C");
    FAILS(sdbs_table_insert(NULL, table, PAIR("user", "42"), NULL, &err), SDBS_ERR_DOMAIN_FULL,
          "usuarios_C is full");
    FAILS(sdbs_table_grow(table, 1, NULL, &err), SDBS_ERR_INVALID, "hashed");
    assert_false(domain_exists(TABLE "_E"));
}

TEST(the_count_of_domains_is_a_power_of_two)
{
    FAILS(sdbs_table_open(
              &table, client, TABLE,
              SDBS_TABLE_OPTIONS(.create = true, .kind = SDBS_TABLE_HASHED, .domains = 3), &err),
          SDBS_ERR_INVALID, "use 2 or 4");
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .requests_per_hour = 270000});
    assert_active("A,B,C,D");
}

TEST(the_bulk_writer_keeps_writes_to_one_name_in_order)
{
    sdbs_bulk *bulk = NULL;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    OK(sdbs_bulk_put(bulk, "x", PAIR("a", "1"), &err));
    OK(sdbs_bulk_put(bulk, "y", PAIR("a", "1"), &err));
    OK(sdbs_bulk_put(bulk, "x", PAIR("a", "2"), &err));
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    assert_int_equal(count_requests("BatchPutAttributes", NULL), 2);
    assert_answer(SDBS_QUERY("select * from usuarios"), "a", "2 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_item_goes_by_the_hash_of_its_name),
        CASE(a_users_items_share_a_domain_and_the_id_finds_it),
        CASE(the_key_is_required_single_and_unchangeable),
        CASE(a_pinned_key_costs_one_select),
        CASE(a_full_domain_is_not_rotated),
        CASE(the_count_of_domains_is_a_power_of_two),
        CASE(the_bulk_writer_keeps_writes_to_one_name_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
