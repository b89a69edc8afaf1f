/* Values in pieces, through the service and back. */
#include <stdlib.h>

#include "fixture.h"

static char text[SDBS_MAX_LONG_VALUE_BYTES];

/* Its NUL makes the service answer in base64. */
static void fill_text(size_t length)
{
    static const char pattern[10] = "é\0<& 😀";

    for (size_t i = 0; i < length; i++)
        text[i] = pattern[i % sizeof(pattern)];
}

static void assert_joins(const sdbs_item *item, const char *name, size_t length)
{
    char *joined = NULL;
    size_t joined_length = 0;

    OK(sdbs_pieces_join(&joined, &joined_length, item, name, &err));
    assert_int_equal(joined_length, length);
    assert_memory_equal(joined, text, length);
    free(joined);
}

/* On a plain domain, where a put adds unless its pairs say otherwise. */
static void write_and_read_back(size_t length, size_t piece_count)
{
    sdbs_item *put = NULL;
    sdbs_item *item = NULL;

    fill_text(length);
    OK(sdbs_pieces_cut(&put, "body", text, length, PAIR("title", "t"), &err));
    OK(sdbs_domain_put(client, DOMAIN, "post", sdbs_item_attrs(put), sdbs_item_attr_count(put),
                       NULL, &err));
    OK(sdbs_domain_get(&item, client, DOMAIN, "post",
                       SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT), &err));
    assert_int_equal(sdbs_item_attr_count(item), piece_count + 1);
    assert_string_equal(sdbs_item_value(item, "title"), "t");
    assert_joins(item, "body", length);
    sdbs_item_free(item);
    sdbs_item_free(put);
}

TEST(a_shorter_value_leaves_no_stale_piece)
{
    write_and_read_back(5120, 6);
    write_and_read_back(1020, 2);
    write_and_read_back(0, 1);
    assert_int_equal(count_requests("PutAttributes", DOMAIN), 3);
    assert_int_equal(count_requests("DeleteAttributes", DOMAIN), 0);
}

TEST(the_longest_value_replaces_one_nearly_as_long)
{
    write_and_read_back(SDBS_MAX_LONG_VALUE_BYTES - 10, 251);
    write_and_read_back(SDBS_MAX_LONG_VALUE_BYTES, 251);
}

TEST(two_long_values_go_in_one_insert)
{
    sdbs_item *first = NULL;
    sdbs_item *both = NULL;
    sdbs_item *item = NULL;
    sdbs_id id;

    create_table(1);
    fill_text(3000);
    OK(sdbs_pieces_cut(&first, "body", text, 3000, NULL, 0, &err));
    OK(sdbs_pieces_cut(&both, "notes", text, 2000, sdbs_item_attrs(first),
                       sdbs_item_attr_count(first), &err));
    OK(sdbs_table_insert(&id, table, sdbs_item_attrs(both), sdbs_item_attr_count(both), NULL,
                         &err));
    OK(sdbs_table_get(&item, table, id.text, NULL, &err));
    assert_joins(item, "body", 3000);
    assert_joins(item, "notes", 2000);
    sdbs_item_free(item);
    sdbs_item_free(both);
    sdbs_item_free(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_shorter_value_leaves_no_stale_piece),
        CASE(the_longest_value_replaces_one_nearly_as_long),
        CASE(two_long_values_go_in_one_insert),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
