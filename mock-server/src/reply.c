#include "reply.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "xml.h"

#define PROLOGUE "<?xml version=\"1.0\"?>\n"
#define REQUEST_ID "00000000-0000-4000-8000-%012" PRIx64
#define BOX_USAGE "<BoxUsage>0.%010" PRIu64 "</BoxUsage>"

enum {
    USUAL_BODY_BYTES = 2000
};

void sdbs__mock_reply_begin(mock_reply *reply, const char *action)
{
    sdbs__buffer *body = &reply->body;

    sdbs__buffer_reserve(body, USUAL_BODY_BYTES);
    sdbs__buffer_puts(body, PROLOGUE "<");
    sdbs__buffer_puts(body, action);
    sdbs__buffer_puts(body, "Response xmlns=\"http://sdb.amazonaws.com/doc/" API_VERSION "/\">");
}

void sdbs__mock_reply_end(mock_reply *reply, const char *action)
{
    char ending[256];

    reply->http_status = 200;
    snprintf(ending, sizeof(ending),
             "<ResponseMetadata><RequestId>" REQUEST_ID "</RequestId>" BOX_USAGE
             "</ResponseMetadata></%sResponse>",
             reply->request_id, reply->box_usage, action);
    sdbs__buffer_puts(&reply->body, ending);
}

void sdbs__mock_reply_refuse(mock_reply *reply, int http_status, const char *code,
                             const char *format, ...)
{
    va_list args;

    reply->http_status = http_status;
    reply->code = code;
    reply->item_count = 0;
    va_start(args, format);
    vsnprintf(reply->message, sizeof(reply->message), format, args);
    va_end(args);
}

void sdbs__mock_reply_write_error(mock_reply *reply)
{
    sdbs__buffer *body = &reply->body;

    sdbs__buffer_clear(body);
    sdbs__buffer_printf(body, PROLOGUE "<Response><Errors><Error><Code>%s</Code>", reply->code);
    sdbs__mock_xml_element(body, "Message", text_of(reply->message));
    if (reply->box_usage > 0)
        sdbs__buffer_printf(body, BOX_USAGE, reply->box_usage);
    sdbs__buffer_printf(body, "</Error></Errors><RequestID>" REQUEST_ID "</RequestID></Response>",
                        reply->request_id);
}
