/* What becomes of a whole request: it meets its fault, is performed now or late, and is logged. */
#include "actions.h"
#include "clock.h"
#include "faults.h"
#include "server.h"

enum {
    MOST_LATE_BYTES = 64000000
};

typedef struct late_request {
    mock_timer timer;
    sdbs_mock *mock;
    uint64_t request_id;
    uint64_t reset_count; /* the server's when it came; a reset since then cancels it */
    size_t size;
    server_request request;
} late_request;

static void run_late(mock_timer *timer, bool cancelled)
{
    late_request *late = SDBS__OWNER(timer, late_request, timer);
    sdbs_mock *mock = late->mock;

    pthread_mutex_lock(&mock->lock);
    if (!cancelled && late->reset_count == mock->reset_count) {
        server_reply unheard = {.request_id = late->request_id};

        sdbs__mock_perform(&unheard, mock, &late->request);
        sdbs__mock_log_late_outcome(&mock->log, &unheard);
        sdbs__buffer_dispose(&unheard.body);
    }
    pthread_mutex_unlock(&mock->lock);
    mock->late_bytes -= late->size;
    request_dispose(&late->request);
    free(late);
}

/* With no room to keep it the request is lost, which its client must allow for anyway. */
static void postpone(sdbs_mock *mock, server_request *request, uint64_t request_id,
                     int64_t delay_ms)
{
    size_t size = sizeof(late_request) + request->form.capacity +
                  request->params.count * sizeof(server_param);
    late_request *late = mock->late_bytes + size <= MOST_LATE_BYTES ? malloc(sizeof(*late)) : NULL;

    if (!late)
        return;
    *late = (late_request){{.fire = run_late}, mock, request_id, mock->reset_count, size, *request};
    *request = (server_request){0};
    mock->late_bytes += size;
    sdbs__mock_loop_schedule(mock->loop, &late->timer, delay_ms);
}

/* Looks at a parameter without counting as its reader, so that a stray one is still refused. */
static const char *peek(const server_params *params, const char *name)
{
    const server_param *param = sdbs__server_param_find(params, name);

    return param ? param->value.bytes : "";
}

/* The log's view of a request, which faults are matched against. It borrows from `query` too. */
static sdbs_mock_request describe(const server_request *request, sdbs__query *query)
{
    const server_params *params = &request->params;
    server_params batch[SDBS_MAX_BATCH_ITEMS];
    sdbs_mock_request entry = {
        .action = peek(params, "Action"),
        .domain = peek(params, "DomainName"),
        .item = peek(params, "ItemName"),
        .expression = peek(params, "SelectExpression"),
        .timestamp = peek(params, "Timestamp"),
        .expires = peek(params, "Expires"),
        .item_count = sdbs__server_param_list(batch, SDBS__COUNT(batch), params, "Item."),
        .body_bytes = request->body_bytes,
        .consistent = strcmp(peek(params, "ConsistentRead"), "true") == 0,
        .expected_continue = request->expected_continue,
        .connection = request->connection,
    };

    if (entry.item_count > 0)
        entry.item = peek(&batch[0], ".ItemName");
    if (strcmp(entry.action, "PutAttributes") == 0 || strcmp(entry.action, "DeleteAttributes") == 0)
        entry.item_count = 1;

    sdbs_error ignored;
    *query = (sdbs__query){0};
    if (*entry.expression)
        sdbs__query_parse(query, text_of(entry.expression), NULL, 0, &ignored);
    if (query->from.bytes)
        entry.domain = query->from.bytes;
    return entry;
}

static void act(mock_answer *answer, sdbs_mock *mock, server_request *request, int64_t delay_ms)
{
    server_reply *reply = &answer->reply;

    switch (answer->fault) {
    case SDBS_MOCK_FAULT_NONE:
    case SDBS_MOCK_FAULT_DROP_REPLY:
    case SDBS_MOCK_FAULT_TRUNCATE:
    case SDBS_MOCK_FAULT_DELAY:
    case SDBS_MOCK_FAULT_SLOW:
        sdbs__mock_perform(reply, mock, request);
        break;
    case SDBS_MOCK_FAULT_500:
        (void)REFUSE(reply, InternalError, "The request failed because of an internal error.");
        sdbs__server_reply_write_error(reply);
        break;
    case SDBS_MOCK_FAULT_503:
        (void)REFUSE(reply, ServiceUnavailable, "The service is unavailable. Try again later.");
        sdbs__server_reply_write_error(reply);
        break;
    case SDBS_MOCK_FAULT_THROTTLING:
        (void)REFUSE(reply, Throttling, "Rate exceeded.");
        sdbs__server_reply_write_error(reply);
        break;
    case SDBS_MOCK_FAULT_EXPIRED_TOKEN:
        (void)REFUSE(reply, ExpiredToken, "The security token in the request has expired.");
        sdbs__server_reply_write_error(reply);
        break;
    case SDBS_MOCK_FAULT_LATE:
        postpone(mock, request, reply->request_id, delay_ms);
        break;
    case SDBS_MOCK_FAULT_DROP_REQUEST:
    case SDBS_MOCK_FAULT_REPLY:
        break;
    }
}

static int64_t usual_delay_ms(const mock_settings *settings, const char *action)
{
    bool slow = settings->create_ms > 0 && strcmp(action, "CreateDomain") == 0;

    return settings->latency_ms + (slow ? settings->create_ms : 0);
}

int64_t sdbs__mock_serve(mock_answer *answer, sdbs_mock *mock, server_request *request)
{
    server_reply *reply = &answer->reply;
    sdbs__query query;
    sdbs_mock_request entry = describe(request, &query);

    reply->request_id = ++mock->front.request_count;
    entry.time_ms = (uint64_t)(sdbs__mock_monotonic_ms() - mock->started_ms);

    pthread_mutex_lock(&mock->lock);
    int64_t delay_ms =
        request->body_bytes > LARGEST_BODY
            ? 0
            : sdbs__mock_choose_fault(answer, &mock->script, &mock->settings, &entry);
    int64_t hold_ms = usual_delay_ms(&mock->settings, entry.action) +
                      (answer->fault == SDBS_MOCK_FAULT_LATE ? 0 : delay_ms);
    act(answer, mock, request, delay_ms);
    answer->date_ms = sdbs__mock_epoch_ms() + mock->settings.clock_skew_ms;

    entry.fault = answer->fault;
    entry.http_status = reply->http_status;
    entry.code = reply->code ? reply->code : "";
    entry.item_count += reply->item_count;
    sdbs__mock_log_add(&mock->log, reply->request_id, &entry);
    pthread_mutex_unlock(&mock->lock);

    sdbs__query_dispose(&query);
    return hold_ms;
}
