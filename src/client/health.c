#include "client/health.h"

#include "base/macros.h"

#define MIN_PATIENCE SDBS__MS(500)
#define PROBE_INTERVAL SDBS__MS(400)
#define AWAITED_PROBE_INTERVAL SDBS__MS(30000)

/* A domain at its limit gives a few 503s in a row too. */
#define MIN_THROTTLED_TIME SDBS__MS(1000)
enum {
    MIN_THROTTLES = 5
};

void sdbs__health_note_sent(sdbs__health *health, sdbs__time now)
{
    sdbs__lock();
    if (!health->silent_since)
        health->silent_since = now;
    sdbs__unlock();
}

static void note_reply(sdbs__health *health, sdbs__answer answer, sdbs__time sent_at,
                       sdbs__time now)
{
    health->heard_at = now;
    health->heard_sent_at = SDBS__MAX(health->heard_sent_at, sent_at);
    health->latency = now - sent_at;
    health->silent_since = 0;
    health->has_fault = false;

    if (answer != SDBS__ANSWER_THROTTLED)
        health->throttles = 0;
    else if (health->throttles++ == 0)
        health->throttled_since = now;
    if (answer == SDBS__ANSWER_STORED && now >= health->full_until)
        health->full_until = 0;
}

void sdbs__health_note_answer(sdbs__health *health, sdbs__answer answer, sdbs__time sent_at,
                              sdbs__time now)
{
    sdbs__lock();
    if (answer != SDBS__ANSWER_NONE)
        note_reply(health, answer, sent_at, now);
    else if (sent_at >= health->heard_sent_at)
        health->has_fault = true;
    sdbs__unlock();
}

sdbs__health sdbs__health_read(const sdbs__health *health)
{
    sdbs__lock();
    const sdbs__health copy = *health;
    sdbs__unlock();
    return copy;
}

sdbs__time sdbs__health_patience(const sdbs__health *copy)
{
    return SDBS__MAX(2 * copy->latency, MIN_PATIENCE);
}

bool sdbs__health_is_down(const sdbs__health *copy, sdbs__time now)
{
    return copy->has_fault ||
           (copy->silent_since && now - copy->silent_since > 2 * sdbs__health_patience(copy)) ||
           (copy->throttles >= MIN_THROTTLES && now - copy->throttled_since > MIN_THROTTLED_TIME);
}

sdbs__probe_turn sdbs__health_claim_probe(sdbs__health *health, sdbs__time now)
{
    sdbs__probe_turn turn = SDBS__PROBE_NOT_DUE;

    sdbs__lock();
    if (now >= health->probe_due) {
        /* The first probe since a reply starts the count. */
        bool is_first = health->probe_due <= health->heard_at + PROBE_INTERVAL;

        turn = is_first || now < health->awaited_probe_due ? SDBS__PROBE_IN_PASSING
                                                           : SDBS__PROBE_TO_THE_END;
        if (is_first || turn == SDBS__PROBE_TO_THE_END)
            health->awaited_probe_due = now + AWAITED_PROBE_INTERVAL;
        health->probe_due = now + PROBE_INTERVAL;
    }
    sdbs__unlock();
    return turn;
}

void sdbs__health_note_full(sdbs__health *health, sdbs__time until)
{
    sdbs__lock();
    health->full_until = until;
    sdbs__unlock();
}

bool sdbs__health_claim_rotation(sdbs__health *health, sdbs__time now, sdbs__time time_limit)
{
    sdbs__lock();
    bool is_due = now >= health->full_until;
    if (is_due && health->full_until)
        health->full_until = now + time_limit;
    sdbs__unlock();
    return is_due;
}
