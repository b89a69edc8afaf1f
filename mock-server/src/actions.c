/* From a request to its action, through the checks that all actions share. */
#include "actions.h"

#include "auth.h"
#include "clock.h"

typedef struct action {
    const char *name;
    bool (*run)(const mock_call *call);
    uint64_t base_usage; /* the cost unless it succeeds and names another */
} action;

static const action actions[] = {
    {"CreateDomain", sdbs__mock_create_domain, USAGE_DOMAIN_CHANGE},
    {"DeleteDomain", sdbs__mock_delete_domain, USAGE_DOMAIN_CHANGE},
    {"ListDomains", sdbs__mock_list_domains, USAGE_DOMAIN_READ},
    {"DomainMetadata", sdbs__mock_domain_metadata, USAGE_DOMAIN_READ},
    {"PutAttributes", sdbs__mock_put_attributes, USAGE_WRITE},
    {"DeleteAttributes", sdbs__mock_delete_attributes, USAGE_WRITE},
    {"BatchPutAttributes", sdbs__mock_batch_put_attributes, USAGE_WRITE},
    {"BatchDeleteAttributes", sdbs__mock_batch_delete_attributes, USAGE_WRITE},
    {"GetAttributes", sdbs__mock_get_attributes, USAGE_GET},
    {"Select", sdbs__mock_select, USAGE_REFUSED_SELECT},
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

static bool choose_action(const action **out, const mock_params *params, mock_reply *reply)
{
    mock_text name = sdbs__mock_param(params, "Action");
    mock_text version;

    if (!name.bytes)
        return REFUSE(reply, MissingAction, "The request must contain the parameter Action.");
    if (!sdbs__mock_param_require(&version, params, "Version", reply))
        return false;
    if (!text_is(version, API_VERSION))
        return REFUSE(reply, NoSuchVersion, "Version must be " API_VERSION ", not (%s).",
                      EXCERPT(version));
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

    /* This outranks a refusal, which may only be its symptom: a failed query finds no domain. */
    const char *failure = sdbs__mock_db_end(call->db, ok && !reply->body.failed);
    if (failure || reply->body.failed)
        return REFUSE(reply, InternalError, "The server failed: %s.",
                      failure ? failure : "out of memory");
    return ok;
}

static bool check_and_run(mock_reply *reply, const mock_request *request,
                          const mock_settings *settings, mock_db *db)
{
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
        .db = db,
        .reply = reply,
    };
    return sdbs__mock_check_time(params, call.now_ms, settings->expires_tolerance_ms, reply) &&
           run_in_transaction(chosen, &call);
}

void sdbs__mock_perform(mock_reply *reply, const mock_request *request,
                        const mock_settings *settings, mock_db *db)
{
    if (!check_and_run(reply, request, settings, db))
        sdbs__mock_reply_write_error(reply);
}
