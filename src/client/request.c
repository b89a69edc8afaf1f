#include "client/request.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "client/connections.h"
#include "client/locations.h"
#include "client/rate_queue.h"
#include "client/request_task.h"

#define DEADLINE_SLACK SDBS__MS(2) /* libcurl counts in milliseconds */

enum {
    /* A refusal with the server's clock this far from the signed time is blamed on our clock. */
    SUSPECT_SKEW_MS = 5 * 60 * 1000,
    KEPT_FOR_SENDING_MS = 1000
};

typedef sdbs__request_task request_task;

static void attempt(sdbs__task *task);
static void on_ride_over(sdbs__task *task);

static void finish(request_task *self)
{
    sdbs_error *error = &self->task.error;
    size_t failed = self->attempts.failed;

    /* Running out of time says little, so name what used it up. */
    if (error->status == SDBS_ERR_TIMEOUT && self->last_failure.status < 0) {
        *error = self->last_failure;
        sdbs__error_reword(error, SDBS_ERR_TIMEOUT, "out of time after %zu attempt%s: %s", failed,
                           failed == 1 ? "" : "s", error->message);
    }
    /* Whoever cancels a request that keeps failing may want to say why. */
    if (error->status == SDBS_ERR_CANCELLED && self->last_failure.status < 0) {
        error->http_status = self->last_failure.http_status;
        memcpy(error->code, self->last_failure.code, sizeof(error->code));
    }
    if (self->request.attempts)
        *self->request.attempts = self->attempts;
    sdbs__credentials_release(self->credentials);
    sdbs__form_dispose(&self->request.form);
    sdbs__task_exit(&self->task);
}

static bool is_rate_limited(const request_task *self)
{
    return sdbs__action_writes_items(self->request.action) && !self->request.skips_rate_limit &&
           *self->stats->place.domain;
}

/* Health is about what an insert needs of a domain (H1). */
static bool tells_of_health(const request_task *self)
{
    return (sdbs__action_writes_items(self->request.action) || self->request.may_leave) &&
           *self->stats->place.domain;
}

static void note_health(const request_task *self, const sdbs__transfer *transfer,
                        sdbs__outcome outcome)
{
    sdbs__action action = self->request.action;
    sdbs__answer answer = SDBS__ANSWER_OTHER;

    if (!tells_of_health(self) || transfer->result == SDBS__TRANSFER_ABORTED ||
        self->task.error.status == SDBS_ERR_NO_MEMORY)
        return;
    if (outcome.kind == SDBS__THROTTLED)
        answer = SDBS__ANSWER_THROTTLED;
    else if (!outcome.from_service || outcome.kind != SDBS__FINAL)
        answer = SDBS__ANSWER_NONE;
    else if (!sdbs__task_failed(&self->task) &&
             (action == SDBS__PUT_ATTRIBUTES || action == SDBS__BATCH_PUT_ATTRIBUTES))
        answer = SDBS__ANSWER_STORED;
    sdbs__health_note_answer(&self->stats->health, answer, self->attempts.sent_at, sdbs__now());
}

/* Fails the task, and says so, if the request is better off in another domain (H2). */
static bool must_leave(request_task *self)
{
    const sdbs__request *request = &self->request;

    if (!request->may_leave || (request->uncertainty && request->uncertainty->may_have_applied))
        return false;

    const sdbs__health health = sdbs__health_read(&self->stats->health);
    if (!sdbs__health_is_down(&health, sdbs__now()))
        return false;
    sdbs__error_set(&self->task.error, SDBS__DOMAIN_DOWN, "domain %s is down",
                    request->place.domain);
    return true;
}

/* A refusal that looks final may come from a lease, a clock or credentials that can be renewed. */
static sdbs__failure_kind find_retry_reason(request_task *self, const sdbs__transfer *transfer)
{
    const sdbs_error *error = &self->task.error;
    sdbs__fence *fence = &self->request.fence;

    if (fence->expires_at && strcmp(error->code, "RequestExpired") == 0) {
        fence->was_refused = true;
        if (fence->send_by != SDBS__NEVER)
            return SDBS__EXPIRED;
        self->task.error.status = SDBS__LEASE_EXPIRED;
        return SDBS__FINAL;
    }
    /* The code for a timestamp in the future is undocumented, so go by the Date instead. */
    if (!fence->expires_at && transfer->date >= 0 &&
        llabs(transfer->date * 1000 - self->signed_at_ms) > SUSPECT_SKEW_MS)
        return SDBS__SKEWED;
    /* The code for an expired token is undocumented too. */
    if (error->status == SDBS_ERR_AUTH && strcmp(error->code, "AuthorizationFailure") != 0 &&
        sdbs__credential_cache_invalidate(&self->endpoint->credentials, self->credentials))
        return SDBS__OLD_CREDENTIALS;
    return SDBS__FINAL;
}

