#include "client/combine.h"

#include <string.h>

#include "client/client.h"
#include "client/cutoff.h"
#include "client/rate_queue.h"
#include "client/request_task.h"
#include "wire/params.h"

/* A policy that denies batches may be mended, so they are tried again this often. */
#define ASK_AGAIN_AFTER SDBS__MS(5 * 60 * 1000)

static sdbs__request_task *request_at(sdbs__link *link)
{
    return SDBS__OWNER(link, sdbs__request_task, task.queued);
}

static bool deletes(const sdbs__request_task *self)
{
    return self->request.action == SDBS__DELETE_ATTRIBUTES;
}

void sdbs__combining_init(sdbs__request_task *self)
{
    const sdbs__request *request = &self->request;
    bool is_single = request->action == SDBS__PUT_ATTRIBUTES || deletes(self);
    /* Domains that have no record of their own share one queue. */
    bool can_combine = self->task.loop->client->combines_writes && is_single &&
                       *self->stats->place.domain && !sdbs__form_has_failed(&request->form) &&
                       !request->skips_rate_limit && !request->is_sent_once &&
                       !sdbs__params_have_condition(&request->form) &&
                       (!request->fence.expires_at || request->fence.renew);

    self->combining =
        (sdbs__combining){.most_together = can_combine ? SDBS_MAX_BATCH_ITEMS : 1, .batch_size = 1};
    sdbs__list_init(&self->combining.passengers);
}

bool sdbs__may_combine(const sdbs__request_task *self)
{
    if (self->combining.most_together == 1)
        return false;
    sdbs__lock();
    sdbs__time singly_until = self->stats->singly_until[deletes(self)];
    sdbs__unlock();
    return sdbs__now() >= singly_until;
}

sdbs__action sdbs__combined_action(const sdbs__request_task *self)
{
    if (self->combining.batch_size == 1)
        return self->request.action;
    return deletes(self) ? SDBS__BATCH_DELETE_ATTRIBUTES : SDBS__BATCH_PUT_ATTRIBUTES;
}

static bool is_cut_off(const sdbs__request_task *self)
{
    return sdbs__cutoff_has_come(&self->request.fence.cutoff);
}

/* But for their cutoffs, either request would renew its fence to the same one. */
static bool share_fence(const sdbs__request_task *a, const sdbs__request_task *b)
{
    const sdbs__fence *first = &a->request.fence;
    const sdbs__fence *second = &b->request.fence;

    return first->renew == second->renew && first->table == second->table &&
           first->version == second->version;
}

typedef struct manifest {
    const sdbs__request_task *writes[SDBS_MAX_BATCH_ITEMS]; /* the carrier first */
    size_t count;
    size_t most;
    size_t bytes;
} manifest;

static bool has_item_of(const manifest *batch, const sdbs__request_task *waiter)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (sdbs__params_name_same_item(&batch->writes[i]->request.form, &waiter->request.form))
            return true;
    }
    return false;
}

/* One that is cancelled or out of time must still be able to say that it was not sent. */
static bool can_join(const manifest *batch, const sdbs__request_task *waiter, sdbs__time now)
{
    const sdbs__request_task *carrier = batch->writes[0];

    return waiter->combining.most_together > batch->count &&
           waiter->request.action == carrier->request.action && share_fence(carrier, waiter) &&
           !waiter->task.cancelled && now < sdbs__task_deadline(&waiter->task) &&
           !is_cut_off(waiter) && !has_item_of(batch, waiter);
}

static bool add_if_it_fits(manifest *batch, const sdbs__request_task *write)
{
    size_t bytes = batch->bytes + sdbs__params_rebatched_size(&write->request.form);

    if (bytes > SDBS__ITEM_BYTES_PER_BATCH)
        return false;
    batch->writes[batch->count++] = write;
    batch->most = SDBS__MIN(batch->most, write->combining.most_together);
    batch->bytes = bytes;
    return true;
}

static void board(sdbs__request_task *passenger, sdbs__request_task *carrier, sdbs__step *next)
{
    passenger->combining.ride = SDBS__ABOARD;
    sdbs__fence_shorten(&carrier->request.fence, &passenger->request.fence.cutoff);
    passenger->attempts.sent_at = carrier->attempts.sent_at;
    passenger->task.deadline = passenger->task.parent->deadline;
    sdbs__task_requeue(&passenger->task, &carrier->combining.passengers, next);
}

static void gather_from(sdbs__link *list, manifest *batch, sdbs__request_task *carrier,
                        sdbs__step *next)
{
    for (sdbs__link *link = list->next; link != list && batch->count < batch->most;) {
        sdbs__request_task *waiter = request_at(link);

        link = link->next;
        if (can_join(batch, waiter, carrier->attempts.sent_at) && add_if_it_fits(batch, waiter))
            board(waiter, carrier, next);
    }
}

