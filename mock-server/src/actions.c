/* From a request to its action, and the store and transaction that it runs in. */
#include "actions.h"

#include "clock.h"
#include "server.h"
#include "throttle.h"

typedef enum action_kind {
    DOMAIN_READ,
    DOMAIN_WRITE,
    ITEM_READ,
    ITEM_WRITE
} action_kind;

typedef struct action {
    mock_action *run;
    action_kind kind;
} action;

static const action actions[] = {
    [ACTION_CREATE_DOMAIN] = {sdbs__mock_create_domain, DOMAIN_WRITE},
    [ACTION_DELETE_DOMAIN] = {sdbs__mock_delete_domain, DOMAIN_WRITE},
    [ACTION_LIST_DOMAINS] = {sdbs__mock_list_domains, DOMAIN_READ},
    [ACTION_DOMAIN_METADATA] = {sdbs__mock_domain_metadata, DOMAIN_READ},
    [ACTION_PUT] = {sdbs__mock_write, ITEM_WRITE},
    [ACTION_DELETE] = {sdbs__mock_write, ITEM_WRITE},
    [ACTION_BATCH_PUT] = {sdbs__mock_write, ITEM_WRITE},
    [ACTION_BATCH_DELETE] = {sdbs__mock_write, ITEM_WRITE},
    [ACTION_GET] = {sdbs__mock_get_attributes, ITEM_READ},
    [ACTION_SELECT] = {sdbs__mock_select, ITEM_READ},
};

static bool run_in_transaction(const action *chosen, const mock_call *call)
{
    const char *name = sdbs__server_action_name(call->command->action);
    server_reply *reply = call->reply;

    sdbs__server_reply_begin(reply, name);
    sdbs__mock_db_begin(call->db);

    bool ok = chosen->run(call);
    if (ok)
        sdbs__server_reply_end(reply, name);
    else
        reply->box_usage = sdbs__server_base_usage(call->command->action);

    bool commit = ok && !reply->body.failed;
    const char *failure = sdbs__mock_db_end(call->db, commit);
    /* This outranks a refusal, which may only be its symptom: a failed query finds no domain. */
    if (failure || reply->body.failed)
        return REFUSE(reply, InternalError, "The server failed: %s.",
                      failure ? failure : "out of memory");
    return ok;
}

/* Under stale-ms, a read that need not be consistent goes to the replica; a write, there later. */
static bool run_with_replica(const action *chosen, const mock_call *call,
                             const server_params *params, mock_replica *replica)
{
    int64_t stale_ms = call->settings->stale_ms;

    if (replica->db)
        sdbs__mock_replica_catch_up(replica, stale_ms);
    if (replica->db && chosen->kind == ITEM_READ && !call->command->consistent) {
        mock_call stale = *call;

        stale.db = replica->db;
        stale.current_db = call->db;
        return run_in_transaction(chosen, &stale);
    }
    if (stale_ms == 0 || chosen->kind == ITEM_READ || chosen->kind == DOMAIN_READ)
        return run_in_transaction(chosen, call);

    if (!sdbs__mock_replica_prepare(replica, call) || !run_in_transaction(chosen, call))
        return false;
    sdbs__mock_replica_follow(replica, chosen->run, call->command->action, params);
    return true;
}

/* A write to no domain passes, for its action to refuse. */
static bool check_write_rate(const action *chosen, const mock_call *call,
                             const server_params *params, sdbs__link *buckets)
{
    int64_t rate = call->settings->write_rate;

    if (rate == 0 || chosen->kind != ITEM_WRITE)
        return true;

    int64_t id = sdbs__mock_domain_id(call->db, sdbs__server_param(params, "DomainName"));
    return id == 0 || sdbs__mock_throttle_admit(buckets, id, rate, call->reply);
}

static bool check_and_run(server_reply *reply, sdbs_mock *mock, const server_request *request)
{
    const mock_settings *settings = &mock->settings;
    const server_params *params = &request->params;
    server_command command;
    server_action named;

    if (!sdbs__server_check_request(request, reply) ||
        !sdbs__server_authenticate(request, settings->credentials, reply) ||
        !sdbs__server_choose_action(&named, params, reply))
        return false;

    /* The clock is read last, so that Expires is judged at the moment of applying. */
    const mock_call call = {
        .command = &command,
        .settings = settings,
        .now_ms = sdbs__mock_epoch_ms() + settings->clock_skew_ms,
        .db = mock->db,
        .spells = &mock->spells,
        .reply = reply,
    };
    const action *chosen = &actions[named];
    if (!sdbs__server_check_time(params, call.now_ms, settings->expires_tolerance_ms, reply) ||
        !check_write_rate(chosen, &call, params, &mock->write_buckets))
        return false;

    reply->box_usage = sdbs__server_base_usage(named);
    bool ok = sdbs__server_command_read(&command, named, params, request->body_bytes, reply) &&
              run_with_replica(chosen, &call, params, &mock->replica);
    command_dispose(&command);
    return ok;
}

void sdbs__mock_perform(server_reply *reply, sdbs_mock *mock, const server_request *request)
{
    if (!check_and_run(reply, mock, request))
        sdbs__server_reply_write_error(reply);
    if (mock->on_performed)
        mock->on_performed(mock, request, reply);
}