static bool leaves_retry_to_caller(const sdbs__request *request, sdbs__failure_kind kind)
{
    if (request->resend != SDBS__RESEND_FREELY)
        return kind == SDBS__THROTTLED || request->uncertainty->may_have_applied;
    return request->is_sent_once || (kind == SDBS__THROTTLED && request->goes_stale);
}

static void retry_or_finish(request_task *self, sdbs__failure_kind kind)
{
    sdbs__task *task = &self->task;
    bool gives_up =
        !sdbs__retry_count_failure(&self->tries, kind, task->loop->client->max_attempts);

    self->attempts.failed++;
    self->attempts.throttled = self->attempts.throttled || kind == SDBS__THROTTLED;
    /* An attempt that the deadline has cut short says less than the one before it. */
    if (self->last_failure.status == SDBS_OK || task->error.http_status > 0 ||
        sdbs__now() < sdbs__task_deadline(task) - DEADLINE_SLACK)
        self->last_failure = task->error;

    if (gives_up || leaves_retry_to_caller(&self->request, kind)) {
        finish(self);
        return;
    }
    sdbs__log(&task->loop->logger, SDBS_LOG_WARNING, self->request.place.domain,
              "trying again after attempt %zu: %s", self->attempts.failed, task->error.message);
    sdbs__retry_wait(task, &self->tries, self->stats, attempt);
    sdbs__combine_rest(self);
}

/* Swaps the reply's result for the caller's earlier one. */
static void deliver(const sdbs__request *request, sdbs__reply *reply)
{
    const sdbs__reply result = *reply;

    if (request->item) {
        reply->item = *request->item;
        *request->item = result.item;
    } else if (request->page) {
        reply->page = *request->page;
        *request->page = result.page;
    } else if (request->names) {
        reply->names = *request->names;
        *request->names = result.names;
    } else if (request->info) {
        *request->info = result.info;
    }
}

static void note_doubt(const request_task *self)
{
    const sdbs__fence *fence = &self->request.fence;

    if (self->request.uncertainty)
        sdbs__uncertainty_add(self->request.uncertainty,
                              (sdbs__uncertainty){true, fence->expires_at + fence->margin,
                                                  fence->expires_at - fence->grace});
}

/* What an attempt means for each of the requests that it served. */
static void account(const request_task *self, double box_usage, sdbs__outcome outcome)
{
    sdbs_cost *cost = self->task.cost;

    if (outcome.uncertain && !self->probing)
        note_doubt(self);
    if (!cost)
        return;
    cost->requests++;
    cost->throttles += outcome.kind == SDBS__THROTTLED;
    cost->box_usage += box_usage;
}

static void account_for_all(request_task *self, uint64_t box_usage, sdbs__outcome outcome)
{
    sdbs__link *passengers = &self->combining.passengers;
    double share =
        (double)box_usage / (double)SDBS__USAGE_PER_HOUR / (double)self->combining.batch_size;

    account(self, share, outcome);
    for (sdbs__link *link = passengers->next; link != passengers; link = link->next)
        account(SDBS__OWNER(link, request_task, task.queued), share, outcome);
}

