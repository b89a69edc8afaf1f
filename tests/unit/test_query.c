/* Parsing, printing and pruning selects. */
#include <stdio.h>
#include <stdlib.h>

#include "query/printer.h"
#include "query/prune.h"
#include "support/testing.h"

static sdbs_error error;

static sdbs_status parse(sdbs__query *out, const char *text)
{
    return sdbs__query_parse(out, (sdbs__span){text, strlen(text)}, NULL, 0, &error);
}

static void assert_prints(const char *text, const char *wanted)
{
    for (const char *const *input = (const char *const[]){text, wanted, NULL}; *input; input++) {
        sdbs__buffer printed = {0};
        sdbs__query query;

        assert_int_equal(parse(&query, *input), SDBS_OK);
        sdbs__query_print(&printed, &query);
        assert_string_equal(printed.data, wanted);
        sdbs__buffer_dispose(&printed);
        sdbs__query_dispose(&query);
    }
}

static void printing_quotes_everything_and_keeps_the_parentheses(void **state)
{
    (void)state;
    assert_prints("SELECT Count ( * ) FROM d", "select count(*) from `d`");
    assert_prints("select count,`a``b` from `x-y` where a<=\"it's\" order by a ASC limit 07",
                  "select `count`, `a``b` from `x-y` where `a` <= 'it''s' order by `a` limit 7");
    assert_prints(
        "select * from d where not(a='1'or b!='')and every(c)not like'%x'",
        "select * from `d` where not (`a` = '1' or `b` != '') and every(`c`) not like '%x'");
    assert_prints("select itemname() from d where a between '1' and '2' and b in('3','4') "
                  "intersection ItemName() is not null order by itemName() desc",
                  "select itemName() from `d` where `a` between '1' and '2' and `b` in ('3', '4') "
                  "intersection itemName() is not null order by itemName() desc");
}

static void assert_refused(const char *text, const char *phrase)
{
    sdbs__query query;

    assert_int_equal(parse(&query, text), SDBS_ERR_INVALID);
    assert_contains(error.message, phrase);
    sdbs__query_dispose(&query);
}

static void a_syntax_error_names_its_character(void **state)
{
    (void)state;
    assert_refused("", "character 1 (its end): expected select");
    assert_refused("select * from d where `é` = 1", "character 29 (1): expected a value");
    assert_refused("select * from d where a = 'x", "character 27 ('x): this quote is never closed");
    assert_refused("select order from d",
                   "character 8 (order from d): expected a name; this one needs `backticks`");
    assert_refused("select * from d where (a = ''", "expected )");
    assert_refused("select * from d where a in ()", "expected a value");
    assert_refused("select * from d limit 99999999999999999999", "expected a number");
}

static void assert_refused_when_repeated(const char *part, const char *phrase)
{
    sdbs__buffer text = {0};

    sdbs__buffer_puts(&text, "select * from d where ");
    for (int i = 0; i < 100000; i++)
        sdbs__buffer_puts(&text, part);
    assert_refused(text.data, phrase);
    sdbs__buffer_dispose(&text);
}

static void the_tree_is_bounded(void **state)
{
    (void)state;
    assert_refused_when_repeated("(", "nested too deeply");
    assert_refused_when_repeated("not ", "nested too deeply");
    assert_refused_when_repeated("a = '' or ", "too many comparisons");
}

static void note_pin(sdbs__span value, bool is_item_name, void *data)
{
    sdbs__buffer_printf(data, "%s%s ", is_item_name ? "#" : "", value.bytes);
}

static void assert_pins(const char *where, const char *wanted)
{
    sdbs__buffer pins = {0};
    sdbs__query query;
    char text[256];

    snprintf(text, sizeof(text), "select * from d where %s", where);
    assert_int_equal(parse(&query, text), SDBS_OK);
    assert_int_equal(sdbs__prune(query.where, "k", note_pin, &pins), *wanted != '\0');
    assert_string_equal(sdbs__buffer_text(&pins), wanted);
    sdbs__buffer_dispose(&pins);
    sdbs__query_dispose(&query);
}

static void a_query_is_confined_only_if_it_is_under_any_precedence(void **state)
{
    (void)state;
    assert_pins("a = '' and k in ('1', '2') intersection b = ''", "1 2 ");
    assert_pins("k = '1' or itemName() = '2' or (a = '' and k = '3')", "1 #2 3 ");
    assert_pins("(a = '' or b = '') and (not a = '') and k = '1'", "1 ");
    assert_pins("k = '1' or a = ''", "");
    assert_pins("k > '1'", "");
    assert_pins("not k = '1'", "");
    assert_pins("not a = '' and k = '1'", "");
    assert_pins("a = '' or b = '' intersection k = '1'", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printing_quotes_everything_and_keeps_the_parentheses),
        cmocka_unit_test(a_syntax_error_names_its_character),
        cmocka_unit_test(the_tree_is_bounded),
        cmocka_unit_test(a_query_is_confined_only_if_it_is_under_any_precedence),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
