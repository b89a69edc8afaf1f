/* The mock's side of HTTP: sending, holding or cutting a reply, and the control routes. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>

#include <microhttpd.h>

#include "control.h"
#include "server.h"
#include "server/dates.h"

enum {
    MOST_CONNECTIONS = 16384,
    CONNECTION_MEMORY = 72 * 1024,
    SWEEP_MS = 100
};

typedef struct mock_exchange {
    server_exchange base;
    mock_answer answer;
    bool has_idle_timeout;
    mock_timer release;
} mock_exchange;

static mock_exchange *own_exchange(server_exchange *exchange)
{
    return SDBS__OWNER(exchange, mock_exchange, base);
}

static sdbs_mock *mock_of(const server_exchange *exchange)
{
    return SDBS__OWNER(exchange->connection->front, sdbs_mock, front);
}

static bool is_control(const server_exchange *exchange)
{
    return strncmp(exchange->path, CONTROL_PREFIX, strlen(CONTROL_PREFIX)) == 0;
}

static void sweep(mock_timer *timer, bool cancelled)
{
    sdbs_mock *mock = SDBS__OWNER(timer, sdbs_mock, sweep);

    mock->sweep_is_set = !cancelled && mock->front.connection_count > 0;
    if (!mock->sweep_is_set)
        return;

    pthread_mutex_lock(&mock->lock);
    int64_t timeout_ms = mock->settings.request_timeout_ms;
    pthread_mutex_unlock(&mock->lock);
    if (timeout_ms > 0)
        sdbs__server_connections_sweep(&mock->front, SWEEP_MS, timeout_ms);
    sdbs__mock_loop_schedule(mock->loop, timer, SWEEP_MS);
}

/* The connections that close as the server stops have no loop. */
static void on_connections(server_front *front)
{
    sdbs_mock *mock = SDBS__OWNER(front, sdbs_mock, front);

    if (mock->sweep_is_set || front->connection_count == 0 || !mock->loop)
        return;
    mock->sweep_is_set = true;
    mock->sweep.fire = sweep;
    sdbs__mock_loop_schedule(mock->loop, &mock->sweep, SWEEP_MS);
}

/* A chunked reply takes libmicrohttpd three writes, which the cork sends as one packet. */
static void set_cork(struct MHD_Connection *connection, int on)
{
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

    setsockopt(fd, IPPROTO_TCP, TCP_CORK, &on, sizeof(on));
}

static void on_finished(server_exchange *exchange, bool was_answered)
{
    if (was_answered)
        set_cork(exchange->connection->handle, false);
    sdbs__buffer_dispose(&own_exchange(exchange)->answer.reply.body);
}

static ssize_t next_chunk(void *context, uint64_t sent, char *chunk, size_t room)
{
    const mock_answer *answer = context;
    bool truncated = answer->fault == SDBS_MOCK_FAULT_TRUNCATE;
    size_t count = SDBS__MIN(room, answer_sent_bytes(answer) - (size_t)sent);

    if (count == 0)
        return truncated ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(chunk, answer->reply.body.data + sent, count);
    return (ssize_t)count;
}

/* Like the service, this sends every reply chunked. */
static bool send_reply(struct MHD_Connection *connection, mock_answer *answer)
{
    const server_reply *reply = &answer->reply;
    size_t block_size = SDBS__MIN(reply->body.length + 1, CONNECTION_MEMORY);
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, block_size, next_chunk, answer, NULL);

    if (!response)
        return false;

    bool queued = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/xml") &&
                  MHD_add_response_header(response, MHD_HTTP_HEADER_SERVER, "Amazon SimpleDB") &&
                  MHD_add_response_header(response, MHD_HTTP_HEADER_DATE,
                                          sdbs__server_http_date(answer->date_ms).text) &&
                  MHD_queue_response(connection, (unsigned)reply->http_status, response);
    MHD_destroy_response(response);
    set_cork(connection, true);
    return queued;
}

