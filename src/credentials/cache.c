#include "credentials/cache.h"

#include <string.h>

#include <stdlib.h>

#include "credentials/role.h"
#include "engine/job.h"

#define FAILURE "cannot get AWS keys from "

#define SECOND SDBS__MS(1000)
#define REFRESH_AHEAD (900 * SECOND)
#define LAST_USE_AHEAD (30 * SECOND)
#define LIFE_IF_EXPIRED (600 * SECOND)
#define MAX_LIFE_S (INT64_C(10) * 365 * 24 * 3600)
/* A blocking call finishes the fetch that it starts, so one that nobody waits for is kept short. */
#define BACKGROUND_TIME (10 * SECOND)

typedef struct credentials_job {
    sdbs__job job;
    sdbs__credentials *fetched;
} credentials_job;

/* Swaps the job's credentials for the cache's. */
static void install(credentials_job *self)
{
    sdbs__credential_cache *cache = self->job.spec.owner;
    int64_t life_s = self->fetched->expires_s
                         ? self->fetched->expires_s - sdbs__wall_clock() / SECOND
                         : MAX_LIFE_S;
    sdbs__time life = life_s > 0 ? SDBS__MIN(life_s, MAX_LIFE_S) * SECOND : LIFE_IF_EXPIRED;
    sdbs__time now = sdbs__now();

    if (life_s <= 0 && !cache->source.may_serve_expired) {
        sdbs__error_set(&self->job.task.error, SDBS_ERR_CONFIG,
                        "they have already expired; renew them, or check this machine's clock");
        return;
    }
    sdbs__lock();
    sdbs__credentials *replaced = cache->current;
    cache->current = self->fetched;
    cache->fetched_at = now;
    cache->refresh_at = now + life - SDBS__MIN(life / 2, REFRESH_AHEAD);
    cache->usable_until = now + life - SDBS__MIN(life / 10, LAST_USE_AHEAD);
    sdbs__unlock();
    self->fetched = replaced;
}

static void on_fetched(sdbs__task *task)
{
    credentials_job *self = SDBS__STEP(task, credentials_job);
    const sdbs__credential_cache *cache = self->job.spec.owner;
    sdbs_error *error = &task->error;

    if (!sdbs__task_failed(task))
        install(self);
    /* In a chain of roles, only the source that failed is named, or the cause would not fit. */
    if (sdbs__task_failed(task) && strncmp(error->message, FAILURE, strlen(FAILURE)) != 0)
        sdbs__error_reword(error, error->status, FAILURE "%s: %s", cache->source.name,
                           error->message);
    if (sdbs__task_failed(task) && error->status != SDBS_ERR_CANCELLED &&
        sdbs__list_is_empty(&self->job.waiters))
        sdbs__log(&task->loop->logger, SDBS_LOG_WARNING, "", "%s", error->message);
    sdbs__credentials_release(self->fetched);
    sdbs__job_finish(task);
}

static void fetch(sdbs__task *task)
{
    credentials_job *self = SDBS__STEP(task, credentials_job);
    const sdbs__credential_cache *cache = self->job.spec.owner;

    if (sdbs__task_must_stop(task))
        on_fetched(task);
    else
        cache->source.fetch(&self->fetched, task, &cache->source, on_fetched);
}

bool sdbs__credential_cache_take(sdbs__credentials **out, sdbs__task *task,
                                 sdbs__credential_cache *cache, sdbs__step *retry)
{
    if (!cache->source.fetch) {
        *out = sdbs__credentials_retain(cache->current);
        return true;
    }

    const sdbs__job_spec spec = {fetch, sizeof(credentials_job), cache};
    sdbs__time now = sdbs__now();

    sdbs__lock();
    *out = now < cache->usable_until ? sdbs__credentials_retain(cache->current) : NULL;
    bool ageing = *out && now >= cache->refresh_at;
    if (ageing) /* in case this fetch fails */
        cache->refresh_at =
            now + SDBS__MIN((cache->usable_until - now) / 2 + SECOND, LAST_USE_AHEAD);
    sdbs__unlock();

    if (!*out)
        sdbs__job_join(task, spec, retry);
    else if (ageing)
        sdbs__job_start_ahead(task, spec,
                              SDBS__MIN(sdbs__task_deadline(task) - now, BACKGROUND_TIME));
    return *out != NULL;
}

bool sdbs__credential_cache_invalidate(sdbs__credential_cache *cache,
                                       const sdbs__credentials *refused)
{
    sdbs__time now = sdbs__now();

    if (!cache->source.fetch)
        return false;
    sdbs__lock();
    bool replaced = cache->current != refused;
    bool worth_a_fetch = !replaced && now - cache->fetched_at > SECOND;
    if (worth_a_fetch)
        cache->usable_until = 0;
    sdbs__unlock();
    return replaced || worth_a_fetch;
}

static void dispose_own(const sdbs__credential_cache *cache)
{
    sdbs__credentials_release(cache->current);
    sdbs__wipe_text(cache->source.address);
    sdbs__wipe_text(cache->source.token);
    free(cache->source.token_file);
}

void sdbs__credential_cache_dispose(sdbs__credential_cache *cache)
{
    dispose_own(cache);
    for (sdbs__role *role = cache->source.role, *next; role; role = next) {
        next = role->base.source.role;
        dispose_own(&role->base);
        sdbs__role_free(role);
    }
}
