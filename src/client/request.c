#include "client/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "client/locations.h"
#include "client/rate_queue.h"

/* A refusal with the server's clock this far from the signed time is blamed on our clock. */
enum {
    SUSPECT_SKEW_MS = 5 * 60 * 1000
};

enum {
    KEPT_FOR_SENDING_MS = 1000
};

/* How many attempts may fail in each way, unless the client sets one limit for all. */
static const size_t max_attempts_by_kind[SDBS__FAILURE_KINDS] = {
    [SDBS__FINAL] = 1,      [SDBS__SKEWED] = 2,           [SDBS__OLD_CREDENTIALS] = 2,
    [SDBS__EXPIRED] = 8,    [SDBS__TOO_SLOW] = 3,         [SDBS__UNLIKELY] = 8,
    [SDBS__TRANSIENT] = 20, [SDBS__THROTTLED] = SIZE_MAX,
};

static void attempt(sdbs__task *task);

static sdbs__request *request_of(sdbs__task *task)
{
    return SDBS__OWNER(task, sdbs__request, task);
}

static void release_credentials(sdbs__request *request)
{
    sdbs__credentials_release(request->credentials);
    request->credentials = NULL;
}

static void finish(sdbs__request *request)
{
    sdbs_error *error = &request->task.error;

    /* Running out of time says little, so name what used it up. */
    if (error->status == SDBS_ERR_TIMEOUT && request->attempts > 0) {
        *error = request->last_failure;
        sdbs__error_reword(error, SDBS_ERR_TIMEOUT, "out of time after %zu attempt%s: %s",
                           request->attempts, request->attempts == 1 ? "" : "s", error->message);
    }
    if (!request->postponed) {
        request->has_send_slot = false;
        request->attempts = 0;
        memset(request->failures, 0, sizeof(request->failures));
    }
    release_credentials(request);
    sdbs__task_resume(request->task.parent, error);
}

static void release_connection(sdbs_loop *loop)
{
    if (!sdbs__task_resume_first(&loop->connection_waiters))
        loop->free_connections++;
}

static void learn_server_clock(const sdbs__request *request, const sdbs__transfer *transfer)
{
    sdbs__lock();
    sdbs__server_clock_observe(&request->endpoint->clock, transfer->date, request->sent_at,
                               transfer->date_arrived_at);
    sdbs__unlock();
}

/* Whether a refusal that looks final may come from a clock or from keys that can be put right. */
static sdbs__failure_kind find_retry_reason(sdbs__request *request, const sdbs__transfer *transfer)
{
    const sdbs_error *error = &request->task.error;

    if (request->expires_at && strcmp(error->code, "RequestExpired") == 0) {
        request->send_by = 0;
        return SDBS__EXPIRED;
    }
    /* The code for a timestamp in the future is undocumented, so go by the Date instead. */
    if (!request->expires_at && transfer->date >= 0 &&
        llabs(transfer->date * 1000 - request->signed_at_ms) > SUSPECT_SKEW_MS)
        return SDBS__SKEWED;
    /* So is the code for an expired token. */
    if (error->status == SDBS_ERR_AUTH && strcmp(error->code, "AuthorizationFailure") != 0 &&
        sdbs__credential_cache_invalidate(&request->endpoint->credentials, request->credentials))
        return SDBS__OLD_CREDENTIALS;
    return SDBS__FINAL;
}

static void retry_or_finish(sdbs__request *request, sdbs__failure_kind kind)
{
    size_t max_attempts = request->task.loop->client->max_attempts;
    bool worn_out = ++request->failures[kind] >= max_attempts_by_kind[kind];

    request->throttled = request->throttled || kind == SDBS__THROTTLED;
    request->last_failure = request->task.error;
    request->attempts++;
    if (max_attempts && kind > SDBS__EXPIRED)
        worn_out = request->attempts >= max_attempts;

    if (worn_out) {
        finish(request);
        return;
    }
    sdbs__log(&request->task.loop->client->logger, SDBS_LOG_WARNING, request->domain,
              "trying again after attempt %zu: %s", request->attempts, request->task.error.message);
    sdbs__task_back_off(&request->task, request->attempts, attempt);
}

/* Any answer from the service will do, even a refusal. */
static void on_probe_answered(sdbs__request *request, const sdbs__transfer *transfer)
{
    sdbs__task_clear_error(&request->task);
    if (transfer->date < 0)
        sdbs__error_set(&request->task.error, SDBS_ERR_BAD_REPLY,
                        "%s sends no Date header, which tables need to make late writes expire",
                        request->endpoint->target.url);
    sdbs__task_continue(&request->task, attempt);
}