/* The batch has one fence, which ends by every write's cutoff (U2). Each write keeps its own. */
static void spread_fence(const sdbs__request_task *carrier)
{
    const sdbs__link *passengers = &carrier->combining.passengers;

    for (sdbs__link *link = passengers->next; link != passengers; link = link->next) {
        sdbs__fence *fence = &request_at(link)->request.fence;
        const sdbs__cutoff own = fence->cutoff;

        *fence = carrier->request.fence;
        fence->cutoff = own;
    }
}

bool sdbs__combine_gather(sdbs__form *form, sdbs__request_task *carrier, sdbs__step *next)
{
    sdbs__held_writes *held = sdbs__rate_queue_held(carrier->task.loop, carrier->stats);
    manifest batch = {.most = SDBS_MAX_BATCH_ITEMS};

    if (!held || !sdbs__may_combine(carrier) || !add_if_it_fits(&batch, carrier))
        return false;
    /* A stream of new writes must not cut short every pause of those that were refused. */
    if (carrier->attempts.failed > 0 || carrier->attempts.pace > 0)
        gather_from(&held->resting, &batch, carrier, next);
    gather_from(&held->waiting, &batch, carrier, next);
    carrier->combining.batch_size = batch.count;
    if (batch.count == 1)
        return false;

    spread_fence(carrier);
    sdbs__form_add_text(form, "Action", sdbs__action_name(sdbs__combined_action(carrier)));
    sdbs__form_add_text(form, "DomainName", carrier->request.place.domain);
    for (size_t i = 0; i < batch.count; i++)
        sdbs__params_rebatch(form, i, &batch.writes[i]->request.form);
    return true;
}

/* IAM has a right of its own for each kind of batch. */
static bool is_denied(const sdbs_error *error)
{
    return strcmp(error->code, "AuthorizationFailure") == 0 ||
           strcmp(error->code, "AccessFailure") == 0;
}

bool sdbs__combine_split_up(sdbs__request_task *carrier)
{
    sdbs_status status = carrier->task.error.status;
    sdbs__combining *combining = &carrier->combining;

    if (status == SDBS_ERR_NO_SUCH_DOMAIN)
        return false;
    if (is_denied(&carrier->task.error)) {
        sdbs__log(&carrier->task.loop->logger, SDBS_LOG_WARNING, carrier->request.place.domain,
                  "writes go one by one for five minutes, since %s", carrier->task.error.message);
        sdbs__lock();
        carrier->stats->singly_until[deletes(carrier)] = sdbs__now() + ASK_AGAIN_AFTER;
        sdbs__unlock();
    }

    /* Halving finds one bad write in few turns, but a full domain refuses nearly all of them. */
    combining->most_together = status == SDBS_ERR_DOMAIN_FULL ? 1 : combining->batch_size / 2;
    for (sdbs__link *link = combining->passengers.next; link != &combining->passengers;
         link = link->next)
        request_at(link)->combining.most_together = combining->most_together;
    return true;
}

void sdbs__combine_unload(sdbs__request_task *carrier, sdbs__ride ride, sdbs__failure_kind failure)
{
    sdbs__link *passengers = &carrier->combining.passengers;

    while (!sdbs__list_is_empty(passengers)) {
        sdbs__request_task *passenger = request_at(passengers->next);

        passenger->request.fence.was_refused = carrier->request.fence.was_refused;
        passenger->combining.ride = ride;
        passenger->combining.failure = failure;
        passenger->combining.batch_size = carrier->combining.batch_size;
        sdbs__task_resume(&passenger->task, ride == SDBS__ARRIVED ? &carrier->task.error : NULL);
    }
}

void sdbs__combine_rest(sdbs__request_task *self)
{
    if (self->tries.last_kind != SDBS__THROTTLED || sdbs__task_failed(&self->task) ||
        !sdbs__may_combine(self))
        return;
    self->combining.has_rested = true;
    self->queued_at = sdbs__now();
    sdbs__rate_queue_begin_rest(&self->task, self->stats);
}

void sdbs__combine_end_rest(sdbs__request_task *self)
{
    if (self->combining.has_rested)
        sdbs__rate_queue_end_rest(&self->task, self->stats);
    self->combining.has_rested = false;
}

void sdbs__combine_share_lost_fence(const sdbs__request_task *self)
{
    sdbs__held_writes *held = sdbs__rate_queue_held(self->task.loop, self->stats);

    if (!held || !sdbs__may_combine(self))
        return;
    for (sdbs__link *link = held->waiting.next; link != &held->waiting;) {
        sdbs__request_task *waiter = request_at(link);

        link = link->next;
        if (waiter->combining.most_together > 1 && share_fence(self, waiter) &&
            (!is_cut_off(self) || is_cut_off(waiter)))
            sdbs__task_resume(&waiter->task, &self->task.error);
    }
}
