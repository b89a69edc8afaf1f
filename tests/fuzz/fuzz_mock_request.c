/*
 * Each line of the input is a request to an empty mock: a form or, as "POST
 * /_mock/fill?domain=abc", a control route. They skip HTTP, and get the parameters that all
 * requests share.
 */
#include "actions.h"
#include "control.h"
#include "fuzz.h"
#include "server.h"

#define SHARED_PARAMETERS                                                            \
    "&AWSAccessKeyId=test&SignatureVersion=2&SignatureMethod=HmacSHA256&Signature=x" \
    "&Version=" API_VERSION

static sdbs_mock *mock;

/* The linker's --wrap fixes these two names. */
bool real_authenticate(const server_request *request, const server_credentials *known,
                       server_reply *reply) __asm__("__real_sdbs__server_authenticate");
bool forgive_signature(const server_request *request, const server_credentials *known,
                       server_reply *reply) __asm__("__wrap_sdbs__server_authenticate");

/* No fuzzer finds an HMAC. The check runs, but a mismatch passes. */
bool forgive_signature(const server_request *request, const server_credentials *known,
                       server_reply *reply)
{
    server_reply verdict = {0};

    return real_authenticate(request, known, &verdict) ||
           strcmp(verdict.code, "SignatureDoesNotMatch") == 0 ||
           real_authenticate(request, known, reply);
}

static server_request request_of(const char *form, const char *more)
{
    server_request request = {.method = "POST",
                              .host = strdup("127.0.0.1"),
                              .has_root_path = true,
                              .has_form_type = true,
                              .declares_utf8 = true,
                              .body_bytes = strlen(form)};

    sdbs__buffer_printf(&request.form, "%s%s", form, more);
    REQUIRE(sdbs__server_params_decode(&request.params, &request.form));
    return request;
}

static void require_utf8(const sdbs__buffer *body)
{
    REQUIRE(sdbs__utf8_valid_prefix(sdbs__buffer_text(body), body->length) == body->length);
}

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
    bool has_time = strstr(line, "Expires") || strstr(line, "Timestamp");
    server_request request = request_of(
        line, has_time ? SHARED_PARAMETERS : SHARED_PARAMETERS "&Expires=2999-01-01T00:00:00Z");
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
