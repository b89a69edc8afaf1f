#include "route/tag.h"
#include "sdbshard/item.h"
#include "support/testing.h"

static void tags_run_like_spreadsheet_columns(void **state)
{
    static const struct {
        sdbs__tag tag;
        const char *name;
    } cases[] = {{0, "A"},   {25, "Z"},  {26, "AA"},  {27, "AB"},
                 {51, "AZ"}, {52, "BA"}, {701, "ZZ"}, {702, "AAA"}};

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(sdbs__tag_spell(cases[i].tag).text, cases[i].name);
}

static void every_tag_reads_back(void **state)
{
    (void)state;
    for (sdbs__tag tag = 0; tag <= SDBS_MAX_TAGS; tag++) {
        sdbs__tag parsed = 0;

        assert_true(sdbs__tag_parse(&parsed, sdbs__tag_spell(tag).text, SDBS_NUL_TERMINATED));
        assert_int_equal(parsed, tag);
    }
}

static void only_one_to_six_letters_are_a_tag(void **state)
{
    static const char *const texts[] = {"", "@", "[", "`", "{", "A1", "A A", "É", "AAAAAAA"};
    sdbs__tag tag = 0;

    (void)state;
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_false(sdbs__tag_parse(&tag, texts[i], SDBS_NUL_TERMINATED));
}

static void a_domain_is_named_after_its_table_and_tag(void **state)
{
    sdbs__label label;

    (void)state;
    assert_string_equal(sdbs__tag_domain("usuarios", 3).text, "usuarios_D");
    assert_true(sdbs__label_of_domain(&label, "my_table", "my_table_AA"));
    assert_int_equal(label.tag, 26);
    assert_true(sdbs__label_of_domain(&label, "t", "t_B.17-3.log"));
    assert_true(label.tag == 1 && label.migration == 17 && label.ordinal == 3 && label.is_journal);
}

static void a_similar_domain_is_not_the_tables(void **state)
{
    static const char *const domains[] = {
        "users",     "users_",     "users_d",     "users_A_B", "users2_A",    "users_BACKUP",
        "users_A.0", "users_A.07", "users_A.7-0", "users_A-1", "users_A.log", "users_A.7.bak"};
    sdbs__label label;

    (void)state;
    for (size_t i = 0; i < COUNT(domains); i++)
        assert_false(sdbs__label_of_domain(&label, "users", domains[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tags_run_like_spreadsheet_columns),
        cmocka_unit_test(every_tag_reads_back),
        cmocka_unit_test(only_one_to_six_letters_are_a_tag),
        cmocka_unit_test(a_domain_is_named_after_its_table_and_tag),
        cmocka_unit_test(a_similar_domain_is_not_the_tables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
