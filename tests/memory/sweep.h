/*
 * A sweep runs a scenario twice for each allocation in its watched calls: it fails that one, and
 * then all from that one to the end of the call. Each run has an empty mock and a new client, must
 * reach the same results, and may leak nothing.
 */
#ifndef SDBS_TESTS_SWEEP_H
#define SDBS_TESTS_SWEEP_H

#include "allocator.h"
#include "integration/fixture.h"

void sweep(void (*scenario)(void));

#define SWEEP(name)                    \
    static void name##_scenario(void); \
    TEST(name)                         \
    {                                  \
        sweep(name##_scenario);        \
    }                                  \
    static void name##_scenario(void)

/* Ends a watch. The call must have given `wanted` or, if an allocation failed, may say so. */
bool judge_call(sdbs_status status, sdbs_status wanted, const char *file, int line);
#define RAN_OUT_OR(call, wanted) \
    (forget_error(), start_watching(), judge_call(call, wanted, __FILE__, __LINE__))
#define RAN_OUT(call) RAN_OUT_OR(call, SDBS_OK)

/* A call that ran out of memory must work when it is made again, on the same handles. */
#define GIVES(call, wanted) (RAN_OUT_OR(call, wanted) ? FAILS(call, wanted, "") : (void)0)
#define WORKS(call) GIVES(call, SDBS_OK)

/* For a call that returns nothing. */
#define WATCHED(call) (start_watching(), (call), (void)stop_watching())

/* Inserts into `table` as the manual says to: after a failure, again or with a put. */
sdbs_id insert_watched(const sdbs_attr *attrs, size_t attr_count);

#endif
