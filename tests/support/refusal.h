/* For tests without a fixture: pass &refusal as the call's error. */
#ifndef SDBS_TESTS_REFUSAL_H
#define SDBS_TESTS_REFUSAL_H

#include "sdbshard/error.h"
#include "support/testing.h"

#define assert_refused(call, status, phrase)                  \
    do {                                                      \
        sdbs_error *refusal = NULL;                           \
                                                              \
        assert_int_equal(call, status);                       \
        assert_contains(sdbs_error_message(refusal), phrase); \
        sdbs_error_free(refusal);                             \
    } while (0)

#endif
