/* From a request to its action, through the checks that all actions share. */
#include "actions.h"

#include "auth.h"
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
    const char *name;
    mock_action *run;
    action_kind kind;
    uint64_t base_usage; /* the cost unless it succeeds and names another */
} action;

static const action actions[] = {
    {"CreateDomain", sdbs__mock_create_domain, DOMAIN_WRITE, USAGE_DOMAIN_CHANGE},
    {"DeleteDomain", sdbs__mock_delete_domain, DOMAIN_WRITE, USAGE_DOMAIN_CHANGE},
    {"ListDomains", sdbs__mock_list_domains, DOMAIN_READ, USAGE_DOMAIN_READ},
    {"DomainMetadata", sdbs__mock_domain_metadata, DOMAIN_READ, USAGE_DOMAIN_READ},
    {"PutAttributes", sdbs__mock_put_attributes, ITEM_WRITE, USAGE_WRITE},
    {"DeleteAttributes", sdbs__mock_delete_attributes, ITEM_WRITE, USAGE_WRITE},
    {"BatchPutAttributes", sdbs__mock_batch_put_attributes, ITEM_WRITE, USAGE_WRITE},
    {"BatchDeleteAttributes", sdbs__mock_batch_delete_attributes, ITEM_WRITE, USAGE_WRITE},
    {"GetAttributes", sdbs__mock_get_attributes, ITEM_READ, USAGE_GET},
    {"Select", sdbs__mock_select, ITEM_READ, USAGE_REFUSED_SELECT},
};

static const action *find_action(mock_text name)
{
    for (size_t i = 0; i < SDBS__COUNT(actions); i++) {
        if (text_is(name, actions[i].name))
            return &actions[i];
    }
    return NULL;
}

bool sdbs__mock_is_action(const char *name)
{
    return find_action(text_of(name)) != NULL;
}

static bool check_http(const mock_request *request, mock_reply *reply)
{
    if (!request->method)
        return REFUSE(reply, UnsupportedHttpVerb, "The method must be GET or POST.");
    if (request->uri_bytes > LONGEST_URI)
        return REFUSE(reply, URITooLong, "The URI has over %d bytes; use POST.", LONGEST_URI);
    if (!request->has_root_path)
        return REFUSE(reply, InvalidURI, "The path must be /.");
    if (!*request->host)
        return REFUSE(reply, InvalidHttpRequest, "The request has no Host header.");
    if (request->body_bytes > LARGEST_BODY)
        return REFUSE(reply, InvalidHttpRequest, "The body has over %d bytes.", LARGEST_BODY);
    if (request->body_bytes > 0 &&
        (strcmp(request->method, "POST") != 0 || !request->has_form_type || request->has_raw_nul))
        return REFUSE(reply, InvalidHttpRequest,
                      "A body must be a POST of application/x-www-form-urlencoded.");
    return true;
}

/* The older version is still served, but lacks consistent reads and conditions. */
static bool check_version(const mock_params *params, mock_reply *reply)
{
    mock_text version;

    if (!sdbs__mock_param_require(&version, params, "Version", reply))
        return false;
    if (text_is(version, API_VERSION))
        return true;
    if (!text_is(version, "2007-11-07"))
        return REFUSE(reply, NoSuchVersion, "Version must be " API_VERSION ", not (%s).",
                      EXCERPT(version));
    for (const mock_param *param = params->first; param < params->first + params->count; param++) {
        if (text_is(param->name, "ConsistentRead") ||
            strstr(param->name.bytes, "Expected.") == param->name.bytes)
            return REFUSE(reply, InvalidWSDLVersion, "%s needs Version " API_VERSION ".",
                          EXCERPT(param->name));
    }
    return true;
}

static bool choose_action(const action **out, const mock_params *params, mock_reply *reply)
{
    mock_text name = sdbs__mock_param(params, "Action");

    if (!name.bytes)
        return REFUSE(reply, MissingAction, "The request must contain the parameter Action.");
    if (!check_version(params, reply))
        return false;
    *out = find_action(name);
    if (!*out)
        return REFUSE(reply, InvalidAction, "There is no action (%s).", EXCERPT(name));
    return true;
}

