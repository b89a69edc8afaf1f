/* The quota is tried with scratch domains. No tag can have their names, so they can be deleted. */
#include "table/quota.h"

#include <string.h>

#include "domain/actions.h"
#include "engine/parallel.h"
#include "table/list_domains.h"

typedef struct trial {
    const sdbs__shard_range *range;
    const char *location;
    sdbs__time time_limit; /* for each domain */
    size_t existing;       /* in the account, but for scratch domains */
    size_t needed;
    size_t reach; /* every scratch domain that may exist has a lower number */
    size_t fitted;
} trial;

typedef struct removal {
    sdbs__task task;
    sdbs_place place;
} removal;

static sdbs_place scratch_place(const trial *self, size_t number)
{
    return sdbs__scratch_place(self->range->layout, self->location, (uint16_t)number);
}

/* The range's shards at the location; if `domain` is given, only that one. */
static size_t count_shards(const trial *self, const char *domain)
{
    size_t count = 0;

    for (size_t i = 0; i < self->range->count; i++) {
        const sdbs_place *place = sdbs__range_place(self->range, i);

        count += strcmp(place->location, self->location) == 0 &&
                 (!domain || strcmp(place->domain, domain) == 0);
    }
    return count;
}

/* A trial that was cut short has left its domains, and this one removes them. */
static void count_domain(const sdbs_place *place, void *data)
{
    trial *self = data;
    uint16_t number = 0;

    if (sdbs__scratch_of_domain(&number, self->range->layout, place->domain)) {
        self->reach = SDBS__MAX(self->reach, (size_t)number + 1);
        return;
    }
    self->existing++;
    if (self->needed > 0)
        self->needed -= count_shards(self, place->domain);
}

static void allow_time(const trial *self, sdbs__task *task)
{
    task->deadline = sdbs__now() + self->time_limit - task->loop->paused;
}

static void create_scratch(sdbs__worker *worker, sdbs__step *next)
{
    trial *self = worker->data;
    const sdbs_place place = scratch_place(self, worker->index);

    self->reach = SDBS__MAX(self->reach, worker->index + 1);
    allow_time(self, &worker->task);
    sdbs__ensure_empty_domain(&worker->task, &place, SDBS__CREATE_ABSENT, next);
}

static void on_scratch_created(sdbs__worker *worker)
{
    trial *self = worker->data;

    self->fitted += !sdbs__task_failed(&worker->task);
    sdbs__task_catch(&worker->task, SDBS_ERR_EXISTS);
}

/* A name proves nothing (D1). */
static void delete_if_empty(sdbs__task *task)
{
    removal *self = SDBS__STEP(task, removal);

    if (sdbs__task_catch(task, SDBS_ERR_EXISTS) || sdbs__task_failed(task))
        sdbs__task_exit(task);
    else
        sdbs__send_change(task, &self->place, &(sdbs__change){SDBS__DELETE_DOMAIN},
                          sdbs__task_exit);
}

static void remove_scratch(sdbs__worker *worker, sdbs__step *next)
{
    allow_time(worker->data, &worker->task);

    removal *self = sdbs__task_spawn(&worker->task, sizeof(*self), next);
    if (!self)
        return;
    self->place = scratch_place(worker->data, worker->index);
    sdbs__ensure_empty_domain(&self->task, &self->place, SDBS__LEAVE_ABSENT, delete_if_empty);
}

static sdbs_status remove_all(trial *self, sdbs__task *task, size_t count)
{
    static const sdbs__work work = {remove_scratch};

    sdbs__parallel(task, count, &work, self, SDBS__AWAITED);
    return sdbs__await(task);
}

static void explain_refusal(const trial *self, sdbs_error *error)
{
    sdbs__error_reword(error, SDBS_ERR_DOMAIN_QUOTA,
                       "table %s needs %zu more domains%s%s, but the account has %zu and room for "
                       "only %zu more, so nothing was changed: %s",
                       self->range->layout->table, self->needed,
                       *self->location ? " at location " : "", self->location, self->existing,
                       self->fitted, error->message);
}

static sdbs_status run_trial(trial *self, sdbs__task *task, size_t count)
{
    static const sdbs__work work = {create_scratch, on_scratch_created};

    /* Nothing is made that could not be deleted, so a caller who lacks that right gets no trial. */
    if (remove_all(self, task, 1) < 0) {
        sdbs__task_catch(task, SDBS_ERR_AUTH);
        return task->error.status;
    }
    sdbs__parallel(task, count, &work, self, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_ERR_DOMAIN_QUOTA)
        explain_refusal(self, &task->error);

    const sdbs_error outcome = task->error;
    if (remove_all(self, task, self->reach) == SDBS_OK)
        task->error = outcome;
    else
        sdbs__error_reword(&task->error, task->error.status,
                           "the empty domains %s to %s, which try the account's quota, may "
                           "remain; run this again to delete them: %s",
                           scratch_place(self, 0).domain,
                           scratch_place(self, self->reach - 1).domain, task->error.message);
    return task->error.status;
}

static sdbs_status check_location(sdbs__task *task, const sdbs__shard_range *range,
                                  const char *location, size_t assumed_quota)
{
    trial self = {range, location};

    self.needed = count_shards(&self, NULL);
    if (self.needed == 0)
        return SDBS_OK;
    /* Making a table needs no right to list domains. */
    if (sdbs__visit_domains(task, location, count_domain, &self) < 0 &&
        !sdbs__task_catch(task, SDBS_ERR_AUTH))
        return task->error.status;

    bool is_in_doubt = self.needed > 0 && self.existing + self.needed > assumed_quota;
    if (!is_in_doubt && self.reach == 0)
        return SDBS_OK;
    self.time_limit = sdbs__task_deadline(task) - sdbs__now();
    run_trial(&self, task, is_in_doubt ? self.needed : 0);
    allow_time(&self, task);
    return task->error.status;
}

sdbs_status sdbs__check_quota(sdbs__task *task, const sdbs__shard_range *range,
                              size_t assumed_quota)
{
    const char *location;

    /* One domain that does not fit leaves no other behind. */
    for (size_t i = 0; range->count > 1 && (location = sdbs__table_location(range->layout, i));
         i++) {
        if (check_location(task, range, location, assumed_quota) < 0)
            break;
    }
    return task->error.status;
}
