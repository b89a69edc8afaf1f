#include <stdio.h>

#include "base/attrs.h"
#include "base/item.h"
#include "support/testing.h"

static sdbs_error error;

static sdbs_status put_status(const sdbs_attr *attrs, size_t count)
{
    sdbs_item *item = NULL;
    sdbs_status status = sdbs__attrs_for_put(&item, attrs, count, SDBS_PUT_ADD, &error);

    sdbs_item_free(item);
    return status;
}

static sdbs_status pair_status(const char *name, const char *value)
{
    return put_status(&(const sdbs_attr)SDBS_ATTR(name, value), 1);
}

static void a_put_needs_a_name_and_a_value_which_may_be_empty(void **state)
{
    (void)state;
    assert_int_equal(pair_status("a", ""), SDBS_OK);
    assert_int_equal(pair_status("a", NULL), SDBS_ERR_INVALID);
    assert_int_equal(pair_status("", "1"), SDBS_ERR_INVALID);
    assert_int_equal(pair_status(NULL, "1"), SDBS_ERR_INVALID);
    assert_int_equal(put_status(NULL, 0), SDBS_ERR_INVALID);
}

static void the_limit_of_1024_counts_bytes(void **state)
{
    char text[SDBS_MAX_TEXT_BYTES + 2] = "";

    (void)state;
    for (size_t i = 0; i < SDBS_MAX_TEXT_BYTES; i++)
        text[i] = "é"[i % 2];
    assert_int_equal(pair_status(text, text), SDBS_OK);
    text[SDBS_MAX_TEXT_BYTES] = 'x';
    assert_int_equal(pair_status(text, "1"), SDBS_ERR_TOO_LONG);
    assert_int_equal(pair_status("bio", text), SDBS_ERR_TOO_LONG);
    assert_contains(error.message, "\"bio\" is 1025 bytes");
}

static void bad_utf8_is_refused_with_its_offset(void **state)
{
    (void)state;
    assert_int_equal(pair_status("a\xFF", "1"), SDBS_ERR_BAD_UTF8);
    assert_int_equal(pair_status("name", "Mar\xEDn"), SDBS_ERR_BAD_UTF8);
    assert_contains(error.message, "byte 0xED at offset 3");
}

static void a_put_takes_up_to_256_pairs(void **state)
{
    char values[SDBS_MAX_PAIRS + 1][8];
    sdbs_attr attrs[COUNT(values)];

    (void)state;
    for (size_t i = 0; i < COUNT(values); i++) {
        snprintf(values[i], sizeof(values[i]), "%zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR("a", values[i]);
    }
    assert_int_equal(put_status(attrs, SDBS_MAX_PAIRS), SDBS_OK);
    assert_int_equal(put_status(attrs, SDBS_MAX_PAIRS + 1), SDBS_ERR_TOO_MANY_PAIRS);
}

static void a_repeated_pair_is_sent_once_comparing_past_nul(void **state)
{
    const sdbs_attr attrs[] = {SDBS_ATTR_BYTES("a", "x\0y", 3), SDBS_ATTR("a", "x"),
                               SDBS_ATTR_BYTES("a", "x\0y", 3), SDBS_ATTR("b", "x")};
    sdbs_item *item = NULL;

    (void)state;
    assert_int_equal(sdbs__attrs_for_put(&item, attrs, COUNT(attrs), SDBS_PUT_ADD, &error),
                     SDBS_OK);
    assert_int_equal(item->attr_count, 3);
    assert_int_equal(item->attrs[0].value_length, 3);
    assert_memory_equal(item->attrs[0].value, "x\0y", 4);
    assert_int_equal(item->attrs[1].value_length, 1);
    assert_string_equal(item->attrs[2].name, "b");
    sdbs_item_free(item);
}

static void a_repeat_is_found_among_many_like_names(void **state)
{
    enum {
        NAMES = SDBS_MAX_PAIRS / 2
    };
    char names[NAMES][8];
    sdbs_attr attrs[2 * NAMES];
    sdbs_item *item = NULL;

    (void)state;
    for (size_t i = 0; i < NAMES; i++) {
        snprintf(names[i], sizeof(names[i]), "n%zu", i);
        attrs[i] = attrs[NAMES + i] = (sdbs_attr)SDBS_ATTR(names[i], "x");
    }
    assert_int_equal(sdbs__attrs_for_put(&item, attrs, COUNT(attrs), SDBS_PUT_ADD, &error),
                     SDBS_OK);
    assert_int_equal(item->attr_count, NAMES);
    for (size_t i = 0; i < NAMES; i++)
        assert_string_equal(item->attrs[i].name, names[i]);
    sdbs_item_free(item);
}

static void if_one_pair_of_a_name_replaces_all_do(void **state)
{
    sdbs_attr attrs[] = {SDBS_ATTR("a", "1"), SDBS_ATTR("a", "2"), SDBS_ATTR("a", "3"),
                         SDBS_ATTR("b", "1")};
    sdbs_item *item = NULL;

    (void)state;
    attrs[1].mode = SDBS_PUT_REPLACE;
    assert_int_equal(sdbs__attrs_for_put(&item, attrs, COUNT(attrs), SDBS_PUT_ADD, &error),
                     SDBS_OK);
    for (size_t i = 0; i < COUNT(attrs); i++)
        assert_int_equal(item->attrs[i].mode, i < 3 ? SDBS_PUT_REPLACE : SDBS_PUT_ADD);
    sdbs_item_free(item);
}

static void a_delete_refuses_what_might_delete_more_than_was_meant(void **state)
{
    const sdbs_attr whole_name = SDBS_ATTR("a", NULL);
    const sdbs_attr empty_value = SDBS_ATTR("a", "");
    sdbs_item *item = NULL;

    (void)state;
    assert_int_equal(sdbs__attrs_for_delete(&item, &whole_name, 0, false, &error),
                     SDBS_ERR_INVALID);
    assert_int_equal(sdbs__attrs_for_delete(&item, &empty_value, 1, false, &error),
                     SDBS_ERR_INVALID);
    assert_int_equal(sdbs__attrs_check_none(1, &error), SDBS_ERR_INVALID);
    assert_int_equal(sdbs__attrs_for_delete(&item, &whole_name, 1, false, &error), SDBS_OK);
    assert_null(item->attrs[0].value);
    sdbs_item_free(item);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_put_needs_a_name_and_a_value_which_may_be_empty),
        cmocka_unit_test(the_limit_of_1024_counts_bytes),
        cmocka_unit_test(bad_utf8_is_refused_with_its_offset),
        cmocka_unit_test(a_put_takes_up_to_256_pairs),
        cmocka_unit_test(a_repeated_pair_is_sent_once_comparing_past_nul),
        cmocka_unit_test(a_repeat_is_found_among_many_like_names),
        cmocka_unit_test(if_one_pair_of_a_name_replaces_all_do),
        cmocka_unit_test(a_delete_refuses_what_might_delete_more_than_was_meant),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
