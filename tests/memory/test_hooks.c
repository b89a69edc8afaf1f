/* Lack of memory in a loop with hooks, which needs real sockets to watch. */
#include <poll.h>

#include "sweep.h"

typedef struct outcome {
    size_t calls;
    sdbs_status status;
} outcome;

static void on_result(sdbs_result *result, void *data)
{
    outcome *out = data;

    out->calls++;
    out->status = result->status;
}

/* An event loop for one socket, whose timer fires whenever that is quiet. */
static void watch(int fd, unsigned events, void *data)
{
    *(struct pollfd *)data =
        (struct pollfd){events ? fd : -1, (short)((events & SDBS_READABLE ? POLLIN : 0) |
                                                  (events & SDBS_WRITABLE ? POLLOUT : 0))};
}

static void ignore_timer(int64_t wait_ms, void *data)
{
    (void)wait_ms;
    (void)data;
}

SWEEP(hooked_loop)
{
    struct pollfd watched = {.fd = -1};
    outcome result = {0};
    sdbs_loop *loop = NULL;

    WORKS(
        sdbs_loop_open_hooked(&loop, client, SDBS_LOOP_HOOKS(watch, ignore_timer, &watched), &err));
    WORKS(sdbs_loop_submit(loop, SDBS_OP(SDBS_OP_DOMAIN_LIST), on_result, &result, &err));
    while (result.calls == 0) {
        if (poll(&watched, 1, 1) > 0)
            WORKS(sdbs_loop_on_socket(loop, watched.fd, SDBS_READABLE | SDBS_WRITABLE, &err));
        else
            WORKS(sdbs_loop_on_timer(loop, &err));
    }
    WATCHED(sdbs_loop_close(loop));
    assert_int_equal(result.calls, 1);
    if (result.status != SDBS_OK) {
        assert_int_equal(result.status, SDBS_ERR_NO_MEMORY);
        assert_true(failure_has_come());
    }
    assert_int_equal(watched.fd, -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(hooked_loop)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
