#include "client/hedge.h"

#include "client/classify.h"
#include "client/connections.h"

#define TIMER_SLACK SDBS__MS(10)

enum {
    HTTP_OK = 200
};

typedef struct sdbs__hedge_runner runner;

static void on_late(sdbs__timer *timer);

static void look_again_at(sdbs__hedge *self, sdbs__time when)
{
    self->looks_at = when;
    sdbs__timer_start(&self->task->loop->timers, &self->timer, when, on_late);
}

/* Of the two, the one whose end the request does not hear of is the extra one. */
static void count_extra(const sdbs__hedge *self, const sdbs__transfer *transfer, sdbs__time latency)
{
    sdbs__domain_stats_record(
        self->stats, &self->task->loop->logger,
        &(sdbs__attempt_report){self->action, transfer, latency, .is_retry = true,
                                .throttled = sdbs__status_is_throttling(transfer->http_status)});
    sdbs__connection_release(self->task->loop);
}

static void on_end(const sdbs__transfer *transfer, void *data)
{
    runner *own = data;
    sdbs__hedge *self = own->hedge;
    sdbs__task *task = self->task;
    sdbs__transfer *rival = (own == &self->first ? self->copy : self->first).transfer;
    sdbs__time latency = sdbs__now() - own->sent_at;
    bool succeeded = transfer->result == SDBS__TRANSFER_OK && transfer->http_status == HTTP_OK;

    own->transfer = NULL;
    if (self->is_decided) {
        count_extra(self, transfer, latency);
        return;
    }
    if (rival && !succeeded && transfer->result != SDBS__TRANSFER_ABORTED &&
        transfer->result != SDBS__TRANSFER_OVER_CAP) {
        task->transfer = rival;
        count_extra(self, transfer, latency);
        return;
    }

    self->is_decided = true;
    sdbs__timer_stop(&task->loop->timers, &self->timer);
    if (rival)
        sdbs__http_abort(task->loop->http, rival);
    if (succeeded) {
        sdbs__lock();
        sdbs__hedge_policy_observe(&self->endpoint->hedge_policy, self->action, latency);
        sdbs__unlock();
    }
    self->done(transfer, task);
}

/* Without memory for a copy, the read just goes on waiting. */
static bool send_copy(sdbs__hedge *self, sdbs__time now)
{
    sdbs__http *http = self->task->loop->http;
    const sdbs__transfer *first = self->first.transfer;
    sdbs__transfer *copy = sdbs__http_prepare(http, &self->endpoint->target);

    if (!copy)
        return false;
    copy->expects_large_reply = first->expects_large_reply;
    copy->reply_cap = first->reply_cap;
    sdbs__buffer_clear(&copy->request);
    sdbs__buffer_append(&copy->request, first->request.data, first->request.length);
    if (copy->request.failed ||
        !sdbs__http_start(http, copy, self->ends_at - now, on_end, &self->copy))
        return false;
    self->copy = (runner){self, copy, now};
    return true;
}

/* The policy is asked now and not at the start, as reads sent alongside have since taught it. */
static void on_late(sdbs__timer *timer)
{
    sdbs__hedge *self = SDBS__OWNER(timer, sdbs__hedge, timer);
    sdbs__hedge_policy *policy = &self->endpoint->hedge_policy;
    sdbs_loop *loop = self->task->loop;
    sdbs__time now = sdbs__now();
    sdbs__time waited = now - self->first.sent_at;

    if (loop->closing || now >= self->ends_at || self->first.transfer->reply.length > 0)
        return;
    /* While the loop was not running, the request may have lain unsent, or its reply unread. */
    if (now - self->looks_at > TIMER_SLACK) {
        look_again_at(self, now + SDBS__MIN(now - self->looks_at, SDBS__LEAST_HEDGE_DELAY));
        return;
    }

    bool has_connection = sdbs__connection_take(loop);
    sdbs__lock();
    sdbs__time delay = sdbs__hedge_policy_delay(policy, self->action);
    bool hedges = has_connection && waited >= delay && sdbs__hedge_policy_spend(policy);
    sdbs__unlock();

    if (hedges && send_copy(self, now))
        return;
    if (has_connection)
        sdbs__connection_release(loop);
    look_again_at(self, now + (waited < delay ? SDBS__MIN(delay - waited, waited) : waited));
}

bool sdbs__hedge_start(sdbs__hedge *hedge, sdbs__transfer *transfer, sdbs__time time_limit)
{
    sdbs__time now = sdbs__now();

    hedge->first = (runner){hedge, transfer, now};
    hedge->ends_at = now + time_limit;
    if (!sdbs__http_start(hedge->task->loop->http, transfer, time_limit, on_end, &hedge->first))
        return false;
    look_again_at(hedge, now + SDBS__LEAST_HEDGE_DELAY);
    return true;
}
