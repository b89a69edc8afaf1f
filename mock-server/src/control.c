#include "control.h"

#include <inttypes.h>

#include "control_json.h"
#include "faults.h"
#include "server.h"

typedef struct control_call {
    sdbs_mock *mock;
    const server_params *params;
    mock_control_reply *reply; /* a body left empty becomes {} */
    sdbs_mock_error *error;
} control_call;

/* Returns false with the error set. The status is then 400 or 500, unless it has set another. */
typedef bool handler(const control_call *call);

#define REJECT(call, status, ...) \
    ((call)->reply->http_status = (status), BAD_ARGUMENT((call)->error, __VA_ARGS__))

static const char *optional_text(const control_call *call, const char *name)
{
    return sdbs__server_param(call->params, name).bytes;
}

static bool require(const control_call *call, const char *name)
{
    return optional_text(call, name) ||
           BAD_ARGUMENT(call->error, "the parameter '%s' is missing", name);
}

/* If the parameter is absent, `out` keeps its value. */
static bool read_number(uint64_t *out, const control_call *call, const char *name, uint64_t most)
{
    server_text given = sdbs__server_param(call->params, name);

    if (given.bytes && (!sdbs__parse_u64(out, given.bytes, given.length) || *out > most))
        return BAD_ARGUMENT(call->error, "%s must be a number from 0 to %" PRIu64 ", not '%s'",
                            name, most, EXCERPT(given));
    return true;
}

static bool show_settings(const control_call *call)
{
    pthread_mutex_lock(&call->mock->lock);
    sdbs__mock_json_settings(&call->reply->body, &call->mock->settings);
    pthread_mutex_unlock(&call->mock->lock);
    return true;
}

static bool change_settings(const control_call *call)
{
    mock_settings *settings = &call->mock->settings;
    bool ok = true;

    pthread_mutex_lock(&call->mock->lock);
    const mock_settings before = *settings;
    for (size_t i = 0; ok && i < call->params->count; i++) {
        const server_param *param = &call->params->first[i];

        ok = sdbs__mock_settings_assign(settings, param->name, param->value.bytes, call->error);
    }
    if (!ok)
        sdbs__mock_settings_restore(settings, &before);
    if (settings->stale_ms == 0)
        sdbs__mock_replica_drop(&call->mock->replica);
    pthread_mutex_unlock(&call->mock->lock);
    return ok && show_settings(call);
}

/* The only argument that a control of one domain can find wrong is the domain. */
static bool domain_was_found(const control_call *call, bool changed)
{
    if (!changed && call->error->bad_argument)
        call->reply->http_status = 404;
    return changed;
}

static bool set_quota(const control_call *call)
{
    const char *domain = optional_text(call, "domain");
    uint64_t bytes = 0;

    return require(call, "domain") && require(call, "bytes") &&
           read_number(&bytes, call, "bytes", INT64_MAX) &&
           domain_was_found(call,
                            sdbs_mock_set_domain_bytes(call->mock, domain, bytes, call->error));
}

static bool fill_domain(const control_call *call)
{
    const char *domain = optional_text(call, "domain");

    return require(call, "domain") &&
           domain_was_found(call, sdbs_mock_fill_domain(call->mock, domain, call->error));
}

static bool export_domain(const control_call *call)
{
    const char *domain = optional_text(call, "domain");
    uint64_t ms = 0;

    return require(call, "domain") && require(call, "ms") &&
           read_number(&ms, call, "ms", UINT32_MAX) &&
           domain_was_found(call,
                            sdbs_mock_export_domain(call->mock, domain, (uint32_t)ms, call->error));
}

static bool read_kind(sdbs_mock_fault_kind *out, const control_call *call)
{
    server_text name = sdbs__server_param(call->params, "kind");

    *out = sdbs__mock_fault_named(name);
    if (*out == SDBS_MOCK_FAULT_NONE)
        return BAD_ARGUMENT(call->error, "kind must be " SCRIPTED_FAULT_NAMES ", not '%s'",
                            EXCERPT(name));
    if (*out != SDBS_MOCK_FAULT_REPLY &&
        (optional_text(call, "http_status") || optional_text(call, "body")))
        return BAD_ARGUMENT(call->error, "http_status and body are only for kind=reply");
    return true;
}

static bool script_fault(const control_call *call)
{
    sdbs_mock_fault *fault = SDBS_MOCK_FAULT(.action = optional_text(call, "action"),
                                             .domain = optional_text(call, "domain"),
                                             .body = optional_text(call, "body"));
    uint64_t http_status = 0;
    uint64_t skip = 0;
    uint64_t times = 1;

    if (!require(call, "kind") || !read_kind(&fault->kind, call) ||
        !read_number(&http_status, call, "http_status", INT32_MAX) ||
        !read_number(&fault->delay_ms, call, "delay_ms", LONGEST_DELAY_MS) ||
        !read_number(&skip, call, "skip", SIZE_MAX) ||
        !read_number(&times, call, "times", SIZE_MAX))
        return false;
    if (times == 0)
        return BAD_ARGUMENT(call->error, "times must be at least 1");
    fault->http_status = (int)http_status;
    fault->skip = (size_t)skip;
    fault->times = (size_t)times;
    return sdbs_mock_script(call->mock, fault, call->error);
}

