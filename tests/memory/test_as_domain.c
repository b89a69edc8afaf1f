/* Lack of memory in a select that answers as one plain domain. */
#include "sweep.h"

#define TIED " from " TABLE " where a = 'tie' order by a"
#define AS_DOMAIN(...) SDBS_QUERY(__VA_ARGS__, .as_domain = true)

SWEEP(a_count_that_stops_among_ties_and_the_rest)
{
    sdbs_page *counted = NULL;
    sdbs_page *rest = NULL;

    create_table_with((sdbs_table_options){.domains = 2, .own_ids = true});
    for (uint64_t number = 1; number <= 5; number++)
        OK(sdbs_table_insert_numbered(NULL, table, number, PAIR("a", "tie"), NULL, &err));
    WORKS(sdbs_table_select(&counted, table, AS_DOMAIN("select count(*)" TIED " limit 3"), NULL,
                            &err));
    assert_pairs(sdbs_page_item(counted, 0), "Count=3");
    WORKS(sdbs_table_select(&rest, table,
                            AS_DOMAIN("select b" TIED, .resume = sdbs_page_next_token(counted)),
                            NULL, &err));
    assert_int_equal(sdbs_page_count(rest), 2);
    sdbs_page_free(counted);
    sdbs_page_free(rest);
}

SWEEP(refusals)
{
    char name[SDBS_MAX_TABLE_NAME + 1];
    sdbs_page *page = NULL;

    create_table(2);
    GIVES(sdbs_query_table(name, AS_DOMAIN("select *" TIED " limit 2501"), &err), SDBS_ERR_INVALID);
    GIVES(sdbs_table_select(&page, table, AS_DOMAIN("select *" TIED, .resume = "AAAAAAAAAAAAAAAA"),
                            NULL, &err),
          SDBS_ERR_BAD_CURSOR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_count_that_stops_among_ties_and_the_rest),
        CASE(refusals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
