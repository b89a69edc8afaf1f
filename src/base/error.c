#include "base/error.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Handed out when there is no memory for a copy. Never written to. */
static sdbs_error no_memory = {.status = SDBS_ERR_NO_MEMORY, .message = "out of memory"};
static sdbs_error no_memory_uncertain = {
    .status = SDBS_ERR_NO_MEMORY,
    .may_have_applied = true,
    .message = "out of memory; the write may have been applied",
};

SDBS__PRINTF(2, 0) static void write_message(sdbs_error *error, const char *format, va_list args)
{
    char text[sizeof(error->message)];

    vsnprintf(text, sizeof(text), format, args);
    sdbs__text_printable(error->message, sizeof(error->message), text, strlen(text));
}

void sdbs__error_set(sdbs_error *error, sdbs_status status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_message(error, format, args);
    va_end(args);
    error->status = status;
    error->http_status = 0;
    error->may_have_applied = false;
    error->code[0] = '\0';
    error->request_id[0] = '\0';
    error->service_message[0] = '\0';
}

void sdbs__error_reword(sdbs_error *error, sdbs_status status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_message(error, format, args);
    va_end(args);
    error->status = status;
}

void sdbs__error_set_holder(sdbs_error *error, const char *id)
{
    assert(error->status == SDBS_ERR_DUPLICATE);
    snprintf(error->holder, sizeof(error->holder), "%s", id);
}

void sdbs__error_mark_uncertain(sdbs_error *error)
{
    if (error->may_have_applied)
        return;
    error->may_have_applied = true;
    if (error->status == SDBS_ERR_CONDITION)
        sdbs__error_reword(error, SDBS_ERR_UNCERTAIN,
                           "a reply was lost and the condition failed on the retry, so read the "
                           "item to learn what it holds");
    sdbs__error_reword(error, error->status, "%.980s; the write may have been applied",
                       error->message);
}

sdbs_status sdbs__report(sdbs_status status, const sdbs_error *error, sdbs_error **out)
{
    assert(status != SDBS__LEASE_EXPIRED && status != SDBS__CLAIMED);
    if (status >= 0 || !out)
        return status;

    *out = malloc(sizeof(**out));
    if (!*out) {
        *out = error->may_have_applied ? &no_memory_uncertain : &no_memory;
        return SDBS_ERR_NO_MEMORY;
    }
    **out = *error;
    return status;
}

sdbs_status sdbs__report_new(sdbs_error **out, sdbs_status status, const char *format, ...)
{
    sdbs_error error = {status};
    va_list args;

    va_start(args, format);
    write_message(&error, format, args);
    va_end(args);
    return sdbs__report(status, &error, out);
}

sdbs_status sdbs__report_null_argument(sdbs_error **out)
{
    sdbs_error error;

    return sdbs__report(SDBS__NULL_ARGUMENT(&error), &error, out);
}

sdbs_status sdbs_error_status(const sdbs_error *error)
{
    return error ? error->status : SDBS_OK;
}

const char *sdbs_error_message(const sdbs_error *error)
{
    return error ? error->message : "no error";
}

const char *sdbs_error_code(const sdbs_error *error)
{
    return error ? error->code : "";
}

const char *sdbs_error_service_message(const sdbs_error *error)
{
    return error && error->status != SDBS_ERR_DUPLICATE ? error->service_message : "";
}

const char *sdbs_error_holder(const sdbs_error *error)
{
    return error && error->status == SDBS_ERR_DUPLICATE ? error->holder : "";
}

int sdbs_error_http_status(const sdbs_error *error)
{
    return error ? error->http_status : 0;
}

const char *sdbs_error_request_id(const sdbs_error *error)
{
    return error ? error->request_id : "";
}

bool sdbs_error_may_have_applied(const sdbs_error *error)
{
    return error && error->may_have_applied;
}

void sdbs_error_free(sdbs_error *error)
{
    if (error != &no_memory && error != &no_memory_uncertain)
        free(error);
}

const char *sdbs_status_name(sdbs_status status)
{
#define NAME(constant) \
    case constant:     \
        return #constant

    switch (status) {
        NAME(SDBS_OK);
        NAME(SDBS_DONE);
        NAME(SDBS_ERR_NO_MEMORY);
        NAME(SDBS_ERR_INVALID);
        NAME(SDBS_ERR_CONFIG);
        NAME(SDBS_ERR_MISUSE);
        NAME(SDBS_ERR_BAD_ID);
        NAME(SDBS_ERR_TOO_LONG);
        NAME(SDBS_ERR_BAD_UTF8);
        NAME(SDBS_ERR_TOO_MANY_PAIRS);
        NAME(SDBS_ERR_BAD_CURSOR);
        NAME(SDBS_ERR_NETWORK);
        NAME(SDBS_ERR_TLS);
        NAME(SDBS_ERR_AUTH);
        NAME(SDBS_ERR_THROTTLED);
        NAME(SDBS_ERR_TIMEOUT);
        NAME(SDBS_ERR_BAD_REPLY);
        NAME(SDBS_ERR_SERVICE);
        NAME(SDBS_ERR_CANCELLED);
        NAME(SDBS_ERR_NOT_FOUND);
        NAME(SDBS_ERR_NO_SUCH_DOMAIN);
        NAME(SDBS_ERR_NO_SUCH_TABLE);
        NAME(SDBS_ERR_NO_SUCH_TAG);
        NAME(SDBS_ERR_EXISTS);
        NAME(SDBS_ERR_CONDITION);
        NAME(SDBS_ERR_UNCERTAIN);
        NAME(SDBS_ERR_DOMAIN_FULL);
        NAME(SDBS_ERR_DOMAIN_QUOTA);
        NAME(SDBS_ERR_TABLE_LIMIT);
        NAME(SDBS_ERR_BAD_LAYOUT);
        NAME(SDBS_ERR_STALE_CURSOR);
        NAME(SDBS_ERR_BUSY);
        NAME(SDBS_ERR_ABORTED);
        NAME(SDBS_ERR_MARGIN);
        NAME(SDBS_ERR_IS_TABLE);
        NAME(SDBS_ERR_IN_TABLE);
        NAME(SDBS_ERR_DUPLICATE);
        NAME(SDBS_ERR_NO_SUCH_INDEX);
    }
    return "unknown status";
#undef NAME
}
