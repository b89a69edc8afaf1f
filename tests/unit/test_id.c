#include "sdbshard/id.h"
#include "support/testing.h"

static void assert_parses(const char *text, uint64_t number, const char *tag, const char *spelling)
{
    sdbs_id id;

    assert_int_equal(sdbs_id_parse(&id, text, NULL), SDBS_OK);
    assert_int_equal(id.number, number);
    assert_string_equal(id.tag, tag);
    assert_string_equal(id.text, spelling);
    assert_int_equal(id.length, strlen(spelling));
}

static void assert_refused(const char *text, const char *flaw)
{
    sdbs_id id = {6, 2, "D", "6D"};
    sdbs_error *err = NULL;

    assert_int_equal(sdbs_id_parse(&id, text, &err), SDBS_ERR_BAD_ID);
    assert_contains(sdbs_error_message(err), flaw);
    assert_string_equal(id.text, "");
    sdbs_error_free(err);
}

static void an_id_is_a_number_and_a_tag(void **state)
{
    (void)state;
    assert_parses("6D", 6, "D", "6D");
    assert_parses("0A", 0, "A", "0A");
    assert_parses("1200AB", 1200, "AB", "1200AB");
    assert_parses("1ZZZZZZ", 1, "ZZZZZZ", "1ZZZZZZ");
}

static void lower_case_is_read_as_upper_case(void **state)
{
    (void)state;
    assert_parses("6d", 6, "D", "6D");
    assert_parses("7aZ", 7, "AZ", "7AZ");
}

static void numbers_take_all_64_bits_and_no_more(void **state)
{
    (void)state;
    assert_parses("18446744073709551615A", UINT64_MAX, "A", "18446744073709551615A");
    assert_refused("18446744073709551616A", "overflows");
    assert_refused("184467440737095516150A", "overflows");
}

static void each_flaw_is_refused_by_name(void **state)
{
    (void)state;
    assert_refused("", "empty");
    assert_refused(NULL, "empty");
    assert_refused("D", "does not start with a number");
    assert_refused("6", "no tag");
    assert_refused("06D", "leading zero");
    assert_refused("-6D", "sign");
    assert_refused("+6D", "sign");
    assert_refused("6 D", "space");
    assert_refused("6D ", "space");
    assert_refused("6D7", "letters");
    assert_refused("6Ñ", "letters");
    assert_refused("6AAAAAAA", "letters");
}

static void the_message_quotes_the_text_on_one_line(void **state)
{
    (void)state;
    assert_refused("6D\n", "\"6D\\x0A\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_is_a_number_and_a_tag),
        cmocka_unit_test(lower_case_is_read_as_upper_case),
        cmocka_unit_test(numbers_take_all_64_bits_and_no_more),
        cmocka_unit_test(each_flaw_is_refused_by_name),
        cmocka_unit_test(the_message_quotes_the_text_on_one_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
