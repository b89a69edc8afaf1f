#include <stdio.h>

#include "sdbshard/id.h"
#include "support/testing.h"

static void assert_tags(const sdbs_active_list *list, const char *expected)
{
    char text[64] = "";
    size_t count = sdbs_active_list_count(list);

    for (size_t i = 0; i < count; i++)
        snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s", i ? "," : "",
                 sdbs_active_list_tag(list, i));
    assert_string_equal(text, expected);
    assert_null(sdbs_active_list_tag(list, count));
}

static void assert_places(const sdbs_active_list *list, uint64_t number, const char *expected)
{
    sdbs_id id;

    sdbs_active_list_place(&id, list, number);
    assert_string_equal(id.text, expected);
}

static void create_rotate_and_grow_place_items_as_documented(void **state)
{
    sdbs_active_list *list = NULL;

    (void)state;
    assert_int_equal(sdbs_active_list_new(&list, 3, NULL), SDBS_OK);
    assert_tags(list, "A,B,C");
    assert_places(list, 1, "1B");
    assert_places(list, 2, "2C");
    assert_places(list, 3, "3A");
    assert_places(list, 4, "4B");

    assert_int_equal(sdbs_active_list_rotate(list, "B", NULL), SDBS_OK);
    assert_tags(list, "A,C,D");
    assert_places(list, 5, "5D");

    assert_int_equal(sdbs_active_list_grow(list, 1, NULL), SDBS_OK);
    assert_tags(list, "A,C,D,E");
    assert_places(list, 6, "6D");
    assert_places(list, 7, "7E");
    sdbs_active_list_free(list);
}

static void a_parsed_list_keeps_its_order_and_goes_on_past_z(void **state)
{
    sdbs_active_list *list = NULL;

    (void)state;
    assert_int_equal(sdbs_active_list_parse(&list, "Y,B,C", "Z", NULL), SDBS_OK);
    assert_places(list, UINT64_MAX, "18446744073709551615Y");
    assert_int_equal(sdbs_active_list_rotate(list, "c", NULL), SDBS_OK);
    assert_int_equal(sdbs_active_list_grow(list, 2, NULL), SDBS_OK);
    assert_tags(list, "Y,B,Z,AA,AB");
    sdbs_active_list_free(list);
}

static void a_list_is_distinct_tags_before_the_next_one(void **state)
{
    static const char *const texts[] = {"", ",", "A,", "A,,B", "A,A", "A,a", "A, B", "A,D", "1"};
    sdbs_active_list *list = NULL;

    (void)state;
    assert_int_equal(sdbs_active_list_new(&list, 0, NULL), SDBS_ERR_INVALID);
    assert_int_equal(sdbs_active_list_parse(&list, "A", "ZZZZ", NULL), SDBS_ERR_INVALID);
    for (size_t i = 0; i < COUNT(texts); i++) {
        assert_int_equal(sdbs_active_list_parse(&list, texts[i], "D", NULL), SDBS_ERR_INVALID);
        assert_null(list);
    }
}

static void only_an_active_tag_rotates(void **state)
{
    sdbs_active_list *list = NULL;

    (void)state;
    assert_int_equal(sdbs_active_list_parse(&list, "A,C", "D", NULL), SDBS_OK);
    assert_int_equal(sdbs_active_list_rotate(list, "B", NULL), SDBS_ERR_NO_SUCH_TAG);
    assert_int_equal(sdbs_active_list_rotate(list, "D", NULL), SDBS_ERR_NO_SUCH_TAG);
    assert_int_equal(sdbs_active_list_rotate(list, "4", NULL), SDBS_ERR_INVALID);
    assert_tags(list, "A,C");
    sdbs_active_list_free(list);
}

static void running_out_of_tags_leaves_the_list_as_it_was(void **state)
{
    sdbs_active_list *list = NULL;

    (void)state;
    assert_int_equal(sdbs_active_list_new(&list, SDBS_MAX_TAGS + 1, NULL), SDBS_ERR_TABLE_LIMIT);
    assert_int_equal(sdbs_active_list_parse(&list, "A", "NTP", NULL), SDBS_OK); /* the last tag */
    assert_int_equal(sdbs_active_list_grow(list, 2, NULL), SDBS_ERR_TABLE_LIMIT);
    assert_int_equal(sdbs_active_list_grow(list, SIZE_MAX, NULL), SDBS_ERR_TABLE_LIMIT);
    assert_int_equal(sdbs_active_list_grow(list, 1, NULL), SDBS_OK);
    assert_int_equal(sdbs_active_list_rotate(list, "A", NULL), SDBS_ERR_TABLE_LIMIT);
    assert_tags(list, "A,NTP");
    sdbs_active_list_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(create_rotate_and_grow_place_items_as_documented),
        cmocka_unit_test(a_parsed_list_keeps_its_order_and_goes_on_past_z),
        cmocka_unit_test(a_list_is_distinct_tags_before_the_next_one),
        cmocka_unit_test(only_an_active_tag_rotates),
        cmocka_unit_test(running_out_of_tags_leaves_the_list_as_it_was),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
