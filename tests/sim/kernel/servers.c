#include "kernel/servers.h"

#include <stdio.h>

#include "kernel/trace.h"
#include "src/faults.h"
#include "src/server.h"

enum {
    FIRST_PORT = 8001,
    MAX_ATTRIBUTES = 48 /* of an item, that an observer can see */
};

typedef struct server {
    sdbs_mock *mock;                   /* NULL once it has stopped */
    SIM_ARRAY(sim_attempt *) attempts; /* in the order of their request IDs */
} server;

static SIM_ARRAY(server) servers;
static void (*observe)(const sim_request *request);

static const char *host_of(const sdbs_mock *mock)
{
    return mock->url + strlen("http://");
}

static server *server_of(const sdbs_mock *mock)
{
    for (size_t i = 0; i < servers.count; i++) {
        if (servers.at[i].mock == mock)
            return &servers.at[i];
    }
    return NULL;
}

sdbs_mock *sim_server_at(const char *host)
{
    for (size_t i = 0; i < servers.count; i++) {
        if (servers.at[i].mock && strcmp(host_of(servers.at[i].mock), host) == 0)
            return servers.at[i].mock;
    }
    return NULL;
}

/* Unlike sdbs__server_param(), this leaves a stray parameter for the service to refuse. */
static const char *peek(const server_params *params, const char *name)
{
    const server_param *param = sdbs__server_param_find(params, name);

    return param ? param->value.bytes : "";
}

static sim_request view_of(const server_params *params, server_params items[SDBS_MAX_BATCH_ITEMS])
{
    sim_request view = {
        .action = peek(params, "Action"), .domain = peek(params, "DomainName"), .params = items};
    size_t count = sdbs__server_param_list(items, SDBS_MAX_BATCH_ITEMS, params, "Item.");

    for (; view.item_count < SDBS__MIN(count, SDBS_MAX_BATCH_ITEMS); view.item_count++)
        view.items[view.item_count] = peek(&items[view.item_count], ".ItemName");
    if (sdbs__server_param_find(params, "ItemName")) {
        items[0] = *params;
        view.items[0] = peek(params, "ItemName");
        view.item_count = 1;
    }
    return view;
}

static size_t list_pairs(server_params pairs[MAX_ATTRIBUTES], const server_params *params)
{
    size_t count = sdbs__server_param_list(pairs, MAX_ATTRIBUTES, params,
                                           params->prefix_length ? ".Attribute." : "Attribute.");

    return SDBS__MIN(count, MAX_ATTRIBUTES);
}

const char *sim_request_value(const sim_request *request, size_t item, const char *attribute)
{
    server_params pairs[MAX_ATTRIBUTES];
    size_t count = list_pairs(pairs, &request->params[item]);

    for (size_t i = 0; i < count; i++) {
        if (strcmp(peek(&pairs[i], ".Name"), attribute) == 0)
            return peek(&pairs[i], ".Value");
    }
    return NULL;
}

bool sim_request_pair(sdbs_attr *out, const sim_request *request, size_t item, size_t index)
{
    server_params pairs[MAX_ATTRIBUTES];

    if (index >= list_pairs(pairs, &request->params[item]))
        return false;
    *out = (sdbs_attr)SDBS_ATTR(peek(&pairs[index], ".Name"), peek(&pairs[index], ".Value"));
    return true;
}

static const char *summarise(const server_params *params)
{
    server_params items[SDBS_MAX_BATCH_ITEMS];
    const sim_request view = view_of(params, items);
    sdbs__buffer names = {0};

    for (size_t i = 0; i < view.item_count; i++) {
        sdbs__buffer_puts(&names, " ");
        sdbs__buffer_puts(&names, view.items[i]);
    }

    const char *summary = sim_format("%s %s%s%s", view.action, view.domain,
                                     peek(params, "SelectExpression"), sdbs__buffer_text(&names));
    sdbs__buffer_dispose(&names);
    return summary;
}

static const char *outcome_of(const server_reply *reply)
{
    if (reply->code)
        return reply->code;
    return reply->http_status == 200 ? "done" : "not done";
}

/* The reply's fault is unset when a request runs late. */
static void trace_outcome(const sim_attempt *attempt, const server_reply *reply, const char *fault)
{
    sim_trace(SIM_REQUEST, attempt->sender->name, "%s: %s%s%s", attempt->summary, outcome_of(reply),
              *fault ? ", " : "", fault);
}

static const sim_attempt *arriving;

static void on_performed(sdbs_mock *mock, const server_request *request, const server_reply *reply)
{
    const sim_attempt *attempt = server_of(mock)->attempts.at[reply->request_id - 1];
    server_params items[SDBS_MAX_BATCH_ITEMS];

    if (attempt != arriving)
        trace_outcome(attempt, reply, "now that it runs late");
    if (observe && reply->http_status == 200) {
        sim_request view = view_of(&request->params, items);

        view.attempt = attempt;
        view.server = mock;
        observe(&view);
    }
}

void sim_servers_observe(void (*observer)(const sim_request *request))
{
    observe = observer;
}

static server_request post(const sdbs_mock *mock, uint64_t connection, const sdbs__buffer *form)
{
    server_request request = {
        .method = "POST",
        .host = strdup(host_of(mock)),
        .has_root_path = true,
        .has_form_type = true,
        .declares_utf8 = true,
        .uri_bytes = strlen("/"),
        .body_bytes = form->length,
        .connection = connection,
    };

    sdbs__buffer_append(&request.form, form->data, form->length);
    if (!request.host || request.form.failed ||
        !sdbs__server_params_decode(&request.params, &request.form))
        sim_panic("out of memory");
    return request;
}

sim_reply sim_server_receive(sdbs_mock *mock, sim_attempt *attempt, uint64_t connection,
                             const sdbs__buffer *form)
{
    server *own = server_of(mock);
    server_request request = post(mock, connection, form);
    mock_answer answer = {0};
    server_reply *reply = &answer.reply;

    attempt->summary = summarise(&request.params);
    SIM_PUSH(own->attempts, attempt);
    arriving = attempt;
    int64_t hold_ms = sdbs__mock_serve(&answer, mock, &request);
    arriving = NULL;
    request_dispose(&request);

    trace_outcome(attempt, reply, sdbs__mock_fault_name(answer.fault));
    sim_digest_add(form->data, form->length);
    sim_digest_add(reply->body.data, reply->body.length);
    reply->body.length = answer_sent_bytes(&answer);
    if (reply->body.data)
        reply->body.data[reply->body.length] = '\0';
    return (sim_reply){
        .http_status = answer_is_cut(&answer) ? 0 : reply->http_status,
        .truncated = answer.fault == SDBS_MOCK_FAULT_TRUNCATE,
        .date = answer.date_ms / 1000,
        .body = reply->body,
        .hold = SIM_MS(hold_ms),
        .idle_timeout = SIM_SECONDS(mock->settings.idle_timeout_s),
    };
}

bool sdbs__mock_listen(sdbs_mock *mock, sdbs_mock_error *error)
{
    (void)error;
    snprintf(mock->url, sizeof(mock->url), "http://127.0.0.1:%zu", FIRST_PORT + servers.count);
    mock->on_performed = on_performed;
    SIM_PUSH(servers, (server){.mock = mock});
    return true;
}

void sdbs__mock_stop_listening(sdbs_mock *mock)
{
    server *own = server_of(mock);

    if (own)
        own->mock = NULL;
}
