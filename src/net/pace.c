#include "net/pace.h"

#define SECOND SDBS__MS(1000)
#define ROUND SECOND
#define FORGET_AFTER (10 * SECOND)
#define CATCH_UP SDBS__MS(100) /* turns this late are still used */

enum {
    LEAST_THROTTLES = 3, /* in one round, to start pacing; stray ones just back off */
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
static void speed_up(sdbs__pace *pace, double yield)
{
    double step = SDBS__MAX(pace->rate * relative_step, least_step);

    pace->throttled_rounds = 0;
    pace->clean_rounds++;
    if (yield < pace->rate * headroom - 1)
        return; /* the rate was not used, so the round does not show that it is safe */
    if (++pace->steps_up > CAUTIOUS_STEPS)
        step *= 1U << (pace->steps_up - CAUTIOUS_STEPS);
    pace->rate += SDBS__MIN(step, pace->rate);
}

static void slow_down(sdbs__pace *pace, double yield)
{
    double least = pace->rate > 0 ? SDBS__MAX(pace->rate / 2, lowest_rate) : lowest_first_rate;
    /* A pause of the caller lowers the yield, but not the share that was accepted. */
    double by_share = pace->rate * pace->accepted / (pace->accepted + pace->throttled);

    pace->clean_rounds = pace->steps_up = 0;
    pace->rate = SDBS__MAX(SDBS__MAX(yield, by_share) * headroom, least);

    /* If sending less only gets less through, the 503s are not about our rate. */
    if (++pace->throttled_rounds <= 2) {
        pace->early_yield = yield;
    } else if (pace->throttled_rounds >= ROUNDS_TO_DOUBT && yield <= pace->early_yield / 2) {
        pace->rate = pace->early_yield / headroom;
        pace->throttled_rounds = 2;
    }
}

static void end_round(sdbs__pace *pace, sdbs__time now)
{
    if (pace->rate > 0 ? pace->clean_rounds == ROUNDS_TO_FORGET
                       : pace->throttled < LEAST_THROTTLES) {
        *pace = (sdbs__pace){0};
        return;
    }

    double yield = pace->accepted * (double)SECOND / (double)(now - pace->round_start);
    /* A round in which all failed is an outage, which says nothing of the limit. */
    if (pace->throttled == 0)
        speed_up(pace, yield);
    else if (pace->accepted > 0)
        slow_down(pace, yield);
    pace->round_start = now;
    pace->accepted = pace->throttled = 0;
}

static void forget_if_idle(sdbs__pace *pace, sdbs__time now)
{
    if (pace->round_start && now - pace->round_start > FORGET_AFTER)
        *pace = (sdbs__pace){0};
}

void sdbs__pace_record(sdbs__pace *pace, bool throttled, sdbs__time now)
{
    forget_if_idle(pace, now);
    if (pace->round_start && now - pace->round_start >= ROUND)
        end_round(pace, now);
    if (throttled && !pace->round_start)
        pace->round_start = now;
    if (throttled)
        pace->throttled++;
    else if (pace->round_start)
        pace->accepted++;
}

sdbs__time sdbs__pace_book(sdbs__pace *pace, sdbs__time now, sdbs__time latest)
{
    forget_if_idle(pace, now);
    if (pace->rate <= 0)
        return now;

    sdbs__time turn = SDBS__MAX(pace->next_turn, now - CATCH_UP);
    if (turn <= latest)
        pace->next_turn = turn + (sdbs__time)((double)SECOND / pace->rate);
    return turn;
}
