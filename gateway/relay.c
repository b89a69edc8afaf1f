#include "gateway/relay.h"

#include "gateway/clock.h"
#include "gateway/report.h"

enum {
    /* An operation takes three times the memory of a call that waits, and this many keep all the
     * library's connections and batches full. */
    ITEM_SLOTS = 2048,
    SELECT_SLOTS = 48 /* each may hold some megabytes of its domains' pages */
};

static void perform_on_worker(sdbs__link *job)
{
    domains_perform(SDBS__OWNER(job, relay_call, link));
}

static void collect_from_workers(sdbs_loop *loop, void *data)
{
    gateway_relay *relay = data;

    (void)loop;
    for (sdbs__link *job; (job = workers_collect(relay->workers));)
        call_finish(SDBS__OWNER(job, relay_call, link));
}

bool relay_open(gateway_relay *relay)
{
    sdbs_error *error = NULL;

    queue_init(&relay->item_queue, ITEM_SLOTS);
    queue_init(&relay->select_queue, SELECT_SLOTS);
    table_cache_init(&relay->tables);
    if (sdbs_loop_accept_wakes(relay->loop, collect_from_workers, relay, &error) < 0) {
        report("%s", sdbs_error_message(error));
        sdbs_error_free(error);
        return false;
    }
    relay->workers = workers_start(relay->loop, perform_on_worker);
    return relay->workers || COMPLAIN("cannot start the worker threads");
}

void relay_close(gateway_relay *relay)
{
    workers_stop(relay->workers);
    table_cache_dispose(&relay->tables);
}

static bool is_overdue(sdbs__link *job)
{
    return SDBS__OWNER(job, relay_call, link)->deadline_ms <= monotonic_ms();
}

void relay_sweep(gateway_relay *relay)
{
    for (sdbs__link *job; (job = queue_withdraw(&relay->item_queue, is_overdue)) ||
                          (job = queue_withdraw(&relay->select_queue, is_overdue)) ||
                          (job = workers_withdraw(relay->workers, is_overdue));)
        call_turn_away(SDBS__OWNER(job, relay_call, link));
}

/* A call may finish at once, and so come back here. */
static void route_queued(gateway_relay *relay)
{
    if (relay->is_dequeuing)
        return;
    relay->is_dequeuing = true;
    for (sdbs__link *job;
         (job = queue_take(&relay->item_queue)) || (job = queue_take(&relay->select_queue));) {
        relay_call *call = SDBS__OWNER(job, relay_call, link);

        call->is_routed = true;
        route_call(call);
    }
    relay->is_dequeuing = false;
}

bool count_refusal(gateway_relay *relay, gateway_refusal kind)
{
    relay->vitals.refusals[kind]++;
    return false;
}

bool refuse_overload(relay_call *call)
{
    count_refusal(call->relay, REFUSED_OVERLOAD);
    return REFUSE(&call->reply, ServiceUnavailable,
                  "The gateway has too many requests under way. Try again later.");
}

void call_turn_away(relay_call *call)
{
    refuse_overload(call);
    call_finish(call);
}

/* In the mock's order. */
static bool admit(relay_call *call, const server_request *request)
{
    gateway_relay *relay = call->relay;
    const server_params *params = &request->params;
    server_reply *reply = &call->reply;
    server_action action;

    if (!sdbs__server_check_request(request, reply))
        return count_refusal(relay, REFUSED_INVALID);
    if (!sdbs__server_authenticate(request, relay->credentials, reply))
        return count_refusal(relay, REFUSED_UNSIGNED);
    if (!sdbs__server_choose_action(&action, params, reply))
        return count_refusal(relay, REFUSED_INVALID);
    if (!sdbs__server_check_time(params, epoch_ms(), 0, reply))
        return count_refusal(relay, REFUSED_UNSIGNED);
    reply->box_usage = sdbs__server_base_usage(action);
    if (!sdbs__server_command_read(&call->command, action, params, request->body_bytes, reply))
        return count_refusal(relay, REFUSED_INVALID);
    return relay->vitals.requests_in_flight < (size_t)relay->options->max_requests ||
           refuse_overload(call);
}

static bool is_for_whole_domains(server_action action)
{
    return action == ACTION_CREATE_DOMAIN || action == ACTION_DELETE_DOMAIN ||
           action == ACTION_LIST_DOMAINS || action == ACTION_DOMAIN_METADATA;
}

static void enqueue(relay_call *call)
{
    gateway_relay *relay = call->relay;
    server_action action = call->command.action;

    call->lane = queue_lane_for(action == ACTION_SELECT ? &relay->select_queue : &relay->item_queue,
                                call->domain ? call->domain : "",
                                action != ACTION_SELECT && action != ACTION_GET);
    queue_add(call->lane, &call->link);
    route_queued(relay);
}

void relay_start(relay_call *call, const server_request *request)
{
    gateway_relay *relay = call->relay;

    if (!admit(call, request)) {
        call_finish(call);
        return;
    }
    call->is_in_flight = true;
    relay->vitals.requests_in_flight++;
    call->deadline_ms = monotonic_ms() + relay->options->timeout_ms;
    if (is_for_whole_domains(call->command.action)) {
        if (!workers_submit(relay->workers, &call->link))
            call_turn_away(call);
    } else {
        route_find_domain(call);
        enqueue(call);
    }
}

uint32_t call_timeout_ms(const relay_call *call)
{
    int64_t left_ms = call->deadline_ms - monotonic_ms();

    return left_ms > 0 ? (uint32_t)left_ms : 1;
}

void call_finish(relay_call *call)
{
    gateway_relay *relay = call->relay;
    server_reply *reply = &call->reply;

    /* The sum is SimpleDB's word, which may be anything. */
    if (call->box_usage > 0 && call->box_usage < 1e6)
        reply->box_usage = (uint64_t)(call->box_usage * 1e10 + 0.5);
    if (!reply->code) {
        sdbs__server_reply_end(reply, sdbs__server_action_name(call->command.action));
        if (reply->body.failed)
            (void)REFUSE(reply, InternalError, "The gateway ran out of memory.");
    }
    if (reply->code)
        sdbs__server_reply_write_error(reply);
    if (call->is_in_flight)
        relay->vitals.requests_in_flight--;
    if (call->is_routed)
        queue_release(call->lane);
    command_dispose(&call->command);
    call->on_answered(call);
    route_queued(relay);
}
