#include "table/failover.h"

#include <string.h>

#define PROBE_NAME "sdbshard:probe"
#define MIN_REST SDBS__MS(1000)

enum {
    PATIENT_PROBE = SDBS__PROBE_TO_THE_END + 1, /* a job's key, beside the turns */
    MAX_STRIKES = 3,
    LAST_PROBES = 8,     /* sent together before the last strike */
    PROBE_PATIENCES = 4, /* the time limit of a probe */
    REST_FACTOR = 10     /* so failing rotations take a tenth of one caller's time at most */
};

static sdbs__domain_stats *stats_at(const sdbs__router *router, const sdbs_place *place)
{
    return sdbs__stats_map_find(&router->table->client->stats, place);
}

static sdbs__domain_stats *own_stats(const sdbs__router *router)
{
    return stats_at(router, &router->shard.place);
}

static sdbs__health own_health(const sdbs__router *router)
{
    return sdbs__health_read(&own_stats(router)->health);
}

bool sdbs__shard_is_down(const sdbs__router *router)
{
    const sdbs__health health = own_health(router);

    return sdbs__health_is_down(&health, sdbs__now());
}

bool sdbs__shard_is_stuck(const sdbs__router *router)
{
    return sdbs__now() < own_health(router).full_until;
}

/* The first other domain of an active tag that is neither down nor full, or NULL. */
static sdbs__domain_stats *find_neighbour(const sdbs__router *router)
{
    const sdbs__layout *layout = router->lease.layout;
    size_t count = sdbs__shard_count(layout);
    sdbs__time now = sdbs__now();

    for (size_t step = 1; step < count; step++) {
        const sdbs__shard *shard = sdbs__shard_at(layout, (router->shard.index + step) % count);

        if (!sdbs__shard_is_active(layout, shard))
            continue;

        sdbs__domain_stats *stats = stats_at(router, &shard->place);
        const sdbs__health health = sdbs__health_read(&stats->health);
        if (!sdbs__health_is_down(&health, now) && !health.full_until)
            return stats;
    }
    return NULL;
}

bool sdbs__failover_is_possible(const sdbs__router *router)
{
    return find_neighbour(router) != NULL;
}

/* The request has told the domain's health all that there is to know. */
static void on_probed(sdbs__task *task)
{
    (void)SDBS__STEP(task, sdbs__job);
    if (task->error.status != SDBS_ERR_CANCELLED)
        sdbs__task_clear_error(task);
    sdbs__job_finish(task);
}

/* A read could succeed where writes fail. This put expects the pair that it sets, so is harmless.
 */
static void probe(sdbs__task *task)
{
    static const sdbs_attr pair = {PROBE_NAME, sizeof(PROBE_NAME) - 1, "1", 1, SDBS_PUT_ADD};
    const sdbs__domain_stats *stats = SDBS__STEP(task, sdbs__job)->spec.owner;
    const sdbs__health health = sdbs__health_read(&stats->health);
    sdbs_item *pairs = sdbs__item_new("", 0, &pair, 1);
    const sdbs__item_change item = {PROBE_NAME, strlen(PROBE_NAME), pairs};
    sdbs__time end = sdbs__now() + PROBE_PATIENCES * sdbs__health_patience(&health);

    if (((sdbs__job *)task)->spec.key != PATIENT_PROBE)
        task->deadline -= SDBS__MAX(sdbs__task_deadline(task) - end, 0);
    if (pairs)
        sdbs__send_change(task, &stats->place,
                          &(sdbs__change){SDBS__PUT_ATTRIBUTES, &item, 1, .condition = &pair,
                                          .skips_rate_limit = true, .is_sent_once = true},
                          on_probed);
    else
        sdbs__task_out_of_memory(task, on_probed);
    sdbs_item_free(pairs);
}

static sdbs__job_spec probe_job(sdbs__domain_stats *stats, sdbs__probe_turn turn)
{
    return (sdbs__job_spec){probe, sizeof(sdbs__job), stats, turn,
                            .may_be_left = turn == SDBS__PROBE_IN_PASSING};
}

static bool probe_if_due(sdbs__domain_stats *stats, const sdbs__task *task)
{
    sdbs__probe_turn turn = sdbs__health_claim_probe(&stats->health, sdbs__now());

    if (turn != SDBS__PROBE_NOT_DUE)
        sdbs__job_start_ahead(task, probe_job(stats, turn), SDBS__BACKGROUND_TIME);
    return turn != SDBS__PROBE_NOT_DUE;
}

