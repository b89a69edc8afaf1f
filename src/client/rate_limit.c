#include "client/rate_limit.h"

#include "base/macros.h"

#define SECOND SDBS__MS(1000)
#define ROUND SECOND
#define FORGET_AFTER (10 * SECOND)
#define CATCH_UP SDBS__MS(100) /* slots this late are still used */

enum {
    ROUNDS_TO_RULE_OUT_NOISE = 4,
    ROUNDS_OF_AN_OUTAGE = 2,
    ROUNDS_TO_FORGET = 30,
    ROUNDS_TO_DOUBT = 4,
    CAUTIOUS_STEPS = 15,
    BOLD_STEPS = CAUTIOUS_STEPS + 2,
    MAX_STEPS = CAUTIOUS_STEPS + 6
};

static const double lowest_rate = 1;
static const double lowest_first_rate = 10;
static const double headroom = 0.9;
static const double relative_step = 0.02;
static const double least_step = 0.3;

static unsigned answers(const sdbs__rate_limit *limit)
{
    return limit->accepted + limit->throttled;
}

static double throttled_share(const sdbs__rate_limit *limit)
{
    return (double)limit->throttled / answers(limit);
}

static void stop_pacing(sdbs__rate_limit *limit)
{
    *limit = (sdbs__rate_limit){.noise = limit->noise, .calm_rounds = 1};
}

/* Once it is well past the last 503, the limit has probably risen, so the steps double. */
static void speed_up(sdbs__rate_limit *limit, double seconds)
{
    double step = SDBS__MAX(limit->rate * relative_step, least_step);

    /* A round that did not use the rate does not show that it is safe. */
    if (answers(limit) / seconds < limit->rate * headroom - 1) {
        if (limit->calm_rounds > ROUNDS_TO_FORGET)
            stop_pacing(limit);
        return;
    }
    if (limit->throttled > 0 && limit->steps_up <= CAUTIOUS_STEPS)
        limit->steps_up = 0;
    limit->steps_up = SDBS__MIN(limit->steps_up + 1, MAX_STEPS);
    if (limit->steps_up > CAUTIOUS_STEPS)
        step *= 1U << (limit->steps_up - CAUTIOUS_STEPS);
    limit->rate += SDBS__MIN(step, limit->rate);
}

/* If sending less only gets less through, the 503s are not about our rate, however many they are.
 */
static void doubt_cuts(sdbs__rate_limit *limit, double yield)
{
    if (++limit->cut_rounds <= 2) {
        limit->early_yield = yield;
    } else if (limit->cut_rounds >= ROUNDS_TO_DOUBT && yield <= limit->early_yield / 2) {
        limit->rate = limit->early_yield / headroom;
        limit->cut_rounds = 2;
    }
}

static void slow_down(sdbs__rate_limit *limit, double seconds)
{
    bool is_first = limit->rate <= 0;
    double share = throttled_share(limit);
    double yield = limit->accepted / seconds;
    double least = is_first ? lowest_first_rate : SDBS__MAX(limit->rate / 2, lowest_rate);
    /* A pause of the caller lowers the yield, but not the share that was accepted. */
    double by_share = limit->rate * (1 - share);

    limit->cut = (struct sdbs__rate_cut){limit->calm_rounds > 0, limit->rate, is_first ? share : 0};
    limit->rate = SDBS__MAX(SDBS__MAX(yield, by_share) * headroom, least);
    limit->calm_rounds = 0;
    /* One bad round may be a passing fault. A real limit will soon show itself again. */
    limit->steps_up = is_first ? BOLD_STEPS : 0;
    doubt_cuts(limit, yield);
}

/* Whether pacing has only just begun, and has left the share of 503s much as it was. */
static bool pacing_did_not_help(const sdbs__rate_limit *limit)
{
    double before = limit->cut.share;
    double after = throttled_share(limit);

    return before > 0 && after > before / 2 && SDBS__MAX(before, after) <= SDBS__MOST_NOISE;
}

static void judge_round(sdbs__rate_limit *limit, double seconds)
{
    bool is_paced = limit->rate > 0;
    bool is_excused =
        sdbs__noise_excuses(&limit->noise, answers(limit), limit->throttled, is_paced);
    bool is_news = limit->throttled > 0 && limit->clean_rounds >= ROUNDS_TO_RULE_OUT_NOISE;

    limit->clean_rounds = limit->throttled > 0 ? 0 : limit->clean_rounds + 1;
    if (pacing_did_not_help(limit)) {
        limit->noise.share = SDBS__MAX(limit->noise.share, throttled_share(limit));
        stop_pacing(limit);
    } else if (!is_excused || (is_paced && is_news)) {
        slow_down(limit, seconds);
    } else {
        limit->cut = (struct sdbs__rate_cut){0};
        limit->cut_rounds = 0;
        limit->calm_rounds++;
        if (is_paced)
            speed_up(limit, seconds);
    }
}

static void start_round(sdbs__rate_limit *limit, sdbs__time now)
{
    limit->round_start = now;
    limit->accepted = limit->throttled = 0;
}

static void end_round(sdbs__rate_limit *limit, sdbs__time now)
{
    if (limit->accepted > 0)
        judge_round(limit, (double)(now - limit->round_start) / (double)SECOND);
    else
        limit->failed_rounds++;
    limit->was_refused = limit->accepted == 0;
    start_round(limit, now);
}

/*
 * An outage says nothing of the limit, and nor do the rounds in which it begins and ends. Being
 * crowded out by other clients looks much the same, but does not come so suddenly.
 */
static void end_outage(sdbs__rate_limit *limit, sdbs__time now)
{
    if (limit->cut.was_sudden)
        limit->rate = limit->cut.rate_before;
    if (limit->cut.was_sudden || limit->calm_rounds > 0)
        start_round(limit, now);
    limit->cut = (struct sdbs__rate_cut){0};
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
    if (!throttled && limit->failed_rounds >= ROUNDS_OF_AN_OUTAGE)
        end_outage(limit, now);

    /*
     * What a domain takes before its first 503 may be a burst, so that is left out of the yield.
     * But not twice running, or writes that come only in bursts would never be paced.
     */
    bool is_first_503 = throttled && limit->throttled == 0 && limit->rate <= 0 &&
                        !limit->was_refused && !sdbs__rate_limit_is_only_noise(limit);
    if (!limit->round_start || is_first_503)
        start_round(limit, now);
    if (throttled) {
        limit->throttled++;
    } else {
        limit->accepted++;
        limit->failed_rounds = 0;
    }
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

bool sdbs__rate_limit_is_only_noise(const sdbs__rate_limit *limit)
{
    return limit->rate <= 0 && limit->calm_rounds > 0 && limit->clean_rounds == 0;
}
