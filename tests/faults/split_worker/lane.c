#include "lane.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "support/seeded.h"

#define NS_PER_S INT64_C(1000000000)

void require(bool holds, const char *what, sdbs_error *const *err)
{
    if (!holds) {
        fprintf(stderr, "split_worker: %s failed: %s\n", what,
                sdbs_error_message(err ? *err : NULL));
        abort();
    }
}

void *allocate(size_t size)
{
    void *memory = malloc(size);

    require(memory != NULL, "malloc", NULL);
    return memory;
}

int64_t now_ns(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

size_t lane_below(lane *self, size_t limit)
{
    return draw_below(&self->random_state, limit);
}

bool lane_one_in(lane *self, size_t count)
{
    return lane_below(self, count) == 0;
}

int64_t lane_later(lane *self, unsigned paces)
{
    size_t wait_ms = lane_below(self, (size_t)2 * paces * self->worker->pace_ms + 1);

    return now_ns() + (int64_t)wait_ms * (NS_PER_S / 1000);
}

bool lane_rest(lane *self, unsigned paces)
{
    const int64_t until = lane_later(self, paces);

    for (int64_t left; !self->worker->stopping && (left = until - now_ns()) > 0;)
        nanosleep(&(struct timespec){.tv_nsec = left < NS_PER_S / 2 ? left : NS_PER_S / 2}, NULL);
    return !self->worker->stopping;
}

void lane_token(char out[TEXT_SIZE], lane *self)
{
    snprintf(out, TEXT_SIZE, "%s.%s.%" PRIu64, self->worker->name, self->way, self->serial++);
}

const target *lane_target(lane *self)
{
    enum {
        HOT_ITEMS = 4
    };

    if (self->own_count > 0 && lane_one_in(self, 10))
        return &self->own[lane_below(self, self->own_count)];
    return &self->worker->shared[lane_below(
        self, lane_one_in(self, 4) ? HOT_ITEMS : self->worker->shared_count)];
}
