/* The fixture on real clocks, threads and sockets. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "fixture.h"

struct test_thread {
    pthread_t handle;
    void (*run)(void *data);
    void *data;
};

static void *run_thread(void *data)
{
    const test_thread *thread = data;

    thread->run(thread->data);
    return NULL;
}

test_thread *start_thread(void (*run)(void *data), void *data)
{
    test_thread *thread = malloc(sizeof(*thread));

    assert_non_null(thread);
    *thread = (test_thread){.run = run, .data = data};
    assert_int_equal(pthread_create(&thread->handle, NULL, run_thread, thread), 0);
    return thread;
}

void join_thread(test_thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

void sleep_ms(unsigned milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

/* The mock has a thread of its own. */
bool is_serving(void)
{
    return false;
}

bool has_uneven_time(void)
{
    return true;
}
