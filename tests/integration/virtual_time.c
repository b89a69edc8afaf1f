/* The fixture on the simulator's kernel, where a wait takes no real time. */
#include "fixture.h"
#include "kernel/threads.h"

struct test_thread {
    sim_thread *simulated;
};

test_thread *start_thread(void (*run)(void *data), void *data)
{
    test_thread *thread = SIM_NEW(test_thread);

    thread->simulated = sim_thread_start(sim_self()->process, run, data);
    return thread;
}

void join_thread(test_thread *thread)
{
    sim_thread_join(thread->simulated, SIM_NEVER);
}

void sleep_ms(unsigned milliseconds)
{
    sim_sleep(SIM_MS(milliseconds));
}

bool is_serving(void)
{
    return sim_kernel_depth > 0;
}

bool has_uneven_time(void)
{
    return false;
}
