/* Two servers in one process, where POSIX locks alone would not keep them apart. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sdbshard/mock.h"
#include "support/testing.h"

static void a_file_serves_one_server_at_a_time(void **state)
{
    char folder[] = "/tmp/sdbshard-test-XXXXXX";
    char setting[64];
    sdbs_mock *first;
    sdbs_mock *second;
    sdbs_mock_error error;

    (void)state;
    assert_non_null(mkdtemp(folder));
    snprintf(setting, sizeof(setting), "data=%s/mock.db", folder);
    assert_true(sdbs_mock_start(&first, SDBS_MOCK_SETTINGS(setting), &error));
    assert_false(sdbs_mock_set(first, setting, &error));
    assert_contains(error.message, "fixed");
    assert_false(sdbs_mock_start(&second, SDBS_MOCK_SETTINGS(setting), &error));
    assert_contains(error.message, "in use");
    sdbs_mock_stop(first);

    assert_true(sdbs_mock_start(&second, SDBS_MOCK_SETTINGS(setting), &error));
    sdbs_mock_stop(second);
    assert_int_equal(unlink(setting + strlen("data=")), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_serves_one_server_at_a_time)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
