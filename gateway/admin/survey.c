#include "survey.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gateway/clock.h"
#include "sdbshard/loop.h"

enum {
    MAX_TABLES = 1000,
    CALL_TIMEOUT_MS = 3000,
    PATIENCE_MS = 1000, /* of a reader */
    MIN_REST_MS = 5000,
    REST_MS_PER_DOMAIN = 100, /* so that many domains are measured less often */
    SAMPLE_PERIOD_MS = 5000
};

struct surveyor {
    sdbs_client *client;
    pthread_t thread;
    traffic_sample next_baseline; /* only that thread uses it */

    /* That thread alone changes the findings, so it reads them without the lock. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    survey findings;
    int64_t began_at_ms;
    int64_t rests_until_ms;
    bool is_wanted;
    bool is_stopping;
};

bool survey_is_whole(const survey *findings)
{
    for (const surveyed_table *table = findings->tables; table; table = table->next) {
        if (!table->info || *table->failure)
            return false;
        for (size_t i = 0; i < table->info->shard_count; i++) {
            if (table->info->shards[i]->error || table->info->shards[i]->missing)
                return false;
        }
    }
    return findings->has_ended && !*findings->failure && findings->tables_left_out == 0;
}

const survey *surveyor_lock(surveyor *self)
{
    pthread_mutex_lock(&self->lock);
    return &self->findings;
}

void surveyor_unlock(surveyor *self)
{
    pthread_mutex_unlock(&self->lock);
}

/* False once that time has come. */
static bool wait_until(surveyor *self, int64_t when_ms)
{
    const struct timespec until = {(time_t)(when_ms / 1000), (long)(when_ms % 1000) * 1000000};

    return pthread_cond_timedwait(&self->changed, &self->lock, &until) == 0;
}

static void remove_table(surveyed_table **slot)
{
    surveyed_table *table = *slot;

    *slot = table->next;
    sdbs_table_info_free(table->info);
    sdbs_table_close(table->handle);
    free(table);
}

/* Names that have left the list stay until their tables are found to be gone. */
static void add_tables(survey *findings, const sdbs_names *names)
{
    surveyed_table **slot = &findings->tables;
    size_t count = sdbs_names_count(names);

    findings->tables_left_out = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = sdbs_names_at(names, i);

        while (*slot && strcmp((*slot)->name, name) < 0)
            slot = &(*slot)->next;
        if (*slot && strcmp((*slot)->name, name) == 0)
            continue;

        surveyed_table *table = i < MAX_TABLES ? calloc(1, sizeof(*table)) : NULL;
        if (table) {
            snprintf(table->name, sizeof(table->name), "%s", name);
            table->next = *slot;
            *slot = table;
        } else {
            findings->tables_left_out++;
        }
    }
}

static void describe(char failure[FAILURE_SIZE], const sdbs_error *error)
{
    snprintf(failure, FAILURE_SIZE, "%s", error ? sdbs_error_message(error) : "");
}

/* What one try at a table has found. */
typedef struct measurement {
    sdbs_status status;
    char failure[FAILURE_SIZE];
    sdbs_table *handle;
    sdbs_table_info *info;
} measurement;

static void on_opened(sdbs_result *result, void *data)
{
    measurement *found = data;

    found->status = result->status;
    describe(found->failure, result->error);
    found->handle = result->table;
    result->table = NULL;
}

/* A table is opened on a loop, since sdbs_table_open() would write to finish a creation. */
static void ask_about(measurement *found, sdbs_client *client, const char *name)
{
    const sdbs_call_options *options = SDBS_CALL_OPTIONS(.timeout_ms = CALL_TIMEOUT_MS);
    const sdbs_op *open = SDBS_OP(SDBS_OP_TABLE_OPEN, .table_name = name, .options = options);
    sdbs_error *error = NULL;
    sdbs_loop *loop = NULL;

    if (!found->handle && sdbs_loop_open(&loop, client, &error) == SDBS_OK &&
        sdbs_loop_submit(loop, open, on_opened, found, &error) == SDBS_OK)
        sdbs_loop_run(loop, NULL);
    sdbs_loop_close(loop);
    if (found->handle)
        sdbs_table_survey(&found->info, found->handle, options, &error);
    if (error) {
        found->status = sdbs_error_status(error);
        describe(found->failure, error);
        sdbs_error_free(error);
    }
}

