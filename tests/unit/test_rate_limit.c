/* The pacer, against a simulated domain on a simulated clock. */
#include "base/macros.h"
#include "client/rate_limit.h"
#include "support/seeded.h"
#include "support/testing.h"

#define SECONDS(count) SDBS__MS((count)*1000)

enum {
    MAX_CLIENTS = 4,
    UNPACED_GAP_US = 2000
};

/* A bucket of tokens with one second of burst, and 503s at random on top. */
typedef struct world {
    double limit;
    unsigned noise_percent;
    size_t client_count;
    struct client {
        sdbs__rate_limit pace;
        sdbs__time sends_at;
        unsigned accepted;
    } clients[MAX_CLIENTS];
    sdbs__time now;
    double tokens;
    uint64_t seed;
    unsigned accepted;
    unsigned throttled;
} world;

static void send_one(world *self, struct client *client)
{
    bool throttled = self->tokens < 1 || draw_below(&self->seed, 100) < self->noise_percent;

    self->tokens -= !throttled;
    self->throttled += throttled;
    self->accepted += !throttled;
    client->accepted += !throttled;
    sdbs__rate_limit_record(&client->pace, throttled, self->now);

    sdbs__time turn = sdbs__rate_limit_book(&client->pace, self->now, SDBS__NEVER);
    client->sends_at = SDBS__MAX(turn, self->now + UNPACED_GAP_US) +
                       (sdbs__time)draw_below(&self->seed, UNPACED_GAP_US);
}

/* Returns the writes accepted in a second, on average. */
static double run(world *self, int seconds)
{
    self->accepted = self->throttled = 0;
    for (size_t i = 0; i < self->client_count; i++)
        self->clients[i].accepted = 0;
    for (sdbs__time end = self->now + SECONDS(seconds); self->now < end; self->now += 500) {
        self->tokens = SDBS__MIN(self->tokens + self->limit / 2000, self->limit);
        for (size_t i = 0; i < self->client_count; i++) {
            if (self->clients[i].sends_at <= self->now)
                send_one(self, &self->clients[i]);
        }
    }
    return (double)self->accepted / seconds;
}

static world start(double limit)
{
    return (world){limit, .client_count = 1, .now = SECONDS(1000), .tokens = limit};
}

static void assert_settles_at_the_limit(world *self)
{
    run(self, 30);
    assert_true(run(self, 60) >= 0.95 * self->limit);
    assert_true(self->throttled < self->accepted / 20);
}

static void it_finds_any_limit(void **state)
{
    static const double limits[] = {10, 25, 40, 70, 200};

    (void)state;
    for (size_t i = 0; i < COUNT(limits); i++) {
        world self = start(limits[i]);

        assert_settles_at_the_limit(&self);
    }
}

static void it_follows_a_limit_that_changes(void **state)
{
    world self = start(70);

    (void)state;
    run(&self, 30);
    self.limit = 15;
    assert_settles_at_the_limit(&self);
    self.limit = 150;
    assert_settles_at_the_limit(&self);
}

static void latecomers_get_their_share(void **state)
{
    world self = start(25);

    (void)state;
    for (; self.client_count < MAX_CLIENTS; self.client_count++)
        run(&self, 20);
    run(&self, 30);
    assert_true(run(&self, 60) >= 0.9 * self.limit);
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        assert_true(self.clients[i].accepted > self.accepted / MAX_CLIENTS / 2);
}

static void throttles_at_random_do_not_choke_it(void **state)
{
    (void)state;
    for (unsigned percent = 10; percent <= 30; percent += 10) {
        world self = start(1e6);

        self.noise_percent = percent;
        run(&self, 60);
        assert_true(run(&self, 60) > 70);
    }
}

static void noise_alone_leaves_it_unpaced(void **state)
{
    (void)state;
    for (unsigned percent = 1; percent <= 31; percent += 10) {
        world self = start(1e6);
        double healthy = run(&self, 5);

        self.noise_percent = percent;
        assert_true(run(&self, 30) > 0.95 * healthy * (100 - percent) / 100);
        assert_true(self.clients[0].pace.rate <= 0);
    }
}

static void it_finds_a_limit_through_noise(void **state)
{
    (void)state;
    for (unsigned percent = 1; percent <= 5; percent += 2) {
        world self = start(25);

        self.noise_percent = percent;
        run(&self, 30);
        assert_true(run(&self, 120) >= 0.85 * self.limit);
        assert_true(self.throttled < self.accepted / 8);
    }
}

static void an_outage_leaves_the_rate_as_it_was(void **state)
{
    static const double limits[] = {70, 1e6};

    (void)state;
    for (size_t i = 0; i < COUNT(limits); i++) {
        world self = start(limits[i]);

        run(&self, 30);
        double normal = run(&self, 10);

        /* It begins in the middle of a round. */
        self.now += SDBS__MS(500);
        run(&self, 1);
        self.noise_percent = 100;
        run(&self, 20);
        self.noise_percent = 0;
        assert_true(run(&self, 2) >= 0.85 * normal);
    }
}

static void a_stray_throttle_starts_no_pacing(void **state)
{
    sdbs__rate_limit pace = {0};

    (void)state;
    for (int i = 0; i < 100; i++) {
        sdbs__time now = SECONDS(1000) + SDBS__MS(100 * i);

        sdbs__rate_limit_record(&pace, i % 20 == 0, now);
        assert_int_equal(sdbs__rate_limit_book(&pace, now, SDBS__NEVER), now);
    }
}

static void it_is_forgotten_when_idle_or_unneeded(void **state)
{
    world self = start(25);

    (void)state;
    run(&self, 10);
    sdbs__rate_limit idle = self.clients[0].pace;
    assert_true(idle.rate > 0);
    sdbs__rate_limit_book(&idle, self.now + SECONDS(11), SDBS__NEVER);
    assert_true(idle.rate <= 0);

    self.limit = 1e6;
    run(&self, 35);
    assert_true(self.clients[0].pace.rate <= 0);
}

static void writes_that_come_only_in_bursts_are_paced(void **state)
{
    sdbs__rate_limit pace = {0};

    (void)state;
    for (int burst = 1; burst <= 3; burst++) {
        for (int write = 0; write < 20; write++)
            sdbs__rate_limit_record(&pace, write >= 10, SDBS__MS(1500) * burst);
    }
    assert_true(pace.rate > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_any_limit),
        cmocka_unit_test(it_follows_a_limit_that_changes),
        cmocka_unit_test(latecomers_get_their_share),
        cmocka_unit_test(throttles_at_random_do_not_choke_it),
        cmocka_unit_test(noise_alone_leaves_it_unpaced),
        cmocka_unit_test(it_finds_a_limit_through_noise),
        cmocka_unit_test(an_outage_leaves_the_rate_as_it_was),
        cmocka_unit_test(a_stray_throttle_starts_no_pacing),
        cmocka_unit_test(writes_that_come_only_in_bursts_are_paced),
        cmocka_unit_test(it_is_forgotten_when_idle_or_unneeded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
