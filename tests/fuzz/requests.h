/* Requests that skip HTTP, for the targets of the mock and the gateway. */
#ifndef SDBS_TESTS_FUZZ_REQUESTS_H
#define SDBS_TESTS_FUZZ_REQUESTS_H

#include "fuzz.h"
#include "server/auth.h"

#define SHARED_PARAMETERS                                                            \
    "&AWSAccessKeyId=test&SignatureVersion=2&SignatureMethod=HmacSHA256&Signature=x" \
    "&Version=" API_VERSION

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

static inline server_request request_of(const char *form, const char *more)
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

static inline void require_utf8(const sdbs__buffer *body)
{
    REQUIRE(sdbs__utf8_valid_prefix(sdbs__buffer_text(body), body->length) == body->length);
}

static inline server_request action_request_of(const char *form)
{
    bool has_time = strstr(form, "Expires") || strstr(form, "Timestamp");

    return request_of(form, has_time ? SHARED_PARAMETERS
                                     : SHARED_PARAMETERS "&Expires=2999-01-01T00:00:00Z");
}

#endif
