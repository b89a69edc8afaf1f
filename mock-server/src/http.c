/* libmicrohttpd: gathering a request from a connection, and sending or cutting its reply. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <strings.h>

#include <microhttpd.h>

#include "control.h"
#include "dates.h"
#include "server.h"

enum {
    MOST_CONNECTIONS = 16384,
    /* libmicrohttpd keeps a record here for each parameter of a URI, and clears all of it for each
     * request. */
    CONNECTION_MEMORY = 72 * 1024
};

/* One request and its reply. */
typedef struct exchange {
    mock_connection *connection;
    const char *method;       /* libmicrohttpd's; NULL until the headers have come */
    const char *control_path; /* likewise; NULL unless it is under /_mock/ */
    mock_request request;
    mock_reply reply;
    bool was_held;
    mock_timer release;
} exchange;

static void on_message(void *context, const char *format, va_list args) SDBS__PRINTF(2, 0);

/* Keeps the reason for a failed start, and stops libmicrohttpd from printing. */
static void on_message(void *context, const char *format, va_list args)
{
    sdbs_mock *mock = context;
    char *message = mock->daemon_message;

    if (!*message) {
        vsnprintf(message, sizeof(mock->daemon_message), format, args);
        message[strcspn(message, "\n")] = '\0';
    }
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_CLOSED)
        sdbs__mock_connection_close(*slot);
    else
        *slot = sdbs__mock_connection_open(context, connection);
}

/* Starts an exchange. Only this callback sees the query string before it is taken apart. */
static void *on_uri(void *context, const char *uri, struct MHD_Connection *connection)
{
    mock_connection *own =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange *current = uri && own ? calloc(1, sizeof(*current)) : NULL;

    (void)context;
    if (!current)
        return NULL;
    current->connection = own;
    sdbs__mock_connection_enter(own, PHASE_RECEIVING);

    mock_request *request = &current->request;
    const char *query = strchrnul(uri, '?');
    request->connection = own->number;
    request->uri_bytes = strlen(uri);
    request->has_root_path = query == uri + 1 && *uri == '/';
    if (*query && request->uri_bytes <= LONGEST_URI)
        sdbs__buffer_printf(&request->form, "%s&", query + 1);
    return current;
}

/* A chunked reply takes libmicrohttpd three writes, which the cork sends as one packet. */
static void set_cork(struct MHD_Connection *connection, int on)
{
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

    setsockopt(fd, IPPROTO_TCP, TCP_CORK, &on, sizeof(on));
}

static void on_finished(void *context, struct MHD_Connection *connection, void **slot,
                        enum MHD_RequestTerminationCode reason)
{
    exchange *current = *slot;

    (void)context;
    if (reason == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        set_cork(connection, false);
    if (!current)
        return;
    sdbs__mock_connection_enter(current->connection, PHASE_IDLE);
    request_dispose(&current->request);
    sdbs__buffer_dispose(&current->reply.body);
    free(current);
    *slot = NULL;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);

    return value ? value : "";
}

static bool read_headers(mock_request *request, struct MHD_Connection *connection,
                         const char *method)
{
    static const char form_type[] = MHD_HTTP_POST_ENCODING_FORM_URLENCODED;
    const char *type = header(connection, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t declared;

    if (strcmp(method, "GET") == 0)
        request->method = "GET";
    else if (strcmp(method, "POST") == 0)
        request->method = "POST";
    else if (strcmp(method, "DELETE") == 0) /* undocumented, but php-sdb2 deletes with it */
        request->method = "DELETE";
    request->host = strdup(header(connection, MHD_HTTP_HEADER_HOST));
    request->has_form_type = strncasecmp(type, form_type, strlen(form_type)) == 0;
    request->declares_utf8 =
        strcasestr(type, "charset=utf-8") || strcasestr(type, "charset=\"utf-8\"");
    request->expected_continue =
        strcasecmp(header(connection, MHD_HTTP_HEADER_EXPECT), "100-continue") == 0;
    if (sdbs__parse_u64(&declared, length, strlen(length)) && declared > LARGEST_BODY)
        request->body_bytes = (size_t)SDBS__MIN(declared, PTRDIFF_MAX);
    return request->host != NULL;
}

static void read_body(mock_request *request, const char *bytes, size_t count)
{
    request->body_bytes += count;
    request->has_raw_nul = request->has_raw_nul || memchr(bytes, '\0', count);
    sdbs__buffer_append(&request->form, bytes, count);
}

static ssize_t next_chunk(void *context, uint64_t sent, char *chunk, size_t room)
{
    const mock_reply *reply = context;
    bool truncated = reply->fault == SDBS_MOCK_FAULT_TRUNCATE;
    size_t count = SDBS__MIN(room, reply_sent_bytes(reply) - (size_t)sent);

    if (count == 0)
        return truncated ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(chunk, reply->body.data + sent, count);
    return (ssize_t)count;
}

/* Like the service, this sends every reply chunked. */
static bool send_reply(struct MHD_Connection *connection, mock_reply *reply)
{
    size_t block_size = SDBS__MIN(reply->body.length + 1, CONNECTION_MEMORY);
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, block_size, next_chunk, reply, NULL);

    if (!response)
        return false;

    bool queued = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/xml") &&
                  MHD_add_response_header(response, MHD_HTTP_HEADER_SERVER, "Amazon SimpleDB") &&
                  MHD_add_response_header(response, MHD_HTTP_HEADER_DATE,
                                          sdbs__mock_http_date(reply->date_ms).text) &&
                  MHD_queue_response(connection, (unsigned)reply->http_status, response);
    MHD_destroy_response(response);
    set_cork(connection, true);
    return queued;
}

