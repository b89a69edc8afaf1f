#include "base/text.h"
#include "support/testing.h"

static void utf8_is_valid_up_to_each_boundary(void **state)
{
    static const struct {
        const char *text;
        uint32_t code_point;
    } cases[] = {
        {"\x7F", 0x7F},
        {"\xC2\x80", 0x80},
        {"\xDF\xBF", 0x7FF},
        {"\xE0\xA0\x80", 0x800},
        {"\xED\x9F\xBF", 0xD7FF},
        {"\xEE\x80\x80", 0xE000},
        {"\xF0\x90\x80\x80", 0x10000},
        {"\xF4\x8F\xBF\xBF", 0x10FFFF},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        size_t length = strlen(cases[i].text);
        uint32_t code_point = 0;

        assert_int_equal(sdbs__utf8_next(&code_point, cases[i].text, length), length);
        assert_int_equal(code_point, cases[i].code_point);
        assert_int_equal(sdbs__utf8_valid_prefix(cases[i].text, length - 1), 0);
    }
    assert_int_equal(sdbs__utf8_valid_prefix("a\0é", 4), 4);
}

static void the_valid_prefix_ends_at_the_first_flaw(void **state)
{
    static const char *const texts[] = {
        "é\x80",                 /* a stray continuation */
        "é\xC3(",                /* a missing one */
        "é\xC0\x80",             /* overlong */
        "é\xE0\x9F\xBF",         /* overlong */
        "é\xF0\x8F\xBF\xBF",     /* overlong */
        "é\xED\xA0\x80",         /* the first surrogate */
        "é\xED\xBF\xBF",         /* the last */
        "é\xF4\x90\x80\x80",     /* past U+10FFFF */
        "é\xF8\x88\x80\x80\x80", /* five bytes */
    };

    (void)state;
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_int_equal(sdbs__utf8_valid_prefix(texts[i], strlen(texts[i])), 2);
}

static void a_flaw_is_found_anywhere_in_ascii(void **state)
{
    (void)state;
    for (size_t at = 0; at < 27; at++) {
        char text[] = "abcdefghijklmnopqrstuvwxyz.";

        text[at] = '\x80';
        for (size_t length = at; length < sizeof(text); length++)
            assert_int_equal(sdbs__utf8_valid_prefix(text, length), at);
    }
}

static void an_excerpt_is_short_printable_utf8(void **state)
{
    char text[200];

    (void)state;
    assert_string_equal(sdbs__excerpt("é\0\n\xFF", 5).text, "é\\x00\\x0A\\xFF");
    for (size_t i = 0; i < sizeof(text); i++)
        text[i] = "中"[i % 3];

    const sdbs__short_text excerpt = sdbs__excerpt(text, sizeof(text));
    assert_contains(excerpt.text, "中...");
    assert_int_equal(sdbs__utf8_valid_prefix(excerpt.text, strlen(excerpt.text)),
                     strlen(excerpt.text));
}

static void a_domain_name_is_3_to_255_plain_characters(void **state)
{
    char name[SDBS_MAX_DOMAIN_NAME + 2] = "";
    sdbs_error error;

    (void)state;
    assert_int_equal(sdbs__domain_name_check("_-.", &error), SDBS_OK);
    assert_int_equal(sdbs__domain_name_check("ab", &error), SDBS_ERR_INVALID);
    assert_int_equal(sdbs__domain_name_check("a b", &error), SDBS_ERR_INVALID);
    assert_int_equal(sdbs__domain_name_check(NULL, &error), SDBS_ERR_INVALID);
    memset(name, 'a', SDBS_MAX_DOMAIN_NAME);
    assert_int_equal(sdbs__domain_name_check(name, &error), SDBS_OK);
    name[SDBS_MAX_DOMAIN_NAME] = 'a';
    assert_int_equal(sdbs__domain_name_check(name, &error), SDBS_ERR_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(utf8_is_valid_up_to_each_boundary),
        cmocka_unit_test(the_valid_prefix_ends_at_the_first_flaw),
        cmocka_unit_test(a_flaw_is_found_anywhere_in_ascii),
        cmocka_unit_test(an_excerpt_is_short_printable_utf8),
        cmocka_unit_test(a_domain_name_is_3_to_255_plain_characters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