/* Takes from a reply its result, the domain's counters and the server's clock. */
static sdbs__outcome read_reply(request_task *self, const sdbs__transfer *transfer)
{
    const sdbs__request *request = &self->request;
    sdbs_loop *loop = self->task.loop;
    const sdbs__request_summary asked = {self->probing ? SDBS__GET_ATTRIBUTES
                                                       : sdbs__combined_action(self),
                                         request->place.domain,
                                         request->item_name,
                                         request->item_name_length,
                                         self->endpoint->target.url,
                                         self->credentials,
                                         request->place.location};
    sdbs__reply reply = {0};
    sdbs__outcome outcome =
        sdbs__classify(&reply, &loop->parser, &asked, transfer, &self->task.error);
    bool shows_domain = outcome.kind == SDBS__THROTTLED ||
                        (!sdbs__task_failed(&self->task) && asked.action != SDBS__DELETE_DOMAIN);

    if (shows_domain && !*self->stats->place.domain) {
        self->stats = sdbs__stats_map_find(&loop->client->stats, &request->place);
        sdbs__combining_init(self);
    }
    sdbs__domain_stats_record(
        self->stats, &loop->logger,
        &(sdbs__attempt_report){asked.action, transfer, sdbs__now() - self->attempts.sent_at,
                                reply.box_usage, .is_retry = self->attempts.failed > 0,
                                .rows =
                                    reply.page ? sdbs_page_count(reply.page) : reply.item != NULL,
                                .throttled = outcome.kind == SDBS__THROTTLED,
                                .answered = outcome.from_service && outcome.kind == SDBS__FINAL,
                                .shows_domain = shows_domain,
                                .is_rate_limited = is_rate_limited(self) && !self->probing});
    account_for_all(self, reply.box_usage, outcome);
    note_health(self, transfer, outcome);
    if (outcome.from_service && transfer->date >= 0) {
        sdbs__lock();
        sdbs__server_clock_observe(&self->endpoint->clock, transfer->date, self->attempts.sent_at,
                                   transfer->date_arrived_at);
        sdbs__unlock();
    }
    if (!self->probing && !sdbs__task_failed(&self->task))
        deliver(request, &reply);
    sdbs__reply_clear(&reply);
    return outcome;
}

/* A batch's outcome is each write's own, unless the cause of its failure may be another's. */
static bool ends_ride(request_task *self, const sdbs__transfer *transfer, sdbs__failure_kind kind,
                      bool is_refused)
{
    bool is_split_up = is_refused && sdbs__combine_split_up(self);
    bool is_own = !is_split_up && transfer->result != SDBS__TRANSFER_ABORTED;

    self->attempts.pace *= (double)self->combining.batch_size;
    sdbs__combine_unload(self, is_own ? SDBS__ARRIVED : SDBS__SET_DOWN, kind);
    if (is_split_up) {
        self->combining.ride = SDBS__SET_DOWN;
        sdbs__task_clear_error(&self->task);
        sdbs__task_continue(&self->task, attempt);
    }
    return !is_split_up;
}

static void on_reply(const sdbs__transfer *transfer, void *data)
{
    request_task *self = data;
    sdbs__task *task = &self->task;

    task->transfer = NULL;
    self->request.has_send_slot = self->probing;
    sdbs__connection_release(task->loop);

    sdbs__outcome outcome = read_reply(self, transfer);
    if (self->probing && outcome.from_service) {
        sdbs__task_clear_error(task); /* even a refusal has a Date */
        if (transfer->date < 0)
            sdbs__error_set(&task->error, SDBS_ERR_BAD_REPLY,
                            "%s sends no Date header, which tables need to make late writes expire",
                            self->endpoint->target.url);
        sdbs__task_continue(task, attempt);
        return;
    }

    bool is_refused =
        sdbs__task_failed(task) && outcome.from_service && outcome.kind == SDBS__FINAL;
    sdbs__failure_kind kind = is_refused ? find_retry_reason(self, transfer) : outcome.kind;

    if (self->combining.batch_size > 1 &&
        !ends_ride(self, transfer, kind, is_refused && kind == SDBS__FINAL))
        return;
    if (!sdbs__task_failed(task) ||
        (transfer->result == SDBS__TRANSFER_ABORTED && sdbs__task_must_stop(task)))
        finish(self);
    else
        retry_or_finish(self, kind);
}

/* An Expires is on the server's clock, so with no recent sample of that, a read goes first (G3). */
static sdbs_status sign(sdbs__buffer *body, request_task *self)
{
    const sdbs__request *request = &self->request;
    const sdbs__endpoint *endpoint = self->endpoint;
    sdbs__time now = self->attempts.sent_at = sdbs__now();
    sdbs__form other = {0}; /* that goes in place of the request's own */

    sdbs__lock();
    const sdbs__server_clock clock = endpoint->clock;
    sdbs__unlock();

    self->attempts.clock_error = sdbs__server_clock_error(&clock);
    self->probing = request->fence.expires_at && !sdbs__server_clock_is_fresh(&clock, now);
    if (self->probing) {
        sdbs__form_add_text(&other, "Action", sdbs__action_name(SDBS__GET_ATTRIBUTES));
        sdbs__form_add_text(&other, "DomainName", request->place.domain);
        sdbs__form_add_text(&other, "ItemName", "clock");
    }

    self->combining.batch_size = 1;
    bool is_other = self->probing || sdbs__combine_gather(&other, self, on_ride_over);
    bool is_expiry = request->fence.expires_at && !self->probing;
    sdbs__time when = is_expiry ? request->fence.expires_at - request->fence.grace : now;
    self->signed_at_ms = (clock.known ? when + clock.offset : sdbs__wall_clock()) / 1000;

    sdbs_status status =
        sdbs__sign_request(body, &self->task.loop->signer, is_other ? &other : &request->form,
                           &(sdbs__sign_target){"POST", endpoint->target.host, endpoint->path},
                           &self->credentials->key,
                           (sdbs__sign_time){is_expiry, self->signed_at_ms}, &self->task.error);
    sdbs__form_dispose(&other);
    return status;
}

