/* Lack of memory while counting, and while writing the metrics. */
#include <stdlib.h>

#include "sweep.h"

SWEEP(the_text_is_whole_or_absent)
{
    sdbs_table_info *info = NULL;
    char *wanted = NULL;
    char *text = NULL;

    create_table(2);
    insert(table, "1");
    FAILS(sdbs_domain_put(client, "absent", "x", PAIR("a", "1"), NULL, &err),
          SDBS_ERR_NO_SUCH_DOMAIN, "");
    OK(sdbs_table_status(&info, table, NULL, &err));
    sdbs_table_info_free(info);

    OK(sdbs_client_metrics(&wanted, client, &err));
    WORKS(sdbs_client_metrics(&text, client, &err));
    assert_string_equal(text, wanted);
    free(wanted);
    free(text);
}

SWEEP(an_operation_counts_even_with_no_room_for_its_name)
{
    char *text = NULL;

    WORKS(sdbs_domain_create(client, "fresh", NULL, &err));
    OK(sdbs_client_metrics(&text, client, &err));
    assert_true(strstr(text, "_operations_total{table=\"fresh\",action=\"CreateDomain\"}") ||
                strstr(text, "_operations_total{table=\"\",action=\"CreateDomain\"}"));
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_text_is_whole_or_absent),
        CASE(an_operation_counts_even_with_no_room_for_its_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