static bool run_in_transaction(const action *chosen, const mock_call *call)
{
    mock_reply *reply = call->reply;

    reply->box_usage = chosen->base_usage;
    sdbs__mock_reply_begin(reply, chosen->name);
    sdbs__mock_db_begin(call->db);

    bool ok = chosen->run(call) && sdbs__mock_params_check_all_read(call->params, reply);
    if (ok)
        sdbs__mock_reply_end(reply, chosen->name);
    else
        reply->box_usage = chosen->base_usage;

    bool commit = ok && !reply->body.failed;
    const char *failure = sdbs__mock_db_end(call->db, commit);
    /* This outranks a refusal, which may only be its symptom: a failed query finds no domain. */
    if (failure || reply->body.failed)
        return REFUSE(reply, InternalError, "The server failed: %s.",
                      failure ? failure : "out of memory");
    return ok;
}

static bool wants_consistency(const mock_params *params)
{
    const mock_param *flag = sdbs__mock_param_find(params, "ConsistentRead");

    return flag && text_is(flag->value, "true");
}

/* Under stale-ms, a read that need not be consistent goes to the replica; a write, there later. */
static bool run_with_replica(const action *chosen, const mock_call *call, mock_replica *replica)
{
    int64_t stale_ms = call->settings->stale_ms;

    if (replica->db)
        sdbs__mock_replica_catch_up(replica, stale_ms);
    if (replica->db && chosen->kind == ITEM_READ && !wants_consistency(call->params)) {
        mock_call stale = *call;

        stale.db = replica->db;
        stale.current_db = call->db;
        return run_in_transaction(chosen, &stale);
    }
    if (stale_ms == 0 || chosen->kind == ITEM_READ || chosen->kind == DOMAIN_READ)
        return run_in_transaction(chosen, call);

    if (!sdbs__mock_replica_prepare(replica, call) || !run_in_transaction(chosen, call))
        return false;
    sdbs__mock_replica_follow(replica, chosen->run, call);
    return true;
}

/* A write to no domain passes, for its action to refuse. */
static bool check_write_rate(const action *chosen, const mock_call *call, sdbs__link *buckets)
{
    int64_t rate = call->settings->write_rate;

    if (rate == 0 || chosen->kind != ITEM_WRITE)
        return true;

    int64_t id = sdbs__mock_domain_id(call->db, sdbs__mock_param(call->params, "DomainName"));
    return id == 0 || sdbs__mock_throttle_admit(buckets, id, rate, call->reply);
}

static bool check_and_run(mock_reply *reply, sdbs_mock *mock, const mock_request *request)
{
    const mock_settings *settings = &mock->settings;
    const mock_params *params = &request->params;
    const action *chosen;

    if (!check_http(request, reply) || !sdbs__mock_params_check_text(params, reply) ||
        !sdbs__mock_authenticate(request, settings, reply) ||
        !choose_action(&chosen, params, reply))
        return false;

    /* The clock is read last, so that Expires is judged at the moment of applying. */
    const mock_call call = {
        .params = params,
        .body_bytes = request->body_bytes,
        .settings = settings,
        .now_ms = sdbs__mock_epoch_ms() + settings->clock_skew_ms,
        .db = mock->db,
        .spells = &mock->spells,
        .reply = reply,
    };
    return sdbs__mock_check_time(params, call.now_ms, settings->expires_tolerance_ms, reply) &&
           check_write_rate(chosen, &call, &mock->write_buckets) &&
           run_with_replica(chosen, &call, &mock->replica);
}

void sdbs__mock_perform(mock_reply *reply, sdbs_mock *mock, const mock_request *request)
{
    if (!check_and_run(reply, mock, request))
        sdbs__mock_reply_write_error(reply);
    if (mock->on_performed)
        mock->on_performed(mock, request, reply);
}