/* A second copy of a write could apply unheard, and a fenced request's fate must be its own. */
static bool may_hedge(const request_task *self)
{
    sdbs__action action = self->request.action;

    return (action == SDBS__GET_ATTRIBUTES || action == SDBS__SELECT) &&
           !self->request.fence.expires_at && !self->task.loop->client->no_hedging;
}

static bool launch(request_task *self, sdbs__transfer *transfer, sdbs__time time_limit)
{
    if (!may_hedge(self))
        return sdbs__http_start(self->task.loop->http, transfer, time_limit, on_reply, self);
    self->hedge =
        (sdbs__hedge){&self->task, self->request.action, self->endpoint, self->stats, on_reply};
    return sdbs__hedge_start(&self->hedge, transfer, time_limit);
}

static sdbs_status start_transfer(request_task *self)
{
    sdbs_loop *loop = self->task.loop;
    sdbs_error *error = &self->task.error;
    sdbs__transfer *transfer = sdbs__http_prepare(loop->http, &self->endpoint->target);

    if (!transfer)
        return SDBS__NO_MEMORY(error);
    transfer->expects_large_reply = self->request.action == SDBS__SELECT;
    transfer->reply_cap = self->request.reply_cap;
    transfer->forbids_resend = self->request.resend == SDBS__NEVER_RESEND;
    if (sign(&transfer->request, self) < 0)
        return error->status;
    if (sdbs__action_is_batch(self->request.action) &&
        transfer->request.length > SDBS_MAX_BATCH_BYTES)
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG,
                          "the batch is %zu bytes once encoded, over the limit of %d; send fewer "
                          "items at a time",
                          transfer->request.length, SDBS_MAX_BATCH_BYTES);

    sdbs__time time_left = SDBS__MAX(sdbs__task_deadline(&self->task) - self->attempts.sent_at, 0);
    sdbs__time limit = SDBS__MIN(time_left, SDBS__MS(loop->client->attempt_timeout_ms));
    if (!launch(self, transfer, limit))
        return SDBS__NO_MEMORY(error);
    self->task.transfer = transfer;
    if (tells_of_health(self))
        sdbs__health_note_sent(&self->stats->health, self->attempts.sent_at);
    return SDBS_OK;
}

/* The table's layout has changed, or the plain domain is plain no longer (W5). */
static bool is_fence_lost(sdbs_status status)
{
    return status == SDBS__LEASE_EXPIRED || status == SDBS_ERR_IS_TABLE ||
           status == SDBS_ERR_IN_TABLE;
}

static void on_fence_renewed(sdbs__task *task)
{
    request_task *self = SDBS__STEP(task, request_task);

    if (sdbs__task_failed(task))
        self->last_failure.status = SDBS_OK; /* the catalog's failure is the one to tell */
    if (is_fence_lost(task->error.status))
        sdbs__combine_share_lost_fence(self);
    attempt(task);
}

static bool has_good_fence(request_task *self)
{
    sdbs__fence *fence = &self->request.fence;

    if (!fence->expires_at || (!fence->was_refused && sdbs__now() < fence->send_by))
        return true;
    if (fence->renew)
        return fence->renew(fence, &self->task, &self->request.place, on_fence_renewed);
    sdbs__error_set(&self->task.error, SDBS__LEASE_EXPIRED, "the request's lease ran out");
    sdbs__task_continue(&self->task, attempt);
    return false;
}

/* Signing waits until now, so that time in the queues does not age the signature. */
static void on_connection(sdbs__task *task)
{
    request_task *self = SDBS__STEP(task, request_task);

    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }
    sdbs__credentials_release(self->credentials);
    self->credentials = NULL;
    if (!sdbs__task_must_stop(task) &&
        sdbs__credential_cache_take(&self->credentials, task, &self->endpoint->credentials,
                                    attempt) &&
        has_good_fence(self) && start_transfer(self) == SDBS_OK)
        return;
    sdbs__combine_unload(self, SDBS__SET_DOWN, SDBS__FINAL);
    sdbs__connection_release(task->loop);
    if (sdbs__task_is_idle(task))
        finish(self);
}