/* The setting may have changed since the daemon started. */
static void renew_idle_timeout(server_exchange *exchange)
{
    sdbs_mock *mock = mock_of(exchange);

    if (own_exchange(exchange)->has_idle_timeout)
        return;
    own_exchange(exchange)->has_idle_timeout = true;
    pthread_mutex_lock(&mock->lock);
    unsigned seconds = (unsigned)mock->settings.idle_timeout_s;
    pthread_mutex_unlock(&mock->lock);
    MHD_set_connection_option(exchange->connection->handle, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

static bool send_or_cut(server_exchange *exchange)
{
    mock_answer *answer = &own_exchange(exchange)->answer;

    return !answer_is_cut(answer) && send_reply(exchange->connection->handle, answer);
}

/* Even when cancelled, since libmicrohttpd cannot stop while a connection is suspended. */
static void release_reply(mock_timer *timer, bool cancelled)
{
    (void)cancelled;
    MHD_resume_connection(SDBS__OWNER(timer, mock_exchange, release)->base.connection->handle);
}

static bool answer_service(server_exchange *exchange)
{
    sdbs_mock *mock = mock_of(exchange);
    mock_exchange *current = own_exchange(exchange);
    int64_t hold_ms = sdbs__mock_serve(&current->answer, mock, &exchange->request);

    if (hold_ms == 0)
        return send_or_cut(exchange);
    current->release.fire = release_reply;
    MHD_suspend_connection(exchange->connection->handle);
    sdbs__mock_loop_schedule(mock->loop, &current->release, hold_ms);
    return true;
}

static mock_control_reply control(server_exchange *exchange)
{
    mock_control_reply reply = {0};

    sdbs__mock_control(&reply, mock_of(exchange), exchange->method, exchange->path,
                       &exchange->request);
    return reply;
}

static bool answer_control(server_exchange *exchange)
{
    struct MHD_Connection *connection = exchange->connection->handle;
    mock_control_reply reply = control(exchange);
    struct MHD_Response *response =
        reply.body.failed ? NULL
                          : MHD_create_response_from_buffer(reply.body.length, reply.body.data,
                                                            MHD_RESPMEM_MUST_COPY);
    sdbs__buffer_dispose(&reply.body);
    if (!response)
        return false;

    bool queued =
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "application/json") &&
        (!reply.allow || MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, reply.allow)) &&
        MHD_queue_response(connection, (unsigned)reply.http_status, response);
    MHD_destroy_response(response);
    return queued;
}

static bool on_request(server_exchange *exchange)
{
    return is_control(exchange) ? answer_control(exchange) : answer_service(exchange);
}

static void on_oversized(server_exchange *exchange)
{
    if (is_control(exchange)) {
        mock_control_reply reply = control(exchange);

        sdbs__server_connection_refuse(exchange->connection, reply.http_status, "application/json",
                                       &reply.body);
        sdbs__buffer_dispose(&reply.body);
    } else {
        mock_answer *answer = &own_exchange(exchange)->answer;

        sdbs__mock_serve(answer, mock_of(exchange), &exchange->request);
        sdbs__server_connection_refuse(exchange->connection, answer->reply.http_status, "text/xml",
                                       &answer->reply.body);
    }
}

static const server_handlers handlers = {
    .exchange_size = sizeof(mock_exchange),
    .on_connections = on_connections,
    .on_progress = renew_idle_timeout,
    .on_oversized = on_oversized,
    .on_request = on_request,
    .on_resumed = send_or_cut,
    .on_finished = on_finished,
};

bool sdbs__mock_listen(sdbs_mock *mock, sdbs_mock_error *error)
{
    const mock_settings *settings = &mock->settings;
    bool secure = settings->tls_cert.length > 0;
    uint16_t port = (uint16_t)settings->port;
    struct sockaddr_in loopback = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_SOCK_ADDR, 0, &loopback},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY},
        {MHD_OPTION_CONNECTION_TIMEOUT, (intptr_t)settings->idle_timeout_s},
        {MHD_OPTION_END},
    };

    mock->front.handlers = &handlers;
    if (!sdbs__server_front_start(&mock->front, port, secure ? settings->tls_cert.data : NULL,
                                  settings->tls_key.data, options))
        return SYSTEM_FAILURE(error, "cannot start the server: %s", mock->front.complaint);

    port = MHD_get_daemon_info(mock->front.daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    snprintf(mock->url, sizeof(mock->url), "%s://127.0.0.1:%u", secure ? "https" : "http", port);
    return true;
}

void sdbs__mock_stop_listening(sdbs_mock *mock)
{
    sdbs__server_front_stop(&mock->front);
}
