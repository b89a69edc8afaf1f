/*
 * Each line of the input is a form, which skips HTTP and goes through a gateway to a mock. That has
 * the plain domain "abc", and the tables "hashed", "tagged" and "keyed".
 */
#include "gateway/relay.h"
#include "requests.h"
#include "sdbshard/mock.h"

enum {
    MOST_LINES = 16
};

static const gateway_options options = {.timeout_ms = 60000, .max_requests = MOST_LINES};
static gateway_relay relay = {.options = &options};
static sdbs_mock *mock;

static void stop(void)
{
    relay_close(&relay);
    sdbs_loop_close(relay.loop);
    sdbs_client_close(relay.client);
    sdbs__server_credentials_drop(&relay.credentials, NULL);
    sdbs_mock_stop(mock);
}

static void create_table(const char *name, sdbs_table_kind kind, const char *key)
{
    sdbs_table *table = NULL;

    REQUIRE(
        sdbs_table_open(&table, relay.client, name,
                        SDBS_TABLE_OPTIONS(.create = true, .domains = 2, .kind = kind, .key = key),
                        NULL) == SDBS_OK);
    sdbs_table_close(table);
}

static void start(void)
{
    REQUIRE(sdbs_mock_start(&mock, NULL, NULL));
    REQUIRE(
        sdbs_client_open(&relay.client,
                         SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .proxy = "",
                                             .access_key_id = "test", .secret_access_key = "test",
                                             .combine_writes = true),
                         NULL) == SDBS_OK);
    REQUIRE(sdbs_domain_create(relay.client, "abc", NULL, NULL) == SDBS_OK);
    create_table("hashed", SDBS_TABLE_HASHED, NULL);
    create_table("tagged", SDBS_TABLE_TAGGED, NULL);
    create_table("keyed", SDBS_TABLE_HASHED_BY, "k");
    REQUIRE(sdbs_loop_open(&relay.loop, relay.client, NULL) == SDBS_OK && relay_open(&relay));
    REQUIRE(sdbs__server_credentials_add(&relay.credentials, text_of("test"), text_of("test"),
                                         text_of(NULL)));
    REQUIRE(atexit(stop) == 0);
}

/* The mock is sound, so nothing is the server's fault. */
static void on_answered(relay_call *call)
{
    server_reply *reply = &call->reply;

    REQUIRE(reply->http_status >= 200 && reply->http_status < 500 && reply->body.length > 0);
    require_utf8(&reply->body);
    sdbs__buffer_dispose(&reply->body);
}

/* Dropping a table takes seconds, and later inputs need it. */
static bool drops_a_table(const server_request *request)
{
    const server_param *action = sdbs__server_param_find(&request->params, "Action");
    const server_param *domain = sdbs__server_param_find(&request->params, "DomainName");

    return action && domain && text_is(action->value, "DeleteDomain") &&
           (text_is(domain->value, "hashed") || text_is(domain->value, "tagged") ||
            text_is(domain->value, "keyed"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    server_request requests[MOST_LINES];
    relay_call calls[MOST_LINES];
    char *text = terminated_copy(data, size);
    size_t count = 0;

    if (!mock)
        start();
    for (char *rest = text, *line; count < MOST_LINES && (line = strsep(&rest, "\n")); count++) {
        requests[count] = action_request_of(line);
        calls[count] = (relay_call){&relay, on_answered};
        if (!drops_a_table(&requests[count]))
            relay_start(&calls[count], &requests[count]);
    }
    while (relay.vitals.requests_in_flight > 0)
        REQUIRE(sdbs_loop_poll(relay.loop, 1000, NULL) == SDBS_OK);
    while (count > 0)
        request_dispose(&requests[--count]);
    sdbs_mock_clear_log(mock);
    free(text);
    return 0;
}
