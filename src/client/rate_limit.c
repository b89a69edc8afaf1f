#include "client/rate_limit.h"

#include "base/macros.h"

#define SECOND SDBS__MS(1000)
#define ROUND SECOND
#define FORGET_AFTER (10 * SECOND)
#define CATCH_UP SDBS__MS(100) /* slots this late are still used */

enum {
    MIN_THROTTLES = 3, /* in one round, to start pacing; stray ones just back off */
    CAUTIOUS_STEPS = 15,
    ROUNDS_TO_FORGET = 30,
    ROUNDS_TO_DOUBT = 4
};

static const double lowest_rate = 1;
static const double lowest_first_rate = 10;
static const double headroom = 0.9;
static const double relative_step = 0.02;
static const double least_step = 0.3;

/* Once it is well past the last 503, the limit has probably risen, so the steps double. */
static void speed_up(sdbs__rate_limit *limit, double yield)
{
    double step = SDBS__MAX(limit->rate * relative_step, least_step);

    limit->throttled_rounds = 0;
    limit->clean_rounds++;
    if (yield < limit->rate * headroom - 1)
        return; /* the rate was not used, so the round does not show that it is safe */
    if (++limit->steps_up > CAUTIOUS_STEPS)
        step *= 1U << (limit->steps_up - CAUTIOUS_STEPS);
    limit->rate += SDBS__MIN(step, limit->rate);
}

static void slow_down(sdbs__rate_limit *limit, double yield)
{
    double least = limit->rate > 0 ? SDBS__MAX(limit->rate / 2, lowest_rate) : lowest_first_rate;
    /* A pause of the caller lowers the yield, but not the share that was accepted. */
    double by_share = limit->rate * limit->accepted / (limit->accepted + limit->throttled);

    limit->clean_rounds = limit->steps_up = 0;
    limit->rate = SDBS__MAX(SDBS__MAX(yield, by_share) * headroom, least);

    /* If sending less only gets less through, the 503s are not about our rate. */
    if (++limit->throttled_rounds <= 2) {
        limit->early_yield = yield;
    } else if (limit->throttled_rounds >= ROUNDS_TO_DOUBT && yield <= limit->early_yield / 2) {
        limit->rate = limit->early_yield / headroom;
        limit->throttled_rounds = 2;
    }
}

static void end_round(sdbs__rate_limit *limit, sdbs__time now)
{
    if (limit->rate > 0 ? limit->clean_rounds == ROUNDS_TO_FORGET
                        : limit->throttled < MIN_THROTTLES) {
        *limit = (sdbs__rate_limit){0};
        return;
    }

    double yield = limit->accepted * (double)SECOND / (double)(now - limit->round_start);
    /* A round in which all failed is an outage, which says nothing of the limit. */
    if (limit->throttled == 0)
        speed_up(limit, yield);
    else if (limit->accepted > 0)
        slow_down(limit, yield);
    limit->round_start = now;
    limit->accepted = limit->throttled = 0;
}

static void forget_if_idle(sdbs__rate_limit *limit, sdbs__time now)
{
    if (limit->round_start && now - limit->round_start > FORGET_AFTER)
        *limit = (sdbs__rate_limit){0};
}

void sdbs__rate_limit_record(sdbs__rate_limit *limit, bool throttled, sdbs__time now)
{
    forget_if_idle(limit, now);
    if (limit->round_start && now - limit->round_start >= ROUND)
        end_round(limit, now);
    if (throttled && !limit->round_start)
        limit->round_start = now;
    if (throttled)
        limit->throttled++;
    else if (limit->round_start)
        limit->accepted++;
}

sdbs__time sdbs__rate_limit_book(sdbs__rate_limit *limit, sdbs__time now, sdbs__time latest)
{
    forget_if_idle(limit, now);
    if (limit->rate <= 0)
        return now;

    sdbs__time slot = SDBS__MAX(limit->next_slot, now - CATCH_UP);
    if (slot <= latest)
        limit->next_slot = slot + (sdbs__time)((double)SECOND / limit->rate);
    return slot;
}