void sdbs__failover_probe(const sdbs__router *router, sdbs__task *task, sdbs__step *next)
{
    sdbs__job_join(task, probe_job(own_stats(router), SDBS__PROBE_TO_THE_END), next);
}

/* With nowhere else to go, the inserts themselves find out when the domain is back. */
bool sdbs__failover_is_due(const sdbs__router *router, const sdbs__task *task)
{
    sdbs__domain_stats *stats = own_stats(router);
    const sdbs__health health = sdbs__health_read(&stats->health);
    sdbs__time now = sdbs__now();
    bool is_down = sdbs__health_is_down(&health, now);

    if ((!is_down && now >= health.full_until) || !sdbs__failover_is_possible(router))
        return false;
    if (is_down && probe_if_due(stats, task)) {
        /* Quick probes see a dead domain come back, but miss the answers of a slow one. */
        sdbs__job_spec patient = probe_job(stats, SDBS__PROBE_IN_PASSING);

        patient.key = PATIENT_PROBE;
        if (health.silent_since)
            sdbs__job_start_ahead(task, patient, SDBS__BACKGROUND_TIME);
    }
    return true;
}

bool sdbs__failover_claim_rotation(const sdbs__router *router)
{
    return sdbs__health_claim_rotation(&own_stats(router)->health, sdbs__now(),
                                       SDBS__ROTATION_WAIT);
}

void sdbs__failover_note_failed_rotation(const sdbs__router *router, sdbs__time wasted)
{
    sdbs__time rest = REST_FACTOR * SDBS__MIN(wasted, SDBS__ROTATION_WAIT);

    sdbs__health_note_full(&own_stats(router)->health, sdbs__now() + SDBS__MAX(rest, MIN_REST));
}

/* Where many requests are lost at random, a live domain can miss a few probes in a row. */
static void send_last_probes(sdbs__domain_stats *stats, const sdbs__task *task)
{
    sdbs__job_spec spec = probe_job(stats, SDBS__PROBE_IN_PASSING);

    for (spec.key = PATIENT_PROBE + 1; spec.key <= PATIENT_PROBE + LAST_PROBES; spec.key++)
        sdbs__job_start_ahead(task, spec, SDBS__BACKGROUND_TIME);
}

static void check(sdbs__timer *timer);

static void check_later(sdbs__watchdog *self, const sdbs__health *health)
{
    self->checked_at = sdbs__now();
    sdbs__timer_start(&self->task->loop->timers, &self->timer,
                      self->checked_at + sdbs__health_patience(health), check);
}

/*
 * One slow reply proves nothing, and neither does an outage of the whole network. So both the
 * domain and a neighbour are probed, and only the neighbour may answer, several times in a row.
 */
static void check(sdbs__timer *timer)
{
    sdbs__watchdog *self = SDBS__OWNER(timer, sdbs__watchdog, timer);
    sdbs__task *task = self->task;
    const sdbs__health health = own_health(self->router);
    bool is_silent = health.silent_since && health.heard_at <= self->checked_at;
    sdbs__domain_stats *neighbour = is_silent ? find_neighbour(self->router) : NULL;

    if (task->loop->closing || task->cancelled || !task->child)
        return;
    if (neighbour && sdbs__health_read(&neighbour->health).heard_at > self->checked_at &&
        self->has_probed)
        self->strikes++;
    else
        self->strikes = 0;
    if (self->strikes == MAX_STRIKES) {
        sdbs__task_cancel(task->child);
        return;
    }
    if (self->strikes == MAX_STRIKES - 1)
        send_last_probes(own_stats(self->router), task);
    self->has_probed = neighbour != NULL;
    if (neighbour) {
        probe_if_due(own_stats(self->router), task);
        probe_if_due(neighbour, task);
    }
    check_later(self, &health);
}

void sdbs__watchdog_start(sdbs__watchdog *self, sdbs__task *task, const sdbs__router *router)
{
    const sdbs__health health = own_health(router);

    *self = (sdbs__watchdog){.task = task, .router = router};
    check_later(self, &health);
}

bool sdbs__watchdog_stop(sdbs__watchdog *self)
{
    sdbs__task *task = self->task;

    if (!task)
        return false;
    sdbs__timer_stop(&task->loop->timers, &self->timer);
    self->task = NULL;
    return self->strikes == MAX_STRIKES && task->error.status == SDBS_ERR_CANCELLED &&
           !task->cancelled && !task->loop->closing;
}
