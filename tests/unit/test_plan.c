#include "sdbshard/id.h"
#include "support/testing.h"

static void a_domain_takes_25_writes_a_second_by_default(void **state)
{
    (void)state;
    assert_int_equal(sdbs_plan_domains(0, 0), 1);
    assert_int_equal(sdbs_plan_domains(90000, 0), 1);
    assert_int_equal(sdbs_plan_domains(90001, 0), 2);
    assert_int_equal(sdbs_plan_domains(270000, 0), 3);
    assert_int_equal(sdbs_plan_domains(270001, 0), 4);
}

static void the_rate_is_a_setting(void **state)
{
    (void)state;
    assert_int_equal(sdbs_plan_domains(270000, 70), 2);
    assert_int_equal(sdbs_plan_domains(270000, 1), 75);
}

static void the_largest_arguments_do_not_overflow(void **state)
{
    (void)state;
    assert_int_equal(sdbs_plan_domains(UINT64_MAX, 1), UINT64_C(5124095576030432));
    assert_int_equal(sdbs_plan_domains(UINT64_MAX, UINT32_MAX), 1193047);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_domain_takes_25_writes_a_second_by_default),
        cmocka_unit_test(the_rate_is_a_setting),
        cmocka_unit_test(the_largest_arguments_do_not_overflow),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
