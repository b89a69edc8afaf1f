#include "table/strain.h"

#include "base/macros.h"

#define SHORTEST_PERIOD SDBS__MS(2000)
#define LONGEST_PERIOD SDBS__MS(30000)
#define SHORTEST_OUTAGE SDBS__MS(3000)
#define BACKLOG_WAIT SDBS__MS(10000)
#define LONGEST_REST SDBS__MS(120000)

enum {
    REST_FACTOR = 5, /* time enough to catch up, at a load of up to 80% of the limit */
    FEWEST_WRITES = 3,
    /* Well over half, so that a table which has doubled must be throttled in its new half too. */
    HELD_PERCENT = 75,
    BUSY_PERCENT = 85,
    UNREPEATED_PERCENT = 67,
    SPREADING_PERCENT = 33,
    DRAINING_PERCENT = 12
};

void sdbs__strain_begin(sdbs__strain *self, size_t domain_count, sdbs__time started_at,
                        sdbs__time now)
{
    if (domain_count != self->domain_count)
        *self = (sdbs__strain){domain_count, self->domain_count ? now : started_at, {now}};
    if (!self->silent_since)
        self->silent_since = now;
    self->period.begun++;
    self->period.offered += started_at >= self->since;
}

/*
 * Other clients catch up after an outage too, and so throttle this one. Being crowded out is as
 * silent as an outage, but does not follow on calm.
 */
static void end_silence(sdbs__strain *self, sdbs__time now)
{
    sdbs__time silence = self->silent_since ? now - self->silent_since : 0;

    if (self->was_calm && silence >= SHORTEST_OUTAGE)
        self->rests_until =
            SDBS__MAX(self->rests_until, now + SDBS__MIN(REST_FACTOR * silence, LONGEST_REST));
    self->silent_since = 0;
}

static void count_accepted(sdbs__strain *self, const sdbs__write_outcome *write, sdbs__time now)
{
    /* The low bits chose the domain, so they would crowd a few slots. */
    uint64_t *recent = &self->recent_keys[(write->key >> 32) % SDBS__COUNT(self->recent_keys)];

    self->period.accepted++;
    if (!write->was_held)
        return;
    self->period.held++;
    self->period.held_for += now - write->started_at;
    self->period.fastest_pace = SDBS__MAX(self->period.fastest_pace, write->pace);
    if (write->pace > 0 &&
        (self->period.slowest_pace <= 0 || write->pace < self->period.slowest_pace))
        self->period.slowest_pace = write->pace;
    if (*recent == write->key)
        return;
    *recent = write->key;
    self->period.unrepeated++;
    self->period.can_spread += write->can_spread;
}

static bool is_share(size_t part, size_t whole, size_t percent)
{
    return 100 * part >= percent * whole;
}

/* What an outage or a smaller table has left waiting is throttled too, but needs only time. */
static bool is_draining(const struct sdbs__period *period)
{
    return period->ended > period->begun + 1 &&
           is_share(period->ended - period->begun, period->held, DRAINING_PERCENT);
}

/*
 * Callers who wait for each write all end up at the slowest domain, and so spare the others their
 * 503s. Those are as busy all the same, if each is offered what that one takes. A backlog is
 * worked off unevenly, so then they must match the fastest that was held.
 */
static bool are_all_as_busy(const sdbs__strain *self, sdbs__time length)
{
    const struct sdbs__period *period = &self->period;
    double pace = period->has_backlog ? period->fastest_pace : period->slowest_pace;
    double taken = pace * (double)length / (double)SDBS__MS(1000);

    /* With no pacing, the rate limit has taken the 503s for noise. */
    return pace > 0 &&
           is_share(period->offered, (size_t)(taken * (double)self->domain_count), BUSY_PERCENT);
}

static sdbs_throttling_cause cause_of(const sdbs__strain *self, sdbs__time now)
{
    const struct sdbs__period *period = &self->period;
    sdbs__time length = now - period->start;
    bool are_most_held = is_share(period->held, period->accepted, HELD_PERCENT);

    if ((!are_most_held && period->held_for < length) || is_draining(period))
        return 0;
    if (!is_share(period->unrepeated, period->held, UNREPEATED_PERCENT) ||
        !is_share(period->can_spread, period->held, SPREADING_PERCENT))
        return SDBS_THROTTLING_HOT_ITEMS;
    return are_most_held || are_all_as_busy(self, length) ? SDBS_THROTTLING_LOAD : 0;
}

static void start_period(sdbs__strain *self, sdbs_throttling_cause last_cause, sdbs__time now)
{
    self->period = (struct sdbs__period){now};
    self->last_cause = last_cause;
}

bool sdbs__strain_end(sdbs_throttling *verdict, sdbs__strain *self,
                      const sdbs__write_outcome *write, sdbs__time now)
{
    struct sdbs__period *period = &self->period;

    if (now - period->start > LONGEST_PERIOD)
        start_period(self, 0, now);
    period->ended++;
    period->has_backlog = period->has_backlog || now - write->started_at >= BACKLOG_WAIT;
    if (write->was_accepted)
        end_silence(self, now);
    if (write->was_accepted && write->started_at >= self->since)
        count_accepted(self, write, now);
    if (now - period->start < SHORTEST_PERIOD || period->accepted < FEWEST_WRITES)
        return false;

    sdbs_throttling_cause cause = now >= self->rests_until ? cause_of(self, now) : 0;
    bool has_lasted = cause && cause == self->last_cause;

    *verdict = (sdbs_throttling){.cause = has_lasted ? cause : 0,
                                 .percent = (unsigned)(100 * period->held / period->accepted),
                                 .domain_count = self->domain_count};
    self->was_calm = cause == 0;
    start_period(self, has_lasted ? 0 : cause, now);
    return cause != 0;
}