/* The setting may have changed since the daemon started. */
static void renew_idle_timeout(sdbs_mock *mock, struct MHD_Connection *connection)
{
    pthread_mutex_lock(&mock->lock);
    unsigned seconds = (unsigned)mock->settings.idle_timeout_s;
    pthread_mutex_unlock(&mock->lock);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

static bool send_or_cut(struct MHD_Connection *connection, mock_reply *reply)
{
    return !reply_is_cut(reply) && send_reply(connection, reply);
}

/* Even when cancelled, since libmicrohttpd cannot stop while a connection is suspended. */
static void release_reply(mock_timer *timer, bool cancelled)
{
    (void)cancelled;
    MHD_resume_connection(SDBS__OWNER(timer, exchange, release)->connection->handle);
}

static bool answer_service(sdbs_mock *mock, struct MHD_Connection *connection, exchange *current)
{
    int64_t hold_ms = sdbs__mock_serve(&current->reply, mock, &current->request);

    if (hold_ms == 0)
        return send_or_cut(connection, &current->reply);
    current->was_held = true;
    current->release.fire = release_reply;
    MHD_suspend_connection(connection);
    sdbs__mock_loop_schedule(mock->loop, &current->release, hold_ms);
    return true;
}

static bool answer_control(sdbs_mock *mock, struct MHD_Connection *connection, exchange *current)
{
    mock_control_reply reply = {0};

    sdbs__mock_control(&reply, mock, current->method, current->control_path, &current->request);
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

static bool answer(sdbs_mock *mock, struct MHD_Connection *connection, exchange *current)
{
    mock_request *request = &current->request;

    if (current->was_held)
        return send_or_cut(connection, &current->reply);
    if (request->form.failed || !sdbs__mock_params_decode(&request->params, &request->form))
        return false;
    sdbs__mock_connection_enter(current->connection, PHASE_ANSWERING);
    return current->control_path ? answer_control(mock, connection, current)
                                 : answer_service(mock, connection, current);
}

/* This does not wait for the rest of the body, which may never end. */
static bool refuse_if_oversized(sdbs_mock *mock, exchange *current)
{
    mock_request *request = &current->request;

    if (request->body_bytes <= LARGEST_BODY)
        return true;
    sdbs__buffer_dispose(&request->form);
    if (!sdbs__mock_params_decode(&request->params, &request->form))
        return false;

    if (current->control_path) {
        mock_control_reply reply = {0};

        sdbs__mock_control(&reply, mock, current->method, current->control_path, request);
        sdbs__mock_connection_refuse(current->connection, reply.http_status, "application/json",
                                     &reply.body);
        sdbs__buffer_dispose(&reply.body);
    } else {
        sdbs__mock_serve(&current->reply, mock, request);
        sdbs__mock_connection_refuse(current->connection, current->reply.http_status, "text/xml",
                                     &current->reply.body);
    }
    return true;
}

/*
 * Called for the headers, for each piece of the body, at its end, and again when a held reply is
 * released. MHD_NO cuts the line.
 */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_size, void **slot)
{
    exchange *current = *slot;
    size_t count = *piece_size;
    bool keep;

    (void)version;
    *piece_size = 0;
    if (!current)
        return MHD_NO;

    if (current->connection->phase == PHASE_REFUSED) {
        keep = count > 0;
    } else if (!current->method) {
        current->method = method;
        if (strncmp(path, CONTROL_PREFIX, strlen(CONTROL_PREFIX)) == 0)
            current->control_path = path;
        renew_idle_timeout(context, connection);
        keep = read_headers(&current->request, connection, method) &&
               refuse_if_oversized(context, current);
    } else if (count > 0) {
        read_body(&current->request, piece, count);
        keep = refuse_if_oversized(context, current);
    } else {
        keep = answer(context, connection, current);
    }
    return keep ? MHD_YES : MHD_NO;
}

bool sdbs__mock_listen(sdbs_mock *mock, sdbs_mock_error *error)
{
    const mock_settings *settings = &mock->settings;
    bool secure = settings->tls_cert.length > 0;
    uint16_t port = (uint16_t)settings->port;
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_ERROR_LOG;
    struct sockaddr_in loopback = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_OptionItem tls[] = {
        {secure ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, settings->tls_cert.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, settings->tls_key.data},
        {MHD_OPTION_END},
    };

    /* clang-format off */
    mock->daemon = MHD_start_daemon(
        secure ? flags | MHD_USE_TLS : flags, port, NULL, NULL, on_request, mock,
        MHD_OPTION_EXTERNAL_LOGGER, on_message, mock,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, mock,
        MHD_OPTION_URI_LOG_CALLBACK, on_uri, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, on_finished, NULL,
        MHD_OPTION_SOCK_ADDR, &loopback,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)settings->idle_timeout_s,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    /* clang-format on */
    if (!mock->daemon)
        return SYSTEM_FAILURE(error, "cannot start the server: %s", mock->daemon_message);

    port = MHD_get_daemon_info(mock->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    snprintf(mock->url, sizeof(mock->url), "%s://127.0.0.1:%u", secure ? "https" : "http", port);
    return true;
}

void sdbs__mock_stop_listening(sdbs_mock *mock)
{
    if (mock->daemon)
        MHD_stop_daemon(mock->daemon);
}
