/* Lack of memory in plain calls that keep outside tables. */
#include "sweep.h"

#define OUTSIDE SDBS_CALL_OPTIONS(.outside_tables = true)

static void make_tables(void)
{
    static const char *const adopted[] = {"people"};

    OK(sdbs_domain_create(client, "people", NULL, &err));
    OK(sdbs_table_adopt_hashed(client, "staff", adopted, 1, NULL, NULL, &err));
    OK(sdbs_domain_put(client, "sdbshard", "table:damaged", PAIR("domains", "0:/=kept"), NULL,
                       &err));
}

/* Lack of memory must never leave a table out of the directory. */
SWEEP(read_the_directory)
{
    make_tables();
    GIVES(sdbs_domain_delete_item(client, "people", "ada", OUTSIDE, &err), SDBS_ERR_IN_TABLE);
    GIVES(sdbs_domain_delete_item(client, "kept", "ada", OUTSIDE, &err), SDBS_ERR_IN_TABLE);
    GIVES(sdbs_domain_delete_item(client, "damaged", "ada", OUTSIDE, &err), SDBS_ERR_IS_TABLE);
}

SWEEP(write_and_select)
{
    sdbs_page *page = NULL;

    WORKS(sdbs_domain_create(client, DOMAIN, OUTSIDE, &err));
    WORKS(sdbs_domain_put(client, DOMAIN, "ada", PAIR("a", "1"), OUTSIDE, &err));
    WORKS(sdbs_domain_select(&page, client, "select * from " DOMAIN " where a = '1'", NULL, OUTSIDE,
                             &err));
    assert_int_equal(sdbs_page_count(page), 1);
    sdbs_page_free(page);
}

SWEEP(review_answers)
{
    sdbs_names *names = NULL;
    sdbs_item *item = NULL;

    make_tables();
    OK(sdbs_domain_create(client, DOMAIN, NULL, &err));
    WORKS(sdbs_domain_list(&names, client, 0, NULL, OUTSIDE, &err));
    assert_int_equal(sdbs_names_count(names), 1);
    sdbs_names_free(names);
    GIVES(sdbs_domain_get(&item, client, "absent", "ada", OUTSIDE, &err), SDBS_ERR_NO_SUCH_DOMAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(read_the_directory),
        CASE(write_and_select),
        CASE(review_answers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
