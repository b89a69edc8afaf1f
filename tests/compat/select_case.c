/* Linked into a cmocka program, this makes it run only the case that SDBS_TEST_CASE names. */
#include <stdlib.h>

#include "support/testing.h"

__attribute__((constructor)) static void select_case(void)
{
    cmocka_set_test_filter(getenv("SDBS_TEST_CASE"));
}