/* The pace is in writes, of which a turn may take several. */
static void note_pacing(request_task *self, sdbs__time until, size_t writes_in_turn)
{
    self->attempts.paced_for += until - self->queued_at;
    sdbs__lock();
    self->attempts.pace = self->stats->rate_limit.rate * (double)writes_in_turn;
    sdbs__unlock();
}

static void on_ride_over(sdbs__task *task)
{
    request_task *self = SDBS__STEP(task, request_task);
    sdbs__ride ride = self->combining.ride;

    sdbs__combine_end_rest(self);
    note_pacing(self, self->attempts.sent_at, self->combining.batch_size);
    if (ride == SDBS__ABOARD)
        note_doubt(self); /* it has stopped waiting, but the batch goes on */
    if (ride == SDBS__SET_DOWN)
        attempt(task);
    else if (ride == SDBS__ARRIVED && sdbs__task_failed(task))
        retry_or_finish(self, self->combining.failure);
    else
        finish(self);
}

static void on_send_slot(sdbs__task *task)
{
    request_task *self = SDBS__STEP(task, request_task);

    if (task->error.status == SDBS_ERR_TIMEOUT)
        sdbs__error_set(&task->error, SDBS_ERR_TIMEOUT,
                        "out of time in the queue for domain %s, which is throttling writes; send "
                        "fewer at once, use more domains, or raise the timeout",
                        self->request.place.domain);
    task->deadline = task->parent->deadline;
    self->request.has_send_slot = true;
    note_pacing(self, sdbs__now(), 1);
    attempt(task);
}

/* A write sent just before its deadline would only end as uncertain, so some time is kept back. */
static bool take_send_slot(request_task *self)
{
    sdbs__task *task = &self->task;

    if (self->request.has_send_slot || !is_rate_limited(self))
        return true;

    self->queued_at = sdbs__now();

    sdbs__time left = SDBS__MAX(sdbs__task_deadline(task) - self->queued_at, 0);
    bool has_had_a_turn = self->attempts.failed > 0 || self->combining.ride != SDBS__NO_RIDE;

    task->deadline -= SDBS__MIN(left / 4, SDBS__MS(KEPT_FOR_SENDING_MS));
    if (!sdbs__rate_queue_pass(task, self->stats, has_had_a_turn, on_send_slot))
        return false;
    task->deadline = task->parent->deadline;
    self->request.has_send_slot = true;
    return true;
}

/* A write whose layout has changed would spend a retry, send nothing, and so earn none back. */
static bool pay_for_retry(request_task *self)
{
    if (self->tries.must_pay && !has_good_fence(self))
        return false;
    if (sdbs__retry_pay(&self->task, &self->tries, self->stats, attempt))
        return true;
    sdbs__combine_rest(self);
    return false;
}

static void attempt(sdbs__task *task)
{
    request_task *self = SDBS__STEP(task, request_task);
    sdbs_loop *loop = task->loop;

    sdbs__combine_end_rest(self);
    if (sdbs__task_failed(task) || must_leave(self)) {
        finish(self);
    } else if (!pay_for_retry(self) || !take_send_slot(self)) {
        return;
    } else if (sdbs__connection_take(loop)) {
        on_connection(task);
    } else {
        sdbs__connection_wait(task, on_connection);
    }
}

void sdbs__request_send(sdbs__task *parent, sdbs__request *request, sdbs__step *next)
{
    request_task *self = sdbs__task_spawn(parent, sizeof(*self), next);
    sdbs_client *client = parent->loop->client;

    assert(!request->uncertainty || sdbs__action_writes(request->action));
    assert(request->uncertainty || request->resend == SDBS__RESEND_FREELY);
    if (!self) {
        sdbs__form_dispose(&request->form);
        return;
    }
    self->request = *request;
    self->stats = sdbs__stats_map_find_on_trust(&client->stats, &request->place);
    sdbs__combining_init(self);
    /* Writes that lost their fence together would all claim the one turn that they had. */
    if (request->has_send_slot && sdbs__may_combine(self))
        self->request.has_send_slot = false;
    sdbs__locations_find(&self->endpoint, client, request->place.location, &self->task.error);
    sdbs__task_continue(&self->task, attempt);
}
