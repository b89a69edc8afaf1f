#include "gateway/front.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <microhttpd.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "gateway/report.h"

enum {
    /* The longest URI, and some headers. Every connection has this much, so it is no more. */
    CONNECTION_MEMORY = 20 * 1024,
    /* A request or reply this small is let past the limit on memory. The count of connections
     * bounds those, so that large ones cannot crowd them out. */
    SMALL_BYTES = 4096,
    LARGEST_PEM = 1000000
};

typedef struct gateway_exchange {
    server_exchange base;
    relay_call call;
    size_t held_bytes;
    bool is_answered;
    bool is_suspended;
} gateway_exchange;

static gateway_front *front_of(const server_exchange *exchange)
{
    return SDBS__OWNER(exchange->connection->front, gateway_front, http);
}

static gateway_exchange *own_exchange(server_exchange *exchange)
{
    return SDBS__OWNER(exchange, gateway_exchange, base);
}

/* Notes how much an exchange holds now. False if that is more than there is room for. */
static bool hold(gateway_exchange *current, size_t bytes)
{
    gateway_front *front = front_of(&current->base);

    front->held_bytes = front->held_bytes - current->held_bytes + bytes;
    current->held_bytes = bytes;
    return bytes <= SMALL_BYTES ||
           front->held_bytes <= (size_t)front->relay->options->max_buffer_mb * 1000000;
}

static void on_answered(relay_call *call)
{
    gateway_exchange *current = SDBS__OWNER(call, gateway_exchange, call);
    server_action action = call->command.action;

    /* A reply replaces its request. Only a read's can be large, and a read can be made again. */
    request_dispose(&current->base.request);
    if (!hold(current, call->reply.body.length) &&
        (action == ACTION_GET || action == ACTION_SELECT)) {
        sdbs__buffer_dispose(&call->reply.body);
        refuse_overload(call);
        sdbs__server_reply_write_error(&call->reply);
        hold(current, call->reply.body.length);
    }
    current->is_answered = true;
    if (current->is_suspended) {
        MHD_resume_connection(current->base.connection->handle);
        front_of(&current->base)->has_resumed = true;
    }
}

static relay_call *begin_call(server_exchange *exchange)
{
    gateway_front *front = front_of(exchange);
    relay_call *call = &own_exchange(exchange)->call;

    call->relay = front->relay;
    call->on_answered = on_answered;
    call->reply.request_id = ++front->http.request_count;
    return call;
}

static void refuse_connection(server_exchange *exchange, const server_reply *reply)
{
    sdbs__server_connection_refuse(exchange->connection, reply->http_status, "text/xml",
                                   &reply->body);
}

static void on_oversized(server_exchange *exchange)
{
    relay_call *call = begin_call(exchange);

    relay_start(call, &exchange->request); /* which refuses it at once */
    refuse_connection(exchange, &call->reply);
}

static void on_progress(server_exchange *exchange)
{
    if (hold(own_exchange(exchange), exchange->request.form.length))
        return;

    relay_call *call = begin_call(exchange);
    call_turn_away(call);
    refuse_connection(exchange, &call->reply);
}

static bool send_reply(server_exchange *exchange)
{
    const server_reply *reply = &own_exchange(exchange)->call.reply;
    struct MHD_Response *response =
        reply->body.failed ? NULL
                           : MHD_create_response_from_buffer(reply->body.length, reply->body.data,
                                                             MHD_RESPMEM_PERSISTENT);

    if (!response)
        return false;

    bool queued =
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/xml") &&
        (!front_of(exchange)->relay->vitals.draining ||
         MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close")) &&
        MHD_queue_response(exchange->connection->handle, (unsigned)reply->http_status, response);
    MHD_destroy_response(response);
    sdbs__server_connection_enter(exchange->connection, PHASE_SENDING);
    return queued;
}

static bool on_request(server_exchange *exchange)
{
    gateway_exchange *current = own_exchange(exchange);
    const server_request *request = &exchange->request;
    relay_call *call = begin_call(exchange);

    /* The library keeps a copy of the text, and each parameter has its records. */
    if (hold(current, 2 * request->form.length +
                          request->params.count * (sizeof(server_param) + sizeof(sdbs_attr)))) {
        relay_start(call, request);
    } else {
        call_turn_away(call);
    }
    if (current->is_answered)
        return send_reply(exchange);
    current->is_suspended = true;
    MHD_suspend_connection(exchange->connection->handle);
    return true;
}

static void on_finished(server_exchange *exchange, bool was_answered)
{
    (void)was_answered;
    hold(own_exchange(exchange), 0);
    sdbs__buffer_dispose(&own_exchange(exchange)->call.reply.body);
}

static void on_connections(server_front *http)
{
    SDBS__OWNER(http, gateway_front, http)->relay->vitals.connections = http->connection_count;
}

static const server_handlers handlers = {
    .exchange_size = sizeof(gateway_exchange),
    .on_connections = on_connections,
    .on_progress = on_progress,
    .on_oversized = on_oversized,
    .on_request = on_request,
    .on_resumed = send_reply,
    .on_finished = on_finished,
};

static bool read_pem(char **out, const char *path)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return COMPLAIN("cannot read %s: %s", path, strerror(errno));
    *out = calloc(LARGEST_PEM + 1, 1);

    size_t length = *out ? fread(*out, 1, LARGEST_PEM, file) : 0;
    fclose(file);
    return (length > 0 && length < LARGEST_PEM) || COMPLAIN("%s is not a PEM file", path);
}

bool front_start(gateway_front *front, gateway_relay *relay, int listener, size_t most_connections)
{
    static char tls_versions[] = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
    const gateway_options *given = relay->options;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)most_connections},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY},
        {MHD_OPTION_CONNECTION_TIMEOUT, (intptr_t)given->idle_timeout_s},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1},
        {given->tls_cert ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END, 0, tls_versions},
        {MHD_OPTION_END},
    };
    uint32_t first_id = 0;

    /* Gateways that run side by side should not give the same request IDs. */
    RAND_bytes((unsigned char *)&first_id, sizeof(first_id));
    front->http.request_count = (uint64_t)first_id << 15;
    front->http.handlers = &handlers;
    front->relay = relay;
    if (given->tls_cert && (!read_pem(&front->tls_cert, given->tls_cert) ||
                            !read_pem(&front->tls_key, given->tls_key)))
        return false;
    if (sdbs__server_front_start(&front->http, 0, front->tls_cert, front->tls_key, options))
        return true;
    return COMPLAIN("cannot start the server: %s%s", front->http.complaint,
                    given->tls_cert ? "; check that --tls-cert and --tls-key are a pair, in PEM"
                                    : "");
}

void front_drain(gateway_front *front)
{
    MHD_socket listener = MHD_quiesce_daemon(front->http.daemon);

    front->relay->vitals.draining = true;
    if (listener != MHD_INVALID_SOCKET)
        close(listener);
}

void front_stop(gateway_front *front)
{
    sdbs__server_front_stop(&front->http);
    if (front->tls_key)
        OPENSSL_cleanse(front->tls_key, strlen(front->tls_key));
    free(front->tls_key);
    free(front->tls_cert);
}
