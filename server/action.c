#include "server/action.h"

static const struct {
    const char *name;
    uint64_t base_usage;
} actions[] = {
    [ACTION_CREATE_DOMAIN] = {"CreateDomain", USAGE_DOMAIN_CHANGE},
    [ACTION_DELETE_DOMAIN] = {"DeleteDomain", USAGE_DOMAIN_CHANGE},
    [ACTION_LIST_DOMAINS] = {"ListDomains", USAGE_DOMAIN_READ},
    [ACTION_DOMAIN_METADATA] = {"DomainMetadata", USAGE_DOMAIN_READ},
    [ACTION_PUT] = {"PutAttributes", USAGE_WRITE},
    [ACTION_DELETE] = {"DeleteAttributes", USAGE_WRITE},
    [ACTION_BATCH_PUT] = {"BatchPutAttributes", USAGE_WRITE},
    [ACTION_BATCH_DELETE] = {"BatchDeleteAttributes", USAGE_WRITE},
    [ACTION_GET] = {"GetAttributes", USAGE_GET},
    [ACTION_SELECT] = {"Select", USAGE_REFUSED_SELECT},
};

uint64_t sdbs__server_base_usage(server_action action)
{
    return actions[action].base_usage;
}

const char *sdbs__server_action_name(server_action action)
{
    return actions[action].name;
}

bool sdbs__server_action_named(server_action *out, server_text name)
{
    for (size_t i = 0; i < SDBS__COUNT(actions); i++) {
        if (text_is(name, actions[i].name)) {
            *out = (server_action)i;
            return true;
        }
    }
    return false;
}

static bool check_http(const server_request *request, server_reply *reply)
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
    if (request->params.count > MOST_PARAMS)
        return REFUSE(reply, InvalidHttpRequest, "The request has over %d parameters.",
                      MOST_PARAMS);
    if (request->body_bytes > 0 &&
        (strcmp(request->method, "POST") != 0 || !request->has_form_type || request->has_raw_nul))
        return REFUSE(reply, InvalidHttpRequest,
                      "A body must be a POST of application/x-www-form-urlencoded.");
    return true;
}

bool sdbs__server_check_request(const server_request *request, server_reply *reply)
{
    return check_http(request, reply) && sdbs__server_params_check_text(&request->params, reply);
}

/* The older version is still served, but lacks consistent reads and conditions. */
static bool check_version(const server_params *params, server_reply *reply)
{
    server_text version;

    if (!sdbs__server_param_require(&version, params, "Version", reply))
        return false;
    if (text_is(version, API_VERSION))
        return true;
    if (!text_is(version, "2007-11-07"))
        return REFUSE(reply, NoSuchVersion, "Version must be " API_VERSION ", not (%s).",
                      EXCERPT(version));
    for (const server_param *param = params->first; param < params->first + params->count;
         param++) {
        if (text_is(param->name, "ConsistentRead") ||
            strstr(param->name.bytes, "Expected.") == param->name.bytes)
            return REFUSE(reply, InvalidWSDLVersion, "%s needs Version " API_VERSION ".",
                          EXCERPT(param->name));
    }
    return true;
}

bool sdbs__server_choose_action(server_action *out, const server_params *params,
                                server_reply *reply)
{
    server_text name = sdbs__server_param(params, "Action");

    if (!name.bytes)
        return REFUSE(reply, MissingAction, "The request must contain the parameter Action.");
    if (!check_version(params, reply))
        return false;
    if (!sdbs__server_action_named(out, name))
        return REFUSE(reply, InvalidAction, "There is no action (%s).", EXCERPT(name));
    return true;
}
