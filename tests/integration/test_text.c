/* Text that has broken the signatures and parsers of other clients. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

static void assert_holds(const sdbs_item *item, const char *text, size_t length)
{
    const sdbs_attr *attr = sdbs_item_attrs(item);

    assert_int_equal(sdbs_item_attr_count(item), 1);
    assert_int_equal(sdbs_item_name_length(item), length);
    assert_int_equal(attr->name_length, length);
    assert_int_equal(attr->value_length, length);
    assert_memory_equal(sdbs_item_name(item), text, length);
    assert_memory_equal(attr->name, text, length);
    assert_memory_equal(attr->value, text, length);
}

/* As an item's name, an attribute's name and a value at once. */
static void assert_round_trip(const char *text, size_t length)
{
    const sdbs_attr attr = {text, length, text, length};
    sdbs_page *page = NULL;

    OK(sdbs_domain_batch_put(client, DOMAIN, &(sdbs_batch_item){text, length, &attr, 1}, 1, NULL,
                             &err));
    OK(sdbs_domain_select(&page, client, "select * from abc", NULL,
                          SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT), &err));
    assert_int_equal(sdbs_page_count(page), 1);
    assert_holds(sdbs_page_item(page, 0), text, length);
    sdbs_page_free(page);
    OK(sdbs_domain_batch_delete_items(client, DOMAIN, &(sdbs_batch_item){text, length}, 1, NULL,
                                      &err));
}

TEST(awkward_text_comes_back_exactly)
{
    static const char *const texts[] = {"é中😀",     "привет", "<&>\"",        "]]>",     "&amp;",
                                        "a+b c%20", " x ",    "\t",           "a\r\nb",  "a\rb",
                                        "\n",       "x\x01y", "\xEF\xBF\xBF", "\xC2\x85"};

    for (size_t i = 0; i < COUNT(texts); i++)
        assert_round_trip(texts[i], strlen(texts[i]));
    assert_round_trip("a\0b", 3);
}

TEST(every_ascii_byte_comes_back_exactly)
{
    char bytes[128];

    for (size_t i = 0; i < sizeof(bytes); i++)
        bytes[i] = (char)i;
    assert_round_trip(bytes + 0x20, 0x7F - 0x20);
    assert_round_trip(bytes, sizeof(bytes));
}

TEST(text_at_the_limit_is_stored)
{
    char text[SDBS_MAX_TEXT_BYTES];

    memset(text, '\x01', sizeof(text));
    assert_round_trip(text, sizeof(text));
}

TEST(an_empty_value_is_not_an_absent_one)
{
    sdbs_item *item = NULL;

    OK(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", ""), NULL, &err));
    OK(sdbs_domain_get(&item, client, DOMAIN, "i", NULL, &err));
    assert_string_equal(sdbs_item_value(item, "a"), "");
    assert_null(sdbs_item_value(item, "b"));
    sdbs_item_free(item);
}

TEST(a_quoted_name_stays_a_name)
{
    char *name = sdbs_quote_name("a` from `other");
    char expression[64];
    sdbs_page *page = NULL;

    OK(sdbs_domain_put(client, DOMAIN, "i",
                       ATTRS(SDBS_ATTR("a` from `other", "1"), SDBS_ATTR("a", "2")), NULL, &err));
    snprintf(expression, sizeof(expression), "select %s from abc", name);
    free(name);
    OK(sdbs_domain_select(&page, client, expression, NULL, NULL, &err));
    assert_pairs(sdbs_page_item(page, 0), "a` from `other=1");
    sdbs_page_free(page);
}

TEST(parentheses_are_signed)
{
    sdbs_page *page = NULL;

    OK(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), NULL, &err));
    OK(sdbs_domain_select(&page, client, "select itemName() from abc", NULL, NULL, &err));
    assert_string_equal(sdbs_item_name(sdbs_page_item(page, 0)), "i");
    assert_pairs(sdbs_page_item(page, 0), "");
    sdbs_page_free(page);
}

TEST(a_name_that_holds_nul_is_not_its_prefix)
{
    const sdbs_call_options *whole_name = SDBS_CALL_OPTIONS(.item_length = 3);

    OK(sdbs_domain_put(client, DOMAIN, "a", PAIR("v", "short"), NULL, &err));
    OK(sdbs_domain_put(client, DOMAIN, "a\0b", PAIR("v", "long"), whole_name, &err));
    assert_int_equal(domain_item_count(DOMAIN), 2);
    OK(sdbs_domain_delete_item(client, DOMAIN, "a\0b", whole_name, &err));
    assert_int_equal(domain_item_count(DOMAIN), 1);
    assert_stored(DOMAIN, "a", "v=short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(awkward_text_comes_back_exactly),
        CASE(every_ascii_byte_comes_back_exactly),
        CASE(text_at_the_limit_is_stored),
        CASE(an_empty_value_is_not_an_absent_one),
        CASE(a_quoted_name_stays_a_name),
        CASE(parentheses_are_signed),
        CASE(a_name_that_holds_nul_is_not_its_prefix),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