static void on_reply(const sdbs__transfer *transfer, void *data)
{
    sdbs__request *request = data;
    sdbs__task *task = &request->task;
    const sdbs__request_summary asked = {request->probing ? SDBS__GET_ATTRIBUTES : request->action,
                                         request->domain,
                                         request->item_name,
                                         request->item_name_length,
                                         request->endpoint->target.url,
                                         request->credentials};

    task->transfer = NULL;
    request->has_send_slot = request->probing;
    release_connection(task->loop);
    sdbs__reply_clear(&request->reply);

    sdbs__outcome outcome =
        sdbs__classify(&request->reply, &task->loop->parser, &asked, transfer, &task->error);
    sdbs__domain_stats_record(
        request->stats, &task->loop->logger,
        &(sdbs__attempt_report){
            asked.action, transfer, sdbs__now() - request->sent_at, request->reply.box_usage,
            .is_retry = request->attempts > 0, .throttled = outcome.kind == SDBS__THROTTLED,
            .is_rate_limited = sdbs__request_is_paced(request) && !request->probing});
    if (outcome.from_service && transfer->date >= 0)
        learn_server_clock(request, transfer);
    if (outcome.uncertain && sdbs__action_writes(asked.action))
        request->uncertain = true;

    if (request->probing && outcome.from_service)
        on_probe_answered(request, transfer);
    else if (!sdbs__task_failed(task) ||
             (transfer->result == SDBS__TRANSFER_ABORTED && sdbs__task_must_stop(task)))
        finish(request);
    else if (outcome.from_service && outcome.kind == SDBS__FINAL)
        retry_or_finish(request, find_retry_reason(request, transfer));
    else
        retry_or_finish(request, outcome.kind);
}

static sdbs__sign_time choose_time(sdbs__request *request)
{
    sdbs__lock();
    sdbs__server_clock clock = request->endpoint->clock;
    sdbs__unlock();

    request->probing =
        request->expires_at && !sdbs__server_clock_is_fresh(&clock, request->sent_at);

    bool is_expiry = request->expires_at && !request->probing;
    sdbs__time when = is_expiry ? request->expires_at : request->sent_at;
    return (sdbs__sign_time){is_expiry,
                             (clock.known ? when + clock.offset : sdbs__wall_clock()) / 1000};
}

static sdbs_status sign(sdbs__buffer *body, sdbs__request *request, sdbs__sign_time when,
                        sdbs_error *error)
{
    const sdbs__endpoint *endpoint = request->endpoint;
    const sdbs__sign_target target = {"POST", endpoint->target.host, endpoint->path};
    sdbs__form probe = {0};

    if (request->probing) {
        sdbs__form_add_text(&probe, "Action", sdbs__action_name(SDBS__GET_ATTRIBUTES));
        sdbs__form_add_text(&probe, "DomainName", request->domain);
        sdbs__form_add_text(&probe, "ItemName", "clock");
    }

    sdbs_status status = sdbs__sign_request(body, &request->task.loop->signer,
                                            request->probing ? &probe : &request->form, &target,
                                            &request->credentials->key, when, error);
    sdbs__form_dispose(&probe);
    return status;
}

static sdbs_status sign_and_start(sdbs__request *request, sdbs_error *error)
{
    sdbs_loop *loop = request->task.loop;
    sdbs__transfer *transfer = sdbs__http_prepare(loop->http, &request->endpoint->target);

    if (!transfer)
        return SDBS__NO_MEMORY(error);
    transfer->expects_large_reply = request->action == SDBS__SELECT;
    request->sent_at = sdbs__now();

    sdbs__sign_time when = choose_time(request);
    if (sign(&transfer->request, request, when, error) < 0)
        return error->status;
    request->signed_at_ms = when.epoch_ms;

    if (sdbs__action_is_batch(request->action) && transfer->request.length > SDBS_MAX_BATCH_BYTES)
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG,
                          "the batch is %zu bytes once encoded, over the limit of %d; send fewer "
                          "items at a time",
                          transfer->request.length, SDBS_MAX_BATCH_BYTES);

    sdbs__time time_left = SDBS__MAX(sdbs__task_deadline(&request->task) - request->sent_at, 0);
    sdbs__time limit = SDBS__MIN(time_left, SDBS__MS(loop->client->attempt_timeout_ms));
    if (!sdbs__http_start(loop->http, transfer, limit, on_reply, request))
        return SDBS__NO_MEMORY(error);
    request->task.transfer = transfer;
    return SDBS_OK;
}

