#include "server/params.h"

#include <stdlib.h>

#include <microhttpd.h>

static int compare_text(server_text a, server_text b)
{
    int order = memcmp(a.bytes, b.bytes, SDBS__MIN(a.length, b.length));

    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int by_name(const void *a, const void *b)
{
    return compare_text(((const server_param *)a)->name, ((const server_param *)b)->name);
}

static int by_number(const void *a, const void *b)
{
    uint64_t left = ((const server_params *)a)->number;
    uint64_t right = ((const server_params *)b)->number;

    return (left > right) - (left < right);
}

/* Not MHD's own form reader, which takes only a POST and hands values over in pieces. */
static server_text unescape(char *text)
{
    if (!text)
        return text_of("");

    size_t plain = strcspn(text, "%+");
    if (!text[plain])
        return (server_text){text, plain};
    for (char *plus = strchr(text + plain, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    return (server_text){text, plain + MHD_http_unescape(text + plain)};
}

bool sdbs__server_params_decode(server_params *out, sdbs__buffer *form)
{
    size_t most = 1;

    for (const char *at = sdbs__buffer_text(form); most <= MOST_PARAMS && (at = strchr(at, '&'));
         at++)
        most++;
    *out = (server_params){.first = calloc(most, sizeof(server_param))};
    if (!out->first)
        return false;

    for (char *rest = form->data; rest && out->count < most;) {
        char *field = strsep(&rest, "&");

        if (*field) {
            server_param *param = &out->first[out->count++];

            param->name = unescape(strsep(&field, "="));
            param->value = unescape(field);
        }
    }
    qsort(out->first, out->count, sizeof(server_param), by_name);
    return true;
}

server_param *sdbs__server_param_find(const server_params *params, const char *name)
{
    size_t length = strlen(name);

    for (server_param *param = params->first; param < params->first + params->count; param++) {
        if (param->name.length == params->prefix_length + length &&
            memcmp(param->name.bytes + params->prefix_length, name, length) == 0)
            return param;
    }
    return NULL;
}

server_text sdbs__server_param(const server_params *params, const char *name)
{
    server_param *param = sdbs__server_param_find(params, name);

    if (!param)
        return (server_text){0};
    param->was_read = true;
    return param->value;
}

/* If the parameter is in the list, describes a member that holds it alone. */
static bool as_member(server_params *out, server_param *param, size_t prefix_length,
                      const char *list)
{
    size_t list_length = strlen(list);

    if (strncmp(param->name.bytes + prefix_length, list, list_length) != 0)
        return false;

    const char *number = param->name.bytes + prefix_length + list_length;
    size_t digits = strcspn(number, ".");
    *out = (server_params){param, 1, prefix_length + list_length + digits};
    return sdbs__parse_u64(&out->number, number, digits);
}

size_t sdbs__server_param_list(server_params *members, size_t capacity, const server_params *params,
                               const char *list)
{
    server_params previous = {0};
    size_t count = 0;

    /* Sorting by name has put each member's parameters side by side. */
    for (size_t i = 0; i < params->count; i++) {
        server_params member;

        if (!as_member(&member, &params->first[i], params->prefix_length, list)) {
            previous = (server_params){0};
            continue;
        }
        if (member.number == previous.number && member.prefix_length == previous.prefix_length) {
            previous.count++;
        } else {
            previous = member;
            count++;
        }
        if (count <= capacity)
            members[count - 1] = previous;
    }
    qsort(members, SDBS__MIN(count, capacity), sizeof(*members), by_number);
    return count;
}

/* The start of a parameter's full name, for a message. */
static server_text prefix_of(const server_params *params)
{
    return (server_text){params->count ? params->first->name.bytes : "", params->prefix_length};
}

bool sdbs__server_param_require(server_text *out, const server_params *params, const char *name,
                                server_reply *reply)
{
    *out = sdbs__server_param(params, name);
    if (!out->bytes)
        return REFUSE(reply, MissingParameter, "The request must contain the parameter %s%s.",
                      EXCERPT(prefix_of(params)), name);
    return true;
}

bool sdbs__server_param_name(server_text *out, const server_params *params, const char *name,
                             server_reply *reply)
{
    if (!sdbs__server_param_require(out, params, name, reply))
        return false;
    if (out->length == 0 || out->length > SDBS_MAX_TEXT_BYTES)
        return REFUSE(reply, InvalidParameterValue, "%s%s has %zu bytes; it must have 1 to %d.",
                      EXCERPT(prefix_of(params)), name, out->length, SDBS_MAX_TEXT_BYTES);
    return true;
}

bool sdbs__server_param_value(server_text *out, const server_params *params, const char *name,
                              server_reply *reply)
{
    *out = sdbs__server_param(params, name);
    if (out->length > SDBS_MAX_TEXT_BYTES)
        return REFUSE(reply, InvalidParameterValue, "%s%s has %zu bytes; the most is %d.",
                      EXCERPT(prefix_of(params)), name, out->length, SDBS_MAX_TEXT_BYTES);
    return true;
}

bool sdbs__server_param_flag(bool *out, const server_params *params, const char *name,
                             server_reply *reply)
{
    server_text value = sdbs__server_param(params, name);

    if (!value.bytes)
        return true;
    if (!text_is(value, "true") && !text_is(value, "false"))
        return REFUSE(reply, InvalidParameterValue, "%s%s must be true or false, not (%s).",
                      EXCERPT(prefix_of(params)), name, EXCERPT(value));
    *out = text_is(value, "true");
    return true;
}

bool sdbs__server_params_check_text(const server_params *params, server_reply *reply)
{
    for (size_t i = 0; i < params->count; i++) {
        const server_param *param = &params->first[i];

        if (i > 0 && text_equal(param->name, param[-1].name))
            return REFUSE(reply, InvalidParameterValue, "The parameter %s is repeated.",
                          EXCERPT(param->name));
        if (sdbs__utf8_valid_prefix(param->value.bytes, param->value.length) < param->value.length)
            return REFUSE(reply, InvalidParameterValue, "The value of %s is not UTF-8.",
                          EXCERPT(param->name));
    }
    return true;
}

/* botocore sends an empty list as "Attributes=" or "AttributeNames="; the Go SDK, in the singular.
 */
static bool is_empty_list(const server_param *param)
{
    const char *dot = strrchr(param->name.bytes, '.');
    const char *last_word = dot ? dot + 1 : param->name.bytes;

    return param->value.length == 0 &&
           (strcmp(last_word, "Attributes") == 0 || strcmp(last_word, "Attribute") == 0 ||
            strcmp(last_word, "AttributeNames") == 0);
}

bool sdbs__server_params_check_all_read(const server_params *params, server_reply *reply)
{
    for (size_t i = 0; i < params->count; i++) {
        const server_param *param = &params->first[i];

        if (!param->was_read && !is_empty_list(param))
            return REFUSE(reply, InvalidParameterValue, "This action has no parameter %s.",
                          EXCERPT(param->name));
    }
    return true;
}
