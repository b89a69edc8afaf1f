/* What backup.h does in a library that was built without Jansson. */
#include <string.h>

#include "sdbshard/backup.h"
#include "support/testing.h"

static void assert_refused(sdbs_status status, sdbs_error **err)
{
    assert_int_equal(status, SDBS_ERR_CONFIG);
    assert_non_null(strstr(sdbs_error_message(*err), "build it with Jansson 2.14"));
    sdbs_error_free(*err);
}

static void each_call_says_what_the_build_lacks(void **state)
{
    uint64_t saved = 1, stored = 1;
    char unchanged, *json = &unchanged;
    sdbs_error *err = NULL;

    (void)state;
    assert_refused(sdbs_table_backup(&saved, NULL, "t", NULL, NULL, NULL, &err), &err);
    assert_refused(sdbs_table_restore(&stored, NULL, "t", NULL, NULL, NULL, &err), &err);
    assert_refused(sdbs_attrs_to_json(&json, "1A", 2, NULL, 0, &err), &err);
    assert_int_equal(saved + stored, 0);
    assert_null(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_call_says_what_the_build_lacks)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