/* Signing waits until now, so that time in the queue does not age the signature. */
static void on_connection(sdbs__task *task)
{
    sdbs__request *request = request_of(task);

    if (sdbs__task_failed(task)) {
        finish(request);
        return;
    }
    if (!sdbs__task_must_stop(task)) {
        release_credentials(request);
        if (!sdbs__credential_cache_take(&request->credentials, task,
                                         &request->endpoint->credentials, attempt)) {
            release_connection(task->loop);
            return;
        }
        request->postponed = request->expires_at && sdbs__now() >= request->send_by;
        if (request->postponed)
            sdbs__error_set(&task->error, SDBS_ERR_TIMEOUT,
                            "the lease on the table's layout ran out");
        else if (sign_and_start(request, &task->error) == SDBS_OK)
            return;
    }
    release_connection(task->loop);
    finish(request);
}

static void on_send_slot(sdbs__task *task)
{
    sdbs__request *request = request_of(task);

    if (task->error.status == SDBS_ERR_TIMEOUT)
        sdbs__error_set(&task->error, SDBS_ERR_TIMEOUT,
                        "out of time in the queue for domain %s, which is throttling writes; send "
                        "fewer at once, use more domains, or raise the timeout",
                        request->domain);
    task->deadline = task->parent->deadline;
    request->has_send_slot = true;
    attempt(task);
}

/* A write whose turn came just before its deadline would only end as uncertain, so some is kept. */
static bool take_send_slot(sdbs__request *request)
{
    sdbs__task *task = &request->task;
    sdbs__time left = SDBS__MAX(sdbs__task_deadline(task) - sdbs__now(), 0);

    task->deadline -= SDBS__MIN(left / 4, SDBS__MS(KEPT_FOR_SENDING_MS));
    if (!sdbs__rate_queue_pass(task, request->stats, request->attempts > 0, on_send_slot))
        return false;
    task->deadline = task->parent->deadline;
    return true;
}

static void attempt(sdbs__task *task)
{
    sdbs__request *request = request_of(task);
    sdbs_loop *loop = task->loop;

    if (!sdbs__task_failed(task) && !request->has_send_slot && sdbs__request_is_paced(request) &&
        !take_send_slot(request))
        return;
    request->has_send_slot = true;
    if (sdbs__task_failed(task)) {
        finish(request);
    } else if (loop->free_connections == 0) {
        sdbs__task_queue(task, &loop->connection_waiters, on_connection);
    } else {
        loop->free_connections--;
        on_connection(task);
    }
}

void sdbs__request_begin(sdbs__request *request, sdbs__action action, const char *domain)
{
    request->action = action;
    request->item_name = NULL;
    request->item_name_length = 0;
    request->expires_at = 0;
    request->skips_queue = false;
    snprintf(request->domain, sizeof(request->domain), "%s", domain ? domain : "");
    sdbs__form_clear(&request->form);
    sdbs__form_add_text(&request->form, "Action", sdbs__action_name(action));
    if (domain && action != SDBS__SELECT)
        sdbs__form_add_text(&request->form, "DomainName", domain);
}

void sdbs__request_fence(sdbs__request *request, sdbs__time from, sdbs__time life)
{
    request->expires_at = from + life;
    request->send_by = from + life / 4 * 3;
}

void sdbs__request_send(sdbs__request *request, sdbs__task *parent, sdbs__step *next)
{
    sdbs__request_send_to(request, "", parent, next);
}

void sdbs__request_send_to(sdbs__request *request, const char *location, sdbs__task *parent,
                           sdbs__step *next)
{
    request->uncertain = false;
    request->throttled = false;
    request->postponed = false;
    sdbs__reply_clear(&request->reply);
    sdbs__task_suspend(parent, next);
    sdbs__task_init_child(&request->task, parent);
    request->stats = sdbs__stats_map_find(&parent->loop->client->stats, location, request->domain);
    sdbs__locations_find(&request->endpoint, parent->loop->client, location, &request->task.error);
    attempt(&request->task);
}

void sdbs__request_dispose(sdbs__request *request)
{
    sdbs__form_dispose(&request->form);
    sdbs__reply_clear(&request->reply);
}