static bool clear_script(const control_call *call)
{
    sdbs_mock_clear_script(call->mock);
    return true;
}

static bool show_log(const control_call *call)
{
    sdbs_mock_log *log = sdbs_mock_read_log(call->mock);

    if (!log)
        return NO_MEMORY(call->error);
    sdbs__mock_json_log(&call->reply->body, log);
    sdbs_mock_log_free(log);
    return true;
}

static bool clear_log(const control_call *call)
{
    sdbs_mock_clear_log(call->mock);
    return true;
}

static bool reset(const control_call *call)
{
    return sdbs_mock_reset(call->mock, call->error);
}

typedef struct route {
    const char *name; /* after CONTROL_PREFIX */
    const char *allow;
    handler *on_get;
    handler *on_post;
    handler *on_delete;
    const char *post_params; /* NULL for any, repeated or not; other methods take none */
} route;

static const route routes[] = {
    {"settings", "GET, POST", show_settings, change_settings, NULL, NULL},
    {"quota", "POST", NULL, set_quota, NULL, "domain bytes"},
    {"fill", "POST", NULL, fill_domain, NULL, "domain"},
    {"export", "POST", NULL, export_domain, NULL, "domain ms"},
    {"script", "POST, DELETE", NULL, script_fault, clear_script,
     "kind action domain skip times delay_ms http_status body"},
    {"log", "GET, DELETE", show_log, NULL, clear_log, ""},
    {"reset", "POST", NULL, reset, NULL, ""},
};

static const route *find_route(const char *name)
{
    for (size_t i = 0; i < SDBS__COUNT(routes); i++) {
        if (strcmp(name, routes[i].name) == 0)
            return &routes[i];
    }
    return NULL;
}

static handler *find_handler(const route *found, const char *method)
{
    if (strcmp(method, "GET") == 0)
        return found->on_get;
    if (strcmp(method, "POST") == 0)
        return found->on_post;
    return strcmp(method, "DELETE") == 0 ? found->on_delete : NULL;
}

static bool is_among(server_text name, const char *words)
{
    while (*words) {
        server_text word = {words, strcspn(words, " ")};

        if (text_equal(word, name))
            return true;
        words += word.length + strspn(words + word.length, " ");
    }
    return false;
}

static bool check_params(const control_call *call, const char *known)
{
    for (size_t i = 0; i < call->params->count; i++) {
        const server_param *param = &call->params->first[i];

        if (known && !is_among(param->name, known))
            return BAD_ARGUMENT(call->error, "there is no parameter '%s'; this route takes: %s",
                                EXCERPT(param->name), *known ? known : "none");
        if (known && i > 0 && text_equal(param->name, param[-1].name))
            return BAD_ARGUMENT(call->error, "%s is repeated", EXCERPT(param->name));
        if (strlen(param->value.bytes) != param->value.length)
            return BAD_ARGUMENT(call->error, "%s contains NUL", EXCERPT(param->name));
    }
    return true;
}

static bool check_http(const control_call *call, const server_request *request)
{
    if (request->uri_bytes > LONGEST_URI)
        return REJECT(call, 414, "the URI has over %d bytes; send a form", LONGEST_URI);
    if (request->body_bytes > LARGEST_BODY)
        return REJECT(call, 413, "the body has over %d bytes", LARGEST_BODY);
    if (request->body_bytes > 0 && (!request->has_form_type || request->has_raw_nul))
        return REJECT(call, 415, "a body must be application/x-www-form-urlencoded");
    return true;
}

static bool dispatch(const control_call *call, const char *method, const char *name)
{
    const route *found = find_route(name);

    if (!found)
        return REJECT(
            call, 404,
            "there is no route '%s'; try settings, quota, fill, export, script, log or reset",
            EXCERPT(text_of(name)));

    handler *handle = find_handler(found, method);
    if (!handle) {
        call->reply->allow = found->allow;
        return REJECT(call, 405, CONTROL_PREFIX "%s takes %s", found->name, found->allow);
    }
    return check_params(call, handle == found->on_post ? found->post_params : "") && handle(call);
}

void sdbs__mock_control(mock_control_reply *reply, sdbs_mock *mock, const char *method,
                        const char *path, const server_request *request)
{
    sdbs_mock_error error = {0};
    const control_call call = {mock, &request->params, reply, &error};

    if (check_http(&call, request) && dispatch(&call, method, path + strlen(CONTROL_PREFIX))) {
        reply->http_status = 200;
        if (reply->body.length == 0)
            sdbs__buffer_puts(&reply->body, "{}");
    } else {
        if (reply->http_status == 0)
            reply->http_status = error.bad_argument ? 400 : 500;
        sdbs__mock_json_error(&reply->body, error.message);
    }
    sdbs__buffer_puts(&reply->body, "\n");
}
