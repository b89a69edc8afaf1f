#include "server/reply.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "server/xml.h"

#define PROLOGUE "<?xml version=\"1.0\"?>\n"
#define REQUEST_ID "00000000-0000-4000-8000-%012" PRIx64
#define BOX_USAGE "<BoxUsage>%" PRIu64 ".%010" PRIu64 "</BoxUsage>"
#define USAGE_PER_HOUR UINT64_C(10000000000)

enum {
    USUAL_BODY_BYTES = 2000
};

void sdbs__server_reply_begin(server_reply *reply, const char *action)
{
    sdbs__buffer *body = &reply->body;

    sdbs__buffer_reserve(body, USUAL_BODY_BYTES);
    sdbs__buffer_puts(body, PROLOGUE "<");
    sdbs__buffer_puts(body, action);
    sdbs__buffer_puts(body, "Response xmlns=\"http://sdb.amazonaws.com/doc/" API_VERSION "/\">");
}

void sdbs__server_reply_end(server_reply *reply, const char *action)
{
    char ending[256];

    reply->http_status = 200;
    snprintf(ending, sizeof(ending),
             "<ResponseMetadata><RequestId>" REQUEST_ID "</RequestId>" BOX_USAGE
             "</ResponseMetadata></%sResponse>",
             reply->request_id, reply->box_usage / USAGE_PER_HOUR,
             reply->box_usage % USAGE_PER_HOUR, action);
    sdbs__buffer_puts(&reply->body, ending);
}

void sdbs__server_reply_refuse(server_reply *reply, int http_status, const char *code,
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

void sdbs__server_reply_write_error(server_reply *reply)
{
    sdbs__buffer *body = &reply->body;

    sdbs__buffer_clear(body);
    sdbs__buffer_puts(body, PROLOGUE "<Response><Errors><Error>");
    sdbs__server_xml_element(body, "Code", text_of(reply->code));
    sdbs__server_xml_element(body, "Message", text_of(reply->message));
    if (reply->box_usage > 0)
        sdbs__buffer_printf(body, BOX_USAGE, reply->box_usage / USAGE_PER_HOUR,
                            reply->box_usage % USAGE_PER_HOUR);
    sdbs__buffer_printf(body, "</Error></Errors><RequestID>" REQUEST_ID "</RequestID></Response>",
                        reply->request_id);
}
