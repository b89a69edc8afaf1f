/*
 * Each line of the input is a request to an empty mock: a form or, as "POST
 * /_mock/fill?domain=abc", a control route. They skip HTTP, and get the parameters that all
 * requests share.
 */
#include "actions.h"
#include "control.h"
#include "requests.h"
#include "server.h"

static sdbs_mock *mock;

static void send_control(char *line)
{
    const char *method = strsep(&line, " ");
    const char *path = strsep(&line, "?");
    server_request request = request_of(line ? line : "", "");
    mock_control_reply reply = {0};

    sdbs__mock_control(&reply, mock, method, path, &request);
    REQUIRE(reply.http_status >= 200 && reply.http_status < 500);
    require_utf8(&reply.body);
    sdbs__buffer_dispose(&reply.body);
    request_dispose(&request);
}

/* Faults need the server's own thread, so once one may have been set up, this goes round them. */
static void send_action(const char *line, bool may_meet_fault)
{
    server_request request = action_request_of(line);
    mock_answer answer = {0};
    server_reply *reply = &answer.reply;

    if (may_meet_fault)
        sdbs__mock_perform(reply, mock, &request);
    else
        sdbs__mock_serve(&answer, mock, &request);
    REQUIRE(reply->http_status >= 200 && reply->http_status != 500 && reply->body.length > 0);
    require_utf8(&reply->body);
    sdbs__buffer_dispose(&reply->body);
    request_dispose(&request);
}

static void stop_mock(void)
{
    sdbs_mock_stop(mock);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = terminated_copy(data, size);
    bool was_controlled = false;

    if (!mock)
        REQUIRE(sdbs_mock_start(&mock, NULL, NULL) && atexit(stop_mock) == 0);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, " " CONTROL_PREFIX) == line + strcspn(line, " ")) {
            send_control(line);
            was_controlled = true;
        } else {
            send_action(line, was_controlled);
        }
    }
    REQUIRE(sdbs_mock_reset(mock, NULL));
    free(text);
    return 0;
}