/* The functions from here to run() are called with the lock, and let go of it while they wait. */
static bool list_tables(surveyor *self)
{
    sdbs_names *names = NULL;
    sdbs_error *error = NULL;

    surveyor_unlock(self);
    sdbs_status status = sdbs_table_list(&names, self->client,
                                         SDBS_CALL_OPTIONS(.timeout_ms = CALL_TIMEOUT_MS), &error);
    surveyor_lock(self);

    describe(self->findings.failure, error);
    if (status == SDBS_OK)
        add_tables(&self->findings, names);
    sdbs_error_free(error);
    sdbs_names_free(names);
    return status == SDBS_OK;
}

static sdbs_status measure_once(surveyor *self, surveyed_table *table)
{
    measurement found = {.handle = table->handle};

    surveyor_unlock(self);
    ask_about(&found, self->client, table->name);
    surveyor_lock(self);

    table->handle = found.handle;
    memcpy(table->failure, found.failure, sizeof(table->failure));
    if (found.info) {
        sdbs_table_info_free(table->info);
        table->info = found.info;
        table->measured_at_ms = monotonic_ms();
    }
    return found.status;
}

/* False if the table is gone. A handle ends with its table, but another may have its name. */
static bool measure(surveyor *self, surveyed_table *table)
{
    sdbs_status status = measure_once(self, table);

    if (status == SDBS_ERR_NO_SUCH_TABLE && table->handle) {
        sdbs_table_close(table->handle);
        table->handle = NULL;
        status = measure_once(self, table);
    }
    return status != SDBS_ERR_NO_SUCH_TABLE;
}

static void take_survey(surveyor *self)
{
    surveyed_table **slot = &self->findings.tables;
    size_t domains = 0;

    self->findings.is_under_way = true;
    for (bool is_listed = list_tables(self); is_listed && *slot && !self->is_stopping;) {
        if (measure(self, *slot)) {
            domains += (*slot)->info ? (*slot)->info->shard_count : 0;
            slot = &(*slot)->next;
        } else {
            remove_table(slot);
        }
    }

    int64_t rest_ms = (int64_t)domains * REST_MS_PER_DOMAIN;
    self->rests_until_ms = monotonic_ms() + (rest_ms > MIN_REST_MS ? rest_ms : MIN_REST_MS);
    self->findings.has_ended = true;
    self->findings.is_under_way = self->is_wanted = false;
    pthread_cond_broadcast(&self->changed);
}

static void take_sample(surveyor *self)
{
    sdbs_stats_free(self->findings.baseline.stats);
    self->findings.baseline = self->next_baseline;
    self->next_baseline = traffic_sample_take(self->client);
}

static void *run(void *data)
{
    surveyor *self = data;

    surveyor_lock(self);
    while (!self->is_stopping) {
        if (self->is_wanted)
            take_survey(self);
        else if (!wait_until(self, self->next_baseline.taken_at_ms + SAMPLE_PERIOD_MS))
            take_sample(self);
    }
    surveyor_unlock(self);
    return NULL;
}

void surveyor_refresh(surveyor *self)
{
    surveyor_lock(self);
    if (!self->is_wanted && monotonic_ms() >= self->rests_until_ms) {
        self->is_wanted = true;
        self->began_at_ms = monotonic_ms();
        pthread_cond_broadcast(&self->changed);
    }
    while (self->is_wanted && wait_until(self, self->began_at_ms + PATIENCE_MS))
        continue;
    surveyor_unlock(self);
}

static bool init_monotonic(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;

    if (pthread_condattr_init(&attributes) != 0)
        return false;

    bool is_made = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                   pthread_cond_init(condition, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return is_made;
}

static void destroy(surveyor *self)
{
    while (self->findings.tables)
        remove_table(&self->findings.tables);
    sdbs_stats_free(self->findings.baseline.stats);
    sdbs_stats_free(self->next_baseline.stats);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

surveyor *surveyor_start(sdbs_client *client)
{
    surveyor *self = malloc(sizeof(*self));

    if (!self)
        return NULL;
    *self = (surveyor){.client = client, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!init_monotonic(&self->changed)) {
        free(self);
        return NULL;
    }
    self->findings.baseline = traffic_sample_take(client);
    self->next_baseline = traffic_sample_take(client);
    if (pthread_create(&self->thread, NULL, run, self) == 0)
        return self;
    destroy(self);
    return NULL;
}

void surveyor_stop(surveyor *self)
{
    if (!self)
        return;
    surveyor_lock(self);
    self->is_stopping = true;
    pthread_cond_broadcast(&self->changed);
    surveyor_unlock(self);
    pthread_join(self->thread, NULL);
    destroy(self);
}
