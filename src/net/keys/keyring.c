#include "net/keys/keyring.h"

#include <stdlib.h>

#include "net/log.h"
#include "net/task.h"

#define SECOND SDBS__MS(1000)
#define REFRESH_AHEAD (900 * SECOND)
#define LAST_USE_AHEAD (30 * SECOND)
#define LIFE_IF_EXPIRED (600 * SECOND)
#define LONGEST_LIFE_S (INT64_C(10) * 365 * 24 * 3600)
/* A blocking call finishes the fetch that it starts, so one that nobody waits for is kept short. */
#define BACKGROUND_TIME (10 * SECOND)

typedef struct fetch_job {
    sdbs__task task;
    sdbs__keyring *keyring;
    sdbs__keys *keys;
    sdbs__link waiters;
} fetch_job;

static fetch_job *job_of(sdbs__task *task)
{
    return SDBS__OWNER(task, fetch_job, task);
}

/* Swaps the job's keys for the ring's. */
static void install(fetch_job *self)
{
    sdbs__keyring *keyring = self->keyring;
    int64_t life_s = self->keys->expires_s ? self->keys->expires_s - sdbs__wall_clock() / SECOND
                                           : LONGEST_LIFE_S;
    sdbs__time life = life_s > 0 ? SDBS__MIN(life_s, LONGEST_LIFE_S) * SECOND : LIFE_IF_EXPIRED;
    sdbs__time now = sdbs__now();

    if (life_s <= 0 && !keyring->source.may_serve_expired) {
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG,
                        "they have already expired; renew them, or check this machine's clock");
        return;
    }
    sdbs__lock();
    sdbs__keys *replaced = keyring->keys;
    keyring->keys = self->keys;
    keyring->fetched_at = now;
    keyring->refresh_at = now + life - SDBS__MIN(life / 2, REFRESH_AHEAD);
    keyring->usable_until = now + life - SDBS__MIN(life / 10, LAST_USE_AHEAD);
    sdbs__unlock();
    self->keys = replaced;
}

static void on_fetched(sdbs__task *task)
{
    fetch_job *self = job_of(task);
    sdbs_error *error = &task->error;

    if (!sdbs__task_failed(task))
        install(self);
    if (sdbs__task_failed(task))
        sdbs__error_reword(error, error->status, "cannot get AWS keys from %s: %s",
                           self->keyring->source.name, error->message);
    if (sdbs__task_failed(task) && error->status != SDBS_ERR_CANCELLED &&
        sdbs__list_is_empty(&self->waiters))
        sdbs__log(task->loop->client, SDBS_LOG_WARNING, "", "%s", error->message);

    while (!sdbs__list_is_empty(&self->waiters)) {
        sdbs__task *waiter = SDBS__OWNER(self->waiters.next, sdbs__task, queued);
        bool has_time_left = error->status == SDBS_ERR_TIMEOUT && waiter->deadline > task->deadline;

        sdbs__task_resume(waiter, has_time_left ? NULL : error);
    }
    sdbs__list_remove(&task->root);
    sdbs__keys_release(self->keys);
    free(self);
}

static void start(sdbs__task *task)
{
    fetch_job *self = job_of(task);

    if (sdbs__task_must_stop(task))
        on_fetched(task);
    else
        self->keyring->source.fetch(&self->keys, task, &self->keyring->source, on_fetched);
}

static fetch_job *find_or_start(sdbs__keyring *keyring, sdbs_loop *loop, sdbs__time deadline)
{
    for (sdbs__link *link = loop->key_fetches.next; link != &loop->key_fetches; link = link->next) {
        fetch_job *running = SDBS__OWNER(link, fetch_job, task.root);

        if (running->keyring == keyring && !running->task.cancelled)
            return running;
    }

    fetch_job *self = calloc(1, sizeof(*self));
    if (!self)
        return NULL;
    self->keyring = keyring;
    sdbs__list_init(&self->waiters);
    sdbs__list_append(&loop->key_fetches, &self->task.root);
    sdbs__task_init_until(&self->task, loop, deadline);
    sdbs__task_continue(&self->task, start);
    return self;
}

sdbs__keys *sdbs__keyring_take(sdbs__keyring *keyring, const sdbs__task *task)
{
    if (!keyring->source.fetch)
        return sdbs__keys_retain(keyring->keys);

    sdbs__time now = sdbs__now();

    sdbs__lock();
    sdbs__keys *keys = now < keyring->usable_until ? sdbs__keys_retain(keyring->keys) : NULL;
    bool ageing = keys && now >= keyring->refresh_at;
    if (ageing) /* in case this fetch fails */
        keyring->refresh_at =
            now + SDBS__MIN((keyring->usable_until - now) / 2 + SECOND, LAST_USE_AHEAD);
    sdbs__unlock();

    if (ageing)
        find_or_start(keyring, task->loop,
                      SDBS__MIN(sdbs__task_deadline(task), now + BACKGROUND_TIME));
    return keys;
}

void sdbs__keyring_fetch(sdbs__keyring *keyring, sdbs__task *task, sdbs__step *next)
{
    fetch_job *job = find_or_start(keyring, task->loop, sdbs__task_deadline(task));

    if (job) {
        sdbs__task_join(task, &job->task, &job->waiters, next);
    } else {
        (void)SDBS__NO_MEMORY(&task->error);
        sdbs__task_continue(task, next);
    }
}

bool sdbs__keyring_doubt(sdbs__keyring *keyring, const sdbs__keys *refused)
{
    sdbs__time now = sdbs__now();

    if (!keyring->source.fetch)
        return false;
    sdbs__lock();
    bool replaced = keyring->keys != refused;
    bool worth_a_fetch = !replaced && now - keyring->fetched_at > SECOND;
    if (worth_a_fetch)
        keyring->usable_until = 0;
    sdbs__unlock();
    return replaced || worth_a_fetch;
}

void sdbs__keyring_dispose(sdbs__keyring *keyring)
{
    sdbs__keys_release(keyring->keys);
    sdbs__wipe_text(keyring->source.address);
    sdbs__wipe_text(keyring->source.token);
    free(keyring->source.token_file);
}
