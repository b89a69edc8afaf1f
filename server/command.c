#include "server/command.h"

#include "server/xml.h"

enum {
    LONGEST_ECHOED_NAME = 450 /* leaves room in a reply's message for the words round it */
};

static bool refuse_for_memory(server_reply *reply)
{
    return REFUSE(reply, InternalError, "The server failed: out of memory.");
}

/* Programs compare this message, down to the name as they sent it and the last space. */
static bool check_domain_name(server_text name, server_reply *reply)
{
    if (!text_has_nul(name) &&
        sdbs__is_domain_text(name.bytes, SHORTEST_DOMAIN_NAME, SDBS_MAX_DOMAIN_NAME))
        return true;

    bool can_echo = name.length <= LONGEST_ECHOED_NAME && sdbs__server_fits_xml(name);
    return REFUSE(reply, InvalidParameterValue, "Value (%s) for parameter DomainName is invalid. ",
                  can_echo ? name.bytes : EXCERPT(name));
}

/* An expression that cannot be parsed names no domain, and whoever runs it will refuse it. */
static bool check_selected_name(server_text expression, server_reply *reply)
{
    sdbs__query query;
    sdbs_error ignored;
    sdbs_status status = sdbs__query_parse(&query, expression, NULL, 0, &ignored);
    bool ok = status != SDBS_OK || check_domain_name(query.from, reply);

    sdbs__query_dispose(&query);
    return status == SDBS_ERR_NO_MEMORY ? refuse_for_memory(reply) : ok;
}

/* No server issues a token that is empty or holds NUL, so the rest can pass for C strings. */
static bool read_token(server_command *out, const server_params *params, server_reply *reply)
{
    server_text token = sdbs__server_param(params, "NextToken");

    if (token.bytes && (token.length == 0 || text_has_nul(token)))
        return REFUSE_BAD_TOKEN(reply);
    out->next_token = token;
    return true;
}

static bool read_domain(server_command *out, const server_params *params, server_reply *reply)
{
    return sdbs__server_param_require(&out->domain, params, "DomainName", reply) &&
           check_domain_name(out->domain, reply);
}

static bool read_listing(server_command *out, const server_params *params, server_reply *reply)
{
    server_text given = sdbs__server_param(params, "MaxNumberOfDomains");

    out->page_size = LARGEST_DOMAIN_PAGE;
    if (given.bytes && (!sdbs__parse_u64(&out->page_size, given.bytes, given.length) ||
                        out->page_size < 1 || out->page_size > LARGEST_DOMAIN_PAGE))
        return REFUSE(reply, InvalidParameterValue,
                      "MaxNumberOfDomains must be from 1 to %d, not (%s).", LARGEST_DOMAIN_PAGE,
                      EXCERPT(given));
    return read_token(out, params, reply);
}

static bool read_wanted_name(server_command *out, const server_params *params, const char *name,
                             server_reply *reply)
{
    server_text wanted;

    if (!sdbs__server_param_name(&wanted, params, name, reply))
        return false;
    out->pairs[out->pair_count++] = (sdbs_attr){wanted.bytes, wanted.length};
    return true;
}

static bool read_get(server_command *out, const server_params *params, server_reply *reply)
{
    server_params numbered[SDBS_MAX_PAIRS];
    size_t count = sdbs__server_param_list(numbered, SDBS_MAX_PAIRS, params, "AttributeName.");
    bool has_bare = sdbs__server_param(params, "AttributeName").length > 0; /* or an empty list */
    server_text item;

    if (!sdbs__server_param_name(&item, params, "ItemName", reply))
        return false;
    if (count + has_bare > SDBS_MAX_PAIRS)
        return REFUSE(reply, TooManyRequestedAttributes, "A get may ask for at most %d attributes.",
                      SDBS_MAX_PAIRS);
    for (size_t i = 0; i < count; i++) {
        if (!read_wanted_name(out, &numbered[i], "", reply))
            return false;
    }
    if (has_bare && !read_wanted_name(out, params, "AttributeName", reply))
        return false;
    out->items[out->item_count++] =
        (sdbs_batch_item){item.bytes, item.length, out->pairs, out->pair_count};
    return sdbs__server_param_flag(&out->consistent, params, "ConsistentRead", reply);
}

static bool read_select(server_command *out, const server_params *params, server_reply *reply)
{
    return sdbs__server_param_require(&out->expression, params, "SelectExpression", reply) &&
           sdbs__server_param_flag(&out->consistent, params, "ConsistentRead", reply) &&
           check_selected_name(out->expression, reply) && read_token(out, params, reply);
}

static bool read_action(server_command *out, const server_params *params, size_t body_bytes,
                        server_reply *reply)
{
    switch (out->action) {
    case ACTION_LIST_DOMAINS:
        return read_listing(out, params, reply);
    case ACTION_SELECT:
        return read_select(out, params, reply);
    case ACTION_GET:
        return read_get(out, params, reply) && read_domain(out, params, reply);
    case ACTION_PUT:
    case ACTION_DELETE:
        return sdbs__server_read_write(out, params, reply) && read_domain(out, params, reply) &&
               sdbs__server_read_condition(&out->condition, params, reply);
    case ACTION_BATCH_PUT:
    case ACTION_BATCH_DELETE:
        return sdbs__server_read_batch(out, params, body_bytes, reply) &&
               read_domain(out, params, reply);
    case ACTION_CREATE_DOMAIN:
    case ACTION_DELETE_DOMAIN:
    case ACTION_DOMAIN_METADATA:
        break;
    }
    return read_domain(out, params, reply);
}

bool sdbs__server_command_read(server_command *out, server_action action,
                               const server_params *params, size_t body_bytes, server_reply *reply)
{
    /* Each pair takes at least one parameter. */
    *out = (server_command){.action = action, .pairs = malloc(params->count * sizeof(sdbs_attr))};
    if (!out->pairs)
        return refuse_for_memory(reply);
    return read_action(out, params, body_bytes, reply) &&
           sdbs__server_params_check_all_read(params, reply);
}
